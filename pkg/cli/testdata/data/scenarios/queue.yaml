tree: ../missions.xml
main_tree: Queue
leaves: ../leaves
params: {data_files: [../site.yaml]}
steps:
  - {server: navigate_to_pose, outcome: succeed}
  - {expect_goal: navigate_to_pose, with: {pose: {pose: {position: {x: 1}}}}, within: 3s}
  - {expect_goal: navigate_to_pose, with: {pose: {pose: {position: {x: 3}}}}}
  - expect_end: FAILURE
  - expect_blackboard: {queue: [], home: {x: -1, name: bay 2}}
