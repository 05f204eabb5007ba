# A ram pushes a crate over a table and into a light barrier. Its friction and its delay are guesses.
format: 1
parameters: {friction: 0.4, mass: 50}
materials:
  wood: {density: 600, friction: $friction}
  roller: {friction: 0}  # the ram's face, which so neither lifts the crate nor presses it down
nodes:
  - {name: table, position: [0, 0, -50], material: wood, shapes: [{box: [2000, 1000, 100]}]}
  - name: ram
    position: [-250, 0, 50]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 500], max_force: 3000}
    mass: 20
    material: roller
    shapes: [{box: [100, 300, 40]}]
  - {name: crate, free: true, position: [0, 0, 100], material: wood, mass: $mass, shapes: [{box: [400, 300, 200]}]}
devices:
  - {name: x, type: axis, joint: ram}
  - {name: eye, type: light_barrier, from: [280, -400, 100], to: [280, 400, 100]}
aliases:
  Ram_SetPos: x.setpoint
  Ram_Force: x.force
  Crate_Arrived: eye.blocked
