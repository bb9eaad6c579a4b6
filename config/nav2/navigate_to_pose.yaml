# Makes the executor serve navigate_to_pose, in place of Nav2's bt_navigator.
/**:
  ros__parameters:
    serve:
      action: navigate_to_pose
      type: nav2_msgs/action/NavigateToPose
      accept_if: behavior_tree == ''
      # A new goal steers the running tree. If that succeeds before it has replanned, it starts over.
      # These are the default tolerances of Nav2's goal checker; tighten them with yours.
      on_new_goal: update
      done_if: distance_to(goal) <= 0.25 && cos(yaw(goal.pose.orientation) - yaw(tf_pose().pose.orientation)) >= cos(0.25)
      set:
        goal: transform(pose)
        number_recoveries: 0
        compute_path_error_code: 0
        follow_path_error_code: 0
        compute_path_error_msg: "''"
        follow_path_error_msg: "''"
      feedback:
        current_pose: tf_pose()
        navigation_time: elapsed
        estimated_time_remaining: "speed() > 0.01 ? path_remaining(path) / speed() : 0"
        number_of_recoveries: number_recoveries
        distance_remaining: path_remaining(path)
        position_tracking_error?: tracking_feedback.position_tracking_error
        heading_tracking_error?: tracking_feedback.heading_tracking_error
      result:
        error_code?: "follow_path_error_code != 0 ? follow_path_error_code : compute_path_error_code"
        error_msg?: "follow_path_error_msg != '' ? follow_path_error_msg : (compute_path_error_msg != '' ? compute_path_error_msg : reason)"
