from math import inf, radians, sqrt

import pytest
from pytest import approx

from plantsim.engines.kinematic.cast import entries
from plantsim.geometry.convex import Box, Capsule, Cylinder
from plantsim.geometry.distance import Placed
from plantsim.geometry.transform import pose

CUBE, BALL = Box((1, 1, 1)), Capsule(0.5)


@pytest.mark.parametrize(
    ("mover", "other", "at", "yaw", "distance"),
    [
        (CUBE, CUBE, (3, 0.9, 0), 0, 2),
        (CUBE, CUBE, (-3, 0, 0), 0, -4),
        (CUBE, CUBE, (3, 0.9999, 0), 0, inf),
        (CUBE, CUBE, (3, 0, 0), 45, 2.5 - sqrt(0.5)),
        (CUBE, CUBE, (3, 1, 0), 45, 3 - sqrt(0.5)),
        (BALL, BALL, (3, 0.6, 0), 0, 3 - 0.8),
        (BALL, BALL, (3, 0.8, 0.8), 0, inf),
        (CUBE, Cylinder(0.5, 1), (3, 0.8, 0), 0, 2.5 - 0.4),
    ],
)
def test_the_distance_at_which_two_shapes_meet(mover, other, at, yaw, distance):
    found = entries([Placed(mover, pose())], [Placed(other, pose(at, (0, 0, radians(yaw))))], (1, 0, 0))
    assert min(found, default=inf) == approx(distance, abs=1e-5)


def band(name, x, length, y=0, axis="1, 0, 0", width=500):
    return f"""{{name: {name}, position: [{x}, {y}, -25], mass: 40, shapes: [{{box: [{length}, {width}, 50]}}],
        joint: {{type: prismatic, axis: [{axis}], endless: true}}}}"""


def belt(name, speed=500):
    return f"{{name: {name}, type: belt_conveyor, belt: {name}, speed: {speed}, acceleration: 1e7}}"


def box(name, x, y=0):
    return f"{{name: {name}, free: true, position: [{x}, {y}, 50], shapes: [{{box: [200, 200, 100]}}]}}"


ROLLERS = """{name: roller_$i, repeat: {count: 20, step: [80, 0, 0]}, position: [0, 0, -30], mass: 2,
    joint: {type: revolute, axis: [0, 1, 0]}, shapes: [{cylinder: [30, 600], rotation: [90, 0, 0]}]}"""
WAY = "{name: way, type: roller_way, rollers: roller_*, acceleration: 1e7}"
WALL = "{name: wall, position: [1050, 0, 50], shapes: [{box: [100, 500, 100]}]}"


@pytest.fixture
def classic(plant):
    return lambda nodes, devices: plant(nodes, devices, mode="kinematics")


def test_a_part_goes_with_the_belt_under_its_centre_even_if_that_stands(classic):
    bench = classic([band("a", 500, 1000), band("b", 1500, 1000), box("box", 800)], [belt("a"), belt("b", 1000)])
    bench.run(1, {"a.run": True})
    assert bench.at("box")[0] == approx(1000, abs=1)
    bench.run(0.5, {"b.run": True})
    assert bench.at("box")[0] == approx(1500, abs=1)
    bench.run(1)
    assert bench.at("box") == approx((2100, 0, 50), abs=6)  # it looks every 5 mm whether it has left the belt


def test_a_part_turns_a_corner_between_belts(classic):
    bands = [band("a", 500, 1000), band("b", 1250, 500, 500, "0, 1, 0", 2000)]
    bench = classic([*bands, box("box", 800)], [belt("a"), belt("b")])
    bench.run(1, {"a.run": True, "b.run": True})
    assert bench.at("box")[:2] == approx((1000, 300), abs=1)


def test_a_wall_halts_a_part_on_a_belt_and_a_guide_that_it_brushes_does_not(classic):
    guide = "{name: guide, position: [700, 125, 50], shapes: [{box: [400, 50, 100]}]}"
    bench = classic([band("a", 1000, 2000), WALL, guide, box("box", 200)], [belt("a")])
    bench.run(2, {"a.run": True})
    assert bench.at("box")[0] == approx(900)
    bench.run(0.2, {"a.speed": -500})
    assert bench.at("box")[0] == approx(800)


def test_on_rollers_only_a_stop_makes_a_queue(classic):
    blade = """{name: blade, position: [715, 0, -50], shapes: [{box: [10, 400, 80]}],
        joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 50], start: 50}}"""
    bench = classic(
        [ROLLERS, WALL, blade, box("b", 100), box("a", 400)], [WAY, "{name: gate, type: stop, joint: blade}"]
    )
    bench.run(1, {"way.run": True})
    assert [bench.at(name)[0] for name in "ab"] == approx([610, 410])
    bench.run(1.7, {"gate.extend": False})
    assert bench.at("a")[0] > 1200
    assert bench.at("a")[0] - bench.at("b")[0] == approx(200)


