# Paths are relative to the top of the repository.
/**/bt_executor:
  ros__parameters:
    tree_file: config/docking_mission.xml
    leaves_files: [config/leaves/robot.yaml]
