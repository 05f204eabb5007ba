# False pulses would stop the bar short of the barrier, and later spoil its datum. The gripper must not take it.
format: 1
name: A chattering light barrier stops the infeed
scene: ../small-line.yaml
mode: kinematics
time_limit: 10
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: chatter, target: entry, rate: 15, when: infeed.running, wait: 0.5}
expect:
  - {alarm: sensor_fault, saying: entry.blocked}
  - {within: 0.5, of: fault, then: alarm}
  - never: gripper.close
  - safe_stop: 0.6
