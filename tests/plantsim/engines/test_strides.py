"""What kinematics mode foresees, on whole plants: lifts, chains, rollers, pushers, jaws and a gripped bar."""

import numpy as np
import pytest

from plantsim import load_scene, run
from plantsim.engines.kinematic import KinematicEngine
from plantsim.running import demo_job

BELT = """
format: 1
name: belt
nodes:
  - {name: band, position: [0, 0, -25], mass: 40, shapes: [{box: [3000, 500, 50]}],
     joint: {type: prismatic, axis: [1, 0, 0], endless: true}}
  - {name: wall, position: [750, 0, 50], shapes: [{box: [100, 500, 100]}]}
  - {name: box_$i, repeat: {count: 3, step: [240, 0, 0]}, free: true, position: [-300, 0, 50],
     shapes: [{box: [200, 200, 100]}]}
  - {name: last, free: true, position: [1470, 0, 50], shapes: [{box: [200, 200, 100]}]}  # runs off the end
  - {name: frame, position: [0, 3000, 0], mass: 200, joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 30]},
     children: [{name: strand, shapes: [{box: [60, 900, 50]}],
                 joint: {type: prismatic, axis: [0, 1, 0], endless: true}}]}
devices:
  - {name: cross, type: cross_transfer, lift: frame, chains: strand}
  - {name: belt, type: belt_conveyor, belt: band}
  - {name: eye, type: light_barrier, from: [333, -400, 50], to: [333, 400, 50]}
"""


@pytest.mark.parametrize("name", ["drill-saw-line", "boxes that queue"])
def test_looking_ahead_changes_nothing(name, monkeypatch, tmp_path):
    path, order, forced = name, {"job": demo_job(), "duration": 26}, {}
    if name == "boxes that queue":
        path, order, forced = tmp_path / "belt.yaml", {"duration": 2.5}, {"belt.run": True, "cross.lift": True}
        path.write_text(BELT)
    steps, step = [], KinematicEngine.step
    monkeypatch.setattr(KinematicEngine, "step", lambda engine: steps.append(step(engine)))

    def history(shortcuts, singly):
        def observe(simulation):
            simulation.observers.append(lambda: rows.append([*simulation.values.values()]))
            simulation.step_observers += [lambda: None] * singly
            for signal, value in forced.items():
                simulation.force(signal, value)

        rows, scene = [], load_scene(path, {"shortcuts": shortcuts})
        steps.clear()
        result = run(scene, mode="kinematics", in_process=True, _observe=observe, **order)
        return result, np.array(rows), len(steps)

    (result, rows, few), (stepped, _, _), (full, full_rows, many) = (
        history(*way) for way in ((True, False), (True, True), (False, False))
    )
    assert (result.trace, result.parts) == (stepped.trace, stepped.parts)  # an observer changes no digit
    assert np.abs(rows - full_rows).max() < 2e-9  # the last digit that a signal has
    places, full_places = (np.array([part.position for part in each.parts]) for each in (result, full))
    assert np.abs(places - full_places).max() < 1e-6  # mm; rounding over 30,000 steps
    assert few < 0.9 * many  # strides have taken part


def ram(more):
    return f"{{name: ram, position: [0, 0, 50], mass: 5, joint: {SLIDE}, {more}}}"


SLIDE = "{type: prismatic, axis: [1, 0, 0], limits: [0, 200]}"
FACE = "shapes: [{box: [20, 100, 60]}]"
BOX = "name: box, free: true, position: [90, 0, 50], shapes: [{box: [100, 100, 100]}]"  # 30 mm from the face
PUSHER = "{name: push, type: pusher, joint: ram, speed: 300}"


@pytest.mark.parametrize("at", [150, 151, 152])
def test_a_ray_sees_a_thin_link_of_a_shoved_part(plant, at):
    hinge = "{type: revolute, axis: [0, 0, 1]}"
    flag = f"{{name: flag, position: [0, 0, 80], mass: 1, shapes: [{{box: [1, 1, 40]}}], joint: {hinge}}}"
    eye = f"{{name: eye, type: light_barrier, from: [{at}, -200, 140], to: [{at}, 200, 140]}}"

    def edges(shortcuts):
        nodes = [ram(FACE), f"{{{BOX}, children: [{flag}]}}"]
        bench = plant(nodes, [PUSHER, eye], f"shortcuts: {shortcuts}", "kinematics")
        bench.run(0.6, {"push.extend": True})
        return bench["eye.rises"], bench["eye.rise_time"], bench["eye.fall_time"]

    assert edges("true") == edges("false")
    assert edges("true")[0] == 1


@pytest.mark.parametrize("speed", [150, 300, 450])
def test_a_pusher_shoves_with_a_slide_that_moves_on_it(plant, speed):
    arm = f"children: [{{name: arm, mass: 1, joint: {SLIDE}, {FACE}}}]"
    bench = plant([ram(arm), f"{{{BOX}}}"], [PUSHER, "{name: arm, type: axis, joint: arm}"], mode="kinematics")
    for cycle in range(30):
        bench.advance({"push.extend": True, "arm.setpoint": speed * cycle * bench.cycle})
    face = bench["push.position"] + bench["arm.position"] + 10
    assert bench.at("box")[0] - 50 == pytest.approx(face, abs=1e-6)  # mm; rounding
