format: 1
description: >
  A row of rollers along +x, with the first at x = 0. Their tops lie at z = 0, and their middles at y = 0.
  A positive speed conveys towards +x, or with a direction of -1 towards -x.
parameters:
  count: 10
  pitch: 1000
  close_count: 0       # the first gaps can be narrower, for short pieces
  close_pitch: 500
  direction: 1
  width: 1200
  diameter: 120
  height: 800          # from the floor to the rollers' tops
  driven: true
  freewheel: false
  speed: 500
  acceleration: 1000
  torque: 600          # N m for each roller

nodes:
  - name: stand
    repeat: $count
    position: ["$(i * pitch - min(i, close_count) * (pitch - close_pitch))", 0, 0]
    color: &paint "#4a6b8c"
    shapes:
      - {box: [80, 40, $(height - 20)], position: [0, $(-width / 2 - 25), $(-height / 2 - 10)]}
      - {box: [80, 40, $(height - 20)], position: [0, $(width / 2 + 25), $(-height / 2 - 10)]}
    collision: []
    visual:
      - mesh: bundled/roller-stand.stl
        position: [0, 0, $(-height)]
        scale: [1, $(width / 1200), "$(max(height - diameter * 7 / 8, 1) / 695)"]
      - mesh: bundled/roller-bearings.stl
        position: [0, 0, $(-diameter / 2)]
        scale: &size [$(diameter / 120), $(width / 1200), $(diameter / 120)]
      - mesh: bundled/gear-motor.stl
        position: [0, $(-width * 0.57), $(-diameter / 2)]
        scale: $(diameter / 120)
        shown: $driven
    children:
      - name: roller_$i
        position: [0, 0, $(-diameter / 2)]
        joint: {type: revolute, axis: [0, $direction, 0], max_force: $torque}
        mass: $(diameter * width / 5000)     # a tube, not a solid
        color: "#b5bdc5"
        shapes: [{cylinder: [$(diameter / 2), $width], rotation: [90, 0, 0]}]
        visual: [{mesh: bundled/roller.stl, scale: *size}]
  # The channels lie low, so that a cross transfer can sink between the rollers.
  - name: side_frames
    color: *paint
    visual:
      - position: ["$(((count - 1) * pitch - min(count - 1, close_count) * (pitch - close_pitch)) / 2)", 0, $(-height * 0.58)]
        shown: "$(min(count, 1))"
        group:
          - section: &channel
              {code: U, height: 160, width: 65, flange: 11, web: 8, radius: 11, length: "$(abs((count - 1) * pitch - min(count - 1, close_count) * (pitch - close_pitch)) + 40)"}
            position: [0, $(-width * 8 / 15), 0]
            rotation: [90, 0, 0]
          - {section: *channel, position: [0, $(width * 8 / 15), 0], rotation: [-90, 0, 0]}

devices:
  - name: self
    type: roller_way
    rollers: roller_*
    driven: $driven
    freewheel: $freewheel
    speed: $speed
    acceleration: $acceleration
