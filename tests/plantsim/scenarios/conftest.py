from itertools import count
from pathlib import Path
from textwrap import dedent

import pytest

from plantsim import load_scenario, run_scenario

CELL = Path(__file__).with_name("cell.yaml")
# 10 mm a cycle: the barrier is blocked from 0.21 s, and clear again from 0.31 s. The ram stands from 0.4 s.
PASS = "{script: [{at: 0.1, ramp: x.setpoint, to: 300, in: 0.3}]}"


@pytest.fixture
def cell():
    return CELL


@pytest.fixture
def write(tmp_path):
    """A scenario's file. `text` begins in line 6."""
    numbers = count()

    def make(text, controller=PASS, mode="kinematics", limit=1, scene=CELL):
        path = tmp_path / f"case{next(numbers)}.yaml"
        head = f"format: 1\nscene: {scene}\nmode: {mode}\ntime_limit: {limit}\ncontroller: {controller}\n"
        path.write_text(head + dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return make


@pytest.fixture
def play(write):
    def run(text, overrides=None, function=None, **head):
        return run_scenario(load_scenario(write(text, **head), overrides), controller=function)

    return run


@pytest.fixture
def failure():
    """The one check that has failed."""

    def only(verdict):
        assert not verdict.passed
        assert len(verdict.failures) == 1, verdict
        return verdict.failures[0]

    return only
