# With half a percent of its friction, the bar stays behind when the gripper draws it back. Nothing is drilled.
format: 1
name: An oily beam slips out of the gripper
scene: ../small-line.yaml
mode: physics
time_limit: 12
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: oily, target: bar_1, share: 0.005, when: gripper.holding}
expect:
  - alarm: bar_lost
  - {within: 1, of: fault, then: alarm}
  - never: drill_v.run
  - safe_stop: 0.3
