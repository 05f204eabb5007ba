format: 1
description: >
  Chain strands on a lift, in a row along +x with the first at x = 0. They reach from `low` to `high` in y; a positive speed
  conveys towards -y. Raised, their tops lie at z = 0. With `dogs: 1`, parts come to rest against dogs at y = 0.
parameters:
  count: 4
  pitch: 2000
  close_count: 0       # the first gaps can be narrower, for short pieces
  close_pitch: 1000
  low: -40             # the strands' ends, in y
  high: 1500
  stroke: 250
  dogs: 0
  speed: 300
  lift_speed: 250
  height: 820          # from the floor to the raised chains' tops
  sensor_x: 0          # unless 0, a bracket for sensors is drawn there, in line with the dogs

materials:
  padded: {friction: 0.8}

nodes:
  - name: lift
    position: [0, 0, $(-stroke)]
    joint: {type: prismatic, axis: [0, 0, 1], limits: [0, $stroke], max_force: 400000}
    mass: 2000
    centre: [0, -20, 35]     # in line with the dogs: tilted axes of inertia would swell the lift's bounds, and keep it awake
    color: "#f7bd10"
    visual:
      - shown: "$(min(1, ceil(abs(sensor_x))))"
        position: [$sensor_x, 0, 0]
        group:
          - {box: ["$(max(abs(sensor_x), 1))", 30, 30], position: [$(-sensor_x / 2), -25, -160], color: "#3a424a"}
          - {span: [[-15, 15], [-40, -10], [-175, -35]], color: "#3a424a"}
          - {span: [[-22, 22], [-45, -2], [-35, 75]]}
    children:
      - name: dog_$i
        repeat: $(dogs * count)
        position: ["$(i * pitch - min(i, close_count) * (pitch - close_pitch))", -20, 35]
        shapes: [{box: [60, 40, 70]}]
        visual: [{box: [60, 40, 70]}, {box: [96, 40, 110], position: [0, -1, -90]}]
      - name: chain
        joint: {type: prismatic, axis: [0, -1, 0], endless: true, max_force: 100000}
        material: padded
        color: "#3a424a"
        children:
          - name: strand_$i
            repeat: $count
            position: ["$(i * pitch - min(i, close_count) * (pitch - close_pitch))", $((low + high) / 2), -30]
            shapes: [{box: [60, $(high - low), 60]}]
            visual:
              - mesh: bundled/chain.stl
                position: [0, $(60 - (high - low) / 2), 30]
                scale: [1, "$(max(high - low - 120, 1) / ceil((high - low) / 500) / 500)", 1]
                repeat: {count: $(ceil((high - low) / 500)), step: [0, $((high - low - 120) / ceil((high - low) / 500)), 0]}
              - position: [0, $((high - low) / 2), 30]
                group: [mesh: bundled/chain-end.stl, mesh: bundled/chain-drive.stl]
              - {mesh: bundled/chain-end.stl, position: [0, $((low - high) / 2), 30], rotation: [0, 0, 180]}
              - {box: [76, "$(max(high - low - 140, 1))", 118], position: [0, 0, -51], color: "#e68419"}
              - cylinder: [24, $(stroke + 80)]
                position: [0, $((low - high) * 0.32), $(-150 - stroke / 2)]
                color: "#ced6de"
                repeat: {count: 2, step: &across [0, $((high - low) * 0.64), 0]}
  - name: cylinders
    position: [0, $((low + high) / 2), $(-height)]
    visual:
      - repeat: {count: "$(min(count, close_count))", step: [$close_pitch, 0, 0]}
        group: &pair
          - mesh: bundled/lift-cylinder.stl
            position: [0, $((low - high) * 0.32), 0]
            scale: [1, 1, "$(max(height - stroke - 160, 1) / 400)"]
            repeat: {count: 2, step: *across}
      - position: [$(close_count * close_pitch), 0, 0]
        repeat: {count: "$(max(count - close_count, 0))", step: [$pitch, 0, 0]}
        group: *pair

devices:
  - name: self
    type: cross_transfer
    lift: lift
    chains: chain
    speed: $speed
    lift_speed: $lift_speed
    lift_acceleration: 1000
