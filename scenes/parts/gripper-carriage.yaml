format: 1
description: >
  A carriage that runs along x, with a vise at the end of an arm that points towards -x. The origin is on the fixed
  jaw's face, at the height of the rollers' tops, where a bar's tail trips the switch. The moving jaw closes towards -y.
parameters:
  travel: [0, 10000]
  start: 0
  opening: 1100
  arm: 3400
  force: 20000

materials:
  serrated: {friction: 0.8}

nodes:
  - name: carriage
    joint: {type: prismatic, axis: [1, 0, 0], limits: $travel, start: $start, max_force: 30000}
    mass: 900
    color: "#e0a422"
    shapes:
      - {box: [$arm, 200, 160], position: [$(arm / 2 + 260), 300, 220]}
      - {box: [900, $(opening + 600), 220], position: [$(arm + 710), $(opening / 2), 250]}
    children:
      - name: head
        joint: {type: prismatic, axis: [0, 1, 0], limits: [-30, 10], max_force: 60000}
        mass: 400
        material: serrated
        shapes:
          - {box: [160, 50, 119], position: [-20, -25, 60.5]}
          - {box: [200, $(opening + 110), 120], position: [160, $(opening / 2 + 5), 80]}
        children:
          - name: jaw
            position: [0, $opening, 0]
            joint: {type: prismatic, axis: [0, -1, 0], limits: [0, $(opening - 10)], max_force: 60000}
            mass: 15
            shapes: [{box: [160, 50, 119], position: [-20, 25, 60.5]}]

devices:
  - {name: x, type: axis, joint: carriage, max_velocity: 1500, max_acceleration: 2000, following_error: 2, stop_on_alarm: true}
  - {name: y, type: axis, joint: head, mode: profile, max_velocity: 100, max_acceleration: 500, following_error: 2}
  - {name: self, type: gripper, joint: jaw, force: $force, speed: 250}
  - {name: switch, type: limit_switch, node: head, from: [0, -10, 12], to: [0, $opening, 12]}
