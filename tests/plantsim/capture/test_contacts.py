import numpy as np
import pytest
from pytest import approx

from plantsim.capture.capture import Capture

G = 9.81
RUBBER = "materials: {rubber: {density: 1200, friction: 0.8, stiffness: 1000000, damping: 8000}}"


def table(more=""):
    return f"{{name: table, shapes: [{{box: [3000, 1000, 100], position: [0, 0, -50]}}], {more}}}"


def block(name, z, mass, x=0, size=100):
    return (
        f"{{name: {name}, free: true, mass: {mass}, position: [{x}, 0, {z}], shapes: [{{box: [{size}, {size}, 100]}}]}}"
    )


def forces(bench):
    """The sum on the first of each pair."""
    sums = {}
    for contact in Capture(bench).snapshot(contacts=True).contacts:
        sums[contact.part, contact.other] = np.add(sums.get((contact.part, contact.other), 0), contact.force)
    return sums


def upwards(mass):
    return approx([0, 0, mass * G], abs=0.002 * mass * G)  # what the solver leaves unresolved


@pytest.mark.parametrize("material", ["steel", "rubber"])
def test_the_forces_under_a_part_sum_to_its_weight_awake_and_asleep(plant, material):
    bench = plant([table(f"material: {material}"), block("block", 50, 30)], more=RUBBER)
    bench.run(0.09)
    assert not bench.rig.engine.idle
    assert forces(bench) == {("block", ""): upwards(30)}
    bench.run(0.5)
    assert bench.rig.engine.idle
    assert forces(bench) == {("block", ""): upwards(30)}
    points = [contact.point for contact in Capture(bench).snapshot(contacts=True).contacts]
    assert np.abs(points).max(axis=0) == approx([0.05, 0.05, 0], abs=0.002)


@pytest.mark.parametrize(
    ("height", "start"), [(400, 0.22), (65, 0.05)], ids=["asleep before", "falls asleep meanwhile"]
)
def test_forces_stay_right_while_a_spring_elsewhere_has_the_steps_cut_in_pieces(plant, height, start):
    pad = "{name: pad, material: rubber, position: [3000, 0, -50], shapes: [{box: [500, 500, 100]}]}"
    falling = block("late", height, 30, x=3000)
    bench = plant([table(), pad, block("block", 50, 30), falling], more=RUBBER)
    bench.run(start)
    for _ in range(10):
        bench.advance()
        assert forces(bench)["block", ""] == upwards(30)


def test_between_two_parts_the_force_is_given_once_on_the_upper(plant):
    bench = plant([table(), block("upper", 150, 10, size=80), block("lower", 50, 30)])
    bench.run(0.5)
    assert forces(bench) == {("upper", "lower"): upwards(10), ("lower", ""): upwards(40)}


def test_a_pushed_part_shows_its_friction(pusher):
    bench = pusher()
    bench.run(1.2, {"x.profile": True, "x.setpoint": 1000})
    weight, found = 31.4 * G, forces(bench)
    assert found["block", "ram"][0] == approx(0.3 * found["block", ""][2], rel=0.02)
    assert found["block", "ram"] + found["block", ""] == approx([0, 0, weight], abs=0.02 * weight)


def test_the_machine_pressing_on_itself_shows_too(plant):
    joint = "{type: prismatic, axis: [1, 0, 0], limits: [0, 100], max_force: 800}"
    ram = f"{{name: ram, mass: 20, joint: {joint}, shapes: [{{box: [100, 100, 100]}}]}}"
    post = "{name: post, position: [110, 0, 0], shapes: [{box: [100, 300, 300]}]}"
    bench = plant([ram, post], ["{name: x, type: axis, joint: ram, mode: profile}"])
    bench.run(0.6, {"x.setpoint": 50})
    assert list(forces(bench)) == [("ram", "")]
    assert forces(bench)["ram", ""][0] == approx(-800, rel=0.01)


def test_a_closed_plant_does_not_show_the_contacts_of_the_next(plant):
    first = plant([table(), block("block", 50, 30)])
    first.close()
    plant([table(), block("block", 50, 30)]).run(0.05)
    assert forces(first) == {}
