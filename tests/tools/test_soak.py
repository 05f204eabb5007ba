"""Each of the soak's checks can fail."""

import importlib
from pathlib import Path
from types import SimpleNamespace

import pytest

import plantsim
from cnc_bridge import Event


@pytest.fixture
def soak(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "tools")
    return importlib.import_module("soak")


def missed(checks):
    return [name for name, met in checks.items() if not met]


def shift(bars=25, holes=10, wrong=(), lost=(), alarm="duration", seconds=28800):
    names = (f"bar_{bar}.{number}" for bar in range(1, bars + 1) for number in range(4))
    size = {"holes_and_slots": [SimpleNamespace(error=0.01)] * holes, "length": 1.0, "ordered_length": 1.0}
    pieces = [SimpleNamespace(part=name, ok=name not in wrong, faults=(), **size) for name in names if name not in lost]
    return SimpleNamespace(pieces=pieces, alarms=[Event(1.0, alarm, "")], simulated_s=seconds)


@pytest.mark.parametrize(
    ("changes", "word"),
    [
        ({}, None),
        ({"alarm": "collision"}, "alarm"),
        ({"seconds": 28799}, "8 h"),
        ({"bars": 24, "holes": 20}, "At least"),
        ({"holes": 9}, "At least"),
        ({"wrong": ["bar_2.1"]}, "tolerance"),
        ({"bars": 26, "lost": ["bar_2.1"]}, "finished bar"),
    ],
)
def test_the_work_of_a_shift(soak, changes, word):
    names = missed(soak.work_checks(shift(**changes), {"bar_1": 4, "bar_2": 4}, 8))
    assert [word in name for name in names] == ([True] if word else [])


@pytest.mark.parametrize(
    ("leak", "slowing", "drift", "word"), [(0, 0, 0, None), (0, 0, 1, None), (0.1, 0, 0, "Memory"), (0, 0.2, 0, "Cost")]
)
def test_a_leak_or_a_slowing_is_told_from_drift(soak, monkeypatch, capsys, leak, slowing, drift, word):
    """A bar leaves every 4 minutes. `leak` is MB a bar, and the others are shares of the cost over the whole shift."""
    workshop, clock = SimpleNamespace(taken={}, workpieces={}), SimpleNamespace(spent=0.0, pace=1.0)
    plant = SimpleNamespace(observers=[], time=0, rig=SimpleNamespace(workshop=workshop))

    def yardstick():
        clock.spent += clock.pace / 1000
        return clock.pace / 1000

    monkeypatch.setattr(soak, "time", SimpleNamespace(process_time=lambda: clock.spent, monotonic=lambda: clock.spent))
    monkeypatch.setattr(soak, "yardstick", yardstick)
    monkeypatch.setattr(soak, "memory", lambda: 90 + leak * len(workshop.taken))
    (log := soak.Log(28800)).watch(plant)
    for plant.time in range(2, 28801, 2):
        clock.pace = 1 + drift * plant.time / 28800
        clock.spent += clock.pace * (1 + slowing * plant.time / 28800) / 20
        if plant.time % 240 == 100:
            workshop.taken[bar := Path(f"bar_{len(workshop.taken) + 1}")] = "bay"
            workshop.workpieces[bar] = SimpleNamespace(origin=bar.name)
        plant.observers[0]()
    assert len(capsys.readouterr().out.splitlines()) == 9 and len(log.periods) == 8 and len(log.bars) == 120
    assert [word in name for name in missed(soak.endurance_checks(log.periods))] == ([True] if word else [])
    assert missed(soak.endurance_checks(log.periods[:1]))


def test_the_files_of_a_shift(soak, tmp_path):
    (scene := tmp_path / "empty.yaml").write_text("format: 1\nnodes: [{name: floor}]\n")
    result = plantsim.run(scene, duration=0.1, mode="kinematics", out=(out := tmp_path / "out"))
    assert not missed(soak.file_checks(result, out))
    assert len(missed(soak.file_checks(shift(), out))) == 1
    assert len(missed(soak.file_checks(result, tmp_path))) == 2
