"""Sensors over a part that has been machined."""

import pytest
from pytest import approx

from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.transform import translation
from plantsim.machining.parting import Parting

THERE = 0.001  # mm; an axis is this near its setpoint
PLATE = "{name: plate, free: true, position: [0, 0, -10], shapes: [{box: [400, 200, 20]}]}"  # its top is at z = 0
SLIDE = "{name: slide, mass: 5, joint: {type: prismatic, axis: [1, 0, 0]}}"
DEVICES = [
    "{name: x, type: axis, joint: slide}",
    "{name: eye, type: light_barrier, node: slide, from: [0, 0, 50], to: [0, 0, -50]}",
    "{name: lever, type: limit_switch, node: slide, from: [0, 0, -2], to: [0, 0, -8]}",
    "{name: switch, type: proximity_switch, node: slide, at: [0, 0, 3], direction: [0, 0, -1]}",
    "{name: probe, type: touch_probe, node: slide, at: [0, 0, -6], radius: 3}",
    "{name: above, type: distance_sensor, node: slide, at: [0, 0, 100], direction: [0, 0, -1], range: 300}",
    "{name: inside, type: distance_sensor, node: slide, at: [0, 0, -6], direction: [1, 0, 0]}",
    "{name: wheel, type: measuring_wheel, node: slide, at: [0, 0, 10]}",
]
BINARY = ("eye.blocked", "lever.pressed", "switch.near", "probe.touched", "inside.blocked")


def hole(x, depth):
    """Of 20 mm, flush with the top."""
    return Cylinder(0.01, depth / 1000, pose=translation((x / 1000, 0, 0.01 - depth / 2000)))


def slot(depth):
    """From the hole at 0 to one at 40 mm, in two passes that abut."""
    passes = [Box((0.02, 0.02, depth / 1000), pose=translation((x, 0, 0.01 - depth / 2000))) for x in (0.01, 0.03)]
    return [hole(0, depth), *passes, hole(40, depth)]


@pytest.fixture
def bench(plant, mode):
    return plant([SLIDE, PLATE], DEVICES, "gravity: [0, 0, 0]", mode)


def machine(bench, removals):
    for removal in removals:
        bench.rig.workshop.remove(bench.rig.world.parts[0], removal)
    bench.advance()


def states(bench):
    return [bench[signal] for signal in BINARY]


def test_in_solid_material_all_read_blocked(bench):
    assert all(states(bench))
    assert (bench["inside.distance"], bench["inside.valid"]) == (0, False)
    assert bench["above.distance"] == approx(100)


@pytest.mark.parametrize(("depth", "through"), [(12, False), (20, True)])
@pytest.mark.parametrize("slotted", [False, True], ids=["hole", "slot"])
def test_all_see_into_a_hole_or_a_slot_as_far_as_its_wall(bench, depth, through, slotted):
    machine(bench, slot(depth) if slotted else [hole(0, depth)])
    wall, clear = 50 if slotted else 10, [not through, False, False, False, False]
    for position in (0, wall - 3.02):  # the ball meets the wall's flats up to 0.012 mm early
        bench.move("x", position)
        assert states(bench) == clear
        assert (bench["above.distance"], bench["above.valid"]) == (approx(300 if through else 112), not through)
        assert bench["inside.distance"] == approx(wall - position, abs=THERE)
    assert (bench["probe.rises"], bench["lever.rises"], bench["switch.rises"]) == (0, 0, 0)
    for position in (wall - 2.99, wall - 0.01):
        bench.move("x", position)
        assert states(bench) == [not through, False, False, True, False]
    bench.move("x", wall + 0.01)
    assert all(states(bench))
    assert bench["above.distance"] == approx(100)
    assert bench["wheel.position"] == approx(-wall - 0.01, abs=THERE)  # it has rolled over the hole


def test_a_cut_elsewhere_in_the_part_is_no_edge(bench):
    part = bench.rig.world.parts[0]
    workpiece = bench.rig.workshop.workpiece(part)
    bench.rig.workshop.split(Parting(workpiece, Box((0.003, 1, 1), pose=translation((0.1, 0, 0)))))
    bench.run(0.05)
    assert all(states(bench)) and bench["wheel.in_contact"]
    assert [bench[f"{name}.falls"] for name in ("eye", "lever", "switch", "probe")] == [0] * 4
    bench.move("x", 50)
    assert bench["wheel.position"] == approx(-50, abs=THERE)
