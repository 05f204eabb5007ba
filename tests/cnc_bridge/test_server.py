import asyncio
import math
import random
import socket
import time
from contextlib import suppress

import msgpack
import pytest

from cnc_bridge import BridgeError, Client
from cnc_bridge.errors import InputError
from cnc_bridge.protocol import MAX_REQUEST_BYTES
from cnc_bridge.server import MAX_CONNECTIONS, Server, ServerThread

HELLO = {"type": "hello", "version": 1, "clock": "lockstep"}
CYCLE = {"type": "cycle"}


def test_the_messages_on_the_wire(open_wire):
    wire = open_wire()
    setpoint = {"type": "float", "unit": "mm", "setpoint": True, "minimum": -1000, "maximum": 1000}
    assert wire.hello() == {
        "type": "welcome",
        "version": 1,
        "cycle": 0.01,
        "inputs": [
            {"name": "x.setpoint", **setpoint},
            {"name": "horn.on", "type": "bool", "unit": ""},
            {"name": "tool.number", "type": "int", "unit": "", "minimum": 0},
            {"name": "X_CMD", **setpoint, "alias_of": "x.setpoint"},
        ],
        "outputs": [
            {"name": "x.position", "type": "float", "unit": "mm"},
            {"name": "X_ACT", "type": "float", "unit": "mm", "alias_of": "x.position"},
        ],
    }
    assert wire.ask({"type": "cycle", "seq": 7, "set": {"x.setpoint": 2, "horn.on": 1}, "extra": 0}) == {
        "type": "state",
        "seq": 7,
        "time": 0.01,
        "values": {"x.position": 2.0, "X_ACT": 2.0},
        "events": [{"time": 0.01, "kind": "horn", "message": "toot", "nodes": ["horn"]}],
    }


def test_seq_is_only_echoed(open_wire):
    wire = open_wire()
    wire.hello()
    for seq in (5, 5, -1, "a", 0.5, b"\xff", [1, {"b": None}], msgpack.ExtType(3, b"x")):
        assert wire.ask({"type": "cycle", "seq": seq})["seq"] == seq
    assert wire.ask(CYCLE)["seq"] is None
    assert wire.ask({"type": "cycle", "seq": 9, "set": {"nothing": 1}})["seq"] == 9


def test_no_depth_of_seq_stops_the_server(open_wire):
    wire = open_wire()
    wire.hello()
    for depth in (*range(505, 516), *range(1018, 1028)):
        assert wire.ask(b"\x82\xa4type\xa5reset\xa3seq" + b"\x91" * depth + b"\x00").get("code") != "plant_failed"


def test_split_and_joined_frames(open_wire):
    wire = open_wire()
    for byte in wire.frame(HELLO):
        wire.socket.sendall(bytes([byte]))
        time.sleep(0.001)
    wire.socket.sendall(b"".join(wire.frame({"type": "cycle", "seq": n}) for n in range(2000)))
    wire.socket.shutdown(socket.SHUT_WR)
    assert wire.receive()["type"] == "welcome"
    assert [state["seq"] for state in iter(wire.receive, None)] == list(range(2000))


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (CYCLE, "hello_required"),
        ({"type": "reset"}, "hello_required"),
        (HELLO | {"version": 2}, "bad_version"),
        (HELLO | {"version": True}, "bad_version"),
        (HELLO | {"clock": "fast"}, "bad_message"),
        (HELLO | {"subscribe": [1]}, "bad_message"),
        (HELLO | {"subscribe": ["y.position"]}, "unknown_signal"),
    ],
)
def test_refusals_before_the_hello(open_wire, message, code):
    wire = open_wire()
    assert wire.ask(message)["code"] == code
    assert wire.hello()["type"] == "welcome"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"", "bad_frame"),
        (b"\xc1", "bad_frame"),
        ([1, 2], "bad_frame"),
        ({}, "bad_message"),
        ({"type": "cylce"}, "unknown_type"),
        (HELLO, "repeated_hello"),
        (CYCLE | {"set": []}, "bad_message"),
        (CYCLE | {"set": {"horn.on": True}, "time": math.nan}, "bad_message"),
        (CYCLE | {"set": {"horn.on": True, "x.position": 1}}, "read_only"),
    ],
)
def test_refusals_after_the_hello_change_nothing(open_wire, message, code):
    wire = open_wire()
    wire.hello()
    refusal, state = wire.ask(message), wire.ask(CYCLE)
    assert (refusal["type"], refusal["code"]) == ("error", code)
    assert (state["time"], state["events"]) == (0.01, [])


