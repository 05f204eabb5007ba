format: 1
name: feed-rig
description: >
  The line's gripper, with plain jaws, and one beam on idle rollers. It is small enough for a sweep. The beam lies
  against the fixed jaw, and is fed towards -x.
parameters:
  friction: 0.3        # of the jaws on the beam
  grip: 5000           # N

materials:
  steel: {density: 7850, friction: 0.3}
  serrated: {friction: $(friction * friction / 0.3)}     # two materials slide with their geometric mean

nodes:
  - name: way
    include: parts/roller-way
    position: [-1500, 150, 0]
    rotation: [0, 0, 180]
    with: {count: 3, pitch: 2000, width: 600, driven: false}
  - name: gripper
    include: parts/gripper-carriage
    with: {travel: [-1200, 100], opening: 320, arm: 600, force: $grip}
  - name: beam
    free: true
    position: [-3000, 150, 150]
    color: "#7a5644"
    shapes: [{section: {code: I, height: 300, width: 300, flange: 19, web: 11, length: 6000}}]
