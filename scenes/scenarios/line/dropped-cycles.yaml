# No cycle gets through while the rollers carry the bar, and so no order to stop. The CNC's contact in the
# emergency-stop circuit is wired past the link.
format: 1
name: A link that goes dead trips the emergency stop
scene: ../small-line.yaml
mode: kinematics
time_limit: 10
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: dropped_cycles, when: infeed.velocity > 400}
expect:
  - alarm: link_fault
  - {within: 0.05, of: fault, then: alarm}
  - {within: 0.1, of: fault, then: not actual(emergency_stop.ok)}
  - safe_stop: 0.6
