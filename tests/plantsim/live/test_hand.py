import numpy as np
import pytest

import plantsim
from plantsim.live import hand as hand_module
from plantsim.live.hand import Operator

RAM = "{name: ram, mass: 200, joint: {type: prismatic, axis: [1, 0, 0], limits: [-20, 300], max_force: 1500}}"


class Desk:
    def __init__(self, plant):
        self.plant, self.notices = plant, []
        self.hand = Operator(plant, self.notices.append)

    def run(self, seconds, signal="x.position"):
        trace = []
        for _ in range(round(seconds / self.plant.cycle)):
            self.plant.advance(self.hand.next_inputs())
            trace.append(self.plant.values[signal])
        return np.array(trace)


@pytest.fixture(autouse=True)
def held_for_good(monkeypatch):
    monkeypatch.setattr(hand_module, "JOG_LASTS", 1000)


@pytest.fixture
def desk(plant):
    def make(settings="", mode="physics", node=RAM):
        limits = "max_velocity: 400, max_acceleration: 2000, following_error: 0.2, stop_on_alarm: true"
        return Desk(plant([node], [f"{{name: x, type: axis, joint: ram, {limits}, {settings}}}"], mode=mode))

    return make


@pytest.mark.parametrize("drive", ["interpolated", "profile"])
def test_a_jog_ramps_within_the_drive_and_stops_at_the_limit(desk, mode, drive):
    desk = desk(f"mode: {drive}", mode)
    desk.hand.jog("x", 1)
    velocity = np.diff(desk.run(1.3), prepend=0) / 0.01
    assert velocity.max() == pytest.approx(400, rel=0.01)
    assert 1000 < abs(np.diff(velocity)).max() / 0.01 < 2000
    assert desk.plant["x.position"] == pytest.approx(300, abs=0.01)
    desk.hand.jog("x", 0)
    desk.run(0.05)
    assert (desk.plant.alarms, desk.plant["x.profile"]) == ([], drive == "profile")


@pytest.mark.parametrize("lets_go", [True, False])
def test_a_jog_brakes_at_0_or_when_the_calls_stop(desk, monkeypatch, lets_go):
    desk = desk()
    desk.hand.jog("x", 0.5)
    at = desk.run(0.4)[-1]
    monkeypatch.setattr(hand_module, "JOG_LASTS", 1000 if lets_go else 0)
    desk.hand.jog("x", 0 if lets_go else 0.5)
    assert desk.run(0.4)[-1] - at == pytest.approx(200**2 / (2 * 1600), abs=0.3)
    assert (desk.plant["x.in_position"], desk.plant.alarms) == (True, [])


def test_a_typed_setpoint_is_a_move_and_no_jump(desk):
    desk = desk()
    desk.hand.write("x.setpoint", 100)
    assert desk.run(0.7)[[0, -1]] == pytest.approx([0.1, 100], abs=0.05)
    desk.hand.move("x", -500, 0.5)
    assert np.diff(desk.run(1)).min() / 0.01 == pytest.approx(-200, rel=0.01)
    assert desk.plant["x.position"] == pytest.approx(-20, abs=0.01)
    assert (desk.notices, desk.plant.alarms) == (["x stops at its limit of -20 mm"], [])


def test_leaving_profile_mode_on_the_move_is_no_jump(desk):
    desk = desk("mode: profile")
    desk.hand.write("x.setpoint", 250)
    desk.run(0.3)
    desk.hand.write("x.profile", False)
    assert desk.run(0.8)[-1] == pytest.approx(250, abs=0.01)
    assert (desk.plant["x.profile"], desk.plant.alarms) == (False, [])


def test_an_axis_that_is_disabled_on_the_move_stays_where_it_has_stopped(desk):
    desk = desk()
    desk.hand.move("x", 300, 1)
    desk.run(0.3)
    desk.hand.write("x.enable", False)
    stopped = desk.run(0.5)[-1]
    desk.hand.move("x", 0, 1)
    desk.run(0.01)
    desk.hand.write("x.enable", True)
    assert desk.run(0.3) == pytest.approx(stopped, abs=0.01)
    assert (desk.notices, desk.plant.alarms) == (["Refused: x is not enabled; set x.enable"], [])


def test_an_axis_that_is_not_homed_stops_at_its_limits_too(desk):
    desk = desk("encoder: incremental, counts_from: 1000")
    desk.hand.jog("x", -1)
    assert desk.run(0.4)[-1] == pytest.approx(980, abs=0.01)
    assert desk.plant.alarms == []


def test_an_axis_without_limits_jogs_on(desk):
    desk = desk(node="{name: ram, shapes: [{box: [100, 100, 100]}], joint: {type: revolute, axis: [0, 0, 1]}}")
    assert desk.hand.axes[0].limits is None
    desk.hand.jog("x", -1)
    assert desk.run(1.2)[-1] < -400
    assert desk.plant.alarms == []


def test_the_shortest_press_is_seen_for_a_cycle(desk):
    desk = desk()
    desk.hand.write("x.reset", True)
    desk.hand.write("x.reset", False)
    assert desk.run(0.03, "x.reset").tolist() == [True, False, False]


def test_a_refusal_is_told_and_changes_nothing(desk):
    desk = desk()
    desk.hand.write("x.position", 1)
    desk.hand.write("x.speed", -1)
    desk.hand.write("x.setpiont", 1)
    desk.hand.jog("y", 1)
    desk.hand.move("x", float("nan"), 1)
    assert desk.hand.next_inputs() == {}
    causes = ("is an output", "must be at least 0", "did you mean 'x.setpoint'", "no axis 'y'", "finite")
    assert all(cause in notice for cause, notice in zip(causes, desk.notices, strict=True))


def test_every_axis_of_the_line_goes_there_and_back():
    with plantsim.Simulation(plantsim.load_scene("drill-saw-line")) as line:
        desk = Desk(line)
        assert len(desk.hand.axes) > 10
        starts = {axis: line.values[axis.position] for axis in desk.hand.axes}
        aside = {axis: at + (5 if at + 5 < axis.limits[1] else -5) for axis, at in starts.items()}
        for targets in (aside, starts):
            for axis, target in targets.items():
                desk.hand.move(axis.device, target, 1)
            desk.run(1, "plant.alarm")
            assert [line.values[axis.position] for axis in targets] == pytest.approx([*targets.values()], abs=0.05)
        assert (line.alarms, desk.notices) == ([], [])
