# Each fault is on the line of the comment that gives its message.
NoAge: # want: NoAge needs max_age
  topic: a
  type: std_msgs/msg/Bool
NoType: {action: a} # want: NoType needs a type
WrongType:
  topic: a
  type: std_msgs/msg/Boool # want: did you mean "std_msgs/msg/Bool"
  max_age: 0 # want: max_age must be more than zero
  succeed_if: msg.data
WrongKind: {action: a, type: std_srvs/srv/Trigger} # want: an action type is needed
BadName: {publish: "two words", type: std_msgs/msg/Empty} # want: two words
Typos:
  topic: battery
  type: sensor_msgs/msg/BatteryState
  max_age: soon # want: soon
  succed_if: true # want: did you mean "succeed_if"
  ports:
    threshold: flaot # want: did you mean "float"
    name: string # want: a port cannot be named "name"
    count: {type: int, default: many} # want: many
  succeed_if: msg.percentge > 0 # want: did you mean "percentage"
  valid_if: msg.voltage > treshold # want: did you mean "threshold"
  recover_if: count = 3 # want: compare with ==
  publishers: every # want: every
  qos: {depth: 0} # want: depth must be from 1
Syntax:
  succeed_if: (1 + # want: script
NotATruth:
  topic: a
  type: std_msgs/msg/String
  max_age: never
  succeed_if: msg.data # want: not true or false
PoseAsNumber:
  topic: a
  type: geometry_msgs/msg/PoseStamped
  max_age: 1
  succeed_if: msg.pose > 3 # want: msg.pose > 3
BadGoal:
  action: go
  type: nav2_msgs/action/NavigateToPose
  ports: {x: float, to: geometry_msgs/msg/Pose}
  goal:
    pose:
      haeder: {} # want: did you mean "header"
      pose:
        position:
          x: far # want: far
          y: "{x} m" # want: one pair of braces
          z: "{to.position.w}" # want: to.position.w
    behavior_tree: "{x" # want: has a { with no }
  succeed_if: feedback.distance_remaining < 1 # want: unknown name "feedback"
NumberAsPose:
  publish: a
  type: geometry_msgs/msg/PoseStamped
  ports: {x: float}
  message: {pose: "{x}"} # want: geometry_msgs/msg/Pose
Sequence: {succeed_if: true} # want: Sequence
Empty: # want: Empty needs one of
EitherWay: {topic: stop, type: std_msgs/msg/Bool, max_age: 1s} # want: needs succeed_if
