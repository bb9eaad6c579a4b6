# Nav2's leaves, for the interfaces of Humble, Jazzy, Kilted and Lyrical. docs/nav2.md lists what differs from Nav2.
# A key that ends in ? applies only where the interface has the field.

.timeout: &timeout
  server_timeout: {type: float, optional: true, description: "The milliseconds that a service may take, and at least 3 s. An action ignores it."}
.patience: &patience "{max(server_timeout / 1000, 3)}"
.recoveries: &recoveries
  number_recoveries: {type: int, default: "{number_recoveries}", description: Counts recoveries.}
.count: &count
  number_recoveries: "has(number_recoveries) ? number_recoveries + 1 : 1"
.name: &name {type: string, optional: true}
.pose: &pose {type: geometry_msgs/msg/PoseStamped, optional: true}
.no_error: &no_error {error_code_id: 0, error_msg: ""}
.error: &error
  error_msg: reason
  error_code_id: 0
  error_code_id?: result.error_code
# From Kilted on there is a code for a server that does not answer, and from Lyrical on for a rejection.
.timed_out: &timed_out
  error_code_id: result.error_code
  error_code_id?: "outcome in ['lost', 'unavailable'] ? result.TIMEOUT : result.error_code"
.refused: &refused
  error_code_id: result.error_code
  error_code_id?: "outcome == 'rejected' ? result.GOAL_REJECTED : (outcome in ['lost', 'unavailable'] ? result.TIMEOUT : result.error_code)"
# A halt clears the code too, or that of an earlier failure would call for a recovery.
.coded: &coded
  on_success: *no_error
  on_halt: *no_error
  on_failure: *error
  since:
    kilted: {on_failure: {<<: [*timed_out, *error]}}
    lyrical: {on_failure: {<<: [*refused, *error]}}
# A server that only computes need not wait for the robot to stop, nor the robot for it.
.computes: &computes {moves_robot: false, wait_for_stop: false}
.unchecked: &unchecked
  disable_collision_checks: {type: bool, default: false}

# Planning and control. Humble's results have no error code, so an abort there counts as UNKNOWN,
# which is a reason to recover.

ComputePathToPose:
  description: Plans a path to a pose.
  action: "{server_name}"
  type: nav2_msgs/action/ComputePathToPose
  <<: *computes
  ports:
    <<: *timeout
    server_name: {type: string, default: compute_path_to_pose}
    goal: geometry_msgs/msg/PoseStamped
    start: *pose
    use_start: {type: bool, default: true, description: "Plan from start, if that is given."}
    planner_id: *name
    viapoints: {type: any, optional: true, description: Poses to pass on the way.}
  goal:
    goal: "{goal}"
    start: "{start}"
    use_start: "{use_start && has(start)}"
    planner_id: "{planner_id}"
    viapoints?: "{viapoints}"
  on_success: &planned {<<: *no_error, path: result.path}
  on_halt: *planned
  on_failure: &not_planned
    path: result.path
    error_msg: reason
    error_code_id: "outcome == 'aborted' ? 200 : 0"
    error_code_id?: result.error_code
  since:
    kilted: {on_failure: {<<: [*timed_out, *not_planned]}}
    lyrical: {on_failure: {<<: [*refused, *not_planned]}}

ComputePathThroughPoses:
  description: Plans a path through a list of poses.
  action: "{server_name}"
  type: nav2_msgs/action/ComputePathThroughPoses
  <<: *computes
  ports:
    <<: *timeout
    server_name: {type: string, default: compute_path_through_poses}
    goals: any
    start: *pose
    planner_id: *name
  goal: {goals: "{goals}", start: "{start}", use_start: "{has(start)}", planner_id: "{planner_id}"}
  on_success: &planned_through {<<: *planned, "last_reached_index?": result.last_reached_index}
  on_halt: *planned_through
  on_failure: &not_planned_through
    <<: *planned_through
    error_msg: reason
    error_code_id: "outcome == 'aborted' ? 300 : 0"
    error_code_id?: result.error_code
  since:
    kilted: {on_failure: {<<: [*timed_out, *not_planned_through]}}
    lyrical: {on_failure: {<<: [*refused, *not_planned_through]}}

