"""A plunge that is followed by its joint alone does what full looks would."""

import pytest
from pytest import approx

from plantsim.machining.plunge import Plunge

DRILL = "type: spindle, diameter: 20, run_up: 0.1"
SAW = "type: saw, length: 800, kerf: 3, run_up: 0.1"
STORIES = {
    "a blind hole, pecked": (DRILL, [("z", 12.03), ("z", 17), ("z", 6.01), ("z", 40)], []),
    "a cut, and out between its faces": (SAW, [("z", -3), ("z", 40)], []),
    "the table moves during the cut": (DRILL, [("z", 12.03), ("u", 2), ("z", 40)], ["tool_crash"]),
    "the tool's carriage does": (SAW, [("z", 12.03), ("x", 2), ("z", 40)], ["tool_crash"]),
}


@pytest.mark.parametrize("mode", ["kinematics"])
@pytest.mark.parametrize(("tool", "moves", "alarms"), STORIES.values(), ids=STORIES)
def test_signals_alarms_and_pieces_are_the_same(machine, monkeypatch, tool, moves, alarms):
    looks, full_look = [], Plunge.has_slipped
    monkeypatch.setattr(Plunge, "has_slipped", lambda *given: looks.append(1) or full_look(*given))

    def story(shortcuts):
        looks.clear()
        bench, rows = machine(tool, z=30, more=f"shortcuts: {shortcuts}"), []
        bench.until("hold.holding", {"hold.close": True})
        bench.observers.append(lambda: rows.append(dict(bench.values)))
        for axis, target in moves:
            bench.move(axis, target)
        return rows, bench.alarms, [part.mass for part in bench.parts], len(looks)

    (rows, raised, masses, few), (full_rows, full_raised, full_masses, many) = story("true"), story("false")
    assert (rows, raised) == (full_rows, full_raised)
    assert [alarm.kind for alarm in raised] == alarms
    assert masses == approx(full_masses, rel=1e-12)  # the depths are the same but for rounding
    assert few < many / 4
