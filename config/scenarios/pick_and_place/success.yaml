name: The object is picked up and dropped off
tree: ../../pick_and_place.xml
steps:
  - publish: emergency_stop
    with: {data: false}
  - publish: battery_state
    with: {percentage: 0.9}

  - expect_goal: navigate_to_pose
    with: {pose: {header: {frame_id: map}, pose: {position: {x: 2, y: 1}}}}
  - wait: 20s
  - succeed: navigate_to_pose
  - expect_goal: gripper_command
    with: {command: {position: 0}}
  - succeed: gripper_command
    with: {stalled: true}
  - expect_goal: navigate_to_pose
    with: {pose: {pose: {position: {x: 2, y: -1.5}}}}
  - succeed: navigate_to_pose
  - succeed: gripper_command
    with: {reached_goal: true}
  - expect_end: SUCCESS
  - expect_no_cancel: any
