name: A pick that succeeds while the executor is dead is not made again
tree: ../mission.xml
leaves: ../leaves.yaml
params: {data_files: [../site.yaml], state_file: order.state, resume_after_crash: true}
steps:
  - include: floor.yaml
  - succeed: navigate_to_pose
  - expect_goal: pick

  - kill: bt_executor
  - succeed: pick
  - restart: bt_executor
  - expect_running: WaitForButton
    within: 10s
  - expect_no_goal: any
    for: 10s

  - publish: button
    with: {data: true}
  - expect_log: picked bolts, 1 of 2
  - expect_request: release_aisle
