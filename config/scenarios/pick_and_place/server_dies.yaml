name: A navigation server that dies fails the mission
tree: ../../pick_and_place.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.9}
  - expect_running: MoveToPickup
    for: 10s

  - kill: navigate_to_pose
  - expect_end: FAILURE
    because: MoveToPickup
    within: 3s
  - expect_no_goal: gripper_command
