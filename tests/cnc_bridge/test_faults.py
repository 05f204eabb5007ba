"""Seeded faults against a real server and a real simulation, which must end where an undisturbed twin does."""

import math
import random
import socket
import struct
import tracemalloc
from contextlib import suppress
from pathlib import Path

import msgpack
import pytest

import plantsim
from cnc_bridge import BridgeError, Client, control
from cnc_bridge.operator import Operator
from cnc_bridge.peer import Peer
from cnc_bridge.protocol import MAX_REQUEST_BYTES
from cnc_bridge.server import ServerThread

SLIDE = Path(__file__).resolve().parents[2] / "examples" / "slide.yaml"
HELLO = {"type": "hello", "version": 1, "clock": "lockstep"}
JOIN = {"type": "join", "version": 1, "name": "plc"}
NO_NUMBERS = [math.nan, math.inf, -math.inf, None, "1", b"1", True, [], [1.0], {}, msgpack.ExtType(1, b"x")]
ODDITIES = [*NO_NUMBERS, 0, -1, 1, 2**64 - 1, 1e308, 5e-324, "", "*", "[", ["*"], ["x.position"], [[]], {1: 2}, "\0\n"]


@pytest.fixture(scope="module")
def scene():
    return plantsim.load_scene(SLIDE)


@pytest.fixture
def tiny_plant(scene):
    with plantsim.Simulation(scene, "kinematics") as simulation:
        yield simulation


def refused_request(rng, kind):
    """A request with a good part and a fault, and the codes that may refuse it."""
    good = {"x.speed": rng.uniform(1, 9)}
    faults = [
        ({"x.setpoint": rng.choice(NO_NUMBERS)}, "bad_value"),
        ({"x.enable": rng.choice([2, -1, 1.0, "true"])}, "bad_value"),
        ({"x.setpoint": rng.choice([-1, 1]) * 10.0 ** rng.randrange(10, 300)}, "out_of_range"),
        ({f"x.{rng.random()}": 1}, "unknown_signal"),
        ({rng.choice([1, None, b"x.setpoint"]): 1}, "bad_message"),
        *([({rng.choice(["x.position", "eye.blocked"]): 1}, "read_only")] if kind != "force" else []),
    ]
    whole = msgpack.packb({"type": kind, "set": good})
    return rng.choice(
        [
            *(({"type": kind, "set": good | fault}, {code}) for fault, code in faults),
            ({"type": kind, "set": rng.choice([[], "x", 1, True])}, {"bad_message"}),
            ({"type": rng.choice(ODDITIES), "set": good}, {"bad_message", "unknown_type"}),
            ({"type": "force", "version": rng.choice([0, 2, "1", 1.0, True]), "set": good}, {"bad_version"}),
            (whole[: rng.randrange(len(whole))], {"bad_frame"}),
            (whole + rng.randbytes(rng.randrange(1, 9)), {"bad_frame"}),
            (b"\xc1" + rng.randbytes(rng.randrange(99)), {"bad_frame"}),
            (rng.choice([b"\x91", b"\x81\x00", b"\xdd\xff\xff\xff\xff"]) * rng.randrange(1, 3000), {"bad_frame"}),
        ]
    )


def send_in_pieces(rng, wire, data):
    while data:
        size = rng.choice([1, 2, 3, 5, 40, 4000])
        wire.socket.sendall(data[:size])
        data = data[size:]


def state_of(plant):
    return plant.time, dict(plant.values), dict(plant.forced), list(plant.alarms)


