format: 1
name: cell
nodes:
  - name: table
    position: [0, 0, -50]
    color: "#808080"
    shapes: [{box: [2400, 1000, 100]}]
  - name: ram
    position: [-500, 0, 60]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}
    mass: 50
    color: "#2040e0"
    shapes: [{box: [100, 300, 100]}]
    children:
      - {name: nose, position: [70, 0, 0], mass: 2, color: "#2040e0", shapes: [{box: [40, 100, 60]}]}
  - name: post
    position: [700, 0, 150]
    rotation: [0, 0, 30]
    color: "#e020e0"
    shapes: [{box: [200, 200, 300]}]
  - name: "Tür ##1 100%s"
    position: [-900, 400, 100]
    color: "#e0e020"
    shapes: [{box: [200, 100, 200]}]
  - name: belt
    position: [0, 350, 10]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [-100, 100]}
    shapes: [{box: [300, 100, 10]}]
devices:
  - {name: x, type: axis, joint: ram, max_velocity: 1000}
  - {name: eye, type: light_barrier, from: [0, -400, 50], to: [0, 250, 50]}
  - {name: store, type: source, at: [-1000, -480, 0], stock: [{code: L, height: 60, width: 60, flange: 6, web: 6, length: 300}]}
aliases: {"%QD4": x.setpoint}
must_not_touch: [[ram, post]]
views:
  whole: {eye: [0, -2800, 2000], target: [0, 0, 0]}
  close: {eye: [700, -1200, 500], target: [700, 0, 150]}
