from itertools import pairwise
from math import radians

import pytest
from pytest import approx

from plantsim import InputError

THERE = 0.001  # mm; the position loop's dead band is a fifth of this
WALL = "{name: wall, position: [200, 0, 0], shapes: [{box: [100, 400, 400]}]}"  # met at 100 mm


@pytest.fixture
def slide(plant):
    """50 kg on a drive of 5 kN, which gives it 100 m/s²."""

    def make(settings="", mode="physics", axis="[1, 0, 0]", others=(), more=""):
        node = f"""{{name: slide, mass: 50, shapes: [{{box: [100, 100, 100]}}],
            joint: {{type: prismatic, axis: {axis}, limits: [-1000, 2000], max_force: 5000}}}}"""
        return plant([node, *others], [f"{{name: x, type: axis, joint: slide, {settings}}}"], more, mode)

    return make


def ramp_up(bench, cycles=50):
    """2 m/s² from rest; after 50 cycles it is at 250 mm with 1 m/s."""
    for index in range(1, cycles + 1):
        bench.advance({"x.setpoint": 0.1 * index**2})


@pytest.mark.parametrize("timing", ["", "step: 0.0005\ncycle: 0.002", "step: 0.004\ncycle: 0.004", "cycle: 0.05"])
@pytest.mark.parametrize("acceleration", [2, -0.5])
def test_a_parabola_is_tracked_with_its_true_force(slide, acceleration, timing):
    bench = slide(more=timing)
    for index in range(1, 20):
        time = index * bench.cycle
        bench.advance({"x.setpoint": 500 * acceleration * time**2})
        assert bench["x.position"] == approx(500 * acceleration * time**2, abs=THERE)
        if index > 1:  # the first step from rest needs half the force; after it, only rounding is left
            assert bench["x.force"] == approx(50 * acceleration, rel=1e-6)
            assert bench["x.velocity"] == approx(1000 * acceleration * (time - bench.scene.step / 2), rel=1e-6)


@pytest.mark.parametrize("speed", [10, 500, 2000])
def test_a_ramp_from_rest_is_caught_up_with_and_then_takes_no_force(slide, speed):
    bench = slide()
    for index in range(1, 51):
        bench.advance({"x.setpoint": speed * index / 100})
        assert bench["x.position"] < speed * index / 100 + THERE
    assert (bench["x.position"], bench["x.velocity"], bench["x.force"]) == approx((speed / 2, speed, 0), abs=THERE)


@pytest.mark.parametrize("axis", ["[1, 0, 0]", "[0, 0, 1]"])
@pytest.mark.parametrize("step", [0.01, 0.3, 0.7, 0.75, 1, 3, 4.9, 20, 100, 1900, -0.7, -900])
def test_a_step_is_taken_within_the_force_and_without_overshoot(slide, step, axis):
    bench, positions = slide(axis=axis), []
    for _ in range(60):
        bench.advance({"x.setpoint": step})
        positions.append(bench["x.position"] / step)
        assert abs(bench["x.force"]) <= 5000.001
    assert (max(positions) - 1) * abs(step) < 0.02  # a step under 1 mm cannot be told from the start of a path
    assert bench["x.position"] == approx(step, abs=THERE)
    assert bench["x.in_position"]


def test_a_ramp_that_stops_dead_is_overrun_by_the_braking_distance(slide):
    bench = slide()
    for index in range(1, 21):
        bench.advance({"x.setpoint": 20 * index})
    # v²/2a at 2 m/s, less half a step's travel
    assert max(bench.trace("x.position", 0.3)) == approx(400 + 20 - 1, abs=THERE)
    assert bench["x.position"] == approx(400, abs=THERE)


def test_max_velocity_caps_a_step(slide):
    bench = slide("max_velocity: 300")
    assert max(bench.trace("x.velocity", 1, {"x.setpoint": 200})) == approx(300)
    assert bench["x.position"] == approx(200, abs=THERE)


def test_an_axis_holds_its_start_under_gravity_and_reports_the_weight(slide):
    bench = slide(axis="[0, 0, 1]")
    assert bench.trace("x.force", 0.5) == approx([50 * 9.81] * 50)
    assert bench["x.position"] == approx(0, abs=THERE)
    assert bench.rig.engine.idle


def test_a_drive_that_is_too_weak_lets_its_load_down(plant):
    node = "{name: lift, mass: 100, joint: {type: prismatic, axis: [0, 0, 1], max_force: 481}}"
    bench = plant([node], ["{name: z, type: axis, joint: lift, following_error: 5}"])
    bench.run(0.1)
    assert bench["z.force"] == approx(481)
    assert bench["z.position"] == approx(-2500 * 0.1 * 0.101)  # 5 m/s², each step with the speed at its end
    assert bench.kinds == ["following_error"]


