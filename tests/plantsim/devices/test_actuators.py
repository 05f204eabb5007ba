from math import pi, sqrt

import pytest
from pytest import approx

from plantsim import InputError

G, MU = 9.81, 0.3
SLICK = "materials: {slick: {friction: 0}}"
TABLE = "{name: table, position: [500, 0, -25], shapes: [{box: [2000, 2000, 50]}]}"
RAM = """{name: ram, position: [-10, 0, 45], mass: 5, material: slick, shapes: [{box: [20, 300, 80]}],
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 200], max_force: 5000}}"""
WALL = "{name: wall, position: [150, 0, 50], shapes: [{box: [100, 300, 100]}]}"
PISTON, RING = pi / 4 * 0.032**2, pi / 4 * (0.032**2 - 0.012**2)  # m²


def box(name, x, mass=10):
    return f"{{name: {name}, free: true, position: [{x}, 0, 50], mass: {mass}, shapes: [{{box: [100, 200, 100]}}]}}"


def pusher(settings=""):
    return f"{{name: it, type: pusher, joint: ram, {settings}}}"


def cylinder(settings=""):
    return f"{{name: it, type: pneumatic_cylinder, joint: ram, bore: 32, rod: 12, {settings}}}"


def upright(mass, start=0):
    joint = f"{{type: prismatic, axis: [0, 0, 1], limits: [0, 200], start: {start}}}"
    return f"{{name: ram, mass: {mass}, joint: {joint}, shapes: [{{box: [200, 300, 20]}}]}}"


def test_a_stroke_takes_the_time_of_its_speed_and_ramps(plant, mode):
    bench = plant([RAM], [pusher("speed: 400, acceleration: 2000")], SLICK, mode)
    assert bench["it.retracted"]
    bench.until("it.extended", {"it.extend": True})
    in_window = sqrt(2 * 0.5 / 2000)
    assert bench.time == approx(200 / 400 + 400 / 2000 - in_window, abs=bench.cycle)
    bench.run(0.3)
    assert bench["it.position"] == approx(200, abs=0.01)
    assert not bench["it.retracted"]
    assert bench.rig.use.cycle_time(bench.time) == approx(0.7, abs=2 * bench.cycle)
    assert bench.rig.engine.idle
    assert not bench.rig.active


def test_a_pusher_shoves_a_row_of_parts_and_leaves_them(plant, mode):
    bench = plant([TABLE, RAM, box("a", 60), box("b", 170, 20)], [pusher("speed: 200")], SLICK, mode)
    bench.run(0.7, {"it.extend": True})
    assert bench["it.force"] == approx(MU * 30 * G * (mode == "physics"), rel=0.01)
    bench.until("it.extended")
    bench.run(0.5, {"it.extend": False})
    assert [bench.at(name)[0] for name in "ab"] == approx([250, 350], abs=0.1)


@pytest.mark.parametrize(("share", "moves"), [(0.98, False), (1.1, True)])
def test_a_pusher_stalls_on_a_load_beyond_its_force(plant, share, moves):
    force = share * MU * 50 * G
    bench = plant([TABLE, RAM, box("a", 50, 50)], [pusher(f"force: {force}")], SLICK)
    bench.run(1.8, {"it.extend": True})
    assert bench["it.extended"] == moves
    assert bench.at("a")[0] == approx(250 if moves else 50, abs=0.1)
    assert bench.rig.engine.idle


def test_a_swinging_arm_shoves_a_part_aside(plant, mode):
    arm = """{name: ram, position: [0, -120, 45], mass: 5, shapes: [{box: [600, 20, 80], position: [300, 0, 0]}],
        joint: {type: revolute, axis: [0, 0, 1], limits: [0, 20]}}"""
    puck = "{name: puck, free: true, position: [400, -50, 25], shapes: [{cylinder: [50, 50]}]}"
    bench = plant([TABLE, arm, puck], [pusher("speed: 30, acceleration: 200")], mode=mode)
    bench.until("it.extended", {"it.extend": True})
    bench.run(0.2)
    from_arm = (bench.at("puck") - bench.at("ram")) @ bench.world_pose("ram")[:3, 1]
    assert from_arm == approx(10 + 50, abs=0.3)  # a step's travel of the arm's tip


