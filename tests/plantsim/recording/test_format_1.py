"""format-1.mcap is the shop in physics mode, as released. Every later version must open it, so never remake it."""

from math import pi
from pathlib import Path

import pytest
from pytest import approx

from plantsim.capture.recipe import read_recipe
from plantsim.recording.reader import open_recording
from plantsim.recording.replay import Replay
from plantsim.recording.summary import summarise

PLATE, HOLE, KERF = (7850e-9 * volume for volume in (1000 * 200 * 20, pi * 10**2 * 20, 3 * 200 * 20))  # kg


@pytest.fixture
def stored():
    with open_recording(Path(__file__).with_name("format-1.mcap")) as recording:
        yield recording


def test_it_opens_whole(stored):
    summary = summarise(stored)
    assert (summary["format"], summary["scene"], summary["elapsed_s"], summary["warnings"]) == (1, "shop", 0.62, [])
    assert (summary["alarms"], stored.result) == ({"collision": 1, "interrupted": 1}, {"format": 1, "ok": False})
    cycles = list(stored.cycles())
    assert len(cycles) == 63 and cycles[61].actions == ("halt", "reset") and cycles[62].snapshot.time == 0.02
    assert cycles[1].actions == ({"drill.run": True, "saw.run": True, "in.request": True},)
    assert [(event.time, event.nodes) for event in cycles[57].alarms] == [(0.567, ("probe", "wall"))]
    assert list(read_recipe(stored.origin()).scene().nodes) == [node.name for node in stored.layout.nodes]


def test_it_replays(stored):
    replay = Replay(stored)

    def at(elapsed):
        replay.seek(elapsed)
        return replay.snapshot(contacts=True)

    assert at(0.58).colliding == {"probe", "wall"} and "bar_1" not in at(0.6).parts
    pieces = [at(0.5).parts[name].form for name in ("plate.1", "plate")]
    assert sum(form.mass for form in pieces) == approx(PLATE - HOLE - KERF, abs=1e-3)
    assert [(cut.radius, cut.pose[0, 3]) for cut in pieces[0].cuts] == [approx((0.01, -0.3), abs=1e-6)]
    drilling = at(0.2)
    assert (drilling.values["z.position"], drilling.joints["drill_tip"]) == (2.5, approx(0.0025))
    assert len(drilling.parts["plate"].cutting) == 1 and drilling.parts["bar_1"].to_world[1, 3] == approx(0.8)
    assert sum(each.force[2] for each in drilling.contacts if each.part == "plate") == approx(PLATE * 9.81, abs=0.1)
    times, values = replay.history("out.take", 0, 1)
    assert (times.tolist(), values.tolist()) == ([0, 0.59, 0.61, 0.62], [0, 1, 0, 0])
