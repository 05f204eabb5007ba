"""A step that is not solved must come out as if it had been. Each case runs with and without the shortcuts."""

from math import cos, pi

import numpy as np
import pytest
from pytest import approx

ROLLERS = """{name: roller_$i, repeat: {count: 8, step: [500, 0, 0]}, position: [-1000, 0, -50], mass: 10,
    joint: {type: revolute, axis: [0, 1, 0], max_force: 200}, shapes: [{cylinder: [50, 400], rotation: [90, 0, 0]}]}"""
BAR = """{name: bar, free: true, mass: 200, position: [100, 0, 40], shapes: [
    {box: [2400, 10, 80], position: [0, -45, 0]}, {box: [2400, 10, 80], position: [0, 45, 0]}, {box: [2400, 80, 8]}]}"""
GRIPPER = """{name: carriage, position: [-1040, -50, 42], mass: 300,
    shapes: [{box: [100, 40, 80], position: [0, -20, 0]}],
    joint: {type: prismatic, axis: [1, 0, 0], max_force: 20000}, children: [{name: jaw, position: [0, 105, 0], mass: 10,
    joint: {type: prismatic, axis: [0, -1, 0], limits: [0, 50], max_force: 9000},
    shapes: [{box: [100, 40, 80], position: [0, 20, 0]}]}]}"""
BELT = """{name: belt, position: [0, 0, -25], joint: {type: prismatic, axis: [1, 0, 0], endless: true},
    shapes: [{box: [3000, 400, 50]}]}"""
BLOCKS = """{name: block_$i, repeat: {count: 3, step: [-150, 0, 0]}, free: true, position: [0, 0, 40],
    shapes: [{box: [100, 100, 80]}]}"""
BELT_DRIVE = "{name: belt, type: belt_conveyor, belt: belt, speed: 200}"
GRIP = 2 * 0.3 * 3000  # N
SCATTER = 0.035  # of a sliding grip's friction. The solver alone gives as much if the jaw starts 2 mm further off


def stop(x, y=0):
    return f"{{name: stop, position: [{x + 50}, {y}, 50], shapes: [{{box: [100, 80, 80]}}]}}"


@pytest.fixture
def gripped(both):
    """After each cycle: the bar's slip, the drive's force, and the speed of the rollers."""

    def run(way, seconds, more=(), midway=None, skipped=0.15):
        def experiment(bench):
            bench.until("grip.holding", {"grip.close": True})
            bench.run(0.5)
            start, rows = bench.at("bar")[0], []
            for index in range(round(100 * seconds) + 30):
                if midway and index == round(30 * seconds):
                    midway(bench)
                bench.advance({"x.setpoint": way * (1 - cos(pi * min(index / 100 / seconds, 1))) / 2})
                rows.append((bench.at("bar")[0] - start - bench["x.position"], bench["x.force"], bench["way.velocity"]))
            return rows

        devices = [
            "{name: x, type: axis, joint: carriage}",
            "{name: grip, type: gripper, joint: jaw, force: 3000}",
            "{name: way, type: roller_way, rollers: roller_*, driven: false}",
        ]
        return both([ROLLERS, BAR, GRIPPER, *more], devices, experiment, skipped)

    return run


def test_a_gripped_bar_loads_its_drive_and_turns_the_rollers(gripped):
    solved, quick = gripped(600, 1.5, skipped=0.5)
    assert np.abs(quick[:, 0]).max() < 0.01
    assert solved[:, 1].max() > 500 * 1.3  # the carriage and the bar, at the start
    assert np.abs(quick[:, 1] - solved[:, 1]).mean() < 0.01 * solved[:, 1].max()
    assert quick[:, 2] == approx(solved[:, 2], abs=0.02 * solved[:, 2].max())


@pytest.mark.parametrize("overload", [1.1, 2])
def test_a_hard_start_slips_as_far(gripped, overload):
    seconds = 0.4
    solved, quick = gripped(overload * GRIP / 225 * 2000 * (seconds / pi) ** 2, seconds, skipped=0.05)
    assert solved[:, 0].min() < -10
    assert quick[:, 0] == approx(solved[:, 0], abs=1000 * SCATTER * GRIP / 225 * (seconds / 2) ** 2 / 2)


def test_a_gripped_bar_that_runs_into_a_stop_slips_there(gripped):
    solved, quick = gripped(100, 1, [stop(1300 + 70)])
    assert solved[-1, 0] == approx(-30, abs=0.1)
    assert quick[:, 0] == approx(solved[:, 0], abs=0.1)
    assert quick[70:95, 1].mean() == approx(solved[70:95, 1].mean(), rel=SCATTER)


def oil(bench):
    bench.rig.engine.scale_friction(bench.rig.world.frames["bar"], 0.1)


def lower_the_pressure(bench):
    bench.advance({"grip.pressure": 0.1})


def jam(bench):
    bench.rig.engine.jam(bench.rig.world.joints["carriage"], True)


@pytest.mark.parametrize("mishap", [oil, lower_the_pressure, jam])
def test_a_mishap_on_the_way_makes_the_bar_slip_as_far(gripped, mishap):
    skipped = []

    def midway(bench):
        skipped.append(bench.rig.engine.may_stride)
        mishap(bench)

    solved, quick = gripped(250, 0.8, midway=midway, skipped=0.1)
    assert skipped == [False, True]  # it comes in a long stretch
    assert solved[-1, 0] > 2
    assert quick[:, 0] == approx(solved[:, 0], abs=2 * SCATTER * solved[-1, 0])  # it slips by what friction lacks


