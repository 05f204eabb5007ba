"""Runs a recorded shift on the line, and checks its pieces, its memory and its speed.

The line makes the demo's mitred piece over and over, so that every hour holds the same work, until the shift ends.
Exits with 1 if a check fails.
"""

import argparse
import math
import resource
import statistics
import sys
import tempfile
import time
from array import array
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench import processor, verdict

import plantsim
from plantsim.recording.reader import open_recording
from plantsim.results.folder import REPORT_NAME
from plantsim.running import DEMO_SCENE, demo_job
from plantsim.work_order import read_work_order

HOUR = 3600.0  # s
SHIFT = 8.0  # h
LEAST_PIECES, LEAST_HOLES = 100, 1000  # in a whole shift
MOST_GROWTH = 0.10  # of the memory at the end of the first period
MOST_SLOWING = 0.10  # left for the noise that the yardstick does not take out
LEAST_SHARE = 0.8  # of a core; with less, other work takes the caches, and the yardstick does not feel that
ORDERED = 120  # pieces an hour, which is more than the line makes
STOCK = 12000  # mm
_QUANTITY_LINE = 7  # of the DSTV file, from 0
_YARDSTICK_EVERY = 2.0  # simulated s


@dataclass(frozen=True)
class Period:
    speed: float  # simulated s for each s of processor time
    yardstick: float  # s of processor time
    memory: float  # MB, the most that was resident as a bar left
    share: float  # of a core

    @property
    def cost(self) -> float:
        """In yardsticks, since a shared machine's own speed drifts by more than is looked for here."""
        return 1 / (self.speed * self.yardstick)


def yardstick() -> float:
    start = time.thread_time()
    sum(math.hypot(*divmod(each, 7)) for each in range(2000))
    return time.thread_time() - start


def peak_memory() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def memory() -> float:
    """What is resident now, where the system tells. Growth could hide under an early peak."""
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * resource.getpagesize() / 1e6 if status.exists() else peak_memory()


@dataclass(frozen=True)
class Mark:
    """The moment at which the rest of a bar has left the line."""

    time: float  # simulated s
    bars: int
    spent: float  # s of processor time, but for the yardsticks
    yardsticks: int  # how many have been timed
    memory: float  # MB
    wall: float  # s


class Log:
    """A period runs from the last mark before it to its own last, so it holds whole bars. The first bar is left out."""

    def __init__(self, end: float) -> None:
        self.periods: list[Period] = []
        self.bars: list[str] = []  # those that have left the line
        self._length, self._end, self._taken = min(HOUR, end / 4), end, 0
        self._marks: list[Mark] = []  # of the open period
        self._yardsticks = array("d")
        self._yardstick_sum = 0.0

    def watch(self, simulation: plantsim.Simulation) -> None:
        simulation.observers.append(lambda: self._note(simulation))

    def _note(self, simulation: plantsim.Simulation) -> None:
        now, workshop = simulation.time, simulation.rig.workshop
        if now >= len(self._yardsticks) * _YARDSTICK_EVERY:
            self._yardsticks.append(yardstick())
            self._yardstick_sum += self._yardsticks[-1]
        if now >= self._end - 1e-9:
            self._end = math.inf
            self._close_period()
            print("The shift is over; inspecting", flush=True)
        if len(workshop.taken) == self._taken or self._end == math.inf:
            return
        self._taken, marks = len(workshop.taken), self._marks
        self.bars = [part.name for part in workshop.taken if part.name == workshop.workpieces[part].origin]
        if (bars := len(self.bars)) == (marks[-1].bars if marks else 0):
            return
        if marks and now // self._length > marks[-1].time // self._length:
            self._close_period()
        spent = time.process_time() - self._yardstick_sum
        marks.append(Mark(now, bars, spent, len(self._yardsticks), memory(), time.monotonic()))

    def _close_period(self) -> None:
        if len(self._marks) < 2:
            return
        first, last = self._marks[0], self._marks[-1]
        most = max(mark.memory for mark in self._marks[1:])
        del self._marks[:-1]
        speed = (last.time - first.time) / (last.spent - first.spent)
        usual = statistics.mean(self._yardsticks[first.yardsticks - 1 : last.yardsticks])
        share = (last.spent - first.spent) / (last.wall - first.wall)
        self.periods.append(period := Period(speed, usual, most, share))
        cost = period.cost / self.periods[0].cost
        print(
            f"{last.time / HOUR:>6.2f}{last.bars:>6}{speed:>17.1f}{cost:>15.2f}{most:>8.1f}{share:>11.0%}", flush=True
        )


def write_job(folder: Path, quantity: int) -> Path:
    source = demo_job()[-1]
    lines = source.read_text().splitlines()
    lines[_QUANTITY_LINE] = f"  {quantity}"
    (path := folder / source.name).write_text("\n".join(lines) + "\n")
    return path


