"""Jammed, weak and slow drives and oily parts, against closed forms."""

import pytest

from plantsim import Fault
from plantsim.devices.drives.gripper import Gripper
from plantsim.devices.handling.roller_way import RollerWay

RAM = "{name: ram, mass: 50, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}}"
AXIS = (
    "{name: x, type: axis, joint: ram, mode: profile, max_velocity: 400, max_acceleration: 20000, following_error: 2}"
)
G = 9.81


def test_a_jammed_axis_lags_and_strains_and_goes_on_when_it_is_freed(plant, mode):
    line = plant([RAM], [AXIS], mode=mode)
    line.run(0.1, {"x.setpoint": 100})
    stood = line["x.position"]
    line.inject(Fault("jammed", "x"))
    line.run(0.1)
    assert (line["x.position"], line["x.following_error"]) == pytest.approx((stood, 40), abs=0.01)
    assert (line["x.force"], line.kinds) == (5000 if mode == "physics" else 0, ["following_error"])
    line.run(0.5)
    line.clear()
    line.until("x.in_position")
    assert line["x.position"] == pytest.approx(100, abs=0.1)


def test_a_jam_on_a_standing_axis_shows_nowhere(plant):
    line = plant([RAM], [AXIS])
    line.inject(Fault("jammed", "ram"))
    assert (set(line.trace("x.force", 0.1)), line.kinds, line.fault_spans[0].felt) == ({0}, [], None)


def test_weak_faults_multiply_and_the_axis_accelerates_with_what_is_left(plant):
    line = plant([RAM], [AXIS])
    line.inject(Fault("weak", "x", {"share": 0.1}))
    line.inject(Fault("weak", "ram", {"share": 0.2}))
    line.run(0.1, {"x.setpoint": 500})
    assert (line["x.force"], line["x.velocity"]) == pytest.approx((100, 100 / 50 * 0.1 * 1000), rel=1e-3)


def test_a_weak_axis_at_rest_lets_its_load_down(plant):
    line = plant([RAM.replace("[1, 0, 0]", "[0, 0, 1], start: 1000")], [AXIS])
    line.run(1)
    line.inject(Fault("weak", "x", {"share": 0.05}))
    line.run(0.2)
    assert line["x.velocity"] == pytest.approx((250 / 50 - G) * 0.2 * 1000, rel=0.01)  # within a step of the 200


def test_a_slow_axis_keeps_to_a_share_of_its_top_speed(plant, mode):
    line = plant([RAM], [AXIS], mode=mode)
    line.inject(Fault("slow", "x", {"share": 0.25}))
    line.run(0.3, {"x.setpoint": 50})
    assert (line["x.velocity"], line.kinds) == (pytest.approx(100), ["following_error"])
    line.until("x.in_position")


def test_a_slow_clamp_takes_longer_and_a_jammed_one_reports_nothing(plant, mode):
    line = plant(more=Gripper.example, mode=mode)
    line.inject(Fault("slow", "grip", {"share": 0.5}))
    line.run(0.2, {"grip.close": True})
    assert line["grip.position"] == pytest.approx(20, abs=0.1)
    line.inject(Fault("jammed", "grip"))
    line.run(0.5)
    assert line["grip.position"] == pytest.approx(20, abs=0.1)
    assert not (line["grip.open"] or line["grip.holding"] or line["grip.empty"])
    line.clear()
    line.until("grip.holding")


@pytest.mark.parametrize("fault", [None, Fault("weak", "grip", {"share": 0.02}), Fault("oily", "bar", {"share": 0.02})])
def test_a_weak_or_oily_grip_slips_at_its_friction_and_still_says_that_it_holds(plant, fault):
    line = plant(more="gravity: [0, 0, 0]" + Gripper.example.replace("[0, 0, -25]", "[0, 0, -50]"))
    line.until("grip.holding", {"grip.close": True})
    if fault:
        line.inject(fault)
    line.run(0.1)
    start, mass = line.at("bar")[0], line.parts[0].mass
    for cycle in range(1, 21):
        line.advance({"x.setpoint": 2000 * (cycle * 0.01) ** 2 / 2})
    acceleration = 2 * 0.3 * 2000 * 0.02 / mass if fault else 2.0
    assert line.at("bar")[0] - start == pytest.approx(1000 * acceleration * 0.2**2 / 2, rel=0.03)
    assert line["grip.holding"]
    assert line["grip.force"] == pytest.approx(40 if fault and fault.kind == "weak" else 2000, rel=0.03)


def test_a_stopped_conveyor_shows_in_its_velocity_and_not_in_running(plant, mode):
    line = plant(more=RollerWay.example, mode=mode)
    line.inject(Fault("jammed", "way"))
    line.run(0.4, {"way.run": True})
    assert (line["way.velocity"], line.at("bar")[0]) == pytest.approx((0, 700), abs=0.01)
    assert line["way.running"]


def test_one_stopped_roller_of_two_holds_a_bar_that_lies_mostly_on_it(plant):
    def travel(roller):
        line = plant(more=RollerWay.example.replace("[700, 0, 25]", "[520, 0, 25]").replace("[1500,", "[680,"))
        line.inject(Fault("jammed", list(line.rig.world.joints)[roller]))
        line.run(0.3, {"way.run": True})
        return line.at("bar")[0] - 520

    assert abs(travel(1)) < 0.5  # it bears 70% of the weight
    assert travel(2) > 30


def test_a_freed_axis_catches_up_at_its_top_speed(plant, mode):
    line = plant([RAM], [AXIS], mode=mode)
    line.inject(Fault("jammed", "x"))
    line.run(0.3, {"x.setpoint": 100})
    line.clear()
    line.run(0.1)
    assert line["x.position"] == pytest.approx(40, abs=1)  # in physics it takes 4 ms to get to that speed
    line.until("x.in_position")
