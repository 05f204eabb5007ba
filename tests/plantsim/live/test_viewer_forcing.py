"""Forcing from a viewer, less the window."""

from threading import Event

import pytest

from plantsim import load_scene
from plantsim.live.feed import Feed
from plantsim.live.forcing import FeedForcer
from plantsim.live.hand import Operator
from plantsim.live.operating import operate
from plantsim.recording.recorder import Recorder
from plantsim.rerunning import rerun
from plantsim.simulation import Simulation

PAUSED_VIEWER = """
parent.ready()
remote.clock.step(2)
until(lambda: remote.snapshot().elapsed == 0.02)
remote.forcer.force("cross.position", 5)
until(lambda: "paused, so cross.position is forced only from the next cycle" in remote.status)
remote.forcer.force("cross.position", 10**30)
remote.clock.step(1)
until(lambda: remote.snapshot().unforced == {"cross.position": 0} and remote.status.startswith("Refused"))
assert remote.snapshot().values["cross.position"] == 5
remote.forcer.release(None)
remote.clock.step(1)
until(lambda: not remote.snapshot().unforced)
"""


@pytest.fixture
def unit():
    with Simulation(load_scene("parts/drill-unit"), "kinematics") as simulation:
        yield simulation


def test_the_plants_own_viewer_forces_between_cycles_so_that_the_run_repeats(unit, scripted, tmp_path):
    recorder = Recorder(unit, tmp_path / "recording.mcap")
    assert operate(unit, [PAUSED_VIEWER], Event(), paused=True) == ""
    recorder.close()
    assert unit.force_warnings == ["cross.position was forced to 5.0 from 0.02 s to 0.03 s"]
    assert rerun(tmp_path).verdict == "identical"


def test_a_served_plant_takes_a_force_with_no_cycle_and_a_watcher_only_sees_it(unit, serving, until):
    served = serving(unit)
    watcher = served.watch()
    FeedForcer(served.feed).force("cross.speed", 5)
    until(lambda: "cross.speed" in watcher.snapshot().unforced)
    assert (watcher.snapshot().values["cross.speed"], unit.elapsed, watcher.forcer) == (5, 0, None)


def test_an_order_after_the_end_does_not_reach_the_plant(unit):
    with Feed(unit) as feed:
        feed.freeze()
        FeedForcer(feed).force("cross.speed", 5)
        feed.between_cycles()
    assert unit.forced == {}


def test_the_hand_is_not_misled_by_a_forced_position_and_leaves_a_forced_setpoint_alone(unit):
    notices = []
    hand = Operator(unit, notices.append)
    unit.force("cross.position", 100)
    hand.move("cross", 1, 1)
    for _ in range(50):
        unit.advance(hand.next_inputs())
        assert 0 <= unit.values["cross.setpoint"] <= 1
    assert unit.unforced["cross.position"] == pytest.approx(1)
    unit.force("cross.setpoint", 1)
    hand.move("cross", 9, 1)
    assert (hand.next_inputs(), notices) == ({}, ["Refused: cross has a forced setpoint; release it first"])
