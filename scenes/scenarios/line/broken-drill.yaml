# The drill goes through the web without any load. The CNC stops at that hole, and saws off no bad piece.
format: 1
name: A broken drill is noticed by its load
scene: ../small-line.yaml
mode: kinematics
time_limit: 25
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: broken_tool, target: drill_v}
expect:
  - {alarm: tool_broken, saying: drill_v.cutting}
  - {within: 0.5, of: drill_v_feed.position < 52, then: alarm}
  - never: saw.run
  - {always: vise.holding, while: alarm}
  - safe_stop: 1.6
