"""Ten lines in one scene, against one. Each working line is given the inputs that the CNC gave a line of its own.

They work in step, or each a little behind the one before.

Only the plant's cycles are timed. The cases take turns second by second, so that a drifting machine slows all alike.
"""

import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import plantsim
from cnc_bridge.plant import Value
from plantsim.engines.engine import Mode
from plantsim.geometry.section import Bar
from plantsim.running import DEMO_SCENE, demo_job
from plantsim.timekeeping import short_collections

LINES = 10
MOST_WORKING, MOST_IDLE = 12.0, 1.5  # times the cost of one line
SECONDS = 60.0  # of the demo: the bar is brought in, gripped, measured and drilled
_LAG = 173  # cycles from one line to the next, when they are out of step
_PITCH = 10_000  # mm between lines
_ALIKE = 0.001  # m between where the lines' bars end up; a line that lost its bar would be cheap

Inputs = dict[int, dict[str, Value]]  # by cycle


def record(mode: Mode, seconds: float) -> tuple[Inputs, tuple[Bar, ...]]:
    inputs: Inputs = defaultdict(dict)
    stock: list[Bar] = []

    def listen(plant: plantsim.Simulation) -> None:
        stock.extend(plant.stock)
        plant.before_inputs.append(lambda changes: inputs[round(plant.time / plant.scene.cycle)].update(changes))

    plantsim.run(DEMO_SCENE, job=demo_job(), duration=seconds, mode=mode, in_process=True, _observe=listen)
    return inputs, tuple(stock)


class Hall:
    def __init__(self, lines: int, working: int, mode: Mode, stock: tuple[Bar, ...], lag: int = 0) -> None:
        nodes = [f"  - {{name: line{k}, include: {DEMO_SCENE}, position: [0, {k * _PITCH}, 0]}}" for k in range(lines)]
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "hall.yaml").write_text("\n".join(["format: 1", "nodes:", *nodes, ""]))
            self.plant = plantsim.Simulation(plantsim.load_scene(path), mode, _stock=stock * working)
        self.lags = [line * lag for line in range(working)]
        self.spent = 0.0

    def play(self, inputs: Inputs, cycles: range) -> None:
        named = [
            {_on_line(name, k): value for k, lag in enumerate(self.lags) for name, value in inputs[cycle - lag].items()}
            for cycle in cycles
        ]
        start = time.process_time()
        for changes in named:
            self.plant.advance(changes)
        self.spent += time.process_time() - start

    @property
    def places(self) -> list[float]:
        return [part.position[0] for part in self.plant.parts]

    def check(self, wanted: list[float]) -> None:
        if self.plant.alarms:
            sys.exit(f"a line has failed: {self.plant.alarms[0].message}")
        found = sorted(self.places)
        pairs = zip(found, sorted(wanted), strict=False)
        if not wanted or len(found) != len(wanted) or any(abs(a - b) > _ALIKE for a, b in pairs):
            sys.exit(f"the lines have not done the same work: their parts lie at x = {found}, and not {wanted}")


def _on_line(signal: str, line: int) -> str:
    return signal if signal.startswith("plant.") else f"line{line}_{signal}"


def ratios(mode: Mode, seconds: float) -> list[float]:
    """A line that lags does less in the time, and is compared with what one line has cost by then."""
    inputs, stock = record(mode, seconds)
    one = Hall(1, 1, mode, stock)
    halls = [Hall(LINES, working, mode, stock, lag) for working, lag in ((LINES, 0), (LINES, _LAG), (1, 0))]
    turn = round(1 / one.plant.scene.cycle)
    alone: list[tuple[float, list[float]]] = []  # after each cycle: the cost so far, and where the parts lie
    with short_collections():  # one full collection, of all four plants, would cost half as much as a line's run
        for first in range(0, round(seconds) * turn, turn):
            for cycle in range(first, first + turn):
                one.play(inputs, range(cycle, cycle + 1))
                alone.append((one.spent, one.places))
            for hall in halls:
                hall.play(inputs, range(first, first + turn))
    found = []
    for hall in halls:
        costs, places = zip(*(alone[-1 - lag] for lag in hall.lags), strict=True)
        hall.check([place for each in places for place in each])
        hall.plant.close()
        found.append(hall.spent / mean(costs))
    one.plant.close()
    print(f"{mode:<12}{one.spent:>12.2f}{found[0]:>16.1f}{found[1]:>20.1f}{found[2]:>18.2f}", flush=True)
    return found


def report(seconds: float = SECONDS) -> bool:
    print(f"{LINES} lines in one scene, over the demo's first {seconds:g} s, in processor time")
    print(f"{'Mode':<12}{'One line, s':>12}{'In step, times':>16}{'Out of step, times':>20}{'Nine idle, times':>18}")
    found = [ratios(mode, seconds) for mode in ("kinematics", "physics")]
    return all(max(working) <= MOST_WORKING and resting <= MOST_IDLE for *working, resting in found)