@pytest.mark.parametrize("device", [pusher, cylinder])
@pytest.mark.parametrize(("command", "end"), [({"it.reset": True}, "extended"), ({"it.extend": False}, "retracted")])
def test_after_a_safety_stop_it_stands_until_a_fresh_command(plant, mode, device, command, end):
    bench = plant([RAM], [device()], SLICK, mode)
    bench.run(0.3, {"it.extend": True})
    bench.rig.devices["it"].inhibit("door", True)
    bench.run(0.2)
    stopped_at = bench["it.position"]
    bench.advance({"it.reset": True})
    bench.advance({"it.reset": False})
    bench.rig.devices["it"].inhibit("door", False)
    bench.run(0.2)
    assert 40 < stopped_at < 100
    assert bench["it.position"] == approx(stopped_at, abs=0.001)
    assert (max(bench.trace("it.position", 1, command)) > stopped_at) == (end == "extended")
    assert bench[f"it.{end}"]


@pytest.mark.parametrize("pressure", [600000, 250000])
def test_a_cylinder_stalls_with_the_pressure_on_its_piston_or_its_ring(plant, pressure):
    behind = "{name: behind, position: [-20, 0, 50], shapes: [{box: [100, 300, 100]}]}"
    bench = plant([RAM.replace("max_force", "start: 75, max_force"), WALL, behind], [cylinder()], SLICK)
    bench.run(0.5, {"it.extend": True, "it.pressure": pressure})
    assert bench["it.force"] == approx(pressure * PISTON, rel=1e-3)
    assert bench["it.position"] == approx(100, abs=0.1)
    bench.run(1, {"it.extend": False})
    assert bench["it.force"] == approx(-pressure * RING, rel=1e-3)
    assert not (bench["it.extended"] or bench["it.retracted"])
    assert bench.rig.engine.idle


def test_a_cylinder_takes_its_pressure_with_a_unit_as_a_hydraulic_device_does(plant):
    assert plant([RAM], [cylinder("pressure: 4.5 bar")], SLICK)["it.pressure"] == 450000


def test_a_cylinder_keeps_to_its_valve_delay_throttles_and_switch_delay(plant, mode):
    settings = "speed: 400, retract_speed: 100, valve_delay: 0.05, delay: 0.1, switch_range: 10"
    bench = plant([RAM], [cylinder(settings)], SLICK, mode)
    out = bench.trace("it.position", 0.3, {"it.extend": True})
    assert out[4] == 0 < out[5]
    assert out[-1] - out[-11] == approx(40, abs=0.01)
    bench.until("it.extended")
    assert bench.time == approx(0.05 + 190 / 400 + 0.1, abs=bench.cycle)
    back = bench.trace("it.position", 0.3, {"it.extend": False})
    assert back[-1] - back[-11] == approx(-10, abs=0.01)


def test_normally_closed_end_switches(plant):
    bench = plant([RAM], [cylinder("invert: true")], SLICK)
    assert (bench["it.extended"], bench["it.retracted"]) == (True, False)


def test_a_bistable_valve_remembers_a_pulse(plant, mode):
    bench = plant([RAM], [cylinder("valve: bistable, speed: 1000")], SLICK, mode)
    bench.advance({"it.extend": True})
    bench.until("it.extended", {"it.extend": False})
    bench.run(0.2, {"it.extend": True, "it.retract": True})
    assert bench["it.extended"]
    bench.until("it.retracted", {"it.extend": False})


@pytest.mark.parametrize(("valve", "rests_at"), [("monostable", 200), ("single_acting, spring: 80", 0)])
def test_when_the_air_is_lost_only_a_spring_moves_it(plant, mode, valve, rests_at):
    bench = plant([RAM], [cylinder(f"speed: 1000, valve: {valve}")], SLICK, mode)
    bench.run(0.4, {"it.extend": True})
    bench.run(0.3, {"it.pressure": 0})
    bench.run(0.3, {"it.extend": False})
    assert bench["it.position"] == approx(rests_at, abs=0.01)


