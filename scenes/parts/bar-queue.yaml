format: 1
description: >
  Chain strands in a row along +x, with the first at x = 0. Their tops lie at z = 0, and they convey towards -y, where
  they end at y = 0. A stop rises beside each, with its face at y = 50.
parameters:
  count: 4
  pitch: 2000
  close_count: 0       # the first gaps can be narrower, for short bars
  close_pitch: 1000
  length: 2200
  speed: 300
  height: 820          # from the floor to the chains' tops

nodes:
  - name: chain
    joint: {type: prismatic, axis: [0, -1, 0], endless: true, max_force: 200000}
    color: "#3a424a"
    children:
      - name: strand_$i
        repeat: $count
        position: ["$(i * pitch - min(i, close_count) * (pitch - close_pitch))", $(length / 2), -30]
        shapes: [{box: [60, $length, 60]}]
        visual:
          - mesh: bundled/chain.stl
            position: [0, $(60 - length / 2), 30]
            scale: [1, "$(max(length - 120, 1) / ceil(length / 500) / 500)", 1]
            repeat: {count: $(ceil(length / 500)), step: [0, $((length - 120) / ceil(length / 500)), 0]}
          - position: [0, $(length / 2), 30]
            group: [mesh: bundled/chain-end.stl, mesh: bundled/chain-drive.stl]
          - {mesh: bundled/chain-end.stl, position: [0, $(-length / 2), 30], rotation: [0, 0, 180]}
          - {box: [76, "$(max(length - 140, 1))", 118], position: [0, 0, -51], color: &paint "#4a6b8c"}
          - mesh: bundled/strand-leg.stl
            color: *paint
            position: [0, $(-length * 0.36), $(30 - height)]
            scale: [1, 1, "$(max(height - 140, 1) / 680)"]
            repeat: {count: 2, step: [0, $(length * 0.72), 0]}
          - {mesh: bundled/stop-cylinder.stl, position: [100, $(35 - length / 2), 30]}
  - name: gate
    position: [100, 35, -90]
    joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 130], max_force: 100000}
    color: "#f7bd10"
    children:
      - name: finger_$i
        repeat: $count
        position: ["$(i * pitch - min(i, close_count) * (pitch - close_pitch))", 0, 0]
        shapes: [{box: [60, 30, 120]}]
        visual: [{box: [60, 30, 120]}, {cylinder: [10, 160], position: [0, 0, -140], color: "#ced6de"}]

devices:
  - {name: self, type: chain_conveyor, chains: chain, speed: $speed}
  - {name: stop, type: stop, joint: gate, speed: 400, acceleration: 4000}
