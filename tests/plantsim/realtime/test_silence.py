"""The watchdog, and what the axes do when their setpoints break off and come again."""

from random import Random

import numpy as np
import pytest
from pytest import approx

import plantsim
from cnc_bridge.emulator.motion import trapezoid
from plantsim.recording.recorder import Recorder

RAMP, MASS = 2000, 50  # mm/s², kg. The drive's force could give 25 times that ramp.
# Where a path changes its acceleration the force swings by up to twice the change, which here is a reversal.
MOST_FORCE = 3 * MASS * RAMP / 1000
MOST_ACCELERATION = 1.3 * RAMP  # an axis takes a path as it is up to 1.25 times its ramp
RAM = (
    f"{{name: ram, mass: {MASS}, joint: {{type: prismatic, axis: [1, 0, 0], limits: [-3000, 3000], max_force: 2500}}}}"
)
AXIS = f"{{name: x, type: axis, joint: ram, max_velocity: 800, max_acceleration: {RAMP}, following_error: 1%s}}"
PATH = list(trapezoid(0, 1000, 400, 1000, 0.01))
AT_SPEED = 80  # samples into it


@pytest.fixture
def ram(plant, clocked):
    def make(mode="physics", more="", **options):
        return clocked(plant([RAM], [AXIS % more], mode=mode), **options)

    return make


def assert_no_jump(rig):
    assert rig.peak_acceleration("x") < MOST_ACCELERATION
    assert np.abs(rig.series("x.velocity")).max() < 800 * 1.02
    assert np.abs(rig.series("x.force")).max() < MOST_FORCE
    assert set(rig.plant.kinds) <= {"watchdog"}


def test_silence_stops_a_moving_axis_on_its_ramp_and_is_one_alarm(ram, mode):
    rig = ram(mode)
    rig.stream("x.setpoint", PATH[:AT_SPEED])
    rig.wait(0.49)
    assert not rig.notices
    rig.wait(2)
    rig.send()
    assert_no_jump(rig)
    assert rig.series("x.position").max() == approx(PATH[AT_SPEED - 1] + 400**2 / (2 * RAMP), abs=4)  # a cycle's travel
    assert (rig.plant["x.velocity"], rig.plant["plant.alarm"], rig.realtime.timing.watchdog_stops) == (0, True, 1)
    assert [(notice.alarm, notice.event.message) for notice in rig.notices] == [(True, rig.events[0].message)]
    assert [event.kind for event in rig.events] == ["watchdog"] and rig.events[0].message.endswith("stopped x")


def test_silence_stops_a_profile_move_and_a_conveyor(plant, clocked):
    way = "{name: way, include: parts/roller-way, position: [0, 5000, 0], with: {count: 2}}"
    rig = clocked(plant([RAM, way], [AXIS % ", mode: profile"]))
    rig.send({"x.setpoint": 2900.0, "way.run": True, "way.speed": 300.0})
    rig.wait(0.5)
    assert (rig.plant["x.velocity"], rig.plant["way.velocity"]) == approx((800, 300), abs=1)
    rig.wait(1)
    assert (rig.plant["x.velocity"], rig.plant["way.velocity"]) == (0, 0) and rig.plant["x.position"] < 500
    assert_no_jump(rig)
    assert np.abs(np.diff(rig.series("way.velocity"))).max() < 30
    assert rig.notices[0].event.message.endswith("stopped way, x")


@pytest.mark.parametrize("cause", ["watchdog", "gap", "reconnection", "reconnection while braking"])
@pytest.mark.parametrize("setpoints", ["stale", "far", "run on", "read"])
def test_resuming_makes_no_jump(ram, mode, cause, setpoints):
    rig = ram(mode)
    rig.stream("x.setpoint", PATH[:AT_SPEED])
    if cause in ("watchdog", "gap"):
        rig.wait(0.8 if cause == "watchdog" else 0.1)
    else:
        rig.reconnect(after=0.8 if cause == "reconnection" else 0.05)
    here = rig.plant["x.position"]
    path = {
        "stale": PATH[AT_SPEED:],
        "far": [-400] * 150,
        "run on": PATH[2 * AT_SPEED :],
        "read": [here] * 20
        + list(np.arange(here, here + 200, 4))
        + list(here + 200 + np.cumsum(np.arange(3.9, 0, -0.1))),
    }[setpoints]
    rig.stream("x.setpoint", [*path, *[path[-1]] * 60])
    assert_no_jump(rig)
    assert (rig.plant["x.position"], rig.plant["x.in_position"]) == (approx(path[-1], abs=0.001), True)
    assert rig.series("x.position").max() < max(path[-1], here + 45) + 0.1
    off = np.abs(rig.series("x.position") - rig.series("x.setpoint")) > 0.1
    assert off.any() and not rig.series("x.in_position")[off].any()


def test_a_smooth_start_after_resuming_is_followed_exactly_and_a_later_step_is_a_step(ram):
    rig = ram()
    rig.wait(0.1)
    rig.reconnect(after=0.1)
    rig.stream("x.setpoint", [0, 0, *trapezoid(0, 50, 400, 1000, 0.01), 50, 50])
    assert np.abs(rig.series("x.position") - rig.series("x.setpoint")).max() < 0.001
    rig.stream("x.setpoint", [100] * 10)
    assert rig.plant.kinds == ["following_error"]


