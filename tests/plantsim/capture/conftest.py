from dataclasses import dataclass
from functools import cache
from math import cos, pi
from pathlib import Path

import pytest

from plantsim import Simulation, load_scene
from plantsim.capture.capture import Capture
from plantsim.capture.layout import layout_of

# Cycles, and the inputs at their end. A setpoint goes there along half a cosine.
PROGRAM = [
    (15, {"hold.close": True, "drill.run": True, "saw.run": True}),
    (20, {"z.setpoint": -3}),
    (10, {"z.setpoint": 25}),
    (10, {"drill.mill": True, "drill.diameter": 12.0, "x.setpoint": 40}),
    (10, {"z.setpoint": 15}),
    (10, {"x.setpoint": 50}),
    (8, {"x.setpoint": 54, "z.setpoint": 14.5}),
    (8, {"z.setpoint": 25}),
    (25, {"feed.setpoint": -2}),
    (5, {}),
]


@dataclass
class Run:
    simulation: Simulation
    layout: object
    trace: list  # of each cycle, read without a capture
    snapshots: list  # likewise, if it was captured


@cache
def _run(mode, captured):
    with Simulation(load_scene(Path(__file__).with_name("cell.yaml")), mode) as simulation:
        run = Run(simulation, layout_of(simulation), [], [])
        if captured:
            capture = Capture(simulation)
            simulation.step_observers.append(lambda: capture.snapshot(contacts=True))
            simulation.observers.append(lambda: run.snapshots.append(capture.snapshot(contacts=True)))
        for cycles, inputs in PROGRAM:
            starts = {name: simulation.values[name] for name in inputs if name.endswith("setpoint")}
            for index in range(1, cycles + 1):
                share = (1 - cos(pi * index / cycles)) / 2
                path = {name: start + (inputs[name] - start) * share for name, start in starts.items()}
                run.trace.append((list(simulation.advance(inputs | path)), dict(simulation.values)))
        return run


@pytest.fixture
def cell(mode):
    """The cell's program, run once for all tests: with a capture in every step and cycle, or with none."""
    return lambda captured=True: _run(mode, captured)
