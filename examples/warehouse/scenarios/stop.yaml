name: A stop releases the aisle
tree: ../mission.xml
leaves: ../leaves.yaml
params: {data_files: [../site.yaml]}
steps:
  - include: floor.yaml
  - server: pick
    stop_after: 2s
  - succeed: navigate_to_pose
  - expect_goal: pick

  - call: ~/stop
  - expect_cancel: pick
  - expect_request: release_aisle
    within: 2.1s # the arm takes 2 s to stop
