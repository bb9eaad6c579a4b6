name: An e-stop cancels a goal that Go sent
tree: mission.xml
steps:
  - {publish: emergency_stop, with: {data: false}}
  - {publish: battery_state, with: {percentage: 0.5}}
  - {expect_request: unlock, within: 3s}
  - {publish: battery_state, with: {percentage: 0.9}}
  - {expect_message: speech, with: {data: charged}, within: 5ms}
  - {expect_goal: spin, with: {target_yaw: 1.5}, within: 30s}
  - {feedback: spin, with: {angular_distance_traveled: 0.5}}
  - expect_blackboard: {turned: 0.5}
  - {publish: emergency_stop, with: {data: true}}
  - {expect_cancel: spin, within: 5ms}
  - {expect_end: FAILURE, because: IsClear turned false}
