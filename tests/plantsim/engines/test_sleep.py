"""A body that sleeps must behave as if it had been awake."""

import pytest
from pytest import approx

FLOOR = "{name: floor, position: [0, 0, -50], shapes: [{box: [8000, 8000, 100]}]}"
RESTING = 0.02  # mm: the solver's allowed overlap of 0.001 mm, and what it leaves unresolved


def block(name, x=0, z=50):
    return f"{{name: {name}, free: true, position: [{x}, 0, {z}], shapes: [{{box: [200, 200, 100]}}]}}"


@pytest.mark.parametrize("pull", [0, 2.5])  # m/s²; friction holds up to 2.94
def test_a_resting_stack_sleeps_and_does_not_drift(plant, pull):
    bench = plant([FLOOR, block("lower"), block("upper", z=150)], more=f"gravity: [{pull}, 0, -9.81]")
    bench.run(1)
    assert bench.rig.engine.idle
    settled = bench.parts
    assert bench.at("upper") == approx((0, 0, 150), abs=0.1)  # it gives way while the contact points are found
    bench.run(600)
    assert bench.parts == settled


def test_a_push_wakes_a_whole_row(plant):
    ram = """{name: ram, position: [-300, 0, 51], joint: {type: prismatic, axis: [1, 0, 0]},
        shapes: [{box: [100, 200, 100]}]}"""
    bench = plant([FLOOR, ram, block("a"), block("b", 200), block("c", 420)], ["{name: x, type: axis, joint: ram}"])
    bench.run(1)
    assert bench.rig.engine.idle
    bench.move("x", 400, 2)
    bench.run(0.3)
    assert [bench.at(name)[0] for name in "abc"] == approx([250, 450, 650], abs=RESTING)


def test_a_sudden_blow_finds_a_sleeping_part_awake(plant):
    def struck_after(seconds):
        ram = """{name: ram, mass: 20, position: [-200, 0, 0],
            joint: {type: prismatic, axis: [1, 0, 0], max_force: 80000}, shapes: [{sphere: 50}]}"""
        ball = "{name: ball, free: true, shapes: [{sphere: 50}]}"
        bench = plant([ram, ball], ["{name: x, type: axis, joint: ram}"], "gravity: [0, 0, 0]\nstep: 0.0002")
        bench.run(seconds)
        bench.run(0.05, {"x.setpoint": 300})
        return bench.at("ball")[0]

    awake = struck_after(0.01)
    assert awake > 500
    assert struck_after(1) == approx(awake, rel=1e-9)  # the same sums, so only rounding


def test_a_part_rides_on_its_support_and_falls_when_that_has_gone(plant):
    shelf = """{name: lift, mass: 10, joint: {type: prismatic, axis: [0, 0, 1]}, children: [{name: shelf,
        position: [0, 0, 490], joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [400, 400, 20]}]}]}"""
    axes = ["{name: z, type: axis, joint: lift}", "{name: x, type: axis, joint: shelf}"]
    bench = plant([FLOOR, shelf, block("block", z=550)], axes)
    bench.run(1)
    assert bench.rig.engine.idle
    assert bench["z.force"] == approx((10 + 25.12 + 31.4) * 9.81, rel=0.001)  # what the solver leaves unresolved
    bench.move("z", -200, 1)
    bench.run(1)
    assert bench.rig.engine.idle
    assert bench.at("block")[2] == approx(350, abs=RESTING)
    bench.run(1.5, {"x.setpoint": 2000})
    assert bench.at("block")[2] == approx(50, abs=RESTING)


def test_a_part_falls_when_a_sink_takes_the_one_below(plant):
    sink = "{name: out, type: sink, at: [0, 0, 50], size: [300, 300, 120]}"
    bench = plant([FLOOR, block("lower"), block("upper", z=150)], [sink])
    bench.run(1)
    bench.advance({"out.take": True})
    bench.run(1, {"out.take": False})
    assert bench.at("upper")[2] == approx(50, abs=RESTING)


def test_a_part_falls_asleep_once_its_neighbour_has_been_carried_away(plant):
    belt = """{name: belt, joint: {type: prismatic, axis: [1, 0, 0], endless: true},
        shapes: [{box: [3000, 500, 50], position: [1520, 0, -25]}]}"""
    table = "{name: table, position: [-250, 0, -25], shapes: [{box: [500, 500, 50]}]}"
    parts = [
        f"{{name: {name}, free: true, position: [{x}, 0, 25], shapes: [{{box: [200, 200, 50]}}]}}"
        for name, x in (("stays", -101), ("goes", 101))
    ]
    bench = plant([belt, table, *parts], ["{name: belt, type: belt_conveyor, belt: belt}"])
    bench.run(1, {"belt.run": True})
    assert {assembly.name for assembly in bench.rig.engine._sleep.awake} == {"belt", "goes"}


def test_an_axis_that_creeps_is_not_left_behind(pusher):
    bench = pusher()
    for index in range(1, 301):
        bench.advance({"x.setpoint": index * 1e-4})  # 0.01 mm/s, slower than what counts as rest
        assert bench["x.position"] == approx(index * 1e-4, abs=2e-4)  # the position loop's dead band


def test_parts_whose_origins_lie_far_from_them_know_each_other(plant):
    stack = "{name: %s, free: true, shapes: [{span: [[900, 1100], [-100, 100], [%d, %d]]}]}"
    sink = "{name: bin, type: sink, at: [1000, 0, 50], size: [300, 300, 120]}"
    bench = plant([FLOOR, stack % ("lower", 0, 100), stack % ("upper", 100, 200)], [sink])
    bench.run(0.3)
    assert bench.rig.engine.idle
    bench.run(0.4, {"bin.take": True})
    assert bench["bin.count"] == 2  # the upper one has dropped into the place of the lower
