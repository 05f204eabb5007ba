"""How `serve` starts and ends an adapter's process."""

import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import plantsim
from cnc_bridge import BridgeError, Client
from cnc_bridge.adapters.linuxcnc.isolation import isolated
from cnc_bridge.adapters.notices import BURST, Notices
from plantsim.cli import main

SCENE = """\
format: 1
nodes: [{name: ram, joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [100, 100, 100]}]}]
devices: [{name: x, type: axis, joint: ram}]
"""
TOY = """\
import json, os, signal
from dataclasses import dataclass
from cnc_bridge.adapters.adapter import Adapter
from cnc_bridge.errors import InputError
from cnc_bridge.peer import Peer
from cnc_bridge.protocol import BridgeError

@dataclass(frozen=True)
class Toy(Adapter):
    name, module = "toy", "toy_adapter"
    act: str = ""
    secret: str = ""

async def run(settings, parent):
    if settings.act == "refuse":
        raise InputError("no good", "toy.txt", 3)
    if settings.act == "vanish":
        os._exit(7)
    if settings.act in ("lose", "miss"):
        parent.ready("nowhere")
        await parent.stopping.wait()
        raise BridgeError("connection_lost", "gone") if settings.act == "lose" else ConnectionRefusedError()
    served = parent.served
    with Peer(served.host, served.port, name="toy", token=served.token):
        os.kill(os.getpid(), signal.SIGINT)
        parent.warn("a warning")
        parent.ready(str(os.getpid()))
        verdict = await parent.verdict()
        print(json.dumps([verdict.text, parent.stopping.is_set(), os.nice(0), settings.secret]), flush=True)
"""


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "ram.yaml").write_text(SCENE)
    return tmp_path / "ram.yaml"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "toy_adapter.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("toy_adapter").Toy
    del sys.modules["toy_adapter"]


