name: Nothing moves until the battery is known
tree: ../../pick_and_place.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - expect_no_goal: any
    for: 1min
  - expect_log: /battery_state

  - publish: battery_state
    with: {percentage: 0.9}
  - expect_goal: navigate_to_pose
  - publish: battery_state
    with: {percentage: 0.04}
  - expect_cancel: navigate_to_pose
    within: 20ms
