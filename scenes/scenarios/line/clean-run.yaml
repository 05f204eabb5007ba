# With nothing wrong, there is no alarm, the interlocks hold in every cycle, and each part ends in its bay.
format: 1
name: The line makes a good piece from off-size stock
scene: ../small-line.yaml
mode: kinematics
time_limit: 80
set: {stock_tolerance: 1, seed: 3, gripper_start: 7700, controller.infeed_transfer: true}
controller: {job: [bundled/small/S2.nc1], stock: [3000]}
expect:
  - alarm: none
  - in_order: [infeed_seated.pressed, entry.blocked, gripper.holding, drill_v_probe.touched, drill_v.cutting, saw.cutting]
    once: true
  - {name: The bar is clamped while it is drilled, always: vise.holding, while: drill_v.in_part}
  - {name: The bar is not fed against the hold-down, never: hold_down.holding and abs(gripper_x.velocity) > 1}
  - {within: 1.1, of: saw.run, then: saw.at_speed}
  - pieces: in_tolerance
  - cycle_time_under: 65
  - {part: bar_1.1, inside: long_bay}
  - {part: bar_1, inside: short_bay}
  - at_end: at_rest