ComputeRoute:
  description: Plans a route on a graph, between two of its nodes or, with use_poses, to a pose.
  action: "{server_name}"
  type: nav2_msgs/action/ComputeRoute
  <<: *computes
  ports: &route_ports
    <<: *timeout
    server_name: {type: string, default: compute_route}
    start_id: {type: int, optional: true}
    goal_id: {type: int, optional: true}
    start: *pose
    goal: *pose
    use_start: {type: bool, default: false}
    use_poses: {type: bool, default: false}
  goal: &route_goal
    start_id: "{start_id}"
    goal_id: "{goal_id}"
    start: "{start}"
    goal: "{goal}"
    use_start: "{use_poses && use_start}"
    use_poses: "{use_poses}"
  on_success: &routed {<<: *no_error, path: result.path, route: result.route, planning_time: result.planning_time}
  on_halt: *routed
  on_failure: &not_routed
    <<: *routed
    error_msg: reason
    error_code_id: "outcome == 'aborted' ? 400 : 0"
    error_code_id?: result.error_code
  since:
    kilted: {on_failure: {<<: [*timed_out, *not_routed]}}
    lyrical: {on_failure: {<<: [*refused, *not_routed]}}

ComputeAndTrackRoute:
  description: Plans a route, and reports the robot's progress along it until the end.
  action: "{server_name}"
  type: nav2_msgs/action/ComputeAndTrackRoute
  ports: {<<: *route_ports, server_name: {type: string, default: compute_and_track_route}}
  goal: *route_goal
  replace_goal: true
  outputs:
    last_node_id: feedback.last_node_id
    next_node_id: feedback.next_node_id
    current_edge_id: feedback.current_edge_id
    rerouted: feedback.rerouted
    route: feedback.route
    path: feedback.path
  on_success: &tracked
    <<: *no_error
    execution_duration: result.execution_duration
    last_node_id: 0
    next_node_id: 0
    current_edge_id: 0
    rerouted: false
    route: blank(feedback.route)
    path: blank(feedback.path)
  on_halt: *tracked
  on_failure: &not_tracked
    <<: *tracked
    error_msg: reason
    error_code_id: "outcome == 'aborted' ? 400 : 0"
    error_code_id?: result.error_code
  since:
    kilted: {on_failure: {<<: [*timed_out, *not_tracked]}}
    lyrical: {on_failure: {<<: [*refused, *not_tracked]}}

SmoothPath:
  description: Smooths a path.
  action: "{server_name}"
  type: nav2_msgs/action/SmoothPath
  <<: *computes
  ports:
    <<: *timeout
    server_name: {type: string, default: smooth_path}
    unsmoothed_path: nav_msgs/msg/Path
    smoother_id: *name
    max_smoothing_duration: {type: duration, default: 3}
    check_for_collisions: {type: bool, default: false}
  goal:
    path: "{unsmoothed_path}"
    smoother_id: "{smoother_id}"
    max_smoothing_duration: "{max_smoothing_duration}"
    check_for_collisions: "{check_for_collisions}"
  on_success:
    <<: *no_error
    smoothed_path: result.path
    smoothing_duration: result.smoothing_duration.sec + result.smoothing_duration.nanosec / 1e9
    was_completed: result.was_completed
  on_halt: *no_error
  on_failure: &not_smoothed
    error_msg: reason
    error_code_id: "outcome == 'aborted' ? 500 : 0"
    error_code_id?: result.error_code
  since:
    kilted: {on_failure: {<<: [*timed_out, *not_smoothed]}}
    lyrical: {on_failure: {<<: [*refused, *not_smoothed]}}

