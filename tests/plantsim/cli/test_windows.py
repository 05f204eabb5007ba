"""When each command's window opens and goes. What is in it is tested with the window."""

import json
import os
import pty
import select
import signal
import subprocess
from contextlib import suppress

import pytest

import plantsim
from plantsim.cli.arguments import build_parser

SMALL = ("--size", "640x400")


@pytest.fixture
def close_window(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)

    def close(process):
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^plantsim: fall"]
        window = subprocess.run(search, capture_output=True, text=True, timeout=120, check=True).stdout.split()[0]
        assert process.poll() is None
        for _ in range(400):  # a window takes no keys until its first frame is up
            subprocess.run(["xdotool", "windowfocus", window, "key", "ctrl+q"], capture_output=True, timeout=120)
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.3)

    return close


def test_at_a_terminal_the_window_outlasts_the_run(start, fall, close_window):
    ours, theirs = pty.openpty()
    run = start("run", fall, "--duration", 0.1, "--view", *SMALL, stdin=theirs, stdout=theirs)
    os.close(theirs)
    try:
        assert any("the window stays until you close it" in line for line in run.stderr)
        shown = b""
        while b"OK: 0.10 s" not in shown:  # a terminal passes it on in pieces
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 10_000)
        assert close_window(run) == 0
    finally:
        os.close(ours)


def test_serve_says_first_where_it_listens_and_takes_its_window_along(start, fall, close_window):
    server = start("serve", fall, "--port", 0, "--view", "--json", *SMALL)
    assert server.stdout.readline().startswith("listening on 127.0.0.1:")
    server.send_signal(signal.SIGTERM)
    output, errors = server.communicate(timeout=120)
    assert (server.returncode, json.loads(output)["ok"], errors) == (0, True, "")


def test_a_scene_by_hand_ends_with_its_window_and_is_recorded(start, fall, close_window, tmp_path):
    viewer = start("view", fall, "--out", tmp_path, "--mode", "kinematics", "--json", *SMALL)
    assert (close_window(viewer), json.loads(viewer.stdout.read())["ok"]) == (0, True)
    found = plantsim.check(tmp_path)
    assert (found["mode"], found["complete"], found["run_ok"]) == ("kinematics", True, True)


def test_a_replay_ends_with_its_window(start, recorded, close_window):
    viewer = start("view", recorded, "--at", 0.2, *SMALL)
    assert (close_window(viewer), viewer.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("plant.example:1", ("plant.example", 1)),
        ("localhost", ("localhost", 9750)),
        ("[::1]:2", ("::1", 2)),
        ("[::1]", ("::1", 9750)),
        ("::1:3", ("::1", 3)),
    ],
)
def test_an_address_is_read_as_serve_prints_it_or_with_brackets(text, address):
    assert build_parser().parse_args(["view", "--connect", text]).connect == address
