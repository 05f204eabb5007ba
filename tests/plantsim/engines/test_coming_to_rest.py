"""What the solver does slowly before a part is at rest needs few solved steps, and comes out the same."""

import numpy as np
import pytest
from pytest import approx

from plantsim.engines.bullet.cruise.stillness import Stillness

POSTS = "{name: post_$i, repeat: {count: 40, step: [99, 0, 0]}, position: [0, 2000, 0], shapes: [{box: [9, 9, 9]}]}"
BELT = """{name: belt, position: [0, 0, -25], joint: {type: prismatic, axis: [1, 0, 0], endless: true},
    shapes: [{box: [3000, 900, 50]}]}"""
PLANK = "{name: plank, free: true, position: [0, 0, 20], shapes: [{box: [200, 600, 40]}]}"
CORNERS = np.array([[100, -300, 0, 1000], [100, 300, 0, 1000]]).T


@pytest.mark.parametrize("ahead", [0, 0.1])  # mm by which one stop stands before the other, so that the plank turns
def test_an_overlap_fades_as_fast_in_skipped_steps(both, ahead):
    stops = [
        f"{{name: stop_{n}, position: [{x}, {y}, 50], shapes: [{{box: [100, 80, 80]}}]}}"
        for n, (x, y) in enumerate([(200.03, -240), (200.03 - ahead, 240)])
    ]

    def experiment(bench):
        bench.run(0.3, {"belt.run": True})
        return [bench.advance() or (bench.world_pose("plank") @ CORNERS)[0] for _ in range(70)]

    drive = "{name: belt, type: belt_conveyor, belt: belt, speed: 250, acceleration: 2500}"
    solved, quick = both([BELT, PLANK, *stops, POSTS], [drive], experiment, skipped=0.8)
    assert (solved[0] - solved[-1]).max() > 0.05  # mm that have yet to fade
    assert quick == approx(solved, abs=0.005)


def test_a_part_that_is_seen_to_stand_rests_with_its_friction_spent(both, monkeypatch):
    """It needs 98% of its friction, so its forces alone would not be trusted."""
    proven, find = [], Stillness.find
    monkeypatch.setattr(Stillness, "find", lambda *given: proven.append(find(*given)) or proven[-1])
    tilt = "rotation: [0, 16.4, 0]"
    ramp = f"{{name: ramp, {tilt}, shapes: [{{box: [900, 400, 20], position: [0, 0, -10]}}]}}"
    block = f"{{name: block, free: true, {tilt}, shapes: [{{box: [200, 200, 20], position: [0, 0, 10]}}]}}"

    def experiment(bench):
        cycles = next(cycle for cycle in range(100) if bench.advance() or bench.rig.engine.idle)
        return cycles, *bench.at("block")

    solved, quick = both([ramp, block, POSTS], [], experiment, skipped=0.5)
    assert any(proven)
    assert quick[0] == approx(solved[0], abs=3)  # cycles until it sleeps
    assert quick[1:] == approx(solved[1:], abs=0.005)


def test_a_part_that_has_stood_slips_from_a_weak_grip_once_its_tray_has_gone(plant):
    slide = "joint: {type: prismatic, axis: [1, 0, 0]}"
    nodes = [
        "{name: block, free: true, mass: 100, shapes: [{span: [[-50, 50], [-50, 50], [0, 100]]}]}",
        f"""{{name: carriage, mass: 100, {slide}, shapes: [{{span: [[-60, 60], [-80, -50], [10, 90]]}}], children: [
            {{name: jaw, mass: 5, joint: {{type: prismatic, axis: [0, -1, 0], limits: [0, 30], max_force: 90000}},
            shapes: [{{span: [[-60, 60], [51, 80], [10, 90]]}}]}}]}}""",
        f"{{name: tray, material: ice, mass: 2000, {slide}, shapes: [{{span: [[-40, 40], [-40, 40], [-30, 0]]}}]}}",
    ]
    devices = [
        "{name: carriage, type: axis, joint: carriage}",
        "{name: x, type: axis, joint: tray, mode: profile, max_velocity: 200, max_acceleration: 5000}",
        f"{{name: grip, type: gripper, joint: jaw, force: {0.99 * 981 / 0.6}}}",
    ]
    bench = plant([*nodes, POSTS], devices, "materials: {ice: {density: 1000, friction: 0.01}}")
    bench.until("grip.holding", {"grip.close": True})
    bench.run(0.3)
    bench.run(0.47 + 0.5, {"x.setpoint": 900})  # the tray is out after 90 mm
    assert -bench.at("block")[2] == approx(0.01 * 9810 * 0.5**2 / 2, rel=0.25)  # it may set off 40 ms late


def test_a_ball_that_sets_off_very_slowly_is_not_taken_to_stand(plant):
    table = "{name: table, shapes: [{span: [[-400, 400], [-400, 400], [-20, 0]]}]}"
    ball = "{name: ball, free: true, position: [0, 0, 50], shapes: [{sphere: 50}]}"
    bench = plant([table, ball, POSTS], more="gravity: [0.001, 0, -9.81]")
    bench.run(0.4)
    assert bench.at("ball")[0] == approx(5 / 7 * 0.4 * 0.401 / 2, rel=0.01)  # the sum over the steps
