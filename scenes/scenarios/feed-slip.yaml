format: 1
name: The beam does not slip in the gripper
description: >
  The gripper feeds a beam, and takes the same time to reach any speed. The jaws hold it while its mass times
  speed / ramp is under twice friction times grip.
scene: feed-rig
time_limit: 1.1
parameters:
  speed: 500           # mm/s
  ramp: 0.25           # s
set: {gripper_x.mode: profile, gripper_x.max_velocity: $speed, gripper_x.max_acceleration: $(speed / ramp)}
controller:
  script:
    - set: {gripper.close: true}
    - {when: gripper.holding, wait: 0.1, set: {gripper_x.setpoint: $(-2 * speed * ramp)}}
expect:
  - {name: The beam slips by under 0.5 mm, always: abs(x(beam) + 3000 - gripper_x.position) < 0.5}
  - {name: The feed is finished, at_end: gripper_x.in_position and gripper_x.position < -1}
measure:
  slip: max(abs(x(beam) + 3000 - gripper_x.position))
  drive_force: max(abs(gripper_x.force))
