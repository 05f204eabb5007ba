format: 1
name: sorting-conveyor
description: >
  Boxes are measured at a gate, tracked along a belt, and pushed into bins by their height and material.
  The belt runs along +x, with its top at z = 0.
parameters:
  boxes: 12
  belt_speed: 500
  stroke_speed: 1000
  gate: 1100      # x of the face at which boxes halt
  exit: $(gate + 100)
  first: 1900     # x of the first pusher
  pitch: 750
  end: $(first + 2 * pitch + 700)
  # A box is pushed on the move. Its front is this far past a pusher's middle when the valve switches.
  lead: $(100 - 0.25 * belt_speed)

materials:
  rubber: {density: 1200, friction: 0.8, metal: none}
  guide: {density: 950, friction: 0.05, metal: none}
  plastic: {density: 500, friction: 0.4, metal: none}
  tinplate: {density: 1200, friction: 0.3}

nodes:
  - name: band
    position: [$(end / 2), 0, -30]
    joint: {type: prismatic, axis: [1, 0, 0], endless: true, max_force: 1500}
    mass: 30
    material: rubber
    color: "#29634a"
    shapes: [{box: [$end, 400, 60]}]
    visual:
      - {box: [$(end - 60), 400, 60]}
      - {cylinder: [30, 400], position: [$(30 - end / 2), 0, 0], rotation: [90, 0, 0], repeat: {count: 2, step: [$(end - 60), 0, 0]}}
  - name: blade
    position: [$(gate + 10), 0, 240]
    joint: {type: prismatic, axis: [0, 0, -1], limits: [0, 185], start: 185, max_force: 400}
    material: guide
    mass: 3
    color: "#f7bd10"
    shapes: [{box: [20, 300, 70]}]
    visual:
      - {box: [20, 300, 70]}
      - {cylinder: [6, 240], position: [0, -100, 155], color: &bright "#ced6de", repeat: {count: 3, step: [0, 100, 0]}}
  - name: paddle
    repeat: {count: 3, step: [$pitch, 0, 0]}
    position: [$first, -140, 45]
    joint: {type: prismatic, axis: [0, 1, 0], limits: [0, 360], max_force: 1000}
    material: guide
    mass: 4
    color: "#f7bd10"
    shapes: [{box: [480, 20, 60]}]
    visual:
      - {box: [480, 20, 60]}
      - cylinder: [9, 520]
        position: [-75, -270, 0]
        rotation: [90, 0, 0]
        color: *bright
        repeat: {count: 3, step: [75, 0, 0]}
  - name: tub
    repeat: {count: 3, step: [$pitch, 0, 0]}
    position: [$(first + 150), 560, -400]
    color: "#215a94"
    shapes: &tub
      - {box: [720, 700, 20]}
      - {box: [720, 20, 400], position: [0, 340, 200]}
      - {box: [20, 700, 400], position: [350, 0, 200]}
    visual: &drawn_tub [mesh: bundled/open-bin.stl]
  - {name: tub_3, position: [$(end + 350), 0, -400], color: "#215a94", shapes: *tub, visual: *drawn_tub}

  # The rest is only drawn.
  - name: belt_frame
    color: "#215a94"
    visual:
      - {span: [[0, $(end - 15)], [-208, -200], [-105, -12]], color: *bright, repeat: {count: 2, step: [0, 408, 0]}}
      - mesh: bundled/belt-stand.stl
        position: [120, 0, 0]
        repeat: {count: $(ceil(end / 1300) + 1), step: [$((end - 300) / ceil(end / 1300)), 0, 0]}
      - {mesh: bundled/gear-motor.stl, position: [$(end - 90), -208, -30], scale: 0.8}
      - mesh: bundled/feeder-hood.stl
      - {span: [[20, 330], [-226, -222], [20, 220]], color: "#9cc5de30", repeat: {count: 2, step: [0, 448, 0]}}
      - {mesh: bundled/belt-encoder.stl, position: [600, 0, -60]}
      - {mesh: bundled/gate-frame.stl, position: [$gate, 0, 0]}
      - {mesh: bundled/lane-cylinder.stl, position: [$first, 0, 0], repeat: {count: 3, step: [$pitch, 0, 0]}}
      - position: [$(gate - 30), 0, 50]
        group: &barrier
          - {mesh: bundled/photo-eye.stl, position: [0, -220, 0], scale: 0.7}
          - {mesh: bundled/reflector.stl, position: [0, 220, 0], scale: 0.7}
          - {span: [[-12, 12], [-236, -208], [-130, -28]], color: "#3a424a", repeat: {count: 2, step: [0, 444, 0]}}
      - {position: [$exit, 0, 50], group: *barrier}
  - name: guards
    position: [$(first - 400), -900, -850]
    visual:
      - repeat: {count: $(ceil((2 * pitch + 800) / 1500)), step: [1500, 0, 0]}
        group:
          - mesh: bundled/fence-post.stl
          - mesh: bundled/fence-frame.stl
          - {span: [[50, 1450], [-2, 2], [170, 1450]], color: "#2f3f5258"}
      - {mesh: bundled/fence-post.stl, position: [$(ceil((2 * pitch + 800) / 1500) * 1500), 0, 0]}
  - name: cabinet
    position: [$(gate - 280), -600, 0]
    visual: [mesh: bundled/sorter-cabinet.stl]

