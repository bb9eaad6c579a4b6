name: The threshold can be changed while the mission runs
tree: ../../docking_mission.xml
params:
  blackboard: {min_battery: 10}
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.15}
  - expect_running: MoveToPickup
    for: 10s

  - set: {blackboard.min_battery: high}
    refused: number
  - set: {blackboard.min_battery: 40}
  - expect_cancel: navigate_to_pose
    within: 20ms
  - expect_goal: dock_robot
