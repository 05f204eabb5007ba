import asyncio
import threading
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest

import plantsim
from cnc_bridge import BridgeError, Client, event_queue, inbox, joining, journal
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.errors import InputError
from cnc_bridge.operator import Operator
from cnc_bridge.peer import Peer
from cnc_bridge.server import ServerThread

TWO_AXES = """
format: 1
name: two
nodes:
  - {name: a, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 5000]}, shapes: [{box: [9, 9, 9]}], mass: 1}
  - name: b
    position: [0, 99, 0]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 5000]}
    shapes: [{box: [9, 9, 9]}]
    mass: 1
devices:
  - {name: x, type: axis, joint: a}
  - {name: y, type: axis, joint: b}
"""


@pytest.fixture
def exits():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def join(tiny_server, exits):
    return lambda name="plc", **keys: exits.enter_context(Peer(*tiny_server.address, name=name, **keys))


@pytest.fixture
def control(tiny_server, exits):
    return lambda **keys: exits.enter_context(Client(*tiny_server.address, **keys))


@pytest.fixture
def two_axes(tmp_path: Path):
    (tmp_path / "two.yaml").write_text(TWO_AXES)
    scene = plantsim.load_scene(tmp_path / "two.yaml")
    with plantsim.Simulation(scene, "kinematics") as plant, ServerThread(plant, port=0) as server:
        yield server.address


def refusal(call, *arguments, **keys):
    with pytest.raises(BridgeError) as raised:
        call(*arguments, **keys)
    return raised.value


def history_of(report, name):
    return [change.values[name] for change in report.changes if name in change.values]


def test_a_write_waits_for_the_lockstep_controllers_next_cycle(join, control):
    peer, cnc = join(clock=True), control(subscribe=["tool.number"])
    before = peer.poll()
    peer.write({"tool.number": 3})
    waiting = peer.poll()
    assert (waiting.time, waiting.values["tool.number"], waiting.pending) == (before.time, 0, 1)
    assert cnc.cycle({"X_CMD": 2.0}).values == {"tool.number": 3}
    report = peer.poll(5)
    assert [change.values for change in report.changes] == [{"x.setpoint": 2.0, "tool.number": 3, "x.position": 2.0}]
    assert report.status.owners == {"tool.number": "plc", "x.setpoint": "controller"}
    assert (report.status.controller, report.status.clock, report.pending) == ("controller", "lockstep", 0)


def test_pulses_are_kept_in_order_and_other_values_share_a_cycle(join, control):
    peer, cnc = join(), control(subscribe=["horn.on", "tool.number"])
    for changes in [{"tool.number": 1}, {"tool.number": 2}, {"horn.on": 1}, {"horn.on": 0}, {"tool.number": 7}]:
        peer.write(changes)
    peer.write({"tool.number": 2})
    assert [tuple(cnc.cycle().values.values()) for _ in range(4)] == [(True, 2), (False, 7), (False, 2), (False, 2)]
    report = peer.poll()
    assert (history_of(report, "horn.on"), [event.kind for event in report.events]) == ([False, True, False], ["horn"])


def test_a_backlog_is_refused_and_nothing_accepted_is_lost(join, control):
    peer, cnc = join(), control(subscribe=["horn.on"])
    sent = [n % 2 == 0 for n in range(inbox.MAX_BACKLOG)]
    for value in sent:
        peer.write({"horn.on": value})
    assert refusal(peer.write, {"horn.on": True, "tool.number": 1}).code == "backlog"
    assert peer.poll().status.owners == {"horn.on": "plc"}
    assert [cnc.cycle().values["horn.on"] for _ in sent] == sent


