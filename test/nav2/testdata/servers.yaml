# The least that Nav2's servers need to drive a round robot on a map that the test publishes.
# @ stands for what a release puts between a plugin's package and its class.
controller_server:
  ros__parameters:
    controller_frequency: 10.0
    enable_stamped_cmd_vel: false
    progress_checker_plugin: progress_checker
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [general_goal_checker]
    controller_plugins: [FollowPath]
    progress_checker: {plugin: "nav2_controller::SimpleProgressChecker"}
    general_goal_checker: {plugin: "nav2_controller::SimpleGoalChecker"}
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      transform_tolerance: 1.0
      max_angular_accel: 20.0
      rotate_to_heading_angular_vel: 1.0

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.1
      robot_radius: 0.2
      transform_tolerance: 1.0
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", map_topic: /map}
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer"}

global_costmap:
  global_costmap:
    ros__parameters:
      robot_radius: 0.2
      transform_tolerance: 1.0
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", map_topic: /map}
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer"}

planner_server:
  ros__parameters:
    planner_plugins: [GridBased]
    GridBased: {plugin: nav2_navfn_planner@NavfnPlanner, tolerance: 0.1}

behavior_server:
  ros__parameters:
    enable_stamped_cmd_vel: false
    transform_tolerance: 1.0
    behavior_plugins: [spin, backup, wait]
    spin: {plugin: nav2_behaviors@Spin}
    backup: {plugin: nav2_behaviors@BackUp}
    wait: {plugin: nav2_behaviors@Wait}