def test_driven_rollers_convey_as_far_and_drop_the_bar_as_late(both):
    def experiment(bench):
        bench.run(0.2)
        bench.run(0.01, {"way.run": True})
        return [bench.advance() or bench.at("bar") for _ in range(320)]

    way = "{name: way, type: roller_way, rollers: roller_*, speed: 1000, acceleration: 2000}"
    solved, quick = both([ROLLERS, BAR], [way], experiment, skipped=0.4)
    assert quick[:250] == approx(solved[:250], abs=0.1)
    assert solved[-1, 2] < 0
    assert np.argmax(quick[:, 2] < 30) == approx(np.argmax(solved[:, 2] < 30), abs=1)


def test_blocks_queue_at_a_stop_while_the_belt_slides_on(both):
    def experiment(bench):
        bench.run(0.01, {"belt.run": True})
        return [bench.advance() or [bench.at(f"block_{n}")[0] for n in range(3)] for _ in range(170)]

    solved, quick = both([BELT, BLOCKS, stop(150)], [BELT_DRIVE], experiment)
    assert solved[-1] == approx([100, 0, -100], abs=0.02)
    assert quick == approx(solved, abs=0.2)  # a step's travel, by which they overlap as they meet


def test_a_low_lip_stops_what_a_belt_brings(both):
    def experiment(bench):
        bench.run(0.5, {"belt.run": True, "belt.speed": 100})
        return [bench.at(f"block_{n}")[0] for n in range(3)]

    abreast = BLOCKS.replace("[-150, 0, 0]", "[-0.7, 120, 0]").replace("[0, 0, 40]", "[0, -120, 40]")
    lip = "{name: lip, position: [162.5, 0, -9.8], shapes: [{box: [200, 400, 20]}]}"  # 0.2 mm above the belt
    for places in both([BELT, abreast, lip], [BELT_DRIVE], experiment):
        assert places == approx([12.5] * 3, abs=0.1)


def test_single_boxes_keep_their_place_on_a_running_belt(both):
    def experiment(bench):
        bench.run(2, {"belt.run": True})
        return [bench.at(f"block_{n}") for n in range(3)]

    solved, quick = both([BELT, BLOCKS], [BELT_DRIVE], experiment, skipped=0.8)
    assert quick == approx(solved, abs=0.005)


def test_what_a_force_sensor_feels_is_always_solved(both):
    def experiment(bench):
        bench.run(0.2)
        forces = bench.trace("scale.force", 0.5, {"way.run": True})
        assert bench.rig.engine.skipped_steps == 0
        return np.abs(forces)  # the sensor turns with its roller

    devices = [
        "{name: way, type: roller_way, rollers: roller_*}",
        "{name: scale, type: force_sensor, node: roller_2, direction: [0, 0, 1]}",
    ]
    solved, quick = both([ROLLERS, BAR], devices, experiment, skipped=0)
    assert solved.mean() > 100
    assert quick.mean() == approx(solved.mean(), rel=0.01)


@pytest.mark.parametrize("speed", [700, 1000])
def test_long_stretches_end_before_a_bar_tips_over_the_last_roller(both, speed):
    def experiment(bench):
        bench.run(0.2)
        bench.run(0.01, {"way.run": True})
        engine, rows = bench.rig.engine, []
        for _ in range(round(100_000 / speed) + 30):
            skipped = engine.skipped_steps
            bench.advance()
            rows.append((*bench.at("bar"), bench["way.velocity"], engine.skipped_steps - skipped))
        return rows

    bar = BAR.replace("[100, 0, 40]", "[1720, 0, 40]")
    way = f"{{name: way, type: roller_way, rollers: roller_*, speed: {speed}, acceleration: 2000}}"
    solved, quick = both([ROLLERS, bar], [way], experiment)
    tips = np.argmax(solved[:, 0] > 2500)
    assert (quick[:tips, 4] == 10).sum() > 10  # cycles without a solved step
    assert quick[tips - 3 :, 4].max() < 10
    assert quick[:tips, :4] == approx(solved[:tips, :4], abs=0.1)
    assert np.argmax(quick[:, 2] < 39.5) == approx(np.argmax(solved[:, 2] < 39.5), abs=1) != 0


def test_a_bar_in_a_crowded_plant_sleeps_on_time_while_a_slide_runs(both):
    def experiment(bench):
        bench.until("grip.holding", {"grip.close": True})
        awake = []
        for cycle in range(50):
            bench.advance({"ram.setpoint": cycle**2 / 100})
            awake.append(bench.rig.world.joints["jaw"].awake)
        return awake.index(False), *bench.at("bar")

    posts = "{name: post_$i, repeat: {count: 40, step: [200, 0, 0]}, position: [0, 900, 0], shapes: [{box: [9, 9, 9]}]}"
    ram = "{name: ram, mass: 50, joint: {type: prismatic, axis: [1, 0, 0]}}"
    devices = [
        "{name: x, type: axis, joint: carriage}",
        "{name: ram, type: axis, joint: ram}",
        "{name: grip, type: gripper, joint: jaw, force: 3000}",
    ]
    solved, quick = both([ROLLERS, BAR, GRIPPER, posts, ram], devices, experiment)
    assert quick[0] == approx(solved[0], abs=3)  # cycles
    assert quick[1:] == approx(solved[1:], abs=0.02)
