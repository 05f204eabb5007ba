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
    color: "#2f5d8a"
    shapes:
      - {box: [80, 40, $(height - 20)], position: [0, $(-width / 2 - 25), $(-height / 2 - 10)]}
      - {box: [80, 40, $(height - 20)], position: [0, $(width / 2 + 25), $(-height / 2 - 10)]}
    collision: []
    children:
      - name: roller_$i
        position: [0, 0, $(-diameter / 2)]
        joint: {type: revolute, axis: [0, $direction, 0], max_force: $torque}
        mass: $(diameter * width / 5000)     # a tube, not a solid
        color: "#9aa0a6"
        shapes: [{cylinder: [$(diameter / 2), $width], rotation: [90, 0, 0]}]

devices:
  - name: self
    type: roller_way
    rollers: roller_*
    driven: $driven
    freewheel: $freewheel
    speed: $speed
    acceleration: $acceleration
