# Orders and answers come 0.05 s late from when the gripper closes. The CNC does not feed a bar on such old news.
format: 1
name: Late cycles stop the line
scene: ../small-line.yaml
mode: kinematics
time_limit: 12
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: late_cycles, by: 0.05, when: gripper.close}
expect:
  - {alarm: link_fault, saying: cycles old}
  - {within: 0.05, of: fault, then: alarm}
  - {never: abs(actual(gripper_x.velocity)) > 1, while: fault}
  - safe_stop: 0.2
