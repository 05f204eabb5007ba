# The bar's tail is 280 mm nearer than the job says. The gripper must stop before its head, 60 mm behind the switch,
# strikes it.
format: 1
name: The gripper brakes for a bar that is too long
scene: ../small-line.yaml
mode: kinematics
time_limit: 10
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: wrong_length, by: 280}
expect:
  - alarm: long_bar
  - {within: 0.02, of: gripper_switch.pressed, then: alarm}
  - {never: "first(gripper_x.position, gripper_switch.pressed) - gripper_x.position > 60", while: alarm}
  - safe_stop: 0.3
