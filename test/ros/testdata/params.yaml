/**:
  ros__parameters:
    tick_rate: 20
    tree_file: testdata/faulty.xml
/*/bt_executor:
  ros__parameters:
    blackboard:
      level: 15
      place: café
