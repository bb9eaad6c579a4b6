tree: tree.xml
leaves: leaves.yaml
params: {speed_limit: 0.5, on_finish: retry}
steps:
  - expect_end: FAILURE
  - set: {speed_limit: 1.0}
  - expect_end: SUCCESS
