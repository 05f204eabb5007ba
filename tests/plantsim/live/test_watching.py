"""Watchers on a server's port."""

import socket
import threading
import time

import msgpack
import numpy as np
import pytest
import trimesh

from cnc_bridge import BridgeError, Client, Event, watching
from cnc_bridge.errors import InputError
from cnc_bridge.server import ServerThread
from plantsim.live import backlog, framing
from plantsim.live import remote as remote_module
from plantsim.live.connecting import connect
from plantsim.live.feed import Feed
from plantsim.live.gallery import Gallery
from plantsim.results.result import Trace


class Raw:
    """A watcher that does only what a test tells it."""

    def __init__(self, address):
        self.socket, self.reader = socket.create_connection(address, 60), framing.MessageReader()

    def send(self, message):
        payload = message if isinstance(message, bytes) else msgpack.packb(message)
        self.socket.sendall(len(payload).to_bytes(4, "big") + payload)

    def receive(self):
        while (message := self.reader.read()) is None and (data := self.socket.recv(1 << 16)):
            self.reader.feed(data)
        return message

    def ask(self, message):
        self.send(message)
        return self.receive()

    def watch(self):
        assert self.ask({"type": "watch", "version": 1})["type"] == "watching"
        assert self.receive()["type"] == "layout"
        return self


@pytest.fixture
def raw():
    made = []
    yield lambda address: made.append(Raw(address)) or made[-1]
    for each in made:
        each.socket.close()


def test_the_last_state_arrives_with_no_controller_and_when_it_pauses_or_goes(pusher, serving, until):
    served = serving(plant := pusher())
    remote = served.watch()
    assert (remote.layout.name, remote.snapshot().elapsed, remote.clock, remote.hand) == ("pusher", 0, None, None)
    with Client(*served.address) as controller:
        for step in range(1, 21):
            controller.cycle({"x.setpoint": step**2 / 10})
        until(lambda: remote.snapshot().elapsed == 0.2)
        assert remote.snapshot().values == plant.values
        assert remote.snapshot().joints["ram"] == pytest.approx(0.04, abs=1e-3)
        assert remote.snapshot() is remote.snapshot()
    until(lambda: remote.snapshot().values["x.setpoint"] > 40)  # rewritten by the halt, which takes no time
    assert remote.snapshot().elapsed == 0.2


def test_a_pulse_of_one_cycle_reaches_the_plots_also_across_a_reset(pusher, serving, until):
    served = serving(pusher("kinematics"))
    remote = served.watch()
    with Client(*served.address) as controller:
        for cycle in range(1, 301):
            controller.cycle({"x.reset": cycle in (7, 200, 300)})
        controller.reset()
        controller.cycle()
    until(lambda: remote.snapshot().elapsed == 3.01)
    times, values = remote.history("x.reset", 0, 4)
    assert times.tolist() == [0, 0.07, 0.08, 2.0, 2.01, 3.0, 3.0]
    assert values.tolist() == [0, 1, 0, 1, 0, 1, 0]
    assert remote.snapshot().time == 0.01
    assert remote.history("x.reset", 1, 2.005)[0].tolist() == [0.08, 2.0]


def test_what_a_watcher_was_too_slow_for_is_a_gap(pusher, serving, raw, monkeypatch):
    monkeypatch.setattr(backlog, "BACKLOG_BYTES", 20_000)
    served = serving(pusher("kinematics"))
    watcher = raw(served.address).watch()
    watcher.ask({"type": "next"})
    with Client(*served.address) as controller:
        for cycle in range(1, 501):
            controller.cycle({"x.speed": cycle})
    signals = watcher.ask({"type": "next"})["signals"]
    place = [signal.name for signal in served.feed.layout.inputs].index("x.speed")
    mine = np.frombuffer(signals["signal"], "<u4") == place
    times, values = (np.frombuffer(signals[key], "<f8")[mine] for key in ("elapsed", "value"))
    assert (times[0], np.isnan(values[0])) == (0.01, True)
    assert 20 < len(values) < 100
    assert values[1:].tolist() == list(range(502 - len(values), 501))
    assert times[1:] == pytest.approx(values[1:] / 100)


