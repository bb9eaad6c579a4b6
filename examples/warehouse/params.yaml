# Paths are relative to the top of the repository.
/**/bt_executor:
  ros__parameters:
    tree_file: examples/warehouse/mission.xml
    leaves_files: [examples/warehouse/leaves.yaml]
    data_files: [examples/warehouse/site.yaml]
