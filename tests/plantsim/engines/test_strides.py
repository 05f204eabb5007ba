"""What kinematics mode foresees, on whole plants: lifts, chains, rollers, pushers, jaws and a gripped bar."""

import numpy as np
import pytest

from plantsim import load_scene, run
from plantsim.engines.kinematic import KinematicEngine
from plantsim.running import demo_job

PLANTS = {"drill-saw-line": {"job": demo_job(), "duration": 28}, "sorting-conveyor": {"duration": 6}}


@pytest.mark.parametrize("name", PLANTS)
def test_looking_ahead_changes_nothing(name, monkeypatch):
    steps, step = [], KinematicEngine.step
    monkeypatch.setattr(KinematicEngine, "step", lambda engine: steps.append(step(engine)))

    def history(shortcuts, singly):
        def observe(simulation):
            simulation.observers.append(lambda: rows.append([*simulation.values.values()]))
            simulation.step_observers += [lambda: None] * singly

        rows, scene = [], load_scene(name, {"shortcuts": shortcuts})
        steps.clear()
        result = run(scene, mode="kinematics", in_process=True, _observe=observe, **PLANTS[name])
        return result, np.array(rows), len(steps)

    (result, rows, few), (stepped, _, _), (full, full_rows, many) = (
        history(*way) for way in ((True, False), (True, True), (False, False))
    )
    assert (result.trace, result.parts) == (stepped.trace, stepped.parts)  # an observer changes no digit
    assert np.abs(rows - full_rows).max() < 2e-9  # the last digit that a signal has
    places, full_places = (np.array([part.position for part in each.parts]) for each in (result, full))
    assert np.abs(places - full_places).max() < 1e-6  # mm; rounding over 30,000 steps
    assert few < 0.8 * many