@pytest.mark.parametrize("seed", range(4))
def test_faults_among_good_requests_get_errors_and_change_nothing(open_wire, tiny_plant, scene, seed):
    rng, cnc, peer, stranger = random.Random(seed), open_wire(), open_wire(), open_wire()
    assert cnc.hello()["type"] == peer.ask(JOIN)["type"] == "welcome"
    with plantsim.Simulation(scene, "kinematics") as twin:
        for step in range(40):
            for wire, kind in [(peer, "write"), (stranger, "force"), (cnc, "cycle")]:
                faults = [refused_request(rng, kind) for _ in range(rng.randrange(4))]
                good = {"type": "cycle", "set": {"x.setpoint": step * 8.0}} if wire is cnc else {"type": "ping"}
                send_in_pieces(rng, wire, b"".join(map(wire.frame, [*(request for request, _ in faults), good])))
                for request, codes in faults:
                    assert wire.receive().get("code") in codes, request
                assert wire.receive()["type"] in ("state", "pong")
            twin.advance({"x.setpoint": step * 8.0})
            assert state_of(tiny_plant) == state_of(twin)
    assert stranger.ask({"type": "ping"})["owners"] == {"x.setpoint": "controller"}


@pytest.mark.parametrize("seed", range(4))
def test_however_a_connection_breaks_the_next_controller_is_served(open_wire, tiny_server, tiny_plant, seed):
    rng, before = random.Random(seed), state_of(tiny_plant)
    for _ in range(15):
        wire = open_wire()
        opening = rng.choice([HELLO, JOIN, HELLO | {"version": rng.randrange(2, 999)}, {"type": "ping"}])
        assert wire.ask(opening).get("code") == (None if opening.get("version", 1) == 1 else "bad_version")
        frame = wire.frame({"type": "cycle", "set": {"x.setpoint": 9.0}})
        fault = rng.choice(["truncated_frame", "frame_too_large", "reset"])
        if fault == "frame_too_large":
            send_in_pieces(rng, wire, rng.randrange(MAX_REQUEST_BYTES + 1, 2**32).to_bytes(4, "big"))
        else:
            send_in_pieces(rng, wire, frame[: rng.randrange(1, len(frame))])
        if fault == "reset":
            wire.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        else:
            with suppress(OSError):
                wire.socket.shutdown(socket.SHUT_WR)
            assert (wire.receive()["code"], wire.receive()) == (fault, None)
        wire.close()
    with Client(*tiny_server.address) as cnc:
        assert state_of(tiny_plant) == before
        assert cnc.cycle({"x.setpoint": 1}).values["x.position"] == 1


@pytest.mark.parametrize("seed", range(4))
def test_no_value_of_any_key_stops_the_server(open_wire, tiny_server, seed):
    rng, accepted = random.Random(seed), set()
    kinds = ["cycle", "reset", "write", "poll", "halt", "clock", "ping", "force", "release", "watch"]
    keys = ["seq", "set", "time", "name", "inputs", "subscribe", "patience", "watchdog", "token", "run", "release"]
    keys += ["names", "read", "describe", "version", "clock"]
    for _ in range(30):
        wire, opening = open_wire(), rng.choice([HELLO, HELLO | {"clock": "realtime"}, JOIN, JOIN | {"clock": True}])
        for request in [opening, *({"type": rng.choice(kinds)} for _ in range(15))]:
            signal = rng.choice(["x.setpoint", "x.speed", "x.enable", "x.position", "eye.rises"])
            odd = {rng.choice(keys): rng.choice(ODDITIES)}
            reply = wire.ask(request | {"set": {signal: rng.choice(ODDITIES)}} | odd)
            assert reply.get("code") != "plant_failed", reply
            accepted.add(reply["type"])
        wire.close()
    assert accepted == {"welcome", "state", "report", "done", "pong", "forced", "error"}
    Client(*tiny_server.address).close()


@pytest.mark.parametrize("sent", [b"", b"\0\0\0\x20\x82"], ids=["nothing", "half a frame"])
def test_a_controller_that_never_speaks_gives_way(open_wire, tiny_server, tiny_plant, monkeypatch, sent):
    monkeypatch.setattr(control, "PATIENCE", 0.05)
    silent = open_wire()
    silent.hello(inputs=["x.*"])
    silent.socket.sendall(sent)
    with Client(*tiny_server.address, inputs=["x.*"]) as cnc:
        assert cnc.cycle({"x.setpoint": 1}).time == 0.01
    assert (silent.receive()["code"], silent.receive()) == ("displaced", None)