FollowPath:
  description: Follows a path, and each new one that replaces it.
  action: "{server_name}"
  type: nav2_msgs/action/FollowPath
  ports:
    <<: *timeout
    server_name: {type: string, default: follow_path}
    path: nav_msgs/msg/Path
    controller_id: *name
    goal_checker_id: *name
    progress_checker_id: *name
    path_handler_id: *name
  goal:
    path: "{path}"
    controller_id: "{controller_id}"
    goal_checker_id: "{goal_checker_id}"
    progress_checker_id?: "{progress_checker_id}"
    path_handler_id?: "{path_handler_id}"
  replace_goal: len(path.poses) > 0
  outputs:
    tracking_feedback?: feedback.tracking_feedback
  on_success: &followed {<<: *no_error, "tracking_feedback?": blank(feedback.tracking_feedback)}
  on_halt: *followed
  on_failure: &not_followed
    <<: *followed
    error_msg: reason
    error_code_id: "outcome == 'aborted' ? 100 : 0"
    error_code_id?: result.error_code
  since:
    kilted:
      on_failure:
        <<: *not_followed
        error_code_id: result.error_code
        error_code_id?: "outcome in ['lost', 'unavailable'] ? result.CONTROLLER_TIMED_OUT : result.error_code"
    lyrical: {on_failure: {<<: [*refused, *not_followed]}}

IsPathValid: &is_path_valid
  description: Asks the planner whether a path is still free.
  service: "{service_name}"
  timeout: *patience
  type: nav2_msgs/srv/IsPathValid
  ports:
    <<: *timeout
    service_name: {type: string, default: is_path_valid}
    path: {type: nav_msgs/msg/Path, optional: true}
    max_cost: {type: int, default: 254}
    consider_unknown_as_obstacle: {type: bool, default: false}
    layer_name: *name
    footprint: *name
    stop_at_first_collision: {type: bool, default: true}
    max_lookahead_distance: {type: float, default: -1}
  request:
    path: "{path}"
    max_cost?: "{max_cost}"
    consider_unknown_as_obstacle?: "{consider_unknown_as_obstacle}"
    layer_name?: "{layer_name}"
    footprint?: "{footprint}"
    stop_at_first_collision?: "{stop_at_first_collision}"
    max_lookahead_distance?: "{max_lookahead_distance}"
  succeed_if: response.is_valid
  outputs: {collision_poses: "path_poses(path, response.invalid_pose_indices)"}

ValidatePath: *is_path_valid

# Behaviors

Spin:
  description: Turns on the spot.
  action: "{server_name}"
  type: nav2_msgs/action/Spin
  ports:
    <<: [*timeout, *recoveries, *unchecked]
    server_name: {type: string, default: spin}
    spin_dist: {type: float, default: 1.57, description: In radians.}
    time_allowance: {type: duration, default: 10}
    is_recovery: {type: bool, default: true}
  goal:
    target_yaw: "{spin_dist}"
    <<: &limits {time_allowance: "{time_allowance}", "disable_collision_checks?": "{disable_collision_checks}"}
  on_start: &count_if_recovery
    number_recoveries: "(has(number_recoveries) ? number_recoveries : 0) + is_recovery"
  <<: *coded

Wait:
  description: Stands still.
  action: "{server_name}"
  type: nav2_msgs/action/Wait
  ports:
    <<: [*timeout, *recoveries]
    server_name: {type: string, default: wait}
    wait_duration: {type: float, default: 1, description: In seconds.}
  goal: {time: "{abs(wait_duration)}"}
  on_start: *count
  <<: *coded

BackUp:
  description: Drives straight back.
  action: "{server_name}"
  type: nav2_msgs/action/BackUp
  ports:
    <<: [*timeout, *recoveries, *unchecked]
    server_name: {type: string, default: backup}
    backup_dist: {type: float, default: 0.15}
    backup_speed: {type: float, default: 0.025}
    time_allowance: {type: duration, default: 10}
  goal: {<<: *limits, target: {x: "{backup_dist}"}, speed: "{backup_speed}"}
  on_start: *count
  <<: *coded

DriveOnHeading:
  description: Drives straight on.
  action: "{server_name}"
  type: nav2_msgs/action/DriveOnHeading
  ports:
    <<: [*timeout, *unchecked]
    server_name: {type: string, default: drive_on_heading}
    dist_to_travel: {type: float, default: 0.15}
    speed: {type: float, default: 0.025}
    time_allowance: {type: duration, default: 10}
  goal: {<<: *limits, target: {x: "{dist_to_travel}"}, speed: "{speed}"}
  <<: *coded

