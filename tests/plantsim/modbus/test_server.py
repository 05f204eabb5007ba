"""The real `plantsim serve`, under Debian's mbpoll. Raw frames stand in where mbpoll cannot send them."""

import json
import os
import random
import re
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

from cnc_bridge import BridgeError, Client
from cnc_bridge.adapters.modbus.connections import MAX_CONNECTIONS
from cnc_bridge.operator import Operator

SERVE = [sys.executable, "-m", "plantsim", "serve", "--mode", "kinematics", "--port", "0", "--json"]
MAP = """\
format: 1
unit: 1
word_order: low_first
coils:
  - {address: 0, signal: Motor}
  - {address: 1, signal: plant.acknowledge}
discrete_inputs:
  - {address: 0, signal: eye.blocked}
  - {address: 1, forced: eye.blocked}
input_registers:
  - {address: 0, status: cycles, type: uint32}
  - {address: 2, signal: x.position, type: float32}
  - {address: 4, signal: belt.speed, type: int16, scale: 0.1, read_only: true}
  - {address: 5, status: clipped, type: uint16}
  - {address: 6, status: forced, type: uint16}
holding_registers:
  - {address: 0, signal: belt.speed, type: float32}
  - {address: 2, signal: x.setpoint, type: int16, scale: 0.1}
  - {address: 3, signal: x.enable, bit: 4}
  - {address: 4, signal: x.position, type: int16, read_only: true}
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


class Served:
    def __init__(self, process, log):
        self.process, self.log = process, log
        first = process.stdout.readline()
        assert first.startswith("listening on 127.0.0.1:"), log.read_text()
        self.port = int(first.rpartition(":")[2])
        self.host, port = re.search(r"^modbus listening on (.*):(\d+)$", log.read_text(), re.MULTILINE).groups()
        self.modbus = int(port)

    def mbpoll(self, options, *values):
        """What it has read, or its error."""
        command = ["mbpoll", "-q1", "-0", "-o", "10", "-p", str(self.modbus), *options.split(), self.host]
        done = subprocess.run([*command, *map(str, values)], capture_output=True, text=True, timeout=60)
        return done.stderr if done.returncode else [float(text) for text in re.findall(r"\]:\s+(\S+)", done.stdout)]

    def connect(self, source="127.0.0.1"):
        return socket.create_connection((self.host, self.modbus), 60, (source, 0))

    def end(self):
        self.process.send_signal(signal.SIGINT)
        return json.loads(self.process.communicate(timeout=60)[0])


@contextmanager
def serving(folder, *arguments):
    if not shutil.which("mbpoll"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no mbpoll: apt install mbpoll")
    command, log = [*SERVE, *map(str, arguments)], folder / "log"
    with log.open("w") as file, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file, text=True) as process:
        try:
            yield Served(process, log)
        finally:
            process.kill()
    assert "Traceback" not in log.read_text()


@pytest.fixture(scope="module")
def shared(conveyor, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    (folder / "map.yaml").write_text(MAP)
    options = ["--modbus", 0, "--modbus-map", folder / "map.yaml", "--owner", "controller=x.setpoint"]
    with serving(folder, conveyor, *options) as served:
        yield served


def frame(request, transaction=0, unit=1):
    return struct.pack(">HHHB", transaction, 0, len(request) + 1, unit) + request


def receive(connection):
    transaction, _, length, _ = struct.unpack(">HHHB", connection.recv(7, socket.MSG_WAITALL))
    return transaction, connection.recv(length - 1, socket.MSG_WAITALL)


def ask(connection, request, unit=1):
    connection.sendall(frame(bytes.fromhex(request), unit=unit))
    return receive(connection)[1].hex()


def is_closed(connection):
    with suppress(ConnectionResetError):
        return connection.recv(1) == b""
    return True


def inputs_of(served):
    with Operator(port=served.port) as operator:
        return operator.values(["belt.run", "belt.speed", "x.setpoint", "x.enable"])


def test_a_plc_alone_runs_a_box_to_the_light_barrier(conveyor, tmp_path):
    with serving(tmp_path, conveyor, "--modbus", 0) as plant:
        with Operator(port=plant.port) as operator:
            assert operator.ping().time == 0  # it waits for the PLC
        assert plant.mbpoll("-t 1 -r 1") == [0]
        assert plant.mbpoll("-t 4:float -B -r 0", 150) == plant.mbpoll("-t 0 -r 0", 1) == []
        until(lambda: plant.mbpoll("-t 1 -r 1") == [1])
        assert plant.mbpoll("-t 3:float -B -r 0") == [150]
        assert plant.mbpoll("-t 0 -r 0", 0) == []
        until(lambda: plant.mbpoll("-t 1 -r 0 -c 2") == [0, 1])
        result = plant.end()
    assert (plant.process.returncode, result["alarms"]) == (0, [])
    assert 450 <= result["parts"][0]["position"][0] <= 750  # where the box covers the ray


def test_a_cnc_and_a_plc_share_the_plant(shared):
    with Client(port=shared.port, subscribe=["belt.run", "x.position"]) as cnc:
        cnc.reset()
        assert shared.mbpoll("-t 0 -r 0", 1, 0) == []
        assert cnc.cycle({"x.setpoint": 1.5}).values == {"belt.run": True, "x.position": 1.5}
        until(lambda: shared.mbpoll("-t 3:float -r 2") == [1.5])
        with pytest.raises(BridgeError, match="belongs to 'modbus'"):
            cnc.cycle({"belt.run": False})
        assert "server failure" in shared.mbpoll("-t 4 -r 2", 99)
        assert cnc.cycle({}).values == {"belt.run": True, "x.position": 1.5}
    until(lambda: "'x.setpoint' belongs to 'controller'" in shared.log.read_text())
    cycles = shared.mbpoll("-t 3:int -r 0")
    until(lambda: shared.mbpoll("-t 3:int -r 0") > cycles)  # on its own clock again
    assert shared.mbpoll("-t 0 -r 0") == [1]  # the PLC's belt has outlasted the CNC
    assert shared.mbpoll("-t 0 -r 0", 0) == []


def test_a_read_shows_one_cycle(shared):
    with Client(port=shared.port) as cnc, shared.connect() as plc:
        cnc.reset()
        until(lambda: ask(plc, "04 0000 0004") == "0408" + "0000" * 4)
        seen, step = set(), 0
        while len(seen) < 30:
            plc.sendall(frame(bytes.fromhex("04 0000 0004")))
            cnc.cycle({"x.setpoint": (step := step + 1) / 8})
            words = struct.unpack(">4H", receive(plc)[1][2:])
            cycles, position = struct.unpack("<If", struct.pack("<4H", *words))
            assert position == pytest.approx(cycles / 8, abs=1e-3)
            seen.add(cycles)


def test_writes_are_echoed_and_read_back(shared):
    with shared.connect() as plc:
        assert ask(plc, "17 0000 0002 0000 0002 04 0000 42f7") == "1704000042f7"
        assert inputs_of(shared)["belt.speed"] == 123.5
        assert ask(plc, "04 0004 0001") == f"0402{1235:04x}"
        for word in ("0000", "0010"):
            assert ask(plc, f"06 0003 {word}") == f"060003{word}"
            assert ask(plc, "03 0003 0001") == f"0302{word}"


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        pytest.param("06 0000 1234", 2, id="half a value"),
        pytest.param("10 0001 0001 02 4000", 2, id="the other half"),
        pytest.param("03 0001 0002", 2, id="half a value read"),
        pytest.param("03 0004 0002", 2, id="unmapped read"),
        pytest.param("0f 0000 0003 01 01", 2, id="unmapped coil"),
        pytest.param("10 0003 0002 04 0000 0000", 2, id="read-only"),
        pytest.param("17 0063 0001 0000 0002 04 0000 4000", 2, id="good write with a bad read"),
        pytest.param("10 0000 0002 04 0000 7fc0", 3, id="NaN"),
        pytest.param("10 0000 0002 04 0000 7000", 3, id="out of range"),
        pytest.param("06 0003 0001", 3, id="unmapped bit"),
        pytest.param("05 0000 0001", 3, id="neither on nor off"),
        pytest.param("10 0000 0002 04 0000", 3, id="short"),
        pytest.param("03 0000 007e", 3, id="too many"),
        pytest.param("10 0000 0003 06 0000 4000 0001", 4, id="one of two is the CNC's"),
        pytest.param("08 0004 0000", 1, id="no such function"),
    ],
)
def test_a_refusal_is_an_exception_and_changes_nothing(shared, request_, code):
    with shared.connect() as plc:
        ask(plc, "03 0000 0004")
        before = inputs_of(shared)
        assert ask(plc, request_) == f"{int(request_[:2], 16) | 0x80:02x}{code:02x}"
        ask(plc, "03 0000 0004")
    assert inputs_of(shared) == before


def test_another_unit_id_is_refused(shared):
    assert "failed to respond" in shared.mbpoll("-a 2 -t 0 -r 0")


def test_a_value_that_does_not_fit_is_told_of(shared):
    assert shared.mbpoll("-t 4:float -r 0", 5000) == []
    assert shared.mbpoll("-t 3 -r 4 -c 2") == [32767, 1]
    until(lambda: "'belt.speed' is 5000, which does not fit the int16" in shared.log.read_text())
    assert shared.mbpoll("-t 4:float -r 0", 400) == []
    assert shared.mbpoll("-t 3 -r 4 -c 2") == [4000, 0]


def test_a_forced_signal_shows(shared):
    with Operator(port=shared.port) as operator:
        operator.force({"eye.blocked": True})
        until(lambda: shared.mbpoll("-t 1 -r 0 -c 2") == [1, 1])
        assert shared.mbpoll("-t 3 -r 6") == [1]
        operator.release()
        until(lambda: shared.mbpoll("-t 1 -r 1") == [0])


def test_split_and_joined_frames_are_answered_in_order(shared):
    data = b"".join(frame(bytes.fromhex("01 0000 0001" if n % 9 else "05 0001 0000"), n) for n in range(40))
    with shared.connect() as plc:
        plc.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for piece in (*(data[n : n + 1] for n in range(30)), data[30:]):
            plc.sendall(piece)
        assert [receive(plc)[0] for _ in range(40)] == list(range(40))


def test_garbage_harms_nothing(conveyor, tmp_path):
    chance = random.Random(3)
    with serving(tmp_path, conveyor, "--modbus", 0) as plant, ExitStack() as exits:
        before, plc = inputs_of(plant), exits.enter_context(plant.connect())
        for _ in range(1000):
            function = chance.choice([1, 2, 3, 4, 5, 6, 15, 16, 23, chance.randrange(256)])
            request = bytes([function]) + chance.randbytes(chance.choice([0, 3, 4, 5, 9, 11, 252]))
            assert ask(plc, request.hex())[:2] == f"{function | 0x80:02x}"
        for start in (b"GET / HTTP/1.1\r\n", b"\0\0\0\0\xff\xff\1", b"\0\0\0\0\0\1\1"):
            with plant.connect() as other:
                other.sendall(start)
                assert is_closed(other)
        with plant.connect() as other:
            other.sendall(frame(bytes.fromhex("05 0000 ff00"))[:-1])
        idle = [exits.enter_context(plant.connect()) for _ in range(MAX_CONNECTIONS)]
        assert is_closed(idle[0])
        assert ask(plc, "01 0000 0001") == "010100"
        assert inputs_of(plant) == before
        assert plant.end()["ok"]
    assert len(plant.log.read_text().splitlines()) < 100
    assert "messages were left out" in plant.log.read_text()


def test_a_silent_plc_and_a_silent_plant(conveyor, tmp_path):
    options = ["--modbus", "127.0.0.2:0", "--allow", "127.0.0.3,127.0.0.4", "--modbus-watchdog", 0.3]
    with serving(tmp_path, conveyor, *options) as plant, plant.connect("127.0.0.4") as display:
        with plant.connect("127.0.0.5") as stranger:
            assert is_closed(stranger)
        with plant.connect("127.0.0.3") as plc:
            assert ask(plc, "05 0000 ff00") == "050000ff00"
            until(lambda: ask(display, f"02 {9002:04x} 0001") == "020101")
            until(lambda: ask(display, "01 0000 0001") == "010100")
            until(lambda: ask(display, f"04 {9006:04x} 0002") == "040400000001")

            plant.process.send_signal(signal.SIGSTOP)
            until(lambda: ask(display, "01 0000 0001") == "810b")
            assert ask(plc, "05 0000 ff00") == "850b"
            plant.process.send_signal(signal.SIGCONT)
            assert until(lambda: ask(display, "01 0000 0001").removeprefix("810b")) == "010100"
        (alarm,) = plant.end()["alarms"]
    assert alarm["kind"] == "watchdog"
    assert "127.0.0.3 was silent for 0.3 s" in alarm["message"]
