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
  jaw_speed: 250
  height: 800          # from the floor to the rollers' tops

materials:
  serrated: {friction: 0.8}

nodes:
  - name: carriage
    joint: {type: prismatic, axis: [1, 0, 0], limits: $travel, start: $start, max_force: 30000}
    mass: 900
    color: "#f7bd10"
    shapes:
      - {box: [$arm, 200, 160], position: [$(arm / 2 + 260), 300, 220]}
      - {box: [900, $(opening + 600), 220], position: [$(arm + 710), $(opening / 2), 250]}
    visual:
      - section: {code: M, height: 200, width: 160, flange: 12, web: 12, radius: 24, length: $arm}
        position: [$(arm / 2 + 260), 300, 220]
      - {mesh: bundled/gripper-wrist.stl, position: [0, 300, 0]}
      - {span: [[$(arm + 220), $(arm + 260)], [140, 460], [140, 360]], color: "#3a424a"}
      - position: [$(arm + 260), 0, 0]
        group:
          - {span: [[0, 900], [-300, $(opening + 300)], [140, 360]]}
          - hull: [[0, -330, 360], [0, -330, 600], [0, $(opening + 200), 360], [0, $(opening + 200), 400],
                   [60, -330, 360], [60, -330, 600], [60, $(opening + 200), 360], [60, $(opening + 200), 400]]
            position: [40, 0, 0]
            repeat: {count: 2, step: [760, 0, 0]}
          - {span: [[100, 800], [-330, 250], [360, 520]], color: "#3a424a"}
          - {mesh: bundled/gripper-stripes.stl, position: [30, $(opening + 300), 320]}
          - {mesh: bundled/gripper-truck.stl, position: [0, -600, 0]}
    children:
      - name: head
        joint: {type: prismatic, axis: [0, 1, 0], limits: [-30, 10], max_force: 60000}
        mass: 400
        material: serrated
        shapes:
          - {box: [160, 50, 119], position: [-20, -25, 60.5]}
          - {box: [200, $(opening + 110), 120], position: [160, $(opening / 2 + 5), 80]}
        visual:
          - {mesh: bundled/gripper-jaw.stl, rotation: [180, 0, 0], position: [0, 0, 121]}
          - {span: [[66, 260], [-50, $(opening + 60)], [20, 140]]}
          - {span: [[56, 66], [-50, $(opening + 60)], [35, 55]], color: "#ced6de", repeat: {count: 2, step: [0, 0, 65]}}
          - {span: [[260, 370], [$opening, $(opening + 60)], [25, 135]], color: "#3a424a"}
          - {mesh: bundled/small-servo.stl, position: [315, $opening, 80], rotation: [90, 0, 0]}
        children:
          - name: jaw
            position: [0, $opening, 0]
            joint: {type: prismatic, axis: [0, -1, 0], limits: [0, $(opening - 10)], max_force: 60000}
            mass: 15
            shapes: [{box: [160, 50, 119], position: [-20, 25, 60.5]}]
            visual:
              - mesh: bundled/gripper-jaw.stl
              - {span: [[20, 130], [6, 50], [120, 165]], color: "#3a424a"}
  - name: track
    color: "#215a94"
    visual:     # it is 1,100 mm longer than the travel, which is the carriage's length and the buffers
      - position: ["$(travel[0] + arm + 160)", -600, 0]
        group:
          - section: {code: M, height: 300, width: 240, flange: 12, web: 12, radius: 20, length: "$(travel[1] - travel[0] + 1100)"}
            position: ["$((travel[1] - travel[0] + 1100) / 2)", 0, -60]
          - mesh: bundled/track.stl
            scale: ["$((travel[1] - travel[0] + 1100) / ceil((travel[1] - travel[0] + 1100) / 1000) / 1000)", 1, 1]
            repeat:
              count: "$(ceil((travel[1] - travel[0] + 1100) / 1000))"
              step: ["$((travel[1] - travel[0] + 1100) / ceil((travel[1] - travel[0] + 1100) / 1000))", 0, 0]
          - span: [[-2, 58], [-150, 150], [-180, 230]]
            color: "#3a424a"
            repeat: {count: 2, step: ["$(travel[1] - travel[0] + 1044)", 0, 0]}
          - mesh: bundled/track-post.stl
            position: [300, 0, $(-height)]
            scale: [1, 1, "$(max(height - 180, 1) / 620)"]
            repeat:
              count: "$(ceil((travel[1] - travel[0] + 500) / 3000) + 1)"
              step: ["$((travel[1] - travel[0] + 500) / ceil((travel[1] - travel[0] + 500) / 3000))", 0, 0]

devices:
  - {name: x, type: axis, joint: carriage, max_velocity: 1500, max_acceleration: 2000, following_error: 2, stop_on_alarm: true}
  - {name: y, type: axis, joint: head, mode: profile, max_velocity: 100, max_acceleration: 500, following_error: 2}
  - {name: self, type: gripper, joint: jaw, force: $force, speed: $jaw_speed}
  - {name: switch, type: limit_switch, node: head, from: [0, -10, 12], to: [0, $opening, 12]}
