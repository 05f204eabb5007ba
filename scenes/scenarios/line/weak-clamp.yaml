# The grip falls to a third. The CNC sees that in the jaw's force, before the bar has slipped.
format: 1
name: A gripper that loses its pressure stops the feed
scene: ../small-line.yaml
mode: physics
time_limit: 12
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: weak, target: gripper, share: 0.3, when: gripper.holding, wait: 0.2}
expect:
  - {alarm: clamp_weak, saying: gripper.force}
  - {within: 0.3, of: fault, then: alarm}
  - {always: gripper.holding and gripper_switch.pressed, while: fault}
  - safe_stop: 0.3
