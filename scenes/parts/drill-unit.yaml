format: 1
description: >
  A spindle on two slides. The drill points along -z. The axis `cross` moves it along y, and `feed` along z;
  both read the position of the drill's tip.
parameters:
  cross: [0, 1000]
  feed: [0, 500]
  cross_start: 0
  feed_start: 500
  drill_length: 150
  change_time: 0
  side: 1              # 1 or -1: along x, the side on which the slide's plate is drawn

nodes:
  - name: slide
    joint: {type: prismatic, axis: [0, 1, 0], limits: $cross, start: $cross_start, max_force: 12000}
    mass: 120
    color: "#dedede"
    visual:
      - position: [0, 0, "$(feed[1] + drill_length + 130)"]
        group:
          - mesh: bundled/ram-sleeve.stl
          - {mesh: bundled/slide-plate.stl, rotation: [0, 0, $(90 - 90 * side)]}
    children:
      - name: head
        joint: {type: prismatic, axis: [0, 0, 1], limits: $feed, start: $feed_start, max_force: 12000}
        mass: 40
        children:
          - name: housing
            position: [0, 0, $drill_length]
            color: "#f7bd10"
            shapes: [{mesh: bundled/spindle.stl}]
            collision: [{cylinder: [70, 400], position: [0, 0, 200]}]
            visual:     # the ram still fills its sleeve at the end of its stroke
              - mesh: bundled/spindle-nose.stl
              - {mesh: bundled/ram.stl, position: [0, 0, 200], scale: [1, 1, "$((feed[1] - feed[0] + 310) / 1000)"]}
              - {mesh: bundled/spindle-motor.stl, position: [0, 0, "$(feed[1] - feed[0] + 510)"]}
          - name: drill
            contact: false
            mass: 1
            shapes: [{cylinder: [4, $drill_length], position: [0, 0, $(drill_length / 2)]}]
            visual: []     # the viewer draws the tool that is loaded

devices:
  - {name: cross, type: axis, joint: slide, max_velocity: 800, max_acceleration: 5000, following_error: 1, stop_on_alarm: true}
  - {name: feed, type: axis, joint: head, max_velocity: 800, max_acceleration: 5000, following_error: 1, stop_on_alarm: true}
  - {name: self, type: spindle, node: drill, length: $drill_length, change_time: $change_time}
