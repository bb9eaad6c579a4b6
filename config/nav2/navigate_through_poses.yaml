# Makes the executor serve navigate_through_poses, in place of Nav2's bt_navigator.
/**:
  ros__parameters:
    serve:
      action: navigate_through_poses
      type: nav2_msgs/action/NavigateThroughPoses
      accept_if: behavior_tree == ''
      # A new goal steers the running tree. If that succeeds before it has planned for the new poses, it starts over.
      # A metre leaves room for the default tolerances of Nav2's planners and goal checker together.
      on_new_goal: update
      done_if: >-
        (!has(path) || len(path.poses) > 0 && path != earlier_path)
        && distance_to(goal_list(goals)[len(goal_list(goals)) - 1]) <= 1
      set:
        earlier_path: "has(path) ? path : 0"
        goals: transform_goals(poses)
        waypoint_statuses: waypoints(transform_goals(poses))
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
        number_of_poses_remaining: len(goal_list(goals))
      result:
        waypoint_statuses?: "mark_waypoints(waypoint_statuses, outcome == 'succeeded' ? 1 : 3, 0)" # COMPLETED or FAILED
        error_code?: "follow_path_error_code != 0 ? follow_path_error_code : compute_path_error_code"
        error_msg?: "follow_path_error_msg != '' ? follow_path_error_msg : (compute_path_error_msg != '' ? compute_path_error_msg : reason)"
