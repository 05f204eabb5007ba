"""Linkages in motion, against their geometry."""

from math import acos, atan2, cos, degrees, hypot, radians, sin, sqrt

import numpy as np
import pytest

from plantsim import Simulation, load_scene
from plantsim.linkage import linkages

EXACT = 1e-6  # mm; kinematics mode closes loops to 1e-11 of their size
WITHIN = {"kinematics": EXACT, "physics": 0.1}  # mm, as docs/mechanisms.md promises


def rocker_pin(angle, crank=100, coupler=350, rocker=250, base=400, side=1):
    """Where the circles about the crank's pin and the rocker's shaft meet."""
    x, y = crank * cos(angle) - base, crank * sin(angle)
    apart = hypot(x, y)
    way = atan2(y, x) - side * acos((rocker**2 + apart**2 - coupler**2) / (2 * rocker * apart))
    return base + rocker * cos(way), rocker * sin(way)


def slider_pin(angle, crank=100, rod=350, offset=0):
    return crank * cos(angle) + sqrt(rod**2 - (crank * sin(angle) - offset) ** 2), offset


@pytest.mark.parametrize(
    ("scene", "ends", "closed_form"),
    [
        ("four-bar", {"coupler": 350, "rocker": 250}, rocker_pin),
        ("slider-crank", {"rod": 350, "slider": 0}, slider_pin),
    ],
)
def test_the_bundled_linkages_follow_their_closed_forms_through_two_turns(scene, ends, closed_form, mode):
    worst = 0.0
    with Simulation(load_scene(scene), mode) as plant:
        for _ in range(220):
            plant.advance({"crank.profile": True, "crank.speed": 360, "crank.setpoint": 720})
            x, z = closed_form(radians(plant.values["crank.position"]))
            for node, length in ends.items():
                pin = (plant.world_pose(node) @ (length / 1000, 0, 0, 1) - plant.world_pose("stand")[:, 3]) * 1000
                worst = max(worst, hypot(pin[0] - x, pin[1], pin[2] - z))
        print(f"{scene}, {mode}: {worst:.2g} mm")  # for docs/mechanisms.md
        assert plant.values["crank.position"] == pytest.approx(720, abs=0.01)
        assert plant.alarms == []
    assert worst < WITHIN[mode]


def tip(plant, node="rocker", length=250):
    return (plant.world_pose(node) @ (length / 1000, 0, 0, 1))[:2] * 1000


@pytest.mark.parametrize(("side", "starts"), [(1, ()), (-1, (("-60", "-140"), ("110", "-140")))])
def test_the_starts_pick_the_branch_and_a_jump_of_the_drive_keeps_it(four_bar, side, starts):
    plant = four_bar(*starts)
    for angle in (90, 275, -3000, 181):
        plant.advance({"c.setpoint": angle})
        assert tip(plant) == pytest.approx(rocker_pin(radians(angle), side=side), abs=EXACT)
    assert plant.scene.warnings == plant.alarms == []


@pytest.mark.parametrize("stride", [0.5, 30])
def test_a_parallelogram_stays_one_where_its_links_lie_in_a_line(four_bar, stride):
    plant = four_bar(("[350,", "[400,"), ("[250,", "[100,"), ("-60", "-85"))
    for angle in [*np.arange(90, 400, stride), 360, 360, 330, 180, 200]:
        plant.advance({"c.setpoint": float(angle)})
        # In the line itself a gap grows with the square of the error, which is so the root of the usual one.
        assert tip(plant, length=100) == pytest.approx(tip(plant, "crank", 100) + np.array([400, 0]), abs=0.01)
    assert plant.alarms == []


def test_a_rod_between_two_balls_neither_spins_nor_hinders(four_bar):
    plant = four_bar(
        ("{type: revolute, axis: [0, 0, 1], start: -60}", "{type: ball, axis: [1, 0, 0]}"),
        ("type: hinge", "type: ball"),
        ("axis: [0, 0, 1], start: 110", "axis: [0, 0.2, 1], start: 110"),
        ("start: 90", "start: 20"),
    )
    spin = plant.rig.world.joints["coupler"]
    for angle in range(20, 750, 10):
        plant.advance({"c.setpoint": angle})
        ends = plant.world_pose("crank") @ (0.1, 0, 0, 1), plant.world_pose("rocker") @ (0.25, 0, 0, 1)
        assert np.linalg.norm(ends[0] - ends[1]) * 1000 == pytest.approx(350, abs=EXACT)
    assert (spin.position, plant.alarms) == (pytest.approx(0, abs=1e-6), [])


