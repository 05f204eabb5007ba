# One axis that carries a flag into a light barrier: the plant of client.c and of the protocol page.
format: 1
name: slide
nodes:
  - name: carriage
    position: [0, 0, 100]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 500], max_force: 2000}
    mass: 5
    shapes: [{box: [100, 100, 100]}]
devices:
  - {name: x, type: axis, joint: carriage}
  - {name: eye, type: light_barrier, from: [300.5, -200, 100], to: [300.5, 200, 100]}
