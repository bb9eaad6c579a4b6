# Makes the executor serve navigate_to_pose, in place of Nav2's bt_navigator.
/**:
  ros__parameters:
    serve:
      action: navigate_to_pose
      type: nav2_msgs/action/NavigateToPose
      accept_if: behavior_tree == ''
      set:
        goal: pose
        number_recoveries: 0
        compute_path_error_code: 0
        follow_path_error_code: 0
      feedback:
        current_pose: tf_pose()
        navigation_time: elapsed
        estimated_time_remaining: "speed() > 0.01 ? path_remaining(path) / speed() : 0"
        number_of_recoveries: number_recoveries
        distance_remaining: path_remaining(path)
      result:
        error_code?: "follow_path_error_code != 0 ? follow_path_error_code : compute_path_error_code"
