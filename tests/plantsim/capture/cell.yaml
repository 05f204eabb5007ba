# A clamped plate of two colours under a spindle and a saw, and a feeder that drops tins onto a weighed pad.
format: 1
materials:
  rubber: {density: 1200, friction: 0.8, restitution: 0.3}
nodes:
  - {name: table, shapes: [{box: [3000, 1000, 100], position: [0, 0, -50]}]}
  - name: plate
    free: true
    color: "#aa0000"
    shapes:
      - {box: [600, 200, 20], position: [200, 0, 10]}
      - {box: [400, 200, 20], position: [-300, 0, 10], color: "#0000aa"}
  - name: jaw
    position: [400, 0, 50]
    mass: 5
    shapes: [{box: [50, 250, 50]}]
    joint: {type: prismatic, axis: [0, 0, -1], limits: [0, 100], max_force: 2000}
  - name: slide
    mass: 20
    inertia: [1, 1, 1]
    joint: {type: prismatic, axis: [1, 0, 0]}
    children:
      - {name: head, mass: 20, inertia: [1, 1, 1], joint: {type: prismatic, axis: [0, 0, 1], start: 25}}
  - {name: bow, position: [-200, 0, 0], mass: 20, inertia: [1, 1, 1], joint: {type: prismatic, axis: [0, 0, 1], start: 25}}
  - {name: pad, position: [0, 2000, -10], rotation: [0, 0, 30], material: rubber, shapes: [{box: [400, 400, 20]}]}
devices:
  - {name: x, type: axis, joint: slide}
  - {name: z, type: axis, joint: head}
  - {name: feed, type: axis, joint: bow}
  - {name: hold, type: clamp, joint: jaw}
  - {name: drill, type: spindle, node: head, diameter: 20, run_up: 0.02}
  - {name: saw, type: saw, node: bow, length: 800, kerf: 3, run_up: 0.02}
  - {name: scale, type: force_sensor, node: pad, direction: [0, 0, -1]}
  - name: tins
    type: feeder
    node: pad
    at: [0, 0, 15]
    interval: 0.1
    count: 3
    parts: [{name: tin, material: steel, color: "#00aa00", mass: 2, shapes: [{hull: [[0, 0, 0], [90, 0, 0], [0, 90, 0], [0, 0, 60]]}]}]
  - {name: bin, type: sink, node: pad, at: [0, 0, 50], size: [300, 300, 200], automatic: true, delay: 0.3}