def test_a_slow_peer_loses_the_history_of_floats_first_and_is_told_of_more(join, control, monkeypatch):
    monkeypatch.setattr(journal, "MAX_VALUES", 20)
    monkeypatch.setattr(event_queue, "MAX_EVENTS", 5)
    peer, cnc = join(), control()
    for n in range(100):
        cnc.cycle({"x.setpoint": n, "horn.on": n == 90})
    report = peer.poll()
    assert (history_of(report, "horn.on"), report.lost) == ([False, True, False], 0)
    assert len(history_of(report, "x.position")) < 20 and history_of(report, "x.position")[-1] == 99
    for n in range(100):
        cnc.cycle({"horn.on": n % 2 == 0})
    report = peer.poll()
    assert (report.lost, len(report.changes), report.changes[-1].values) == (60, 41, report.values)
    assert [event.kind for event in report.events] == ["horn"] * 5 + ["events_lost"]


def test_a_poll_waits_for_a_change_or_for_the_next_request(open_wire, control):
    wire, cnc = open_wire(), control()
    wire.ask({"type": "join", "version": 1, "name": "plc", "subscribe": ["X_ACT"]})
    assert wire.ask({"type": "poll", "wait": 5})["changes"] == [{"time": 0, "values": {"X_ACT": 0}}]
    wire.send({"type": "poll", "wait": 5})
    cnc.cycle()
    cnc.cycle({"x.setpoint": 1})
    assert wire.receive()["changes"] == [{"time": 0.02, "values": {"X_ACT": 1}}]
    wire.send({"type": "poll", "wait": 5, "seq": 1})
    wire.send({"type": "write", "seq": 2})
    assert [(reply["type"], reply["seq"]) for reply in (wire.receive(), wire.receive())] == [("report", 1), ("done", 2)]


def test_a_clash_names_input_and_owner_and_changes_nothing(join, control, tiny_plant):
    peer = join(inputs=["horn.*"])
    assert "'horn.on' belongs to 'plc'" in refusal(control, inputs=["*"]).message
    cnc = control(name="cnc", inputs=["X_*"])
    assert cnc.welcome.owners == {"horn.on": "plc", "x.setpoint": "cnc"}
    assert refusal(cnc.cycle, {"tool.number": 1, "horn.on": True}).code == "not_owner"
    assert "'x.setpoint' belongs to 'cnc'" in refusal(peer.write, {"tool.number": 1, "X_CMD": 1}).message
    assert refusal(join, "hmi", inputs=["x.setpoint"]).code == "not_owner"
    assert (refusal(join, "hmi", inputs=["y.*"]).code, tiny_plant.cycles) == ("unknown_signal", 0)
    cnc.reset()
    status = peer.poll().status
    assert (status.owners, status.peers, status.resets) == (cnc.welcome.owners, ("plc",), 1)


def test_what_the_user_reserves_stays_and_the_rest_is_freed(tiny_plant, eventually):
    with ServerThread(tiny_plant, port=0, owners={"plc": ["horn.on"], "controller": ["x.*"]}) as server:
        with Client(*server.address, name="cnc") as cnc:
            cnc.cycle({"x.setpoint": 1, "tool.number": 1})
            assert refusal(cnc.cycle, {"horn.on": True}).code == "not_owner"
        with Peer(*server.address, name="plc") as peer:
            assert eventually(lambda: peer.ping().status.owners == {"horn.on": "plc", "x.setpoint": "controller"})
            peer.write({"horn.on": True, "tool.number": 2})
            peer.halt(release=True)
            assert set(peer.ping().status.owners) == {"horn.on", "x.setpoint"}


@pytest.mark.parametrize(
    ("owners", "text"),
    [
        ({"a": ["x.*"], "b": ["X_CMD"]}, "'x.setpoint' cannot belong to both 'a' and 'b'"),
        ({"a": ["horn.of"]}, "did you mean 'horn.on'"),
        ({"a": ["x.position"]}, "is an output"),
        ({"a b": ["*"]}, "letters"),
    ],
)
def test_reservations_are_checked_at_the_start(tiny_plant, owners, text):
    with pytest.raises(InputError, match=text):
        ServerThread(tiny_plant, owners=owners)


def test_the_clock_runs_for_a_peer_that_asks_unless_a_lockstep_controller_is_there(tiny_plant, eventually):
    told = []
    with ServerThread(tiny_plant, port=0, on_clock=told.append) as server, Peer(*server.address, name="plc") as peer:
        assert not peer.poll().status.running
        peer.run_clock()
        assert eventually(lambda: peer.poll().time)
        with Client(*server.address) as cnc:
            start = cnc.cycle().time
            peer.poll()
            report = peer.poll(0.05)
            assert (report.time, report.status.running) == (start, False)
        assert eventually(lambda: peer.poll().time > start)
    assert told == [True, False, True]


