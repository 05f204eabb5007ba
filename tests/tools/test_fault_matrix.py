"""The matrix must be able to find a defect."""

import importlib
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from cnc_bridge.emulator import sorter
from plantsim.devices.faults import Fault

TOOLS = Path(__file__).resolve().parents[2] / "tools"


@pytest.fixture
def matrix(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    return importlib.import_module("matrix.trial"), importlib.import_module("matrix.judge")


def tried(trial, fault=None):
    with trial.session:
        if fault:
            trial.simulation.inject(fault)
        trial.run(lambda: None)
    return trial


def test_it_forks_a_run_for_each_case_and_counts_the_verdicts():
    arguments = ["jammed (belt|pusher_1)", "--plant", "sorter", "--mode", "kinematics", "--moments", "1"]
    done = subprocess.run([sys.executable, TOOLS / "fault_matrix.py", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "conveyor_stalled" in done.stdout and "pusher_1.extended" in done.stdout
    assert done.stdout.split()[-6:] == ["all", "2", "0", "0", "0", "0"]


def test_a_controller_that_leaves_the_belt_running_is_a_defect(matrix, monkeypatch):
    trial, judge = matrix
    monkeypatch.setattr(sorter.Sorter, "stop", lambda _: iter(()))
    fault = Fault("stuck", "encoder")
    outcome, text = judge.verdict(tried(trial.Trial("sorter", "kinematics"), fault), fault, None)
    assert outcome == judge.DEFECT
    assert "belt.running is still true" in text


@pytest.mark.long
def test_its_gauges_find_a_bad_piece_that_inspection_has_passed(matrix):
    trial, judge = matrix
    fault = Fault("delay", "drill_o_probe", {"by": 0.04})  # 0.8 mm
    clean, spoilt = (tried(trial.Trial("line", "kinematics"), each) for each in (None, fault))
    assert judge.verdict(spoilt, fault, clean)[0] == judge.CAUGHT
    passed = tuple(replace(piece, ok=True) for piece in spoilt.result.pieces)
    spoilt.result = replace(spoilt.result, ok=True, pieces=passed)
    assert judge.verdict(spoilt, fault, clean) == (judge.DEFECT, "called good: no pin passes on face v at x 300, y 60")