def test_a_rotary_axis_speaks_degrees_and_feels_its_inertia(plant):
    node = """{name: arm, joint: {type: revolute, axis: [0, 0, 1]},
        shapes: [{box: [1000, 100, 50], position: [500, 0, 0]}], children: [{name: tip, position: [1000, 0, 0]}]}"""
    bench = plant([node], ["{name: c, type: axis, joint: arm}"])
    for index in range(1, 101):
        bench.advance({"c.setpoint": 90 * (index / 100) ** 2})
    inertia = 39.25 * ((1 + 0.01) / 12 + 0.25)
    assert bench["c.force"] == approx(inertia * radians(180), rel=1e-6)
    assert bench["c.velocity"] == approx(180 * 0.9995)  # the mean of the last step
    assert bench.at("tip") == approx((0, 1000, 0), abs=THERE)
    units = {signal.name: signal.unit for signal in bench.outputs}
    assert (units["c.position"], units["c.velocity"], units["c.force"]) == ("deg", "deg/s", "N m")


@pytest.mark.parametrize(("units", "mm"), [("m", 1000), ("inch", 25.4)])
def test_lengths_are_in_the_scenes_unit(plant, mode, units, mm):
    node = "{name: slide, mass: 5, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 3], start: 1}}"
    axis = "{name: x, type: axis, joint: slide, mode: profile, max_velocity: 2, max_acceleration: 20}"
    bench = plant([node], [axis], f"units: {units}", mode)
    assert bench["x.position"] == 1
    assert max(bench.trace("x.velocity", 1, {"x.setpoint": 2})) == approx(2)
    assert bench.at("slide")[0] == approx(2 * mm, abs=THERE)


def test_in_kinematics_setpoints_are_met_exactly(slide):
    bench = slide("following_error: 0.001, max_velocity: 1", "kinematics", others=[WALL])
    for setpoint in (0.123456, 1500, -700.5, -700.4, 3, 3):
        bench.advance({"x.setpoint": setpoint})
        assert (bench["x.position"], bench["x.force"], bench["x.in_position"]) == (setpoint, 0, True)
    assert bench["x.velocity"] == 0
    assert bench.alarms == []


def test_in_kinematics_a_halt_after_a_step_leaves_the_axis_there(slide):
    bench = slide(mode="kinematics")
    bench.advance({"x.setpoint": 100})
    bench.halt()
    bench.run(0.2)
    assert bench["x.position"] == 100


def test_a_blocked_axis_pushes_with_its_full_force_and_raises_nothing(slide):
    bench = slide(others=[WALL])
    bench.move("x", 150, 1)
    bench.run(1)
    assert bench["x.position"] == approx(100, abs=0.02)  # the overlap that the solver leaves under load
    assert bench["x.following_error"] == approx(50, abs=0.02)
    assert bench["x.force"] == approx(5000)
    assert not (bench["x.in_position"] or bench["x.fault"] or bench.alarms)
    bench.run(0.3, {"x.setpoint": 0})
    assert bench["x.position"] == approx(0, abs=THERE)


def test_a_following_error_is_one_alarm_and_a_fault_that_outlasts_a_reset_while_its_cause_does(slide):
    bench = slide("following_error: 2", others=[WALL])
    for index in range(1, 151):
        bench.advance({"x.setpoint": index})
    (alarm,) = bench.alarms
    assert (alarm.kind, alarm.nodes) == ("following_error", ("slide",))
    assert alarm.time == approx(1.025, abs=0.0051)  # the cycle in which it passes 102 mm
    assert bench["x.fault"] and bench["plant.alarm"] and not bench["plant.collision"]
    assert bench["x.force"] == approx(5000)
    bench.advance({"x.reset": True})
    assert bench["x.fault"]
    bench.move("x", 50)
    bench.advance({"x.reset": False})
    assert bench["x.fault"]
    bench.advance({"x.reset": True})
    assert not bench["x.fault"]


def test_stop_on_alarm_gives_up_until_the_reset(slide):
    bench = slide("following_error: 2, stop_on_alarm: true", others=[WALL])
    bench.move("x", 150, 1)
    bench.move("x", 90)
    assert bench["x.position"] == approx(100, abs=0.02)  # the overlap that the solver leaves under load
    assert bench.kinds == ["following_error"]
    bench.advance({"x.setpoint": bench["x.position"], "x.reset": True})
    bench.move("x", 0)
    assert bench["x.in_position"] and not bench["x.fault"]


def test_a_setpoint_beyond_a_limit_is_an_alarm_and_ends_at_the_limit(slide, mode):
    bench = slide(mode=mode)
    bench.run(1, {"x.setpoint": 2500})
    assert bench["x.position"] == approx(2000, abs=THERE)
    assert [alarm.message for alarm in bench.alarms] == [
        "axis x: the setpoint 2500 mm lies beyond its limit of 2000 mm"
    ]
    bench.advance({"x.reset": True})
    assert bench["x.fault"] and not bench["x.in_position"]


