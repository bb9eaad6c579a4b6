# The leaves of the shipped missions. They are built into btexec, and used when no leaves file is given.

IsEmergencyStopInactive:
  description: No e-stop button is pressed.
  topic: emergency_stop
  type: std_msgs/msg/Bool
  max_age: 0.5s
  succeed_if: "!msg.data"
  publishers: all

IsBatteryAbove: &battery
  description: The charge is above a percentage.
  topic: battery_state
  type: sensor_msgs/msg/BatteryState
  max_age: 3s
  ports: {threshold: {type: float, default: 20}}
  valid_if: 0 <= msg.percentage <= 1
  succeed_if: msg.percentage * 100 > threshold

IsBatteryReady:
  <<: *battery
  description: The charge is above a percentage, and charging has finished.
  succeed_if: msg.percentage * 100 > threshold && msg.power_supply_status != msg.POWER_SUPPLY_STATUS_CHARGING
  recover_if: msg.percentage * 100 > threshold + 2

MoveTo: &move
  description: Drive to a pose on the map.
  action: navigate_to_pose
  type: nav2_msgs/action/NavigateToPose
  ports: {x: float, y: float, yaw: {type: float, default: 0}}
  goal:
    pose:
      header: {frame_id: map, stamp: "{now()}"}
      pose: {position: {x: "{x}", y: "{y}"}, orientation: "{quaternion(yaw)}"}
  outputs: {remaining: feedback.distance_remaining}

MoveToPickup:
  <<: *move
  description: Drive to the pickup station.
  ports: {x: {type: float, default: 2}, y: {type: float, default: 1}, yaw: {type: float, default: 0}}

MoveToDropoff:
  <<: *move
  description: Drive to the drop-off station.
  ports: {x: {type: float, default: 2}, y: {type: float, default: -1.5}, yaw: {type: float, default: 0}}

# ros2_controllers' gripper aborts the goal when its fingers stall, as they do on an object.
GraspObject:
  description: Close the gripper.
  action: gripper_command
  type: control_msgs/action/GripperCommand
  goal: {command: {position: 0, max_effort: 20}}
  succeed_if: result.reached_goal || result.stalled
  excuse_abort: result.stalled
  since:
    kilted: {type: control_msgs/action/ParallelGripperCommand, goal: {command: {position: [0], effort: [20]}}}

ReleaseObject:
  description: Open the gripper.
  action: gripper_command
  type: control_msgs/action/GripperCommand
  goal: {command: {position: 0.08, max_effort: 20}}
  succeed_if: result.reached_goal
  since:
    kilted: {type: control_msgs/action/ParallelGripperCommand, goal: {command: {position: [0.08], effort: [20]}}}

Dock:
  description: Drive onto the dock. It succeeds once charging has begun.
  action: dock_robot
  type: nav2_msgs/action/DockRobot
  ports: {dock_id: {type: string, default: home_dock, description: The dock's name in the docking server's database.}}
  goal: {dock_id: "{dock_id}"}
