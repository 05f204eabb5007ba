# The drill stops dead in the web. Its drive sees the lag, the other spindles stop too, and the vise stays shut.
format: 1
name: A jammed drill feed stops the line
scene: ../small-line.yaml
mode: kinematics
time_limit: 25
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: jammed, target: drill_v_feed, when: drill_v.cutting}
expect:
  - {alarm: following_error, saying: drill_v_feed}
  - {within: 0.05, of: fault, then: alarm}
  - {always: vise.holding and gripper.holding, while: alarm}
  - safe_stop: 1.6