def test_a_stop_that_rises_under_a_part_lets_it_go_and_halts_the_next(classic):
    blade = """{name: blade, position: [715, 0, -50], shapes: [{box: [10, 400, 80]}],
        joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 50]}}"""
    nodes = [band("belt", 1000, 2000), blade, box("a", 700), box("b", 400)]
    bench = classic(nodes, [belt("belt"), "{name: gate, type: stop, joint: blade}"])
    bench.until("gate.extended", {"gate.extend": True})
    bench.run(1, {"belt.run": True})
    assert [bench.at(name)[0] for name in "ab"] == approx([1200, 610])


def test_a_belt_under_an_axis_indexes_its_parts(classic):
    bench = classic([band("a", 1000, 2000), box("box", 200)], ["{name: x, type: axis, joint: a}"])
    bench.move("x", 300)
    assert bench.at("box")[0] == approx(500)
    assert bench.rig.engine.idle


def test_a_pusher_takes_a_part_off_a_running_belt(classic):
    ram = """{name: ram, position: [700, -300, 50], shapes: [{box: [900, 20, 80]}],
        joint: {type: prismatic, axis: [0, 1, 0], limits: [0, 700]}}"""
    devices = [belt("a", 200), "{name: push, type: pusher, joint: ram, speed: 1000, acceleration: 1e7}"]
    bench = classic([band("a", 1000, 2000), ram, box("box", 500)], devices)
    bench.run(1, {"a.run": True, "push.extend": True})
    assert bench.at("box") == approx((500 + 200 * (190 + 351) / 1000, 510, 50), abs=0.5)  # it rides until it is off


def test_a_pusher_stalls_on_a_clamped_part(classic):
    ram = """{name: ram, position: [-200, 0, 50], shapes: [{box: [20, 100, 80]}],
        joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 300]}}"""
    jaw = """{name: jaw, position: [0, 0, 120], shapes: [{box: [50, 50, 20]}],
        joint: {type: prismatic, axis: [0, 0, -1], limits: [0, 50]}}"""
    devices = ["{name: push, type: pusher, joint: ram, speed: 500}", "{name: hold, type: clamp, joint: jaw}"]
    bench = classic([ram, jaw, box("box", 0)], devices)
    bench.until("hold.holding", {"hold.close": True})
    bench.run(1, {"push.extend": True})
    assert (bench["push.position"], bench.at("box")[0]) == approx((90, 0), abs=1e-6)
    bench.until("push.extended", {"hold.close": False})
    assert bench.at("box")[0] == approx(210, abs=0.5)


def ghost(position, size):
    return f"{{name: ghost, contact: false, position: {position}, shapes: [{{box: {size}}}]}}"


def vise(part="", jaw=""):
    """The jaw has 100 mm to go to the part."""
    nodes = [
        "{name: table, position: [0, 0, -25], shapes: [{box: [1000, 1000, 50]}]}",
        "{name: fence, position: [-125, 0, 50], shapes: [{box: [50, 200, 100]}]}",
        f"{{name: box, free: true, mass: 5, position: [0, 0, 50], shapes: [{{box: [200, 200, 100]}}], {part}}}",
        f"""{{name: jaw, position: [225, 0, 51], mass: 5, shapes: [{{box: [50, 200, 100]}}], {jaw}
            joint: {{type: prismatic, axis: [-1, 0, 0], limits: [0, 200], max_force: 500}}}}""",
    ]
    return nodes, ["{name: vise, type: clamp, joint: jaw, speed: 500}"]


def test_a_jaw_passes_through_a_parts_node_without_contact(classic):
    bench = classic(*vise(f"children: [{ghost([130, 0, 0], [60, 20, 20])}]"))
    bench.until("vise.holding", {"vise.close": True})
    assert bench["vise.position"] == approx(100, abs=0.01)


def test_a_jaw_that_stalls_on_the_machine_holds_nothing_by_a_node_without_contact(plant):
    nodes, devices = vise(jaw=f"children: [{ghost([-75, 0, 0], [100, 20, 20])}],")
    stop = "{name: stop, position: [125, 0, 50], shapes: [{box: [40, 200, 100]}]}"
    bench = plant([*nodes, stop], devices)
    bench.run(0.4, {"vise.close": True})
    assert (bench["vise.position"], bench["vise.holding"]) == (approx(55, abs=0.1), False)


def test_a_belt_does_not_take_a_part_by_a_node_without_contact(classic):
    part = box("box", 500).replace("0, 50],", f"0, 70], children: [{ghost([0, 0, -60], [20, 20, 20])}],")
    bench = classic([band("a", 500, 1000), part], [belt("a")])
    bench.run(0.1, {"a.run": True})
    assert bench.at("box")[0] == approx(500)
