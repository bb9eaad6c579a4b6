name: A goal is planned, replanned and followed
tree: ../../nav2/navigate.xml
leaves: ../../leaves/nav2.yaml
params_file: ../../nav2/navigate_to_pose.yaml
steps:
  - publish: /tf
    with: {transforms: [{header: {frame_id: map}, child_frame_id: base_link}]}
  - server: compute_path_to_pose
    outcome: succeed
    after: 50ms
    with: {path: {header: {frame_id: map}, poses: [{}, {pose: {position: {x: 3}}}]}}
  - wait: 1s

  - send_goal: navigate_to_pose
    with: {pose: {header: {frame_id: map}, pose: {position: {x: 3}}}}
  - expect_goal: compute_path_to_pose
    with: {goal: {pose: {position: {x: 3}}}, planner_id: GridBased}
  - expect_goal: follow_path
    with: {path: {poses: [{}, {pose: {position: {x: 3}}}]}}
  - expect_goal: compute_path_to_pose
  - succeed: follow_path
  - expect_result: navigate_to_pose
    with: {status: 4} # succeeded
