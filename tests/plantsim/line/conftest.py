import pytest

import plantsim


@pytest.fixture
def make(fast):
    """Runs a job on the bundled line. `watch` is called after each cycle, and may press an operator's buttons."""

    def run(job, stock=(), mode="kinematics", watch=None, **overrides):
        def observe(simulation):
            if watch:
                simulation.observers.append(lambda: watch(simulation))

        scene = plantsim.load_scene("drill-saw-line", fast | overrides)
        return plantsim.run(scene, job=job, stock=stock, mode=mode, in_process=True, _observe=observe)

    return run


@pytest.fixture
def made_right():
    def check(result, count):
        assert result.alarms == ()
        assert [piece.faults for piece in result.pieces] == [()] * count
        assert all(len(piece.holes) == piece.ordered_holes for piece in result.pieces)
        assert all(len(piece.slots) == piece.ordered_slots for piece in result.pieces)
        assert all(part.taken_by for part in result.parts)
        assert result.ok

    return check
