name: A silent e-stop topic stops the robot
tree: ../../pick_and_place.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.9}
  - expect_running: MoveToPickup
    for: 1h

  - silence: emergency_stop
  - expect_cancel: navigate_to_pose
    within: 520ms
  - expect_end: FAILURE
    because: /emergency_stop
