# Somebody opens the door in mid-hole. Everything stops, and no clamp lets go of the bar.
format: 1
name: Opening the guard door stops the drills
scene: ../small-line.yaml
mode: kinematics
time_limit: 25
controller: {job: [bundled/small/S1.nc1]}
faults:
  - {name: opened, kind: stuck, target: guard_door.open, value: true, when: drill_v.cutting}
expect:
  - alarm: guard_door
  - {within: 0.02, of: fault(opened), then: alarm}
  - {always: vise.holding and gripper.holding, while: alarm}
  - safe_stop: 0.6
