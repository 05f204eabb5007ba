# Without its encoder the PLC cannot track the box that has left the gate. It must stop before the box runs past its
# lane.
format: 1
name: A dead encoder stops the belt
scene: sorting-conveyor
mode: kinematics
time_limit: 10
set: {boxes: 1}
faults:
  - {kind: stuck, target: encoder, when: falls(exit.blocked)}
expect:
  - {alarm: conveyor_stalled, saying: encoder.position, also: [unsorted]}
  - {within: 0.4, of: fault, then: alarm}
  - safe_stop: 0.3
