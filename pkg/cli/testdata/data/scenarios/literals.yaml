tree: ../missions.xml
main_tree: Literals
leaves: ../leaves
steps:
  - {publish: health, with: {status: [{name: motor}, {name: lidar, level: WARN}]}}
  - {expect_message: joints, with: {name: [a, "007"], position: [0.5, 1.5]}, within: 3s}
  - {expect_message: speech, with: {data: "1E3"}}
  - {expect_message: blink, with: {data: 3}}
  - {expect_message: outline, with: {points: [{x: 1}, {y: 2}]}}
  - {expect_message: speech, with: {data: lidar}}