def test_axes_that_an_export_has_rounded_still_move(four_bar):
    plant = four_bar(("axis: [0, 0, 1], start: 110", "axis: [1e-6, -2e-6, 1], start: 110"))
    plant.advance({"c.setpoint": 400})
    assert tip(plant) == pytest.approx(rocker_pin(radians(400)), abs=0.001)  # 2e-6 of the size
    assert plant.alarms == []


def test_a_drive_beyond_the_reach_stops_with_one_alarm_and_comes_back_on_its_branch(four_bar):
    plant = four_bar(("[100, 0, 0]", "[300, 0, 0]"), ("-60", "-100"))
    furthest = degrees(acos((300**2 + 400**2 - 600**2) / (2 * 300 * 400)))
    for angle in (130, 140, 140, 300):
        plant.advance({"c.setpoint": angle})
        assert plant["c.position"] == pytest.approx(furthest, abs=1e-3)
        assert tip(plant) == pytest.approx(tip(plant, "coupler", 350), abs=EXACT)
    (alarm,) = plant.alarms
    assert (alarm.kind, alarm.nodes) == ("loop", ("coupler", "rocker"))
    assert f"loop 'pin' between 'coupler' and 'rocker' cannot close beyond 'crank' at {furthest:.5g}" in alarm.message
    plant.run(0.03, {"c.setpoint": 80})
    assert tip(plant) == pytest.approx(rocker_pin(radians(80), crank=300), abs=EXACT)


def test_the_limit_of_an_undriven_joint_stops_the_drive(four_bar):
    plant = four_bar(("start: 110", "start: 110, limits: [0, 120]"))
    plant.advance({"c.setpoint": 200})
    assert degrees(plant.rig.world.joints["rocker"].position) == pytest.approx(120, abs=1e-4)
    assert "'rocker' is at its limit" in plant.alarms[0].message


def test_a_gear_drives_a_loop_and_a_loop_drives_a_rack(four_bar):
    more = """  - {name: pinion, mass: 1, joint: {type: revolute, axis: [0, 0, 1], start: -270}}
  - {name: rack, mass: 1, joint: {type: prismatic, axis: [1, 0, 0], follows: {joint: rocker, radius: 30}}}
loops:"""
    plant = four_bar(
        ("start: 90", "follows: {joint: pinion, teeth: [20, 60]}"), ("loops:", more), ("joint: crank", "joint: pinion")
    )
    for angle in (-270, 600):
        plant.advance({"c.setpoint": angle})
        x, y = rocker_pin(radians(-angle / 3))
        assert plant.at("rack")[0] == pytest.approx(30 * atan2(y, x - 400), abs=EXACT)


def test_a_jaw_at_the_end_of_a_loop_stops_at_a_part(four_bar):
    part = "  - {name: part, free: true, position: [200, 200, 0], shapes: [{sphere: 20}]}\nloops:"
    plant = four_bar(
        ("start: 90", "start: 90, limits: [90, 190]"),
        ("[400, 0, 0]", "[400, 0, 0]\n    shapes: [{sphere: 20, position: [250, 0, 0]}]"),
        ("loops:", part),
        ("type: axis", "type: clamp, speed: 200"),
    )
    plant.run(0.7, {"c.close": True})
    assert hypot(*tip(plant) - 200) == pytest.approx(40, abs=0.01)  # a jaw stops within a micron at its lever


def test_a_part_rides_with_a_link_that_only_the_loop_moves(four_bar):
    plant = four_bar(("loops:", "  - {name: part, free: true, position: [300, 300, 0], shapes: [{sphere: 9}]}\nloops:"))
    world = plant.rig.world
    world.parts[0].holders.append(world.joints["rocker"].child)
    held = np.linalg.solve(plant.world_pose("rocker"), plant.world_pose("part"))
    plant.advance({"c.setpoint": 200})
    assert plant.world_pose("part") == pytest.approx(plant.world_pose("rocker") @ held)
    assert plant.at("part")[0] < 200


def test_the_jacobian_is_the_derivative_of_the_residual():
    scene, random = load_scene("hexapod"), np.random.default_rng(0)
    crank = load_scene("slider-crank")
    for linkage in (*linkages(scene.loops, scene.nodes), *linkages(crank.loops, crank.nodes)):
        x = (linkage.start + random.normal(0, 0.3, len(linkage.joints))) / linkage.scale
        steps = 1e-6 * np.eye(len(x))
        slopes = [(linkage.conditions(x + step)[0] - linkage.conditions(x - step)[0]) / 2e-6 for step in steps]
        assert linkage.conditions(x)[1] == pytest.approx(np.transpose(slopes), abs=1e-8)  # rounding over the step
