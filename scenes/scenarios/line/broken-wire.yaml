# The gripper's switch fails at full feed. The CNC must take the bar for lost, brake, and keep hold of it.
format: 1
name: A broken wire at the gripper stops the feed
scene: ../small-line.yaml
mode: kinematics
time_limit: 20
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: broken_wire, target: gripper_switch, when: gripper.holding and gripper_x.velocity < -700}
expect:
  - {alarm: bar_lost, saying: gripper_switch.pressed}
  - {within: 0.15, of: fault, then: alarm}
  - {within: 0.4, of: alarm, then: abs(gripper_x.velocity) < 1, for: 1}
  - {always: gripper.holding, while: alarm}
  - safe_stop: 1.6
