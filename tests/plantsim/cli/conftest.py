import subprocess
import sys

import pytest

from plantsim import run
from plantsim.cli import main

FALL = """\
format: 1
name: fall
nodes:
  - {name: table, position: [0, 0, -50], color: "#20c020", shapes: [{box: [1000, 1000, 100]}]}
  - {name: ball, free: true, position: [0, 0, 1000], mass: 2, color: "#e020e0", shapes: [{sphere: 150}]}
  - {name: ram, joint: {type: prismatic, axis: [1, 0, 0]}, position: [400, 0, 100], shapes: [{box: [50, 50, 50]}]}
devices:
  - {name: x, type: axis, joint: ram}
views:
  side: {eye: [0, -3500, 550], target: [0, 0, 550]}
"""


@pytest.fixture(scope="session")
def fall(tmp_path_factory):
    """A magenta ball that falls 850 mm onto a green table, which takes 0.42 s."""
    path = tmp_path_factory.mktemp("scene") / "fall.yaml"
    path.write_text(FALL)
    return path


@pytest.fixture(scope="session")
def recorded(fall, tmp_path_factory):
    """The folder of a run of that scene for 0.5 s."""
    folder = tmp_path_factory.mktemp("recorded")
    assert run(fall, duration=0.5, out=folder).ok
    return folder


@pytest.fixture
def command(capsys):
    """Runs the command in this process, which saves loading it anew."""

    def call(*arguments):
        status = main(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return call


@pytest.fixture
def start():
    processes = []

    def spawn(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        processes.append(subprocess.Popen([sys.executable, "-m", "plantsim", *map(str, arguments)], **options))
        return processes[-1]

    yield spawn
    for process in processes:
        process.kill()
        process.communicate()
