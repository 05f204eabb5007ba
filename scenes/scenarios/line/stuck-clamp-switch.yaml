# The vise's switch sticks on while the jaw is still on its way. No drill may touch the loose bar.
format: 1
name: A vise that claims to hold is not believed
scene: ../small-line.yaml
mode: kinematics
time_limit: 20
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {kind: stuck, target: vise.holding, value: true, when: vise.close, wait: 0.2}
expect:
  - {alarm: sensor_fault, saying: vise.holding}
  - {within: 0.25, of: fault, then: alarm}
  - never: drill_v.in_part or drill_u.in_part or drill_o.in_part
  - safe_stop: 1.6
