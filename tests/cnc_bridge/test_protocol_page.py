"""The protocol page and the example client, held against the real thing."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import plantsim
from cnc_bridge.protocol import ErrorCode

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "protocol.md").read_text("utf-8")
SLIDE = ROOT / "examples" / "slide.yaml"


@pytest.fixture
def tiny_plant():
    with plantsim.Simulation(plantsim.load_scene(SLIDE), "kinematics") as simulation:
        yield simulation


def test_the_bytes_on_the_page_are_the_real_ones(open_wire):
    (listing,) = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)
    frames, wire = listing.split("\n\n"), open_wire()
    assert [frame[0] for frame in frames] == [">", "<", ">", "<"]
    with wire.socket.makefile("rb") as stream:
        for frame in frames:
            shown = " ".join(byte for line in frame.splitlines() for byte in line[2:45].split())
            if frame[0] == ">":
                wire.socket.sendall(bytes.fromhex(shown))
            else:
                header = stream.read(4)
                received = (header + stream.read(int.from_bytes(header, "big"))).hex(" ")
                assert re.fullmatch(re.sub(r"\.\.$", ".*", shown), received), received


def test_the_peer_example_runs(tiny_server, capsys):
    _, example = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(example.replace("9750", str(tiny_server.address[1])), {})
    assert capsys.readouterr().out.startswith("blocked after")


def test_every_error_code_is_on_the_page():
    assert [code for code in get_args(ErrorCode) if f"`{code}`" not in PAGE] == []


def test_the_c_client_drives_a_served_plant(tmp_path):
    if not shutil.which("cc"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no C compiler: apt install gcc libc6-dev")
    client, source = tmp_path / "client", ROOT / "examples" / "client.c"
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", source, "-o", client], check=True)
    serve = [sys.executable, "-m", "plantsim", "serve", SLIDE, "--port", "0", "--once", "--mode", "kinematics"]
    environment = os.environ | {"PLANTSIM_TOKEN": "a shared secret"}
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            command = [client, *server.stdout.readline().split()[-1].split(":")]
            refused, served = (
                subprocess.run(command, capture_output=True, text=True, timeout=60, env=each)
                for each in ({"PLANTSIM_TOKEN": "a wrong guess"}, environment)
            )
            assert (refused.returncode, refused.stderr) == (1, "refused: the token is wrong\n")
            # The carriage is 100 mm long, the barrier is at 300.5 mm, and each cycle adds 1 mm.
            assert (served.returncode, served.stdout) == (0, "blocked at x = 251.0 mm after 2.52 s\n")
            server.communicate(timeout=60)
            assert server.returncode == 0
        finally:
            server.kill()
