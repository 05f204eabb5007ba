"""`signals`, `force`, `release` and `ping`, against a real server."""

import csv
import json
import socket
import subprocess
import sys

import pytest

from cnc_bridge import Client
from cnc_bridge.access import Access
from cnc_bridge.server import ServerThread
from plantsim import Simulation, load_scene
from plantsim.cli.ping import round_trips

SCENE = """
format: 1
nodes: [{name: ram, joint: {type: prismatic, axis: [1, 0, 0], start: 30}, shapes: [{box: [50, 50, 50]}]}]
devices:
  - {name: x, type: axis, joint: ram}
  - {name: eye, type: light_barrier, from: [500, -100, 0], to: [500, 100, 0]}
aliases: {"=A1+B2": eye.blocked}
"""
TOKEN = "a-token-of-some-length"


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "cell.yaml").write_text(SCENE)
    return tmp_path / "cell.yaml"


@pytest.fixture
def served(scene, monkeypatch):
    monkeypatch.setenv("PLANTSIM_TOKEN", TOKEN)
    with (
        Simulation(load_scene(scene), "kinematics") as plant,
        ServerThread(plant, "127.0.0.1", 0, access=Access(TOKEN)) as server,
        Client(*server.address, token=TOKEN, name="cnc") as controller,
    ):
        yield controller, ("--port", server.address[1])


def answer(done, status=0):
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_signals_are_forced_and_released_beside_a_controller(command, served):
    controller, at = served
    forced = {"eye.blocked": True, "x.speed": 12.5}
    assert answer(command("force", "=A1+B2=on", "x.speed=1.25e1", *at, "--json"))["forced"] == forced
    assert controller.cycle({"x.speed": 7}).values["eye.blocked"] is True
    assert command("force", *at).stdout.splitlines()[1:] == [
        "  eye.blocked  true  (else false)",
        "  x.speed      12.5  (else 7)",
    ]
    [speed] = answer(command("signals", *at, "--signal", "x.sp*", "--json"))["signals"]
    assert (speed["value"], speed["forced"], speed["owner"]) == (12.5, True, "cnc")
    released = answer(command("release", "=A1+B2", "x.enable", *at, "--json"))
    assert (released["released"], released["warnings"]) == (["eye.blocked"], ["x.enable was not forced"])
    assert controller.cycle().values["eye.blocked"] is False
    assert command("release", "--all", *at).stdout == "Released x.speed\nNothing is forced\n"
    assert " 7 cnc Of profile moves" in " ".join(command("signals", *at, "--signal", "x.speed").stdout.split())


def test_one_bad_force_refuses_them_all(command, served):
    _, at = served
    for bad, cause in {
        "x.sped=1": "did you mean 'x.speed'",
        "x.speed=-1": "at least 0",
        "x.speed=true": "a finite number",
        "x.speed=1e999": "a finite number",
        "x.speed=1_0": "a finite number",
        "eye.rises=" + "9" * 30: "a whole number",
        "x.speed": "NAME=VALUE",
        "eye.blocked=0": "two different values",
    }.items():
        assert cause in answer(command("force", "eye.blocked=1", bad, *at, "--json"), 2)["error"]["cause"]
    assert answer(command("force", *at, "--json"))["forced"] == {}
    assert command("release", *at).returncode == 2


def test_the_token_comes_from_a_file_and_is_needed(command, served, monkeypatch, tmp_path):
    _, at = served
    monkeypatch.delenv("PLANTSIM_TOKEN")
    assert "--token-file" in answer(command("force", "x.speed=1", *at, "--json"), 2)["error"]["cause"]
    (tmp_path / "token").write_text(TOKEN + "\n")
    assert answer(command("force", *at, "--token-file", tmp_path / "token", "--json"))["forced"] == {}


def test_ping_tells_who_is_there_and_takes_no_simulated_time(command, served):
    controller, (_, port) = served
    controller.cycle()
    pong = answer(command("ping", f"127.0.0.1:{port}", "--count", 5, "--json"))
    assert (pong["controller"], pong["clock"], pong["time"], pong["count"]) == ("cnc", "lockstep", 0.01, 5)
    assert 0 < pong["round_trip_ms"]["median"] <= pong["round_trip_ms"]["worst"]
    assert controller.cycle().time == 0.02
    slow = command("ping", "--port", port, "--count", 2, "--within", 1e-6)
    assert (slow.returncode, "cnc (lockstep)" in slow.stdout, "FAILED" in slow.stdout) == (1, True, True)


def test_percentiles_are_by_nearest_rank():
    assert round_trips(list(range(200, 0, -1))) == {"median": 100, "p99": 198, "worst": 200}


def test_ping_says_what_is_wrong_with_a_connection(command):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        at = "--port", silent.getsockname()[1], "--timeout", 0.05, "--json"
        assert "refused" in answer(command("ping", *at), 2)["error"]["cause"]
        silent.listen()
        assert "no answer" in answer(command("ping", *at), 2)["error"]["cause"]


def test_the_quick_commands_load_no_numpy(served):
    port = str(served[1][1])
    calls = [["force", "x.speed=1"], ["release", "--all"], ["ping", "--count", "1"], ["signals"]]
    program = (
        "import sys; from plantsim.cli import main;"
        f"assert not any(main([*call, '--port', {port!r}]) for call in {calls}); assert 'numpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], timeout=120).returncode == 0


def test_the_io_list_of_a_scene(command, scene, tmp_path):
    listed = {each["name"]: each for each in answer(command("signals", scene, "--json"))["signals"]}
    with Simulation(load_scene(scene)) as plant:
        assert {name: each["start"] for name, each in listed.items()} == plant.values
    assert [listed["x.speed"][key] for key in ("direction", "type", "unit", "minimum")] == ["input", "float", "mm/s", 0]
    assert "Something lies across" in command("signals", scene, "--signal", "=A1*").stdout
    assert command("signals", scene, "--direction", "output", "--csv", tmp_path / "io.csv").returncode == 0
    rows = {row["name"]: row for row in csv.DictReader((tmp_path / "io.csv").read_text("utf-8-sig").splitlines())}
    assert list(rows) == [name for name, each in listed.items() if each["direction"] == "output"]
    assert (rows["eye.blocked"]["aliases"], rows["eye.blocked"]["start"]) == ("'=A1+B2", "0")


def test_signals_refuses_what_makes_no_sense(command, scene):
    for arguments, cause in (
        ((), "give one thing"),
        ((scene, "--port", 1), "give one thing"),
        ((scene, "--signal", "x.sped"), "did you mean"),
        ((scene, "--signal", "x.speed", "--direction", "output"), "none of those"),
        ((scene, "--csv", scene), "the scene itself"),
    ):
        assert cause in answer(command("signals", *arguments, "--json"), 2)["error"]["cause"]
    assert scene.read_text() == SCENE
