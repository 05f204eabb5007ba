"""The validation suite uses scene files and the public API, and nothing else."""

import os
from pathlib import Path

import numpy as np
import pytest

from plantsim import Simulation, load_scene

SCENES = Path(__file__).parent / "scenes"
PAGE = Path(__file__).parents[2] / "docs" / "validation.md"
ENGINES = os.environ.get("PLANTSIM_VALIDATE", "").split()  # `tools/validate` names those that take every case
# With MuJoCo, CI has time for only the first case of each name. All but these are long tests.
QUICK = {"free_fall", "sliding_distance", "long_bar_askew", "rolling_cylinder", "rebound_beside_a_clamp", "resonance"}
QUICK |= {"skidding_ball", "stiffness_and_damping", "heavy_on_light", "slip_limit", "quadrant_glitch", "round_at_rest"}


@pytest.fixture(params=ENGINES or ["pybullet", "mujoco"])
def engine(request):
    return request.param


@pytest.hookimpl(tryfirst=True)  # before tests are chosen by their marks
def pytest_collection_modifyitems(items):
    seen, kept = set(), []
    for item in items:
        if not ENGINES and item.path.parent == SCENES.parent and item.callspec.params["engine"] == "mujoco":
            name = item.originalname.removeprefix("test_")
            if name in seen:
                continue
            seen.add(name)
            if name not in QUICK:
                item.add_marker(pytest.mark.long)
        kept.append(item)
    items[:] = kept


class Experiment(Simulation):
    def run(self, seconds, changes=None):
        for index in range(round(seconds / self.cycle)):
            self.advance(None if index else changes)

    def track(self, name, seconds, changes=None, frame=None):
        """A node's position after each cycle."""
        positions = []
        for index in range(round(seconds / self.cycle)):
            self.advance(None if index else changes)
            positions.append(self.at(name, frame))
        return np.array(positions)

    def at(self, name, frame=None):
        """In mm, in the world or in another node's frame."""
        pose = self.world_pose(name)
        return 1000 * (np.linalg.inv(self.world_pose(frame)) @ pose if frame else pose)[:3, 3]


@pytest.fixture
def scene(engine):
    opened = []

    def start(name, hooks=None, **overrides):
        opened.append(Experiment(load_scene(SCENES / f"{name}.yaml", overrides), engine=engine, hooks=hooks))
        return opened[-1]

    yield start
    for experiment in opened:
        experiment.close()
    assert [alarm.message for experiment in opened for alarm in experiment.alarms] == []


@pytest.fixture
def compare(record_property, engine):
    """Checks a figure, and notes it for `tools/validate`. The limit is a share of the true value, or else `by`."""

    def check(case, against, expected, measured, unit, share=0.01, by=None):
        error = measured - expected
        shown = (
            (f"{error / expected:+.2%}", f"{share:.0%}") if by is None else (f"{error:+.3f} {unit}", f"{by:g} {unit}")
        )
        record_property(engine, (case, against, f"{expected:.5g} {unit}".strip(), *shown))
        assert abs(error) <= (share * abs(expected) if by is None else by), f"{case}: {measured} for {expected}"
        assert ENGINES or f"| {case} |" in PAGE.read_text(encoding="utf-8")

    return check
