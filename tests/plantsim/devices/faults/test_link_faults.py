"""Dropped and late cycles, as a controller meets them."""

from contextlib import contextmanager

import pytest

from cnc_bridge import BridgeError, Client
from cnc_bridge.local import LocalLink
from cnc_bridge.operator import Operator
from cnc_bridge.server import ServerThread
from plantsim import Fault
from plantsim.cli import main
from plantsim.devices.faults import wiring
from plantsim.devices.handling.roller_way import RollerWay

RAM = "{name: ram, mass: 5, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1000]}}"
DEVICES = ["{name: x, type: axis, joint: ram}", "{name: stop, type: emergency_stop}"]


@pytest.fixture
def line(plant):
    return plant([RAM], DEVICES, mode="kinematics")


@contextmanager
def over_tcp(line):
    with ServerThread(line, "127.0.0.1", 0) as server, Client(*server.address) as client:
        yield client


def ramp(link, cycles=10):
    return [link.cycle({"x.setpoint": float(cycle)}) for cycle in range(1, cycles + 1)]


@pytest.mark.parametrize("connect", [LocalLink, over_tcp])
def test_dropped_cycles_move_nothing_and_repeat_the_last_answer(line, connect):
    line.schedule(Fault("dropped_cycles"), at=0.03, duration=0.04)
    true = []
    line.observers.append(lambda: true.append(line.actual["x.position"]))
    with connect(line) as link:
        states = ramp(link)
    assert [state.values["x.position"] for state in states] == true == [1, 2, 3, 3, 3, 3, 3, 8, 9, 10]
    assert [round(state.time * 100) for state in states] == true


@pytest.mark.parametrize("connect", [LocalLink, over_tcp])
def test_late_cycles_are_late_each_way(line, connect):
    line.inject(Fault("late_cycles", settings={"by": 0.02}))
    with connect(line) as link:
        states = ramp(link)
        assert line.actual["x.position"] == 8
    assert [state.values["x.position"] for state in states] == [0, 0, 0, 0, 1, 2, 3, 4, 5, 6]
    assert states[-1].time == 0.08


def test_a_lost_request_has_no_answer_and_the_share_is_kept(line):
    line.inject(Fault("dropped_cycles", settings={"share": 0.3}))
    with LocalLink(line) as link:
        states = ramp(link, 500)
    assert all(state.values["x.position"] == round(state.time * 100) for state in states)
    lost = sum(state.values["x.position"] != cycle for cycle, state in enumerate(states, 1))
    assert lost == pytest.approx(150, abs=35)  # 3.4 deviations


def test_cycles_that_are_late_now_and_then_never_overtake(line):
    line.inject(Fault("late_cycles", settings={"by": 0.03, "share": 0.1}))
    with LocalLink(line) as link:
        states = ramp(link, 200)
    ages = {cycle - round(state.time * 100) for cycle, state in enumerate(states, 1)}
    positions = [state.values["x.position"] for state in states]
    assert (ages, positions) == ({0, 1, 2, 3}, sorted(positions))


def test_a_write_and_an_alarm_that_met_a_dead_link_arrive_when_it_is_back(line):
    line.inject(Fault("dropped_cycles"))
    line.alarm("test", "once")
    assert (line.advance({"x.setpoint": 5.0}), line.advance(), line.kinds) == ([], [], ["test"])
    assert (line["plant.alarm"], line.actual["plant.alarm"]) == (False, True)
    line.clear()
    assert [[event.kind for event in line.advance()] for _ in range(2)] == [["test"], []]
    assert line["x.position"] == 5


def test_a_second_fault_lets_nothing_slip_through_a_dead_link(line):
    line.inject(Fault("dropped_cycles"))
    line.advance({"x.setpoint": 5.0})
    line.inject(Fault("late_cycles", settings={"by": 0.05}))
    line.advance()
    assert line.actual["x.position"] == 0


def test_a_halt_under_a_force_voids_what_a_dead_link_holds(plant):
    line = plant(more=RollerWay.example, mode="kinematics")
    line.advance({"way.run": True})
    line.inject(Fault("dropped_cycles"))
    line.force("way.run", False)
    line.run(0.05)
    line.halt()
    line.release("way.run")
    line.run(0.05)
    assert not line.actual["way.running"]


def test_a_dead_link_holds_only_so_many_alarms(line, monkeypatch):
    monkeypatch.setattr(wiring, "MAX_HELD", 3)
    line.inject(Fault("dropped_cycles"))
    for number in range(5):
        line.alarm("test", str(number))
        line.advance()
    line.clear()
    assert ([event.message for event in line.advance()], len(line.alarms)) == (["0", "1", "2"], 5)


def test_ping_and_signals_name_a_fault(line, capsys):
    line.inject(Fault("jammed", "x"))
    with ServerThread(line, "127.0.0.1", 0) as server:
        address = "{}:{}".format(*server.address)
        for command in (["ping", "--count=1"], ["ping", "--count=1", "--json"], ["signals"]):
            assert main([*command, "--connect", address]) == 0
            assert "jammed x" in "".join(capsys.readouterr())


def test_the_emergency_stop_and_a_force_need_no_link(line):
    line.inject(Fault("dropped_cycles"))
    line.force("x.setpoint", 1)
    line.run(0.3)
    line.advance({"stop.press": True})
    assert (line.actual["x.position"], line.actual["stop.ok"], line["stop.ok"]) == (1, False, True)


def test_an_operator_injects_and_clears_over_the_wire(pusher):
    bench = pusher("kinematics")
    with ServerThread(bench, "127.0.0.1", 0) as server, Operator(*server.address) as operator:
        assert operator.inject({"kind": "stuck", "target": "eye", "settings": {"value": True}}) == [
            "stuck eye value=true"
        ]
        assert operator.values(["eye.rises"]) == {"eye.rises": 1}
        for fault, cause in (
            ({"kind": "weak", "target": "x"}, "no forces"),
            ({"kind": 3}, "must be text"),
            ({"kind": "slow", "target": "x", "share": 0.5}, "no key of a fault 'share'"),
            ({"kind": "slow", "target": "x", "settings": {"share": float("nan")}}, "must be a number"),
        ):
            with pytest.raises(BridgeError, match=cause):
                operator.inject(fault)
        assert operator.clear({"kind": "stuck", "target": "eye"}) == []