AssistedTeleop:
  description: Lets an operator drive, with collision checks.
  action: "{server_name}"
  type: nav2_msgs/action/AssistedTeleop
  ports:
    <<: [*timeout, *recoveries]
    server_name: {type: string, default: assisted_teleop}
    time_allowance: {type: duration, default: 10}
    is_recovery: {type: bool, default: false}
  goal: {time_allowance: "{time_allowance}"}
  excuse_abort: "!is_recovery" # running out of time is how it usually ends
  on_start: *count_if_recovery
  <<: *coded
  on_success: *error

ClearEntireCostmap: &clear
  description: Clears a costmap.
  service: "{service_name}"
  timeout: *patience
  type: nav2_msgs/srv/ClearEntireCostmap
  ports: &clear_ports
    <<: [*timeout, *recoveries]
    service_name: string
    plugins: {type: any, optional: true, description: "The layers to clear, written as a;b."}
  request: &layers {"plugins?": "{split(plugins)}"}
  succeed_if?: response.success
  on_start: *count

ClearCostmapAroundRobot: &clear_part
  <<: *clear
  description: Clears a costmap within reset_distance of the robot.
  type: nav2_msgs/srv/ClearCostmapAroundRobot
  ports: &part_ports {<<: *clear_ports, reset_distance: {type: float, default: 1}}
  request: &part {<<: *layers, reset_distance: "{reset_distance}"}

ClearCostmapExceptRegion:
  <<: *clear_part
  description: Clears a costmap beyond reset_distance of the robot.
  type: nav2_msgs/srv/ClearCostmapExceptRegion

ClearCostmapAroundPose:
  <<: *clear
  description: Clears a costmap within reset_distance of a pose.
  type: nav2_msgs/srv/ClearCostmapAroundPose
  ports: {<<: *part_ports, pose: geometry_msgs/msg/PoseStamped}
  request: {<<: *part, pose: "{pose}"}

ReinitializeGlobalLocalization:
  description: Makes the localizer start over.
  service: "{service_name}"
  timeout: *patience
  type: std_srvs/srv/Empty
  ports: {<<: *timeout, service_name: {type: string, default: reinitialize_global_localization}}

ToggleCollisionMonitor:
  description: Switches the collision monitor on or off.
  service: "{service_name}"
  timeout: *patience
  type: nav2_msgs/srv/Toggle
  ports: {<<: *timeout, service_name: string, enable: {type: bool, default: true}}
  request: {enable: "{enable}"}

CheckPoseOccupancy:
  description: Succeeds if a pose is occupied in a costmap.
  service: "{service_name}"
  timeout: *patience
  type: nav2_msgs/srv/GetCosts
  ports:
    <<: &cost_ports
      <<: *timeout
      service_name: {type: string, default: /global_costmap/get_cost_global_costmap}
      cost_threshold: {type: float, default: 254}
      use_footprint: {type: bool, default: true}
      consider_unknown_as_obstacle: {type: bool, default: false}
    pose: geometry_msgs/msg/PoseStamped
  request: {use_footprint: "{use_footprint}", poses: ["{pose}"]}
  succeed_if: response.success && len(free_goals([pose], response.costs, cost_threshold, consider_unknown_as_obstacle)) == 0

RemoveInCollisionGoals:
  description: Drops the goals that are occupied in a costmap.
  service: "{service_name}"
  timeout: *patience
  type: nav2_msgs/srv/GetCosts
  ports: {<<: *cost_ports, input_goals: any, input_waypoint_statuses: {type: any, optional: true}}
  request: {use_footprint: "{use_footprint}", poses: "{goal_list(input_goals)}"}
  succeed_if: response.success || len(goal_list(input_goals)) == 0
  on_success:
    output_goals: free_goals(input_goals, response.costs, cost_threshold, consider_unknown_as_obstacle)
    output_waypoint_statuses: >-
      skip_waypoints(input_waypoint_statuses, input_goals,
      free_goals(input_goals, response.costs, cost_threshold, consider_unknown_as_obstacle))
  on_failure: {output_goals: input_goals}

