# With a broken wire, metal looks like plastic, and no signal can tell the PLC. The plant's own check names the box.
format: 1
name: A bin catches the box that a blind switch has missed
scene: sorting-conveyor
mode: kinematics
time_limit: 20
set: {boxes: 2, seed: 13}
faults:
  - {kind: broken_wire, target: metal}
expect:
  - {alarm: wrong_part, saying: tall_metal}
  - {part: tall_metal_*, inside: bin_3}
  - safe_stop: 0.3
