# The infeed blocks under the bar. The CNC does not wait for the light barrier's time limit to find out.
format: 1
name: Stopped rollers are noticed within a second
scene: ../small-line.yaml
mode: kinematics
time_limit: 10
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: jammed, target: infeed, when: infeed.velocity > 400}
expect:
  - {alarm: conveyor_stalled, saying: infeed.velocity}
  - {within: 1.1, of: fault, then: alarm}
  - never: entry.blocked
  - safe_stop: 0.6
