IsClear:
  topic: emergency_stop
  type: std_msgs/msg/Bool
  max_age: never
  succeed_if: "!msg.data"

Drive:
  description: The test servers take z as the goal's duration, and zero as for ever.
  action: navigate_to_pose
  type: nav2_msgs/action/NavigateToPose
  ports: {seconds: {type: float, default: 0}}
  goal: {pose: {pose: {position: {z: "{seconds}"}}}}
  outputs: {remaining: feedback.distance_remaining}