# Whole tasks

NavigateToPose:
  description: Navigates to a pose.
  action: "{server_name}"
  type: nav2_msgs/action/NavigateToPose
  ports:
    <<: *timeout
    server_name: {type: string, default: navigate_to_pose}
    goal: geometry_msgs/msg/PoseStamped
    behavior_tree: *name
  goal: {pose: "{goal}", behavior_tree: "{behavior_tree}"}
  <<: *coded

NavigateThroughPoses:
  description: Navigates through a list of poses.
  action: "{server_name}"
  type: nav2_msgs/action/NavigateThroughPoses
  ports:
    <<: *timeout
    server_name: {type: string, default: navigate_through_poses}
    goals: any
    behavior_tree: *name
  goal: {poses: "{goals}", behavior_tree: "{behavior_tree}"}
  <<: *coded

DockRobot:
  description: Drives onto a dock.
  action: "{server_name}"
  type: nav2_msgs/action/DockRobot
  ports:
    <<: *timeout
    server_name: {type: string, default: dock_robot}
    use_dock_id: {type: bool, default: true}
    dock_id: *name
    dock_pose: *pose
    dock_type: *name
    max_staging_time: {type: float, default: 1000}
    navigate_to_staging_pose: {type: bool, default: true}
  goal:
    use_dock_id: "{use_dock_id}"
    dock_id: "{dock_id}"
    dock_pose: "{dock_pose}"
    dock_type: "{dock_type}"
    max_staging_time: "{max_staging_time}"
    navigate_to_staging_pose: "{navigate_to_staging_pose}"
  outputs: {num_retries: result.num_retries}
  on_success: &docked {<<: *no_error, success: result.success}
  on_halt: *no_error
  on_failure: &not_docked {<<: *error, success: false}
  since: &not_docked_since
    kilted: {on_failure: {<<: [*timed_out, *not_docked]}}
    lyrical: {on_failure: {<<: [*refused, *not_docked]}}

UndockRobot:
  description: Drives off a dock.
  action: "{server_name}"
  type: nav2_msgs/action/UndockRobot
  ports:
    <<: *timeout
    server_name: {type: string, default: undock_robot}
    dock_type: *name
    max_undocking_time: {type: float, default: 30}
  goal: {dock_type: "{dock_type}", max_undocking_time: "{max_undocking_time}"}
  on_success: *docked
  on_halt: *no_error
  on_failure: *not_docked
  since: *not_docked_since

FollowObject:
  description: Follows something whose pose is published, or a frame.
  action: "{server_name}"
  type: nav2_msgs/action/FollowObject
  ports:
    <<: *timeout
    server_name: {type: string, default: follow_object}
    pose_topic: {type: string, default: dynamic_pose}
    tracked_frame: *name
    max_duration: {type: duration, default: 0, description: 0 is no limit.}
  goal: {pose_topic: "{pose_topic}", tracked_frame: "{tracked_frame}", max_duration: "{max_duration}"}
  outputs: {total_elapsed_time: result.total_elapsed_time}
  <<: *coded

# Selectors write the last name that was published, or else their default.

.selector: &selector
  topic: "{topic_name}"
  type: std_msgs/msg/String
  max_age: never
  publishers: newest
  outlives_publisher: true
  default: {data: ""}

PlannerSelector:
  <<: *selector
  description: Chooses a planner.
  ports: {topic_name: {type: string, default: planner_selector}, default_planner: *name}
  succeed_if: msg.data != '' || has(default_planner) && default_planner != ''
  on_success: {selected_planner: "msg.data != '' ? msg.data : default_planner"}

ControllerSelector:
  <<: *selector
  description: Chooses a controller.
  ports: {topic_name: {type: string, default: controller_selector}, default_controller: *name}
  succeed_if: msg.data != '' || has(default_controller) && default_controller != ''
  on_success: {selected_controller: "msg.data != '' ? msg.data : default_controller"}

