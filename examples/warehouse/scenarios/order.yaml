name: Each pick is driven to, made with retries and confirmed, inside its aisle's reservation
tree: ../mission.xml
leaves: ../leaves.yaml
params: {data_files: [../site.yaml]}
steps:
  - include: floor.yaml
  - expect_goal: navigate_to_pose
    with: {pose: {pose: {position: {x: 2, y: 1}}}}
  - succeed: navigate_to_pose
  - expect_request: reserve_aisle
    with: {aisle: north}
  - abort: pick
  - expect_goal: pick
    with: {sku: bolts}
  - succeed: pick
  - expect_running: WaitForButton
    for: 1min
  - publish: button
    with: {data: true}
  - expect_log: picked bolts, 1 of 2
  - expect_request: release_aisle

  - succeed: navigate_to_pose
  - expect_request: reserve_aisle
    with: {aisle: south}
  - succeed: pick
  - expect_running: WaitForButton # the button is still held, and that does not count
    for: 10s
  - publish: button
    with: {data: false}
  - wait: 1s
  - publish: button
    with: {data: true}
  - expect_request: release_aisle
  - expect_end: SUCCESS