def planned_pieces(job: Path) -> dict[str, int]:
    """How many each bar is to give."""
    plan = read_work_order(plantsim.load_scene(DEMO_SCENE), [job], [STOCK]).job
    assert plan
    return {f"bar_{number}": len(bar.pieces) for number, bar in enumerate(plan.bars, 1)}


def work_checks(result: plantsim.Result, due: dict[str, int], hours: float) -> dict[str, bool]:
    """`due` is the pieces of each bar that has left the line. One that is spoiled beyond knowing is in no list."""
    pieces = result.pieces
    holes = [hole for piece in pieces for hole in piece.holes_and_slots]
    alarms = [alarm for alarm in result.alarms if alarm.kind != "duration"]  # the order outlasts the shift
    problems = [f"{alarm.time:.2f} s: {alarm.message}" for alarm in alarms]
    for problem in problems + [f"{piece.part}: {fault}" for piece in pieces for fault in piece.faults]:
        print(problem)
    hole = max((hole.error or 0.0 for hole in holes), default=0.0)
    length = max((abs(piece.length - piece.ordered_length) for piece in pieces), default=0.0)
    print(f"{len(pieces)} pieces and {len(holes)} holes. Worst hole {hole:.3f} mm, worst length {length:.3f} mm")
    least_pieces, least_holes = (math.ceil(each * hours / SHIFT) for each in (LEAST_PIECES, LEAST_HOLES))
    made = Counter(piece.part.partition(".")[0] for piece in pieces)
    return {
        f"{hours:g} h without an alarm": not alarms and result.simulated_s >= hours * HOUR - 1e-6,
        f"At least {least_pieces} pieces and {least_holes} holes": len(pieces) >= least_pieces
        and len(holes) >= least_holes,
        "Every piece in tolerance": bool(pieces) and all(piece.ok for piece in pieces),
        "Every finished bar gave all its pieces": bool(due) and all(made[bar] == count for bar, count in due.items()),
    }


def file_checks(result: plantsim.Result, out: Path) -> dict[str, bool]:
    """A report that fails is only a warning of the run."""
    try:
        with open_recording(out) as recording:
            whole = recording.complete and abs(recording.end - result.simulated_s) < 1e-6
    except plantsim.InputError as error:
        print(error)
        whole = False
    return {"The recording opens, and reaches the end": whole, "There is a report": (out / REPORT_NAME).is_file()}


def endurance_checks(periods: list[Period]) -> dict[str, bool]:
    if len(periods) < 2:
        return {"Two periods to compare, which takes three bars": False}
    first, last = periods[0], periods[-1]
    growth, slowing = max(each.memory for each in periods[1:]) / first.memory - 1, last.cost / first.cost - 1
    if min(first.share, last.share) < LEAST_SHARE:
        print("Other work shared the processor, so the cost may be off either way. Run it again on a quiet machine")
    return {
        f"Memory after the first period {growth:+.1%}, under {MOST_GROWTH:.0%}": growth < MOST_GROWTH,
        f"Cost of the last period {slowing:+.1%}, under {MOST_SLOWING:.0%}": slowing < MOST_SLOWING,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=SHIFT, help="of simulated time (default: %(default)g)")
    parser.add_argument("--mode", choices=("physics", "kinematics"), default="physics")
    parser.add_argument("--in-process", action="store_true", help="run the CNC without TCP")
    parser.add_argument("--out", type=Path, help="a folder in which to keep the recording, the report and the pieces")
    arguments = parser.parse_args()
    hours = arguments.hours
    if not 0.05 <= hours <= 24:
        parser.error("--hours must be from 0.05 to 24")
    log = Log(hours * HOUR)
    print(f"{processor()}: {hours:g} h on the line in {arguments.mode} mode, recorded")
    print(" Hours  Bars  Times real time  Relative cost      MB  Of a core", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        out = arguments.out or Path(folder) / "out"
        job = write_job(Path(folder), math.ceil(ORDERED * hours) + 12)
        try:
            result = plantsim.run(
                DEMO_SCENE,
                job=job,
                stock=[STOCK],
                duration=hours * HOUR,
                mode=arguments.mode,
                in_process=arguments.in_process,
                out=out,
                warn=print,
                _observe=log.watch,
            )
        except plantsim.InputError as error:
            parser.error(str(error))
        peak, written = peak_memory(), sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
        print(f"With the inspection and the report, the peak is {peak:.0f} MB. The files take {written / 1e6:.0f} MB")
        planned = planned_pieces(job)
        checks = work_checks(result, {bar: planned[bar] for bar in log.bars}, hours) | file_checks(result, out)
    verdicts = [verdict(name, met) for name, met in (checks | endurance_checks(log.periods)).items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