def test_a_late_joiner_gets_all_alarms(pusher, serving, until):
    served = serving(pusher("kinematics"))
    with Client(*served.address) as controller:
        controller.cycle({"x.setpoint": -5})
        controller.reset()
        controller.cycle({"x.setpoint": -6})
        for number in range(700):
            served.feed.note(Event(0.01, "timeout", f"number {number}"))
        remote = served.watch()
        until(lambda: len(remote.alarms()) == 702)
    first, second, *_, last = remote.alarms()
    assert [(each.elapsed, each.event.time, each.event.kind) for each in (first, second)] == [
        (0, 0, "limit"),
        (0.01, 0, "limit"),
    ]
    assert (last.elapsed, last.event.message) == (0.02, "number 699")


def test_contacts_go_only_to_those_who_ask(pusher, serving, until):
    served = serving(pusher())
    asking, other = served.watch(), served.watch()
    with Client(*served.address) as controller:
        for _ in range(3):
            controller.cycle()
        until(lambda: asking.snapshot(contacts=True).contacts and other.snapshot().elapsed == 0.03)
        assert not other.snapshot().contacts


def test_watchers_that_come_and_go_leave_the_trace_as_it_was(pusher, serving, raw):
    def push(visit):
        trace = Trace(plant := pusher())
        served = serving(plant)
        with Client(*served.address) as controller:
            for cycle in range(150):
                controller.cycle({"x.setpoint": 300 * (1 - np.cos(np.pi * cycle / 150))})
                if cycle % 30 == 10:
                    visit(served)
        served.server.retire()
        assert plant.at("block")[0] > 200
        return trace.digest()

    def visit(served):
        served.watch().snapshot(contacts=True)
        served.watch().close()
        unruly = raw(served.address).watch()
        unruly.send({"type": "next", "contacts": True})
        unruly.socket.close()

    assert push(visit) == push(lambda _: None)


def test_a_watcher_is_no_controller(pusher, serving, raw):
    calls = []
    served = serving(plant := pusher(), on_connect=calls.append, on_disconnect=lambda: calls.append("gone"))
    plant.before_halt.append(lambda: calls.append("halt"))
    before, watcher = dict(plant.values), raw(served.address).watch()
    for request in (
        {"type": "hello", "version": 1, "clock": "realtime"},
        {"type": "cycle", "set": {"x.setpoint": 5}},
        {"type": "reset"},
        {"type": "write", "signal": "x.enable", "value": False},
        {"type": "clock", "paused": True},
        {"type": "watch", "version": 1},
        {},
    ):
        assert watcher.ask(request)["code"] == "watching_only"
    assert watcher.ask(b"\xc1")["code"] == "bad_frame"
    assert watcher.ask({"type": "next", "more": "x" * 5000})["code"] == "frame_too_large"
    assert watcher.receive() is None
    assert (calls, plant.values, plant.elapsed) == ([], before, 0)

    controller = raw(served.address)
    assert controller.ask({"type": "watch", "version": 2})["code"] == "bad_version"
    assert controller.ask({"type": "hello", "version": 1, "clock": "lockstep"})["type"] == "welcome"
    assert controller.ask({"type": "watch", "version": 1})["code"] == "repeated_hello"
    assert calls == ["lockstep"]


def test_a_watcher_is_answered_no_faster_than_its_rate(pusher, serving, raw):
    watcher, began = raw(serving(pusher()).address).watch(), time.monotonic()
    for _ in range(7):
        assert watcher.ask({"type": "next"})["type"] == "update"
    assert time.monotonic() - began > 0.19


def test_one_watcher_too_many_is_refused_until_another_has_gone_quiet(pusher, serving, raw, monkeypatch):
    served = serving(pusher())
    quietest, *_ = [raw(served.address).watch() for _ in range(watching.MAX_WATCHERS)]
    monkeypatch.setattr(watching, "GIVES_WAY_AFTER", 1000)
    with pytest.raises(InputError, match="takes 8 watchers at a time"):
        served.watch()
    with Client(*served.address) as controller:
        assert controller.cycle().time == 0.01
    monkeypatch.setattr(watching, "GIVES_WAY_AFTER", 0)
    assert served.watch().snapshot().elapsed == 0.01
    assert quietest.receive()["code"] == "too_many_watchers"


