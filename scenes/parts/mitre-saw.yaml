format: 1
description: >
  A band saw that swivels about z and cuts downwards. At a mitre of 0 the blade reaches from the pivot along +y.
  The axis `feed` reads the height of the cutting edge.
parameters:
  max_mitre: 65
  blade: 2500          # the length of the cutting edge
  lift: 520
  kerf: 2.5

nodes:
  - name: turntable
    joint: {type: revolute, axis: [0, 0, 1], limits: [$(-max_mitre), $max_mitre], max_force: 20000}
    mass: 600
    color: "#215a94"
    shapes: [{box: [260, 260, 2000], position: [0, -420, 200]}]
    collision: []
    visual:
      - mesh: bundled/saw-shoe.stl
      - {mesh: bundled/saw-column.stl, position: [0, 0, -560], scale: [1, 1, $((lift + 1770) / 1000)]}
      - {mesh: bundled/saw-column-head.stl, position: [0, 0, $(lift + 1210)]}
    children:
      - name: bow
        joint: {type: prismatic, axis: [0, 0, 1], limits: [-5, $lift], start: $lift, max_force: 20000}
        mass: 500
        color: "#dedede"
        shapes:
          - {box: [160, $(blade + 460), 200], position: [0, $(blade / 2 - 60), 640]}
          - {box: [60, 160, 540], position: [0, -210, 270]}
          - {box: [60, 160, 540], position: [0, $(blade + 90), 270]}
        collision: []
        visual:
          - mesh: bundled/saw-drive-end.stl
          - {mesh: bundled/saw-idle-end.stl, position: [0, $(blade - 30), 0]}
          - {span: [[-62, 62], [-100, "$(max(blade - 400, 0))"], [640, 980]]}
          - {span: [[-66, 66], [-60, "$(max(blade - 440, 0))"], [880, 930]], color: "#215a94"}
          - {span: [[-30, 30], [-60, "$(max(blade - 340, 0))"], [595, 640]], color: "#a5adb5"}
        children:
          - name: blade
            position: [0, $(blade / 2 - 30), 0]
            contact: false
            mass: 3
            color: "#5a7394"
            shapes: [{box: [$kerf, $blade, 54], position: [0, 0, 27]}]
            visual:     # its ends run on into the guides
              - {box: [$kerf, $(blade + 60), 44], position: [0, 0, 32]}
              - {box: [$kerf, $(blade + 60), 10], position: [0, 0, 5], color: "#3a424a"}
  - name: base
    visual: [mesh: bundled/saw-base.stl]

devices:
  - {name: mitre, type: axis, joint: turntable, mode: profile, max_velocity: 20, max_acceleration: 40, window: 0.001, following_error: 0.5, stop_on_alarm: true}
  - {name: feed, type: axis, joint: bow, max_velocity: 400, max_acceleration: 2000, following_error: 1, stop_on_alarm: true}
  - {name: self, type: saw, node: blade, length: $blade, height: 54, kerf: $kerf, run_up: 1}
