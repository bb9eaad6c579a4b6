IsClear: {topic: clear, type: std_msgs/msg/Bool, max_age: 1s, succeed_if: msg.data, publishers: all}
IsFresh:
  topic: where
  type: geometry_msgs/msg/PoseStamped
  max_age: never
  succeed_if: now() - msg.header.stamp.sec < 2
Grip:
  action: "{server}"
  type: control_msgs/action/GripperCommand
  ports: {to: float, server: {type: string, default: grip}}
  goal: {command: {position: "{to}"}}
  outputs: {gap: feedback.position}
Add:
  service: add
  type: example_interfaces/srv/AddTwoInts
  request: {a: 1, b: 2}
  outputs: {sum: response.sum}
Say:
  publish: speech
  type: std_msgs/msg/String
  ports: {text: string}
  message: {data: "{text}"}
