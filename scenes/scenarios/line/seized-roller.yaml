# One of the two idle rollers at the drills has seized. No signal shows that, and the gripper is strong enough to drag
# the bar over it. With a fault or without, the piece must be right.
format: 1
name: A seized roller does the piece no harm
scene: ../small-line.yaml
mode: physics
time_limit: 40
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: jammed, target: drill_way_roller_0}
until: saw.cuts == 1
expect:
  - alarm: none
  - {always: gripper_switch.pressed, while: gripper.holding}
  - {pieces: in_tolerance, count: 1}
