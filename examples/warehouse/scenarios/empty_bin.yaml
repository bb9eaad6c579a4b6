name: Three failed picks end the order, and the aisle is released all the same
tree: ../mission.xml
leaves: ../leaves.yaml
params: {data_files: [../site.yaml]}
steps:
  - include: floor.yaml
  - server: pick
    outcome: abort
    with: {message: the bin is empty}
  - succeed: navigate_to_pose
  - expect_request: release_aisle
  - expect_end: FAILURE
    because: the bin is empty
