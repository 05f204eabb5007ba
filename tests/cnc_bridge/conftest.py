import socket
import time
from collections import deque

import msgpack
import pytest

from cnc_bridge.plant import Event, SignalInfo
from cnc_bridge.server import ServerThread

PATIENCE = 20.0  # s; only ever used up by a failing test


class TinyPlant:
    """An axis that is always at its setpoint, and a horn that makes an event in every cycle that it is on."""

    cycle = 0.01
    inputs = (
        SignalInfo("x.setpoint", "float", "mm", setpoint=True, minimum=-1000, maximum=1000),
        SignalInfo("horn.on", "bool"),
        SignalInfo("tool.number", "int", minimum=0),
    )
    outputs = (SignalInfo("x.position", "float", "mm"),)

    def __init__(self):
        self.aliases = {"X_CMD": "x.setpoint", "X_ACT": "x.position"}
        self.halts = 0
        self.history = deque(maxlen=10_000)
        self.reset()

    @property
    def time(self):
        return self.cycles * self.cycle

    def advance(self, changes):
        self.values.update(changes)
        self.values["x.position"] = self.values["x.setpoint"]
        self.cycles += 1
        self.history.append(dict(self.values))
        return [Event(self.time, "horn", "toot", ("horn",))] if self.values["horn.on"] else []

    def halt(self):
        self.halts += 1

    def reset(self):
        self.cycles = 0
        self.values = {"x.setpoint": 0.0, "horn.on": False, "tool.number": 0, "x.position": 0.0}


class Wire:
    """A controller written from the protocol page alone, with none of the bridge's code."""

    def __init__(self, address):
        self.socket = socket.create_connection(address, PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = self.socket.makefile("rb")

    @staticmethod
    def frame(message):
        payload = message if isinstance(message, bytes) else msgpack.packb(message)
        return len(payload).to_bytes(4, "big") + payload

    def send(self, message):
        self.socket.sendall(self.frame(message))

    def receive(self):
        """The next message, or None at the end of the stream."""
        header = self._stream.read(4)
        payload = self._stream.read(int.from_bytes(header, "big"))
        return msgpack.unpackb(payload, strict_map_key=False) if header else None

    def ask(self, message):
        self.send(message)
        return self.receive()

    def hello(self, **keys):
        return self.ask({"type": "hello", "version": 1, "clock": "lockstep", **keys})

    def close(self):
        self._stream.close()
        self.socket.close()


@pytest.fixture
def tiny_plant():
    return TinyPlant()


@pytest.fixture
def tiny_server(tiny_plant):
    with ServerThread(tiny_plant, port=0) as server:
        yield server


@pytest.fixture
def open_wire(tiny_server):
    wires = []

    def connect():
        wires.append(Wire(tiny_server.address))
        return wires[-1]

    yield connect
    for wire in wires:
        wire.close()


@pytest.fixture
def eventually():
    def holds(condition):
        give_up = time.monotonic() + PATIENCE
        while not (held := condition()) and time.monotonic() < give_up:
            time.sleep(0.002)
        return held

    return holds
