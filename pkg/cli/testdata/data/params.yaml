/**:
  ros__parameters:
    tree_file: wiring.xml
    leaves_files: [leaves]
    data_files: [site.yaml]
    blackboard: {pace: fast}
    serve: {action: go, type: nav2_msgs/action/NavigateThroughPoses}
