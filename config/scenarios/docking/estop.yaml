name: An e-stop cancels docking
tree: ../../docking_mission.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.1}
  - expect_goal: dock_robot

  - publish: emergency_stop
    with: {data: true}
  - expect_cancel: dock_robot
    within: 20ms
  - expect_end: FAILURE
  - expect_no_goal: navigate_to_pose