SmootherSelector:
  <<: *selector
  description: Chooses a smoother.
  ports: {topic_name: {type: string, default: smoother_selector}, default_smoother: *name}
  succeed_if: msg.data != '' || has(default_smoother) && default_smoother != ''
  on_success: {selected_smoother: "msg.data != '' ? msg.data : default_smoother"}

GoalCheckerSelector:
  <<: *selector
  description: Chooses a goal checker.
  ports: {topic_name: {type: string, default: goal_checker_selector}, default_goal_checker: *name}
  succeed_if: msg.data != '' || has(default_goal_checker) && default_goal_checker != ''
  on_success: {selected_goal_checker: "msg.data != '' ? msg.data : default_goal_checker"}

ProgressCheckerSelector:
  <<: *selector
  description: Chooses a progress checker.
  ports: {topic_name: {type: string, default: progress_checker_selector}, default_progress_checker: *name}
  succeed_if: msg.data != '' || has(default_progress_checker) && default_progress_checker != ''
  on_success: {selected_progress_checker: "msg.data != '' ? msg.data : default_progress_checker"}

PathHandlerSelector:
  <<: *selector
  description: Chooses a path handler.
  ports: {topic_name: {type: string, default: path_handler_selector}, default_path_handler: *name}
  succeed_if: msg.data != '' || has(default_path_handler) && default_path_handler != ''
  on_success: {selected_path_handler: "msg.data != '' ? msg.data : default_path_handler"}

# Conditions

AreErrorCodesPresent:
  description: Succeeds if an error code is one of several, written as 104;105.
  ports: {error_code: {type: int, optional: true}, error_codes_to_check: any}
  succeed_if: has(error_code) && error_code in split(error_codes_to_check)

WouldAControllerRecoveryHelp:
  description: Succeeds after an unknown error, lost patience, no progress or no valid control.
  ports: &error_code
    error_code: {type: int, optional: true}
    error_codes_to_check: {type: any, optional: true, description: "Ignored, as in Nav2."}
  succeed_if: has(error_code) && error_code in [100, 104, 105, 106]

WouldAPlannerRecoveryHelp:
  description: Succeeds after an unknown error, a timeout or no valid path.
  ports: *error_code
  succeed_if: has(error_code) && error_code in [200, 207, 208, 300, 307, 308]

WouldARouteRecoveryHelp:
  description: Succeeds after an unknown error, a timeout or no valid route.
  ports: *error_code
  succeed_if: has(error_code) && error_code in [400, 404, 405]

WouldASmootherRecoveryHelp:
  description: Succeeds after an unknown error, a timeout, a collision or a failure to smooth.
  ports: *error_code
  succeed_if: has(error_code) && error_code in [500, 502, 503, 504]

IsBatteryLow:
  description: Succeeds at or below a level.
  topic: "{battery_topic}"
  type: sensor_msgs/msg/BatteryState
  max_age: 5s
  ports:
    battery_topic: &battery_topic {type: string, default: /battery_status}
    min_battery: {type: float, description: "From 0 to 1, or in volts."}
    is_voltage: {type: bool, default: false}
  succeed_if: "(is_voltage ? msg.voltage : msg.percentage) <= min_battery"

IsBatteryCharging:
  description: Succeeds while the battery is charging.
  topic: "{battery_topic}"
  type: sensor_msgs/msg/BatteryState
  max_age: 5s
  ports: {battery_topic: *battery_topic}
  succeed_if: msg.power_supply_status == msg.POWER_SUPPLY_STATUS_CHARGING

IsStuck:
  description: Succeeds just after the robot has slowed down more sharply than it can brake.
  succeed_if: braking() > 10

InitialPoseReceived:
  description: Succeeds once an entry says that the robot has been localized.
  ports: {initial_pose_received: {type: bool, default: "{initial_pose_received}"}}
  succeed_if: has(initial_pose_received) && initial_pose_received

