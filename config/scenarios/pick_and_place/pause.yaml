name: A pause cancels the goal, and resuming repeats only that step
tree: ../../pick_and_place.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.9}
  - succeed: navigate_to_pose
  - succeed: gripper_command
    with: {stalled: true}
  - expect_goal: navigate_to_pose

  - call: ~/pause
  - expect_cancel: navigate_to_pose
    within: 20ms
  - expect_no_goal: any
    for: 1min

  - call: ~/resume
  - expect_goal: navigate_to_pose
    with: {pose: {pose: {position: {x: 2, y: -1.5}}}}
