name: The e-stop holds the order, which then goes on where it was
tree: ../mission.xml
leaves: ../leaves.yaml
params: {data_files: [../site.yaml]}
steps:
  - include: floor.yaml
  - succeed: navigate_to_pose
  - expect_goal: pick

  - publish: emergency_stop
    with: {data: true}
  - expect_cancel: pick
    within: 20ms
  - expect_no_request: release_aisle # a pause is no end
    for: 1min

  - publish: emergency_stop
    with: {data: false}
  - expect_goal: pick
    with: {sku: bolts}
  - expect_no_goal: navigate_to_pose
    for: 1s