def test_a_program_that_sets_and_sleeps_is_told_and_goes_on_working(plant, clocked, mode):
    rig = clocked(plant([RAM], ["{name: x, type: axis, joint: ram}"], mode=mode))
    for target in (300.0, -200.0):
        rig.send({"x.setpoint": target})
        rig.wait(1)
        assert rig.plant["x.position"] == approx(target, abs=0.001)
    assert [notice.alarm for notice in rig.notices] == [False, False]
    assert ([event.kind for event in rig.events], rig.plant.alarms) == (["watchdog"], [])


def test_without_a_watchdog_an_axis_ends_at_its_last_setpoint(ram, mode):
    rig = ram(mode, watchdog=0)
    rig.stream("x.setpoint", PATH[:AT_SPEED])
    rig.wait(2)
    assert_no_jump(rig)
    assert (rig.plant["x.position"], rig.notices) == (approx(PATH[AT_SPEED - 1], abs=0.001), [])


@pytest.mark.parametrize("stall", [0.04, 0.09, 0.3, 3])
@pytest.mark.parametrize("controller", ["catches up", "goes on", "runs on", "runs on unstamped"])
def test_a_stall_of_the_plant_is_counted_and_neither_blamed_on_the_controller_nor_a_jerk(ram, stall, controller):
    """The controller waits for each answer, so it stalls too."""
    rig = ram()
    rig.stream("x.setpoint", PATH[:AT_SPEED])
    start = rig.now
    rig.now += stall
    lost = round(stall / 0.01) if controller.startswith("runs on") else 0
    for count, position in enumerate([*PATH[AT_SPEED:], *[1000.0] * 600][lost:], 1 + lost):
        due = start + count * 0.01 + (stall if controller == "goes on" else 0)
        rig.wait(max(due - rig.now, 0.001))
        rig.send({"x.setpoint": position}, None if "unstamped" in controller else start + count * 0.01)
    assert_no_jump(rig)
    assert (rig.plant["x.position"], rig.notices) == (approx(1000, abs=0.001), [])
    timing = rig.realtime.timing
    assert timing.overruns >= stall / 0.01 - 2 and timing.worst_lateness_s == approx(stall, abs=0.02)
    if controller == "catches up" and stall < 0.1:  # then not even the path is lost
        assert np.abs(rig.series("x.position") - rig.series("x.setpoint")).max() < 0.01


def test_a_run_with_a_watchdog_stop_repeats(ram, tmp_path):
    rig = ram(watchdog=0.2)
    recorder = Recorder(rig.plant, tmp_path / "run.mcap")
    rig.stream("x.setpoint", PATH[:AT_SPEED])
    rig.wait(0.4)
    rig.stream("x.setpoint", [0] * 30)
    recorder.close({})
    assert rig.plant.kinds == ["watchdog"]
    assert plantsim.rerun(tmp_path / "run.mcap").verdict == "identical"


def test_the_end_of_a_move_that_comes_late_in_a_burst_is_no_jump(ram):
    rig = ram()
    rig.stream("x.setpoint", PATH[:-7])
    stalled = rig.now
    rig.wait(0.14)
    for count, position in enumerate([*PATH[-7:], *[1000.0] * 7], 1):
        rig.send({"x.setpoint": position}, stalled + count * 0.01)
    rig.stream("x.setpoint", [1000] * 20)
    assert_no_jump(rig)
    assert rig.plant["x.position"] == approx(1000, abs=0.001)


def test_an_axis_that_is_disabled_at_speed_brakes_on_its_ramp(ram):
    rig = ram()
    rig.stream("x.setpoint", PATH[:AT_SPEED])
    for _ in range(40):
        rig.wait(0.01)
        rig.send({"x.enable": False}, rig.now)
    assert_no_jump(rig)
    assert rig.plant["x.position"] == approx(PATH[AT_SPEED - 1] + 400**2 / (2 * RAMP), abs=4)  # a cycle's travel


@pytest.mark.parametrize("stamped", [True, False])
def test_stalls_of_either_side_at_random_never_jerk_the_axis(ram, stamped):
    rig, random = ram(), Random(5)
    path = [*PATH, *PATH[::-1], *[0.0] * 150]
    for count, position in enumerate(path, 1):
        rig.wait(max(100 + count * 0.01 + random.uniform(-0.005, 0.005) - rig.now, 0.001))
        if random.random() < 0.04:
            rig.now += random.uniform(0.01, 0.2)
        if random.random() < 0.04:
            rig.wait(random.uniform(0.01, 0.2))
        rig.send({"x.setpoint": position}, count * 0.01 if stamped else None)
    assert_no_jump(rig)
    assert (rig.plant["x.position"], rig.notices) == (approx(0, abs=0.001), [])
    assert -0.1 < rig.series("x.position").min() < rig.series("x.position").max() < 1000.1


@pytest.mark.parametrize("polls", [0, 5])
def test_a_target_does_not_overtake_the_mode_that_came_with_it(ram, polls):
    rig = ram("kinematics")
    rig.stream("x.setpoint", [0] * polls)
    rig.wait(0.01)
    rig.send({"x.profile": True, "x.speed": 10.0, "x.setpoint": 400.0}, rig.now if polls else None)
    rig.wait(0.33)
    assert rig.plant["x.position"] == approx(3, abs=0.2)
