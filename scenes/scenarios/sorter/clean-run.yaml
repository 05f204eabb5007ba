# With nothing wrong, there is no alarm, the gate is shut for each reading, and each box falls into its own bin.
format: 1
name: The sorter puts four kinds of box into four bins
scene: sorting-conveyor
mode: physics
time_limit: 20
set: {boxes: 4, seed: 13}
expect:
  - alarm: none
  - {within: 0.05, of: present.blocked, then: gate.extended, for: 0.25}
  - {part: low_metal_*, inside: bin_0, count: 1}
  - {part: tall_metal_*, inside: bin_1, count: 1}
  - {part: low_plastic_*, inside: bin_2, count: 1}
  - {part: tall_plastic_*, inside: bin_3, count: 1}
  - cycle_time_under: 15
  - at_end: at_rest
