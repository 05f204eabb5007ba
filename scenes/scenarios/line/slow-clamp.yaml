# At 2% of its speed the jaw needs a minute. The CNC gives it 15 s, and does not move a bar that it does not hold.
format: 1
name: A slow gripper runs out of time
scene: ../small-line.yaml
mode: kinematics
time_limit: 40
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: slow, target: gripper, share: 0.02, when: gripper.close, for: 16}
expect:
  - {alarm: timeout, saying: gripper to close}
  - {within: 15.2, of: gripper.close, then: alarm}
  - {never: abs(gripper_x.velocity) > 1, while: gripper.close}
  - safe_stop: 2.1