@pytest.mark.parametrize("how", ["close", "halt", "watchdog", "controller"])
def test_only_what_a_party_owns_stops_with_it(two_axes, eventually, how):
    def move(axis):
        return {f"{axis}.profile": True, f"{axis}.speed": 10.0, f"{axis}.setpoint": 4000.0}

    watchdog = 0.05 if how == "watchdog" else None
    with Client(*two_axes) as cnc, Operator(*two_axes) as operator:
        cnc.cycle(move("x"))
        with Peer(*two_axes, name="plc", watchdog=watchdog) as peer:
            peer.write(move("y"))
            assert cnc.cycle().values["y.position"] > 0
            {"close": peer.close, "halt": peer.halt, "watchdog": lambda: None, "controller": cnc.close}[how]()
            stopped, going = ("x.setpoint", "y.setpoint") if how == "controller" else ("y.setpoint", "x.setpoint")
            assert eventually(lambda: operator.values()[stopped] < 10)
            assert operator.values()[going] == 4000
            if how == "watchdog":
                assert eventually(lambda: cnc.cycle().values["plant.alarm"])


def test_a_halt_can_be_for_some_inputs(two_axes):
    with Client(*two_axes, subscribe=["x.setpoint", "y.setpoint"]) as cnc, Peer(*two_axes, name="plc") as peer:
        peer.write({f"{axis}.{key}": 1 for axis in "xy" for key in ("profile", "speed", "setpoint")})
        cnc.cycle()
        peer.halt(release=True, inputs=["x.*"])
        values = cnc.cycle().values
        assert values["x.setpoint"] < values["y.setpoint"] == 1
        assert {name[0] for name in peer.ping().status.owners} == {"y"}


def test_the_last_writes_of_a_peer_that_goes_are_applied_and_then_stopped(join, control, tiny_plant, eventually):
    cnc, peer, onlooker = control(subscribe=["horn.on", "tool.number"]), join(), join("hmi")
    peer.write({"horn.on": True, "tool.number": 1})
    peer.write({"horn.on": False, "tool.number": 2})
    peer.close()
    assert eventually(lambda: onlooker.ping().status.peers == ("hmi",))
    assert (cnc.cycle().values, tiny_plant.halts) == ({"horn.on": True, "tool.number": 1}, 1)
    cnc.cycle({"tool.number": 9})  # its new owner wins
    assert (cnc.cycle().values, tiny_plant.halts) == ({"horn.on": False, "tool.number": 9}, 2)


def test_a_peer_that_only_reads_stops_nothing(join, tiny_plant, eventually):
    join("hmi").close()
    peer = join()
    assert eventually(lambda: peer.ping().status.peers == ("plc",))
    assert tiny_plant.halts == 0


def test_a_name_is_taken_until_its_peer_is_silent(join, monkeypatch):
    first = join(inputs=["horn.on"])
    monkeypatch.setattr(joining, "PATIENCE", 600)
    assert refusal(join).code == "busy"
    monkeypatch.setattr(joining, "MAX_PEERS", 1)
    assert refusal(join, "hmi").code == "too_many_peers"
    monkeypatch.setattr(joining, "PATIENCE", 0)
    assert join(inputs=["horn.on"]).ping().status.peers == ("plc",)
    assert refusal(first.poll).code == "displaced"


def test_forcing_needs_no_control_and_shows_everywhere(two_axes):
    with Client(*two_axes) as cnc, Peer(*two_axes, name="plc") as peer:
        with Operator(*two_axes) as operator:
            assert refusal(operator.force, {"x.fault": True, "y.setpoint": "far"}).code == "bad_value"
            assert operator.ping().status.forced == {}
            forced = operator.force({"x.position": 5, "y.setpoint": 1})
        state = cnc.cycle({"y.setpoint": 2})
        assert (state.values["x.position"], state.forced) == (5, forced)
        assert peer.poll().status.forced == forced == {"x.position": 5, "y.setpoint": 1}
        assert peer.ping().unforced == {"x.position": 0, "y.setpoint": 2}
        assert (peer.release(["y.setpoint"]), peer.values()["y.setpoint"]) == ({"x.position": 5}, 2)
        assert peer.release() == cnc.cycle().forced == {}