def test_an_oversize_frame_ends_the_connection(open_wire, tiny_plant):
    wire = open_wire()
    wire.hello()
    assert wire.ask(bytes(MAX_REQUEST_BYTES + 1))["code"] == "frame_too_large"
    assert wire.receive() is None
    assert open_wire().hello()["type"] == "welcome"
    assert (tiny_plant.halts, tiny_plant.cycles) == (1, 0)


def test_a_truncated_frame(open_wire, tiny_plant):
    wire = open_wire()
    wire.hello()
    wire.socket.sendall(wire.frame(CYCLE)[:-1])
    wire.socket.shutdown(socket.SHUT_WR)
    assert wire.receive()["code"] == "truncated_frame"
    assert (tiny_plant.halts, tiny_plant.cycles) == (1, 0)


@pytest.mark.parametrize("seed", range(5))
def test_garbage_gets_one_answer_a_frame_and_only_a_state_takes_time(open_wire, tiny_plant, seed):
    rng, wire, states = random.Random(seed), open_wire(), 0
    oddities = [None, True, -1, 2**64 - 1, math.nan, 1e308, "", "cycle", b"x", [], [[]], {}, {1: 2}, {"X_CMD": []}]
    wire.hello()
    for _ in range(400):
        message = {"type": "cycle", "set": {"X_CMD": rng.choice(oddities), "tool.number": 1}}
        message[rng.choice(("type", "set", "time"))] = rng.choice(oddities)
        reply = wire.ask(rng.choice((message, rng.randbytes(rng.randrange(30)))))
        assert reply.get("code") != "plant_failed"
        states += reply["type"] == "state"
    assert 0 < states == tiny_plant.cycles < 400


@pytest.mark.parametrize("seed", range(5))
def test_the_next_controller_is_served_after_unframed_noise(open_wire, tiny_plant, seed):
    wire = open_wire()
    wire.hello()
    wire.socket.sendall(random.Random(seed).randbytes(3000))
    wire.close()
    assert open_wire().hello()["type"] == "welcome"
    assert (tiny_plant.halts, tiny_plant.cycles) == (1, 0)


def test_one_controller_at_a_time(open_wire, tiny_plant):
    second, first = open_wire(), open_wire()
    assert first.hello()["type"] == "welcome"
    assert second.hello()["code"] == "busy"
    assert second.ask(CYCLE)["code"] == "hello_required"
    assert (first.ask(CYCLE)["time"], tiny_plant.halts) == (0.01, 0)
    first.close()
    assert second.hello()["type"] == "welcome"


def test_a_controller_can_reconnect_at_once(open_wire, tiny_plant):
    for earlier in range(50):
        wire = open_wire()
        assert (wire.hello()["type"], tiny_plant.halts) == ("welcome", earlier)
        wire.socket.sendall(wire.frame(CYCLE) * (earlier % 3 * 500))
        wire.close()


def test_a_hello_that_overtakes_the_old_connections_end_is_served(open_wire):
    old, new = open_wire(), open_wire()
    old.hello()
    new.socket.sendall(new.frame(HELLO) + new.frame(CYCLE))
    old.ask(CYCLE)
    old.close()
    assert [new.receive()["type"], new.receive()["type"]] == ["welcome", "state"]


def test_silent_connections_lock_nobody_out(open_wire):
    silent = [open_wire() for _ in range(MAX_CONNECTIONS)]
    assert open_wire().hello()["type"] == "welcome"
    assert silent[0].receive()["code"] == "too_many_connections"


