format: 1
nodes:
  - {name: table, position: [500, 0, -25], shapes: [{box: [3000, 600, 50]}]}
  - name: ram
    position: [0, 0, 55]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [-100, 900], start: 27, max_force: 50000}
    mass: 20
    shapes: [{box: [100, 300, 100], position: [-50, 0, 0]}]
  - {name: block, free: true, position: [300, 0, 50], mass: 5, shapes: [{box: [200, 200, 100]}]}
  - name: slide
    position: [0, 1000, 0]
    joint: {type: prismatic, axis: [0, 1, 0], limits: [0, 500], max_force: 1000}
    mass: 20
    shapes: [{box: [100, 100, 100]}]
  - {name: wall, position: [0, 1200, 0], shapes: [{box: [300, 100, 300]}]}
  - {name: plate, position: [0, -1000, 0], mass: 5, joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 100], start: 40}}
devices:
  - {name: x, type: axis, joint: ram, max_velocity: 1000, max_acceleration: 20000, following_error: 2, home_switch: cam}
  - {name: cam, type: limit_switch, joint: ram, below: 10, invert: true}
  - {name: y, type: axis, joint: slide, mode: profile, following_error: 1, stop_on_alarm: true}
  - {name: lift, type: axis, joint: plate, max_velocity: 200}
  - {name: probe, type: touch_probe, node: ram, at: [27, 0, 0], radius: 3}
  - {name: "Tür, links; $$(a) #1", type: lamp}
  - {name: start, type: button}
  - {name: plc_lamp, type: lamp}
  - {name: estop, type: emergency_stop}
