# The job needs 2,461 mm of its 2,500 mm bar. The CNC measures 2,400 mm, and begins no work that it cannot finish.
format: 1
name: A bar that is too short is refused
scene: ../small-line.yaml
mode: kinematics
time_limit: 15
set: {gripper_start: 7200}
controller: {job: [bundled/small/S2.nc1], stock: [2500]}
faults:
  - {kind: wrong_length, by: -100}
expect:
  - {alarm: short_bar, saying: measures 240}
  - {within: 2, of: gripper.holding, then: alarm}
  - never: drill_v.run or saw.run
  - safe_stop: 0.1
