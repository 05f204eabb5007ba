"""What a hole costs in a piece with many, from the reading of its order to its STL file and its report.

The holes and the two saw cuts are taken out of the bar directly. A line spends seconds moving to each hole, at a cost
that would hide what is looked for here.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.transform import along, translation
from plantsim.machining.parting import Parting
from plantsim.machining.stock import MM
from plantsim.running import DEMO_SCENE, demo_job
from plantsim.session import Session

FEW, MANY = 300, 3000
MOST_RATIO = 1.0
_REPEATS = 3  # of the few, before the many and again after them, since the machine's speed drifts
LENGTH, DIAMETER, ROWS = 11000, 12, (70, 100, 130, 160, 190, 220)  # mm, in the web of an IPE 300
_QUANTITY_LINE, _LENGTH_LINE = 7, 10  # of the DSTV file, from 0

T = TypeVar("T")


def write_order(folder: Path, holes: int) -> Path:
    head = demo_job()[0].read_text().partition("\nBO")[0].splitlines()
    head[_QUANTITY_LINE], head[_LENGTH_LINE] = "  1", f"  {LENGTH}"
    places = ((x, y) for x in np.linspace(100, LENGTH - 100, holes // len(ROWS)) for y in ROWS)
    lines = [f"  v {x:.2f}u {y:.2f} {DIAMETER:.2f} 0.00" for x, y in places]
    (path := folder / "perforated.nc1").write_text("\n".join([*head, "BO", *lines, "EN", ""]))
    return path


def machine(session: Session) -> None:
    simulation, job = session.simulation, session.order.job
    assert job
    workshop, (planned,) = simulation.rig.workshop, job.bars
    ((piece, offset),) = planned.pieces
    workshop.lay(bar := workshop.stock.popleft(), simulation.scene.steel, translation((4.3, 0, 0)))
    (part,) = workshop.workpieces
    for hole in piece.holes:
        centre = np.array(((offset + hole.x) / MM, hole.y / MM, bar.section.width / 2))
        workshop.remove(part, Cylinder(hole.diameter / 2 / MM, 0.04, pose=along(np.array((0.0, 0.0, 1.0)), centre)))
        for _ in range(10):  # so that the recorder sees each hole come
            simulation.advance()
    for cut in planned.cuts:
        (rest,) = (each for each in workshop.workpieces.values() if each.part.name == part.name)
        workshop.split(Parting(rest, Box((job.line.kerf / MM, 2, 2), pose=translation((cut.x_at(0) / MM, 0, 0)))))


def measure(holes: int) -> dict[str, float]:
    """Gives each phase's ms of processor time for each hole."""
    spent = {}

    def timed(phase: str, work: Callable[[], T]) -> T:
        start = time.process_time()
        outcome = work()
        spent[phase] = (time.process_time() - start) * 1000 / holes
        return outcome

    with tempfile.TemporaryDirectory() as name:
        order, out = write_order(Path(name), holes), Path(name) / "out"
        with timed("Order", lambda: Session(DEMO_SCENE, order, (), "kinematics", out, None)) as session:
            session.report_later = True
            timed("Machining", lambda: machine(session))
            result = timed("Inspection, STL", session.finish)
            failure = timed("Report", lambda: session.write_report(result))
    if failure or not result.ok or len(result.pieces[0].holes) != holes:
        cause = failure or result.alarms or result.missing or result.pieces[0].faults[:3]
        sys.exit(f"the piece with {holes} holes failed: {cause}")
    return spent | {"All": sum(spent.values())}


def report() -> dict[str, float]:
    """Gives each phase's cost of a hole among many, over that of one among few."""
    print("One recorded piece, in ms of processor time for each hole")
    measure(len(ROWS))  # pays for the imports
    before = [measure(FEW) for _ in range(_REPEATS)]
    many = measure(MANY)
    runs = before + [measure(FEW) for _ in range(_REPEATS)]
    few = {phase: statistics.mean(run[phase] for run in runs) for phase in many}
    print(f"{'Holes':<18}{FEW:>8}{'from':>8}{'to':>8}{MANY:>8}")
    for phase in few:
        times = [run[phase] for run in runs]
        print(f"{phase:<18}{few[phase]:>8.2f}{min(times):>8.2f}{max(times):>8.2f}{many[phase]:>8.2f}")
    return {phase: many[phase] / few[phase] for phase in few}
