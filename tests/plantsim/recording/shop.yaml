# A drill and a saw over a plate, a probe that may touch nothing, and a place where bars come and go.
format: 1
name: shop
nodes:
  - {name: table, position: [0, 0, -50], shapes: [{box: [3000, 3000, 100]}]}
  - {name: plate, free: true, shapes: [{box: [1000, 200, 20], position: [0, 0, 10]}]}
  - name: drill_slide
    position: [-300, 0, 0]
    mass: 20
    inertia: [1, 1, 1]
    joint: {type: prismatic, axis: [1, 0, 0]}
    children:
      - {name: drill_tip, mass: 20, inertia: [1, 1, 1], joint: {type: prismatic, axis: [0, 0, 1], start: 40}}
  - {name: saw_tip, position: [300, 0, 0], mass: 20, inertia: [1, 1, 1], joint: {type: prismatic, axis: [0, 0, 1], start: 40}}
  - {name: wall, position: [0, -800, 300], shapes: [{box: [100, 100, 100]}]}
  - {name: probe, position: [-110, -800, 300], mass: 1, joint: {type: prismatic, axis: [1, 0, 0], max_force: 500}, shapes: [{box: [100, 50, 50]}]}
devices:
  - {name: x, type: axis, joint: drill_slide}
  - {name: z, type: axis, joint: drill_tip}
  - {name: feed, type: axis, joint: saw_tip}
  - {name: p, type: axis, joint: probe}
  - {name: drill, type: spindle, node: drill_tip, diameter: 20, run_up: 0.05}
  - {name: saw, type: saw, node: saw_tip, length: 800, kerf: 3, run_up: 0.05}
  - {name: in, type: source, at: [0, 800, 0], stock: [{code: L, height: 100, width: 60, flange: 10, web: 10, length: 500}]}
  - {name: out, type: sink, at: [250, 850, 0], size: [1000, 400, 400]}
aliases:
  Drill_Z: z.position
must_not_touch:
  - [probe, wall]
