# The ram is in the barrier from 100.5 to 200.5 mm, and meets the block at 350 mm, which is a collision.
format: 1
name: cell
parameters: {grip: 0.3}
materials:
  steel: {density: 7850, friction: $grip}
nodes:
  - {name: table, position: [0, 0, -50], shapes: [{box: [4000, 1000, 100]}]}
  - name: ram
    position: [-500, 0, 60]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}
    mass: 50
    shapes: [{box: [100, 300, 100]}]
  - {name: block, free: true, position: [0, 0, 50], shapes: [{box: [200, 200, 100]}]}
  - {name: post, position: [-1000, 0, 100], shapes: [{box: [50, 50, 50]}]}
devices:
  - {name: x, type: axis, joint: ram}
  - {name: eye, type: light_barrier, from: [-349.5, -400, 50], to: [-349.5, 400, 50]}
  - {name: drill, type: spindle, node: post, diameter: 10, length: 50, run_up: 0.2}
must_not_touch: [[ram, block]]
aliases: {Ram-Position: x.position}
