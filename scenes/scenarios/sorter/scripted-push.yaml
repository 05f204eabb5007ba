# No PLC runs. A few steps feed one box, stop it in front of the first pusher, and push it over the belt's edge.
format: 1
name: A script pushes a box off the belt
scene: sorting-conveyor
mode: physics
time_limit: 6
controller:
  script:
    - set: {gate.extend: false, feeder.request: true, belt.run: true}
    - {when: exit.blocked, wait: 1.45, set: {belt.run: false}}
    - {when: not belt.running, set: {pusher_0.extend: true}}
regions:
  lane: {from: [1700, 210, -400], to: [2100, 900, 0]}
set: {bin_0.automatic: false}
expect:
  - in_order: [feeder.done, present.blocked, exit.blocked, pusher_0.extended]
  - {within: 0.6, of: pusher_0.extend, then: pusher_0.extended}
  - {never: belt.running and not pusher_0.retracted}
  - {part: "*_1", inside: lane}
