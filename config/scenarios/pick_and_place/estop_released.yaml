name: With on_finish retry, the mission starts over once the e-stop is released
tree: ../../pick_and_place.xml
params: {on_finish: retry}
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.9}
  - succeed: navigate_to_pose
  - expect_running: GraspObject

  - publish: emergency_stop
    with: {data: true}
  - expect_cancel: gripper_command
    within: 20ms
  - expect_no_goal: any
    for: 1min

  - publish: emergency_stop
    with: {data: false}
  - expect_goal: navigate_to_pose
    with: {pose: {pose: {position: {x: 2, y: 1}}}}
