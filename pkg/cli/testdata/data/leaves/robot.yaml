MoveTo:
  action: "{server}"
  type: nav2_msgs/action/NavigateToPose
  ports: {x: float, y: {type: float, default: 0}, server: {type: string, default: navigate_to_pose}}
  goal: {pose: {pose: {position: {x: "{x}", y: "{y}"}}}}
Say: {publish: speech, type: std_msgs/msg/String, ports: {text: string}, message: {data: "{text}"}}
Bend: {publish: joints, type: sensor_msgs/msg/JointState, message: {name: "{names}", position: "{angles}"},
  ports: {names: {type: "string[]", default: [a, 007]}, angles: any}}
Outline: {publish: outline, type: geometry_msgs/msg/Polygon, ports: {points: "geometry_msgs/msg/Point32[]"}, message: {points: "{points}"}}
Aim: {publish: aim, type: geometry_msgs/msg/PoseStamped, ports: {at: geometry_msgs/msg/PoseStamped}, message: "{at}"}
Push: {publish: push, type: geometry_msgs/msg/Vector3, ports: {by: geometry_msgs/msg/Vector3}, message: "{by}"}
Blink: {publish: blink, type: std_msgs/msg/UInt8, ports: {times: int}, message: {data: "{times}"}}
Where: {topic: odom, type: nav_msgs/msg/Odometry, max_age: 1s, outputs: {pose: msg.pose.pose}}
Power: {topic: battery, type: sensor_msgs/msg/BatteryState, max_age: 1s, outputs: {state: msg.power_supply_status}}
Healthy:
  topic: health
  type: diagnostic_msgs/msg/DiagnosticArray
  max_age: 3s
  succeed_if: all(s in msg.status, s.level < ERROR)
  outputs: {warnings: "filter(s in msg.status, s.level == s.WARN)"}