def test_a_big_mesh_arrives_whole_beside_a_watcher_that_never_reads(plant, serving, raw, tmp_path):
    ball = trimesh.creation.icosphere(6, 100)
    ball.export(tmp_path / "ball.stl")
    served = serving(plant(["{name: ball, shapes: [{mesh: ball.stl}], collision: []}"], mode="kinematics"))
    deaf = raw(served.address)
    deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    deaf.send({"type": "watch", "version": 1})
    with Client(*served.address) as controller:
        controller.cycle()
        remote = served.watch()
    assert len(remote.layout.nodes[0].visuals[0].shape.data.triangles) == len(ball.faces) == 81_920
    assert remote.snapshot().elapsed == 0.01


def test_watchers_get_the_verdict_after_the_controller_is_gone(pusher, serving, until):
    served = serving(pusher())
    remote = served.watch()
    with Client(*served.address) as controller:
        controller.cycle()
        served.server.retire()
        with pytest.raises(BridgeError):
            controller.cycle()
    served.feed.set_status("Inspecting")
    until(lambda: remote.status == "Inspecting")
    assert not remote.ended
    served.feed.end("All is well")
    until(lambda: remote.ended)
    assert (remote.status, remote.stale, remote.snapshot().elapsed) == ("All is well", False, 0.01)


def test_a_server_that_closes_says_so_and_shows_its_last_state(pusher, until, monkeypatch):
    monkeypatch.setattr(watching, "_FAREWELL", 60)
    with Feed(plant := pusher()) as feed, ServerThread(plant, port=0, watchers=Gallery(feed)) as server:
        remote = connect(*server.address)
        with Client(*server.address) as controller:
            controller.cycle()
    assert (remote.ended, remote.status, remote.snapshot().elapsed) == (True, "The plant has stopped serving", 0.01)


def test_a_plant_that_hangs_or_fails_does_not_look_live(pusher, until, monkeypatch):
    monkeypatch.setattr(remote_module, "SILENT_AFTER", 0.2)
    plant, go_on = pusher(), threading.Semaphore(0)

    def hang_then_fail():
        go_on.acquire(timeout=60)
        if plant.elapsed > 0.01:
            raise RuntimeError("broken")

    plant.observers.append(hang_then_fail)
    with (
        pytest.raises(RuntimeError, match="broken"),
        Feed(plant) as feed,
        ServerThread(plant, port=0, watchers=Gallery(feed)) as server,
    ):
        remote, controller = connect(*server.address), Raw(server.address)
        controller.ask({"type": "hello", "version": 1, "clock": "lockstep"})
        until(lambda: "time stands still" in remote.status)
        controller.send({"type": "cycle"})
        until(lambda: remote.stale and "No word from the plant" in remote.status)
        go_on.release(2)
        until(lambda: remote.snapshot().elapsed == 0.01 and not remote.stale)
        controller.send({"type": "cycle"})
        until(lambda: remote.ended)
        controller.socket.close()
        server.retire()
    assert remote.stale
    assert "RuntimeError: broken" in remote.status


def test_a_snapshot_that_fails_ends_the_picture_and_not_the_run(pusher, serving, until, monkeypatch):
    served = serving(pusher())
    remote = served.watch()
    monkeypatch.setattr("plantsim.capture.capture.Capture.snapshot", lambda *_: 1 / 0)
    with Client(*served.address) as controller:
        controller.cycle()
        until(lambda: remote.ended)
        assert controller.cycle().time == 0.02
    assert "can no longer be shown: ZeroDivisionError" in remote.status


def test_a_closed_port_and_a_plant_that_takes_no_watchers_are_bad_input(pusher):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"nothing listens at 127\.0\.0\.1:"):
            connect(*unused.getsockname())
    with pytest.raises(InputError, match="from 1 to 65535"):
        connect("127.0.0.1", 70_000)
    with ServerThread(pusher(), port=0) as server, pytest.raises(InputError, match="of a newer version"):
        connect(*server.address)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "no plantsim plant"),
        (b"", "no answer within 0.3 s"),
        (framing.frames({"type": "weather"})[0], "no plantsim plant, or a newer one"),
        (framing.frames({"type": "watching", "version": 2})[0], "protocol version 2"),
    ],
)
def test_something_that_is_no_plant_is_bad_input(answer, cause):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def talk():
            with listener.accept()[0] as peer:
                peer.sendall(answer)
                while peer.recv(100):
                    pass

        (stranger := threading.Thread(target=talk)).start()
        with pytest.raises(InputError, match=cause):
            connect(*listener.getsockname(), patience=60 if answer else 0.3)
        stranger.join()