def test_a_client_that_never_reads_is_no_longer_read_from(open_wire, tiny_plant):
    wire = open_wire()
    wire.hello()
    wire.socket.settimeout(0.5)
    request = wire.frame({"type": "cycle", "seq": bytes(50_000)})
    with pytest.raises(TimeoutError):
        for _ in range(4000):  # 200 MB, far more than the kernel's buffers
            wire.socket.sendall(request)
    wire.socket.settimeout(20)
    served = tiny_plant.cycles
    assert all(wire.receive()["type"] == "state" for _ in range(served + 1))
    wire.close()
    assert open_wire().hello()["type"] == "welcome"


def test_a_pipeline_does_not_hold_up_shutdown(tiny_plant, eventually):
    advance = tiny_plant.advance
    tiny_plant.advance = lambda changes: time.sleep(0.01) or advance(changes)
    hello, cycle = (len(payload).to_bytes(4, "big") + payload for payload in map(msgpack.packb, (HELLO, CYCLE)))
    with socket.socket() as peer, ServerThread(tiny_plant, port=0) as server:
        peer.connect(server.address)
        peer.sendall(hello + cycle * 3000)
        assert eventually(lambda: tiny_plant.cycles)
    assert tiny_plant.cycles < 3000
    assert tiny_plant.halts == 1


def test_after_the_exit_the_plant_is_left_alone(tiny_plant, eventually):
    calls = []
    with ServerThread(tiny_plant, "127.0.0.1", 0, calls.append, lambda: calls.append("gone")) as server:
        client = Client(*server.address, clock="realtime")
        assert eventually(lambda: tiny_plant.cycles)
    cycles = tiny_plant.cycles
    time.sleep(0.05)
    assert (tiny_plant.cycles, tiny_plant.halts, calls) == (cycles, 1, ["realtime", "gone"])
    with pytest.raises(BridgeError, match="lost the plant"):
        client.cycle()


@pytest.mark.parametrize("failure", [RuntimeError("broken"), BridgeError("bad_value", "broken"), OSError("broken")])
@pytest.mark.parametrize(("clock", "method"), [("lockstep", "advance"), ("lockstep", "reset"), ("realtime", "advance")])
def test_a_plants_exception_is_never_swallowed(tiny_plant, failure, clock, method):
    def fail(*_):
        raise failure

    setattr(tiny_plant, method, fail)
    with pytest.raises(type(failure)) as raised, ServerThread(tiny_plant, port=0) as server:
        with Client(*server.address, clock=clock) as client, pytest.raises(BridgeError) as told:
            while True:
                client.reset() if method == "reset" else client.cycle()
        ended = server.wait(20)
    assert (raised.value, told.value.code, ended, tiny_plant.halts) == (failure, "plant_failed", True, 0)
    assert "broken" in told.value.message


@pytest.mark.parametrize("callback", ["on_connect", "on_disconnect"])
def test_nor_is_a_callbacks(tiny_plant, callback):
    with pytest.raises(ZeroDivisionError), ServerThread(tiny_plant, port=0, **{callback: lambda *_: 1 / 0}) as server:
        with suppress(BridgeError):
            Client(*server.address).close()
        ended = server.wait(20)
    assert ended


def test_addresses_that_cannot_be_used(tiny_server, tiny_plant):
    for address, text in [
        (tiny_server.address, "the port is in use"),
        (("127.0.0.1", 70000), "from 0 to 65535"),
        (("no..host", 0), "no known host name"),  # malformed, so no name server is asked
    ]:
        with pytest.raises(InputError, match=text), ServerThread(tiny_plant, *address):
            pass


def test_a_server_on_the_callers_loop_frees_its_port(tiny_plant):
    def one_cycle(address):
        with Client(*address) as client:
            return client.cycle().time

    async def serve(port):
        server = Server(tiny_plant, port=port)
        await server.start()
        reached = await asyncio.to_thread(one_cycle, server.address)
        await server.close()
        return server.address[1], reached

    port, _ = asyncio.run(serve(0))
    assert asyncio.run(serve(port)) == (port, 0.02)