views:
  sorter: {eye: [100, 3500, 2800], target: [$(end / 2 + 50), 0, -150]}
  gate: {eye: [$(gate - 700), 1200, 750], target: [$gate, 0, 130]}
  lanes: {eye: [$(first - 900), 2000, 1400], target: [$(first + pitch), 100, -150]}

devices:
  - {name: belt, type: belt_conveyor, belt: band, acceleration: 2000}
  - {name: encoder, type: measuring_wheel, at: [600, 0, -70], presses: [0, 0, 1], senses: band, resolution: 0.1}
  - name: feeder
    type: feeder
    at: [200, 0, 0]
    parts:
      - {name: low_metal, color: "#a5adb5", material: tinplate, shapes: &low [{box: [200, 160, 100]}]}
      - {name: tall_metal, color: "#a5adb5", material: tinplate, shapes: &tall [{box: [200, 160, 170]}]}
      - {name: low_plastic, color: "#e68419", material: plastic, shapes: *low}
      - {name: tall_plastic, color: "#e68419", material: plastic, shapes: *tall}

  # The measuring station
  - {name: gate, type: stop, joint: blade, speed: 1000, acceleration: 15000}
  - {name: present, type: light_barrier, from: [$(gate - 30), -220, 50], to: [$(gate - 30), 220, 50], delay: 0.001}
  - {name: height, type: distance_sensor, at: [$(gate - 100), 0, 400], direction: [0, 0, -1], range: 500, noise: 0.3}
  - {name: metal, type: proximity_switch, at: [$(gate - 100), 90, 50], direction: [0, -1, 0], range: 20}
  - {name: exit, type: light_barrier, from: [$exit, -220, 50], to: [$exit, 220, 50], delay: 0.001, latch: encoder}

  # The lanes
  - {name: pusher, type: pneumatic_cylinder, repeat: 3, joint: paddle_$i, bore: 32, speed: $stroke_speed}
  - &bin
    name: bin_0
    type: sink
    node: tub_0
    accepts: low_metal_*
    at: [0, 0, 350]
    size: [720, 700, 800]  # it reaches above the belt, since nothing falls in kinematics mode
    automatic: true
    delay: 1
  - {<<: *bin, name: bin_1, node: tub_1, accepts: tall_metal_*}
  - {<<: *bin, name: bin_2, node: tub_2, accepts: low_plastic_*}
  - {<<: *bin, name: bin_3, node: tub_3, accepts: tall_plastic_*}

  # The panel
  - {name: start, type: button}
  - {name: stop, type: button, invert: true}
  - {name: reset, type: button}
  - {name: estop, type: emergency_stop}
  - {name: run_lamp, type: lamp, color: green, node: cabinet, at: [170, -110, 610]}
  - {name: fault_lamp, type: lamp, color: red, node: cabinet, at: [170, -110, 665]}

controller:
  type: sorter
  batch: $boxes
  belt_speed: $belt_speed
  sensor_height: 400
  tall: 135
  lanes:
    - {boxes: [low_metal], pusher: pusher_0, bin: bin_0, distance: $(first - exit + lead)}
    - {boxes: [tall_metal], pusher: pusher_1, bin: bin_1, distance: $(first + pitch - exit + lead)}
    - {boxes: [low_plastic], pusher: pusher_2, bin: bin_2, distance: $(first + 2 * pitch - exit + lead)}
    - {boxes: [tall_plastic], bin: bin_3, distance: $(end - exit)}
