# A delay of 0.1 s would put every hole 1 mm off. The CNC passes the edge at two speeds, and sees that they disagree.
format: 1
name: A late light barrier is found out by measuring
scene: ../small-line.yaml
mode: kinematics
time_limit: 15
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: delay, target: entry, by: 0.1}
expect:
  - {alarm: sensor_fault, saying: at two places}
  - {within: 3.5, of: gripper.holding, then: alarm}
  - never: drill_v.run
  - safe_stop: 0.1
