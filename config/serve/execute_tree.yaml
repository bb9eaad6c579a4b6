# Serves the trees of tree_file to the clients of BehaviorTree.ROS2's TreeExecutionServer.
# A goal's payload is the entry {payload}; add `arguments: payload` if it is a YAML or JSON mapping.
/**:
  ros__parameters:
    serve:
      action: bt_execution
      type: btcpp_ros2_interfaces/action/ExecuteTree
      tree: target_tree
      result:
        # NodeStatus: 2 is SUCCESS, 3 FAILURE and 0 IDLE.
        node_status.status: "outcome == 'succeeded' ? 2 : outcome == 'aborted' ? 3 : 0"
