name: An e-stop cancels the drive
tree: ../../pick_and_place.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.9}
  - expect_goal: navigate_to_pose
    with: {pose: {pose: {position: {x: 2, y: 1}}}}

  - at: 5s
    publish: emergency_stop
    with: {data: true}
  - expect_cancel: navigate_to_pose
    within: 20ms
  - expect_end: FAILURE
    because: IsEmergencyStopInactive
  - expect_no_goal: gripper_command