def serve(scene, adapter, act, **options):
    """`act` is given the plant's port and the adapter's address, and the run ends when it returns."""
    stop, addresses = threading.Event(), {}

    def listening(host, port):
        act(port, addresses[adapter.name])
        stop.set()

    hooks = {"stop": stop, "listening": listening, "adapter_listening": addresses.__setitem__}
    return plantsim.serve(scene, port=0, mode="kinematics", adapters=[adapter], **hooks, **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_an_adapter_gets_in_and_hears_the_verdict(scene, toy, capfd):
    pids, told = [], []

    def act(port, pid):
        pids.append(pid)
        for part in ("cmdline", "environ"):
            assert b"sesame" not in Path(f"/proc/{pid}/{part}").read_bytes()
        with pytest.raises(BridgeError) as refusal:
            Client(port=port)
        assert refusal.value.code == "denied"

    result = serve(scene, toy(secret="sesame"), act, token="open sesame", allow=["127.0.0.9"], tell=told.append)
    assert (result.ok, result.warnings, is_running(pids[0])) == (True, ("toy: a warning",), False)
    assert "127.0.0.1" in told[0]
    out, err = capfd.readouterr()
    assert (out, json.loads(err)) == ("", ["OK", True, min(os.nice(0) + 10, 19), "sesame"])


@pytest.mark.parametrize(
    ("act", "error"), [("refuse", "toy.txt:3: no good"), ("vanish", "ended with status 7 before it was ready")]
)
def test_an_adapter_that_cannot_start_is_bad_input(scene, toy, act, error):
    threads = threading.active_count()
    with pytest.raises(plantsim.InputError, match=error):
        serve(scene, toy(act), lambda *_: pytest.fail("it was said to listen"))
    assert threading.active_count() <= threads


@pytest.mark.parametrize("controlled", [False, True])
def test_its_death_is_one_alarm(scene, toy, controlled):
    def act(port, pid):
        os.kill(int(pid), signal.SIGKILL)
        wait_until(lambda: not Path(f"/proc/{pid}").exists())
        if controlled:
            with Client(port=port) as client:
                wait_until(lambda: client.cycle({}).values["plant.alarm"])

    result = serve(scene, toy(), act)
    assert [(alarm.kind, alarm.message) for alarm in result.alarms] == [
        ("adapter", "the toy adapter was ended by signal 9")
    ]


@pytest.mark.parametrize("act", ["lose", "miss"])
def test_to_lose_a_plant_that_ends_is_no_failure(scene, toy, capfd, act):
    assert serve(scene, toy(act), lambda *_: None).ok
    assert capfd.readouterr() == ("", "")


def test_it_does_not_outlive_a_killed_plant(scene):
    command = [sys.executable, "-m", "plantsim", "serve", scene, "--mode", "kinematics", "--port", "0", "--modbus", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as plant:
        try:
            assert plant.stdout.readline().startswith("listening on 127.0.0.1:")
            assert plant.stdout.readline().startswith("modbus listening on 127.0.0.1:")
        finally:
            plant.kill()
        assert plant.communicate(timeout=60) == ("", "")  # the adapter holds standard error open while it lives


@pytest.mark.parametrize("flag", ["--modbus", "--opcua"])
def test_beyond_loopback_a_token_is_no_protection(scene, flag):
    """In a network namespace that has nothing but loopback."""
    flags = ["--mode", "kinematics", "--port", "0", "--json", flag, "0.0.0.0:0"]
    try:
        command = isolated([sys.executable, "-m", "plantsim", "serve", scene, *flags], keep=[scene])
    except OSError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    token = {"PLANTSIM_TOKEN": "for the native protocol"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=os.environ | token)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--allow" in json.loads(done.stdout)["error"]["cause"]


def test_a_port_in_use_is_one_line(scene, capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", str(scene), "--mode", "kinematics", "--port", "0", "--modbus", str(port)]) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert f"Modbus: cannot listen on 127.0.0.1:{port}: the port is in use" in err


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        (["--modbus"], "install plantsim with the extra [modbus]"),
        (["--modbus-map", "map.yaml"], "--modbus-map needs --modbus"),
        (["--owner", "modbus"], "give a party and its inputs"),
        (["--owner", "a=x.*", "--owner", "b=x.enable"], "cannot belong to both"),
        (["--modbus", "127.0.0.2"], "an address is PORT, HOST:PORT"),
        (["--modbus", "--modbus-watchdog", "0.001"], "from 0.05 to 3600 s"),
        (["--watchdog", "1e6"], "watchdog"),
        (["--allow", "plc"], "is no address or network"),
        (["--token-file", "no-such-token"], "no such file"),
    ],
)
def test_bad_flags(scene, capsys, monkeypatch, flags, error):
    monkeypatch.setitem(sys.modules, "pymodbus", None)
    monkeypatch.setattr("plantsim.serving._wait_until_ready", lambda *_: pytest.fail("it has started"))
    assert main(["serve", str(scene), "--mode", "kinematics", "--port", "0", *flags]) == 2
    assert error in capsys.readouterr().err


def test_control_gives_its_token(write_part, tmp_path, capsys):
    (tmp_path / "token").write_text("open sesame\r\n")

    def listening(host, port):
        stop.set()
        command = ["control", "drill-saw-line", "--job", str(write_part()), "--port", str(port)]
        assert main(command) == 2
        assert "token" in capsys.readouterr().err
        assert main([*command, "--token-file", str(tmp_path / "token")]) == 2
        assert "token" not in capsys.readouterr().err  # it is let in, and finds the wrong plant

    stop = threading.Event()
    (tmp_path / "ram.yaml").write_text(SCENE)
    plantsim.serve(tmp_path / "ram.yaml", port=0, token="open sesame", stop=stop, listening=listening)


def test_notices_are_limited_and_counted():
    said, now = [], [0.0]
    notices = Notices(said.append, lambda: now[0])
    for line in ["again"] * 5 + [str(number) for number in range(100)]:
        notices(line)
    assert said == ["again", "4 more messages were left out", *map(str, range(BURST - 1))]
    now[0] += 1
    notices("later")
    assert said[-2:] == [f"{101 - BURST} more messages were left out", "later"]
