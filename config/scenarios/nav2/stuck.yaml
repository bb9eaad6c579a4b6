name: A stuck robot tries each remedy, and a cancel stops the last
tree: ../../nav2/navigate.xml
leaves: ../../leaves/nav2.yaml
params_file: ../../nav2/navigate_to_pose.yaml
steps:
  - publish: /tf
    with: {transforms: [{header: {frame_id: map}, child_frame_id: base_link}]}
  - server: compute_path_to_pose
    outcome: succeed
  - server: follow_path
    outcome: abort
    after: 200ms
  - wait: 1s

  - send_goal: navigate_to_pose
    with: {pose: {header: {frame_id: map}, pose: {position: {x: 3}}}}
  - expect_request: global_costmap/clear_entirely_global_costmap
  - succeed: wait
  - succeed: spin
  - expect_goal: backup

  - cancel_goal: navigate_to_pose
  - expect_cancel: backup
    within: 20ms
  - expect_result: navigate_to_pose
    with: {status: 5} # canceled