IsWithinPathTrackingBounds:
  description: Succeeds unless FollowPath reports that the robot has strayed too far from the path.
  ports:
    tracking_feedback: {type: any, optional: true}
    max_error_left: {type: float, default: 0.5}
    max_error_right: {type: float, default: 0.5}
    max_error_heading: {type: float, default: 3.14}
  succeed_if: >-
    !has(tracking_feedback) ||
    -abs(max_error_right) <= tracking_feedback.position_tracking_error <= abs(max_error_left) &&
    abs(tracking_feedback.heading_tracking_error) <= abs(max_error_heading)

# Poses and paths

GoalReached:
  description: Succeeds when the robot is at a pose.
  ports:
    goal: {type: geometry_msgs/msg/PoseStamped, default: "{goal}"}
    tolerance: {type: float, optional: true, description: "In metres; otherwise the navigator's goal_reached_tol, or 0.25."}
    robot_base_frame: *name
    global_frame: *name
  succeed_if: "distance_to(goal, has(robot_base_frame) ? robot_base_frame : '') <= (has(tolerance) ? tolerance : goal_reached_tol())"

ArePosesNear:
  description: Succeeds when two poses are close.
  ports:
    ref_pose: geometry_msgs/msg/PoseStamped
    target_pose: geometry_msgs/msg/PoseStamped
    tolerance: {type: float, default: 0.5}
    global_frame: *name
  succeed_if: distance_between(ref_pose, target_pose) <= tolerance

TransformAvailable:
  description: Succeeds while the transform between two frames is known.
  ports: {child: string, parent: string}
  succeed_if: tf_known(child, parent)

GetCurrentPose:
  description: Writes the robot's pose.
  ports: {robot_base_frame: *name, global_frame: *name}
  outputs:
    current_pose: "tf_pose(has(robot_base_frame) ? robot_base_frame : '', has(global_frame) ? global_frame : '')"

RemovePassedGoals:
  description: Drops the first goals while the robot is near them, but never the last.
  ports:
    input_goals: any
    radius: {type: float, default: 0.5}
    input_waypoint_statuses: {type: any, optional: true}
    robot_base_frame: *name
    global_frame: *name
  outputs:
    output_goals: "remove_passed_goals(input_goals, radius, has(robot_base_frame) ? robot_base_frame : '')"
    output_waypoint_statuses: >-
      mark_waypoints(input_waypoint_statuses, 1,
      len(goal_list(remove_passed_goals(input_goals, radius, has(robot_base_frame) ? robot_base_frame : ''))))

AppendGoalPoseToGoals:
  description: Adds a pose after the last goal.
  ports: {input_goals: any, goal_pose: geometry_msgs/msg/PoseStamped}
  outputs: {output_goals: "append_goal(input_goals, goal_pose)"}

GetNextFewGoals:
  description: Writes the first goals, unless there are none.
  ports: {input_goals: any, num_goals: int}
  succeed_if: len(goal_list(input_goals)) > 0
  on_success: {output_goals: "first_goals(input_goals, num_goals)"}

ExtractRouteNodesAsGoals:
  description: Writes a route's nodes as goals, unless it has none.
  ports: {route: nav2_msgs/msg/Route}
  succeed_if: len(route.nodes) > 0
  on_success: {goals: route_goals(route)}

TruncatePath:
  description: Ends a path short of its goal, facing the goal.
  ports: {input_path: nav_msgs/msg/Path, distance: {type: float, default: 1}}
  outputs: {output_path: "truncate_path(input_path, distance)"}

GetPoseFromPath:
  description: Writes one pose of a path. A negative index counts from the end.
  ports: {path: nav_msgs/msg/Path, index: {type: int, default: 0}}
  succeed_if: -len(path.poses) <= index && index < len(path.poses)
  on_success: {pose: "path_pose(path, index)"}

ConcatenatePaths:
  description: Joins two paths, unless both are empty.
  ports: {input_path1: nav_msgs/msg/Path, input_path2: nav_msgs/msg/Path}
  succeed_if: len(input_path1.poses) + len(input_path2.poses) > 0
  on_success: {output_path: "concatenate_paths(input_path1, input_path2)"}
