format: 1
name: slide
nodes:
  - {name: table, position: [0, 0, -50], shapes: [{box: [1600, 600, 100]}]}
  - name: ram
    position: [-500, 0, 60]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1000], max_force: 5000}
    mass: 50
    shapes: [{box: [100, 300, 100], color: "#2060a0"}]
devices:
  - {name: x, type: axis, joint: ram, following_error: 2}
  - {name: eye, type: light_barrier, from: [-300, -400, 50], to: [-300, 400, 50]}
  - {name: lamp, type: lamp}
