tree: ../missions.xml
main_tree: Route
leaves: ../leaves
params: {data_files: [../site.yaml], blackboard.limits.speed: 0.25}
steps:
  - {server: navigate_to_pose, outcome: succeed}
  - {expect_goal: navigate_to_pose, with: {pose: {pose: {position: {x: 3, y: 4.5}}}}, within: 3s}
  - {expect_message: speech, with: {data: "1.10"}}
  - {expect_goal: navigate_to_pose, with: {pose: {pose: {position: {x: 1, y: 2}}}}}
  - {expect_message: speech, with: {data: "007"}}
  - {expect_end: FAILURE, because: 2 stops at 0.25}
