name: A low battery interrupts a drive for the dock, and a silent one only pauses it
tree: ../mission.xml
leaves: ../leaves.yaml
params: {data_files: [../site.yaml]}
steps:
  - include: floor.yaml
  - expect_goal: navigate_to_pose

  - publish: battery_state
    with: {percentage: 0.19}
  - expect_cancel: navigate_to_pose
  - succeed: dock_robot
  - publish: battery_state
    with: {percentage: 0.5, power_supply_status: POWER_SUPPLY_STATUS_CHARGING}
  - expect_no_goal: any
    for: 10min
  - publish: battery_state
    with: {percentage: 1, power_supply_status: POWER_SUPPLY_STATUS_FULL}
  - expect_goal: navigate_to_pose
    with: {pose: {pose: {position: {x: 2, y: 1}}}}

  - silence: battery_state
  - expect_cancel: navigate_to_pose
    within: 3.1s
  - expect_log: paused while IsBatteryReady is unknown
  - expect_no_goal: any
    for: 1min
  - publish: battery_state
    with: {percentage: 0.9}
  - expect_goal: navigate_to_pose