def test_a_spring_takes_its_share_of_the_force(plant):
    bench = plant([RAM, WALL], [cylinder("valve: single_acting, spring: 80")], SLICK)
    bench.run(0.6, {"it.extend": True})
    assert bench["it.force"] == approx(600000 * PISTON - 80, rel=1e-3)


@pytest.mark.parametrize("change", [{"it.pressure": 0}, {"it.extend": False}], ids=["air lost", "lowered"])
def test_a_raised_load_comes_down_at_the_throttled_speed(plant, change):
    bench = plant([upright(46, start=200)], [cylinder("speed: 200")])  # 451 N: above the ring's force
    bench.run(0.3)
    assert bench["it.position"] == approx(200, abs=0.01)
    down = bench.trace("it.position", 0.5, change)
    assert down[-1] - down[-11] == approx(-20, abs=0.1)
    bench.run(1)
    assert bench["it.position"] == approx(0, abs=0.1)
    assert bench.rig.engine.idle


def test_a_cylinder_raises_a_stack_and_takes_it_down_again(plant, mode):
    stack = [box("a", 0, 5).replace("50]", "60]"), box("b", 0, 5).replace("50]", "160]")]
    bench = plant([upright(5), *stack], [cylinder("speed: 200")], mode=mode)
    bench.run(1.3, {"it.extend": True})
    assert [bench.at(name)[2] for name in "ab"] == approx([260, 360], abs=0.1)
    bench.run(1.5, {"it.extend": False})
    assert [bench.at(name)[2] for name in "ab"] == approx([60, 160], abs=0.1)


def test_a_cylinder_that_comes_down_on_a_part_stalls_there(plant, mode):
    press = upright(5).replace("[0, 0, 1]", "[0, 0, -1]").replace("mass", "position: [0, 0, 160], mass")
    bench = plant([TABLE, press, box("a", 0)], [cylinder("speed: 100")], mode=mode)
    bench.run(1, {"it.extend": True})
    assert bench["it.position"] == approx(50, abs=0.1)
    assert bench.at("a")[2] == approx(50, abs=0.1)


@pytest.mark.parametrize(
    ("device", "cause"),
    [
        (pusher("force: 6000"), "more than the joint's max_force"),
        (cylinder("pressure: 6"), "a bare number is in Pa, so write as in '6 bar'"),
        (cylinder("spring: 50"), "go together"),
        (cylinder("valve: single_acting, spring: 500"), "cannot overcome its friction"),
        (cylinder("switch_range: 100"), "both end switches"),
        (cylinder().replace("32", "10"), "thinner than the 'bore'"),
        (cylinder().replace("32", "200"), "over the joint's max_force"),
    ],
)
def test_impossible_settings_are_refused(plant, device, cause):
    with pytest.raises(InputError, match=cause):
        plant([RAM], [device], SLICK)


@pytest.mark.parametrize("device", [pusher("force: 400"), cylinder()], ids=["pusher", "cylinder"])
def test_it_stalls_when_the_parts_before_it_meet_a_fence(plant, mode, device):
    fence = WALL.replace("150", "350")
    bench = plant([TABLE, RAM, fence, box("first", 60), box("second", 170)], [device], SLICK, mode)
    bench.run(1.2, {"it.extend": True})
    assert not bench["it.extended"]
    assert (bench["it.position"], bench.at("second")[0]) == approx((100, 250), abs=0.1)  # contacts yield a little
    bench.until("it.retracted", {"it.extend": False})


def test_a_safety_stop_holds_a_loaded_cylinder_on_its_way_down_even_without_air(plant, mode):
    """The load is more than the ring gives, and less than the piston does."""
    bench = plant([upright(45, start=200)], [cylinder(), "{name: e, type: emergency_stop}"], mode=mode)
    bench.run(0.3, {"it.extend": False})
    bench.advance({"e.press": True})
    stood = bench["it.position"]
    assert 50 < stood < 150
    for changes in ({}, {"it.pressure": 0.0}, {"e.press": False, "it.pressure": 6e5}, {"e.reset": True}):
        bench.run(0.2, changes)
    assert bench["it.position"] == approx(stood, abs=0.01)
    bench.until("it.retracted", {"it.reset": True})
