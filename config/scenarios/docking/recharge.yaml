name: A low battery sends the robot to the dock until it has charged
tree: ../../docking_mission.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.9}
  - server: navigate_to_pose
    stop_after: 2s
  - expect_goal: navigate_to_pose
  - expect_blackboard: {min_battery: 20}

  - publish: battery_state
    with: {percentage: 0.19}
  - expect_cancel: navigate_to_pose
    within: 20ms
  - expect_no_goal: dock_robot # while the drive is still stopping
    for: 1.9s
  - expect_goal: dock_robot
  - succeed: dock_robot

  - publish: battery_state
    with: {percentage: 0.5, power_supply_status: POWER_SUPPLY_STATUS_CHARGING}
  - expect_running: WaitForCharge
    for: 5min

  - server: navigate_to_pose
    outcome: succeed
    after: 20s
  - server: gripper_command
    outcome: succeed
    after: 1s
    with: {reached_goal: true}
  - publish: battery_state
    with: {percentage: 1.0, power_supply_status: POWER_SUPPLY_STATUS_FULL}
  - expect_end: SUCCESS
    within: 43s