def test_a_ping_changes_nothing_and_a_plain_plant_cannot_be_forced(tiny_server, tiny_plant):
    with Operator(*tiny_server.address) as operator:
        pong = operator.ping()
        assert (pong.cycle, pong.status.controller, pong.status.running) == (0.01, None, False)
        assert (operator.signals().inputs, operator.values()) == (tiny_plant.inputs, tiny_plant.values)
        assert refusal(operator.force, {"horn.on": True}).code == "not_supported"
    assert (tiny_plant.cycles, tiny_plant.halts) == (0, 0)


def test_peers_hear_that_the_plant_has_failed(tiny_plant):
    tiny_plant.advance = lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError), ServerThread(tiny_plant, port=0) as server:
        with Peer(*server.address, name="plc", clock=True) as peer, pytest.raises(BridgeError) as told:
            while True:
                peer.poll(5)
        server.wait(20)
    assert told.value.code == "plant_failed"


def test_the_user_is_told_and_can_call_between_cycles(tiny_plant, eventually):
    notices, threads = [], []
    with ServerThread(tiny_plant, port=0, on_notice=notices.append) as server, Client(*server.address) as cnc:
        refusal(cnc.cycle, {"x.position": 1})
        server.call(lambda: threads.append(threading.current_thread().name))
        assert eventually(lambda: threads == ["bridge"])
    assert notices == ["refused 127.0.0.1 (read_only): 'x.position' is an output of the plant and cannot be set"]


def test_async_tasks_write_while_one_polls_and_a_cancelled_poll_loses_nothing(tiny_server):
    async def talk():
        async with await AsyncPeer.join(*tiny_server.address, name="plc", clock=True) as peer:
            seen = history_of(await peer.poll(), "horn.on")
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(peer.poll(5), 0.001)
            writes = asyncio.gather(*(peer.write({"horn.on": n % 2 == 0}) for n in range(10)))
            async with asyncio.timeout(20):
                while len(seen) < 11:
                    seen += history_of(await peer.poll(5), "horn.on")
            await writes
            with pytest.raises(BridgeError, match="is an output"):
                await peer.write({"x.position": 1})
        with pytest.raises(BridgeError, match="is closed"):
            await peer.poll()
        return seen

    assert [before != after for before, after in pairwise(asyncio.run(talk()))] == [True] * 10


def test_an_async_peer_notices_that_the_plant_has_gone(tiny_plant):
    async def talk():
        with ServerThread(tiny_plant, port=0) as server:
            peer = await AsyncPeer.join(*server.address, name="plc")
        with pytest.raises(BridgeError) as lost:
            await peer.poll(5)
        await peer.close()
        return lost.value.code

    assert asyncio.run(talk()) == "connection_lost"


def test_the_controllers_watchdog_spares_the_peers_and_tells_them_once(two_axes, eventually):
    events = []
    with Client(*two_axes) as setter:
        setter.cycle({"x.profile": True, "x.speed": 10.0, "y.profile": True, "y.speed": 10.0})
    with Peer(*two_axes, name="plc") as peer, Client(*two_axes, clock="realtime", watchdog=0.05) as cnc:
        peer.write({"y.setpoint": 4000.0})
        cnc.cycle({"x.setpoint": 4000.0})
        assert eventually(lambda: events.extend(peer.poll(5).events) or events)
        last = peer.poll(0.05)
        assert [event.kind for event in (*events, *last.events)] == ["watchdog"]
        assert last.values["x.setpoint"] < last.values["y.setpoint"] == 4000
        assert (cnc.welcome.watchdog, peer.ping().timing.watchdog_stops) == (0.05, 1)
