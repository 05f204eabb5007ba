format: 1
name: small-line
description: >
  The drill-saw line, set up for short tests. The crane lays a bar of 2 m in front of the gripper, and jaws and tools
  are faster than real ones.
include: drill-saw-line
with: {gripper_start: 6700, jaw_speed: 800}

controller:
  infeed_transfer: false
  stock_lengths: [2000]
  feed_speed: 750
  feed_acceleration: 1200
  chain_speed: 500
  drill_feed: 40
  saw_rate: 3000
  max_saw_feed: 100
