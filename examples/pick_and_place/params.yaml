# Paths are relative to the top of the repository.
/**/bt_executor:
  ros__parameters:
    tree_file: config/pick_and_place.xml
    leaves_files: [config/leaves/robot.yaml]
