"""Friction and drives that change in mid-run, also while they sleep."""

import pytest
from pytest import approx

FLOOR = "{name: floor, position: [0, 0, -50], shapes: [{box: [8000, 8000, 100]}]}"
BLOCK = "{name: block, free: true, position: [0, 0, 50], shapes: [{box: [200, 200, 100]}]}"
LIFT = "{name: lift, mass: 100, joint: {type: prismatic, axis: [0, 0, 1], max_force: 2000}}"


@pytest.mark.parametrize("oily", ["block", "floor"])
def test_a_sleeping_block_slides_once_it_is_oily(plant, oily):
    bench = plant([FLOOR, BLOCK], more="gravity: [2, 0, -9.81]")
    bench.run(1)
    engine, frame, start = bench.rig.engine, bench.rig.world.frames[oily], bench.at("block")[0]
    assert engine.idle
    engine.scale_friction(frame, 0.5)
    bench.run(1)
    assert bench.at("block")[0] - start == approx(1000 * (2 - 0.15 * 9.81) / 2, rel=0.01)
    engine.scale_friction(frame, 1)
    bench.run(1)
    assert engine.idle


def test_a_weakened_axis_sinks_under_its_load(plant):
    bench = plant([LIFT], ["{name: z, type: axis, joint: lift}"])
    bench.run(1)
    bench.rig.engine.weaken(bench.rig.world.joints["lift"], 0.25)
    bench.run(0.5)
    assert (bench.values["z.position"], bench.values["z.force"]) == approx((-4810 / 8, 500), rel=0.01)
    bench.rig.engine.weaken(bench.rig.world.joints["lift"], 1)
    bench.run(3)
    assert bench.values["z.position"] == approx(0, abs=0.02)


def test_a_jammed_axis_strains_and_goes_on_when_freed(plant):
    bench = plant([LIFT], ["{name: z, type: axis, joint: lift, mode: profile}"])
    bench.rig.engine.jam(bench.rig.world.joints["lift"], True)
    bench.run(1, {"z.setpoint": -100})
    assert (bench.values["z.position"], bench.values["z.force"]) == approx((0, -2000), abs=1e-6)
    bench.rig.engine.jam(bench.rig.world.joints["lift"], False)
    bench.run(1)
    assert (bench.values["z.position"], bench.values["z.force"]) == approx((-100, 981), abs=0.02)