def test_with_stop_on_alarm_a_setpoint_beyond_a_limit_moves_nothing(slide, mode):
    bench = slide("stop_on_alarm: true", mode)
    bench.run(0.3, {"x.setpoint": 2500})
    assert (bench["x.position"], bench.kinds) == (0, ["limit"])


PROFILE = "mode: profile, max_velocity: 400, max_acceleration: 2000"


def test_a_profile_keeps_its_speed_and_acceleration(slide, mode):
    bench = slide(PROFILE, mode)
    bench.run(0.1, {"x.setpoint": 300})
    assert bench["x.velocity"] == approx(200)
    assert bench["x.force"] == approx(100 if mode == "physics" else 0)
    bench.run(0.3)
    assert bench["x.velocity"] == approx(400)
    bench.until("x.in_position")
    assert bench.time == approx(300 / 400 + 400 / 2000, abs=0.0101)  # one cycle
    assert bench["x.position"] == approx(300, abs=THERE)


@pytest.mark.parametrize("target", [500, 125, -50])
def test_a_profile_takes_a_new_target_and_speed_on_the_way(slide, mode, target):
    bench = slide(PROFILE, mode)
    speeds = bench.trace("x.velocity", 0.4, {"x.setpoint": 300})
    speeds += bench.trace("x.velocity", 2.5, {"x.setpoint": target, "x.speed": 250})
    assert max(abs(b - a) for a, b in pairwise(speeds)) < 20 * 1.11  # the last step may brake twice as hard
    assert max(map(abs, speeds[50:])) <= 250.001
    assert bench["x.position"] == approx(target, abs=THERE)


def test_modes_can_be_switched_at_speed_without_a_jolt(slide, mode):
    bench = slide("max_velocity: 1000, max_acceleration: 2000", mode)
    ramp_up(bench)
    assert bench.trace("x.velocity", 0.1, {"x.profile": True, "x.setpoint": 1500}) == approx([1000] * 10)
    for _ in range(10):
        bench.advance({"x.profile": False, "x.setpoint": bench["x.position"] + 10})
        assert (bench["x.velocity"], bench["x.force"]) == approx((1000, 0), abs=0.01)  # rounding on the wire


def test_a_profile_starts_where_the_axis_is_and_not_where_it_was_told_to_be(slide):
    bench = slide("max_velocity: 500, max_acceleration: 2000")
    bench.run(0.2, {"x.setpoint": 400})
    assert max(bench.trace("x.position", 1.5, {"x.profile": True})) == approx(400, abs=THERE)


def test_a_profile_that_cannot_stop_in_time_ends_at_the_limit(slide, mode):
    bench = slide("max_acceleration: 100", mode)
    ramp_up(bench)
    assert max(bench.trace("x.position", 3, {"x.profile": True})) == approx(2000, abs=1)  # one step at 1 m/s


def test_a_disabled_axis_brakes_holds_and_goes_on_when_enabled(slide, mode):
    bench = slide("max_acceleration: 2000", mode)
    ramp_up(bench)
    bench.run(1, {"x.enable": False, "x.setpoint": 900})
    assert bench["x.position"] == approx(500, abs=0.6)  # v²/2a on from 250, with the last step's speed of 999 mm/s
    assert (bench["x.velocity"], bench["x.in_position"]) == (0, False)
    bench.run(1.5, {"x.enable": True})
    assert bench["x.position"] == approx(900, abs=THERE)


@pytest.mark.parametrize("setpoint", [250, 0, None], ids=["the old setpoint", "another", "where it stands"])
def test_after_a_halt_the_axis_waits_for_the_next_controller(slide, mode, setpoint):
    bench = slide("max_acceleration: 2000", mode)
    ramp_up(bench)
    bench.halt()
    positions = bench.trace("x.position", 1)
    assert max(positions) - positions[-1] < THERE
    assert bench["x.position"] == approx(500, abs=0.6)  # as for a disabled axis
    assert bench["x.in_position"]
    setpoint = bench["x.position"] if setpoint is None else setpoint
    bench.run(1.5, {"x.setpoint": setpoint})
    assert bench["x.position"] == approx(setpoint, abs=THERE)
    assert bench.alarms == []


def test_a_halt_ends_a_profile_and_leaves_a_standing_axis_alone(slide, mode):
    bench = slide(PROFILE, mode)
    bench.halt()
    bench.run(0.1)
    assert bench["x.position"] == 0
    bench.run(0.4, {"x.setpoint": 1000})
    bench.halt()
    bench.run(1)
    assert bench["x.position"] == approx(120 + 40, abs=0.3)  # the ramp leads by half a step's travel


def test_a_joint_has_one_driver(plant):
    node = "{name: a, mass: 1, joint: {type: prismatic, axis: [1, 0, 0]}}"
    with pytest.raises(InputError, match=r":7: device 'y': joint: the joint 'a' is driven by 'x' already"):
        plant([node], ["{name: x, type: axis, joint: a}", "{name: y, type: axis, joint: a}"])
