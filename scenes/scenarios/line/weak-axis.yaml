# With 2% of its force, the gripper's carriage cannot keep up with its first move.
format: 1
name: A weak carriage drive stops the line
scene: ../small-line.yaml
mode: physics
time_limit: 10
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: weak, target: gripper_x, share: 0.02}
expect:
  - {alarm: following_error, saying: gripper_x}
  - {within: 0.2, of: gripper_x.velocity < -1, then: alarm}
  - never: gripper_switch.pressed
  - safe_stop: 1
