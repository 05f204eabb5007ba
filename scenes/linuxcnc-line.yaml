format: 1
name: linuxcnc-line
description: >
  The drill-saw line with home switches on the four axes that LinuxCNC moves in its demo. None of them starts at its
  switch's edge. The gripper waits behind a bar of 3 m.
include: drill-saw-line
with: {gripper_start: 7830}

devices:
  - {name: gripper_x_home, type: limit_switch, joint: gripper_carriage, above: 7900}
  - {name: drill_v_cross_home, type: limit_switch, joint: drill_v_slide, above: 60}
  - {name: drill_v_feed_home, type: limit_switch, joint: drill_v_head, above: 440, invert: true}
  - {name: saw_feed_home, type: limit_switch, joint: saw_bow, above: 460}