@pytest.mark.parametrize(
    ("hello", "sent", "keeps"),
    [
        ({}, b"", True),
        ({"clock": "realtime", "watchdog": 0}, b"", True),
        ({}, b"\0\0\0\x20\x82", False),
        ({"patience": 0}, b"", False),
        ({"clock": "realtime"}, b"", False),
    ],
    ids=["at a breakpoint", "no watchdog", "half a frame", "impatient", "under the watchdog"],
)
def test_a_controller_that_may_pause_keeps_its_plant(open_wire, monkeypatch, hello, sent, keeps):
    monkeypatch.setattr(control, "PATIENCE", 0)
    first = open_wire()
    first.hello(**hello)
    first.socket.sendall(first.frame({"type": "cycle", "set": {"x.setpoint": 1}}) + sent)
    assert first.receive()["type"] == "state"
    second = open_wire().hello()
    if keeps:
        assert second["code"] == "busy" and "has paused for" in second["message"]
        assert first.ask({"type": "cycle"})["type"] == "state"
    else:
        assert (second["type"], first.receive()["code"]) == ("welcome", "displaced")


@pytest.mark.parametrize("item", [[], {}, msgpack.ExtType(1, b"x"), None])
def test_a_frame_that_is_dear_to_decode_is_refused_part_way(open_wire, item):
    wire, dear = open_wire(), {"type": "ping", "padding": [[item] * 60_000] * 5}
    assert "a request holds at most" in wire.ask(dear)["message"]
    assert wire.ask({"type": "ping", "read": ["x.position"] * 60_000})["type"] == "pong"


def test_an_adapters_name_is_for_those_with_the_key(tiny_plant):
    with ServerThread(tiny_plant, port=0, kept_names=["mqtt"], owners={"mqtt": ["x.*"]}) as server:
        for client in (Client, Peer):
            with pytest.raises(BridgeError, match="one of this plant's adapters"):
                client(*server.address, name="mqtt")
        with Peer(*server.address, name="mqtt", token=server.key) as adapter:
            adapter.write({"x.setpoint": 1})
            assert adapter.poll().pending == 1


def test_a_controller_can_ask_for_patience_and_a_bad_hello_displaces_nobody(tiny_server, monkeypatch):
    monkeypatch.setattr(control, "PATIENCE", 0)
    with Client(*tiny_server.address, patience=600) as debugged:
        with pytest.raises(BridgeError, match="another controller"):
            Client(*tiny_server.address)
        debugged.cycle()
    with Client(*tiny_server.address) as cnc:
        with pytest.raises(BridgeError, match="no signal"):
            Client(*tiny_server.address, subscribe=["y"])
        assert cnc.cycle().time == 0.02


@pytest.mark.parametrize("opening", [HELLO, JOIN], ids=["controller", "peer"])
def test_a_client_that_never_reads_costs_bounded_memory_and_gives_way(open_wire, tiny_server, monkeypatch, opening):
    monkeypatch.setattr(control, "PATIENCE", 0.05)
    deaf = open_wire()
    deaf.ask(opening)
    deaf.ask({"type": "cycle" if opening is HELLO else "poll"})
    deaf.socket.settimeout(0.3)
    request = deaf.frame({"type": "poll" if opening is JOIN else "ping", "wait": 5, "seq": bytes(50_000)})
    tracemalloc.start()
    try:
        with pytest.raises(TimeoutError):
            for _ in range(4000):  # 200 MB
                deaf.socket.sendall(request)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2 * MAX_REQUEST_BYTES
    with Client(*tiny_server.address) as cnc:
        assert cnc.cycle().time == (0.02 if opening is HELLO else 0.01)


def test_the_server_probes_for_a_pulled_cable(tiny_server):
    with Operator(*tiny_server.address) as operator:
        operator.ping()
        [connection] = tiny_server._server._reception.connections
        assert connection._transport.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
