# The operator presses the emergency stop with a box on the belt. Only reset and then start bring the belt back, and
# no box is lost.
format: 1
name: The sorter goes on after an emergency stop
scene: sorting-conveyor
mode: kinematics
time_limit: 20
set:
  boxes: 2
  controller.operator:
    - {at: 0.1, press: start}
    - {at: 3, press: estop, hold: 1}
    - {at: 5, press: reset}
    - {at: 6, press: start}
expect:
  - alarm: none
  - {within: 0.3, of: estop.press, then: at_rest, for: 2.5}
  - {never: belt.running, from: 3.3, to: 6}
  - {eventually: belt.running, from: 6, to: 6.1}
  - {always: fault_lamp.lit, from: 3.05, to: 4}
  - at_end: bin_0.count + bin_1.count + bin_2.count + bin_3.count == 2
