"""The part `rivals` of tools/bench. As a script it makes one of that part's runs, and prints its figures as JSON."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib import metadata, util

from rivals.cases import CASES
from rivals.trial import DEMOS, MODELS, Trial, run_case, run_demo

LEAST_DEMO = {"physics": 20.0, "kinematics": 30.0, "kinematics-in-process": 100.0}  # times real time
LEAST_DEMO_RATIO = 8.0  # to plain PyBullet on the gripped beam
LEAST_RATIO = {"pybullet": 3.0, "mujoco": 1.0}  # with the beam moving
MOST_MEMORY = 200.0  # MB
MOST_ERROR = 1.0  # mm at the end, as the validation allows a beam after 10 m

Run = tuple[str, str]  # the case and the model
_BESIDE = ("plantsim", "plantsim-mujoco", "pybullet", "mujoco")
RUNS: tuple[Run, ...] = (
    *(("rollers", model) for model in (*_BESIDE, "mujoco-surfaces")),
    *((case, model) for case in ("gripped", "queue") for model in _BESIDE),
    *((demo, "plantsim") for demo in DEMOS),
)


@dataclass(frozen=True)
class Row:
    trials: tuple[Trial, ...]
    peak: float  # MB

    @property
    def speed(self) -> float:
        return statistics.median(trial.speed for trial in self.trials)

    @property
    def errors(self) -> tuple[float, ...]:
        """The worst on the way and at the end, in mm; none for the demo, whose pieces are inspected instead."""
        pairs = [(trial.worst_error, trial.end_error) for trial in self.trials if trial.end_error is not None]
        return tuple(1000 * max(each) for each in zip(*pairs, strict=True))


def measure(run: Run) -> tuple[Trial, float]:
    print(f"running {' in '.join(run)}", file=sys.stderr, flush=True)
    command = [sys.executable, __file__, *run]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' in '.join(run)} failed:\n{output}")
    figures = next(line for line in output.splitlines() if line.startswith("{"))  # beside PyBullet's banner
    return Trial(**json.loads(figures)), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def table(rows: dict[Run, Row]) -> Iterator[str]:
    yield "| Case | Model | Times real time | By the clock | Our ratio to it | Error, mm | At the end | Peak MB |"
    yield "|---" * 8 + "|"
    for (case, model), row in rows.items():
        speeds = [trial.speed for trial in row.trials]
        cells = [
            f"{f'demo, {case}' if case in DEMOS else case:<7}",
            f"{model:<15}",
            f"{row.speed:5.1f}" + (f" ({min(speeds):.1f} to {max(speeds):.1f})" if len(speeds) > 1 else ""),
            f"{statistics.median(trial.clock_speed for trial in row.trials):5.1f}",
            " " * 5 if model == "plantsim" else f"{rows[case, 'plantsim'].speed / row.speed:5.2f}",
            *([f"{error:.3f}" for error in row.errors] or ["", ""]),
            f"{row.peak:3.0f}",
        ]
        yield f"| {' | '.join(cells)} |"


def targets(rows: dict[Run, Row]) -> Iterator[tuple[str, bool]]:
    """Each target with its figure, and whether it is met. One that could not be measured is not."""
    for demo, least in LEAST_DEMO.items():
        speed = rows[demo, "plantsim"].speed
        yield f"Demo, {demo}, {least:g} times real time (it is {speed:.1f})", speed >= least
    physics = rows["physics", "plantsim"]
    ratio = physics.speed / rows["gripped", "pybullet"].speed
    yield (
        f"Demo, physics, {LEAST_DEMO_RATIO:g} times gripped in pybullet (it is {ratio:.2f})",
        ratio >= LEAST_DEMO_RATIO,
    )
    yield f"Demo, physics, under {MOST_MEMORY:g} MB (it is {physics.peak:.0f})", physics.peak < MOST_MEMORY
    for case in ("rollers", "gripped"):
        for rival, least in LEAST_RATIO.items():
            target = f"{case.capitalize()}, a ratio of {least:g} to {rival}"
            if (case, rival) in rows:
                ratio = rows[case, "plantsim"].speed / rows[case, rival].speed
                yield f"{target} (it is {ratio:.2f})", ratio >= least
            else:
                yield f"{target} (not measured)", False
    error = max(row.errors[-1] for row in rows.values() if row.errors)
    yield (
        f"Every model ends within {MOST_ERROR:g} mm of the closed form (the worst is {error:.3f})",
        error <= MOST_ERROR,
    )


def report(runs: int) -> list[tuple[str, bool]]:
    """The runs take turns, each in a process of its own."""
    rivals = [name for name in LEAST_RATIO if util.find_spec(name)]
    if "mujoco" not in rivals:
        print("MuJoCo is not installed, so it is left out; `tools/setup bench` installs it.")
    versions = " and ".join(f"{name} {metadata.version(name)}" for name in rivals)
    print(f"Beside {versions}, on one core, {runs} runs of each. Speeds and ratios are by processor time", flush=True)
    chosen = [run for run in RUNS if "mujoco" in rivals or "mujoco" not in run[1]]
    rounds = [[measure(run) for run in chosen] for _ in range(runs)]
    rows = {}
    for run, *results in zip(chosen, *rounds, strict=True):
        trials, peaks = zip(*results, strict=True)
        rows[run] = Row(trials, max(peaks))
    print(*table(rows), sep="\n")
    return list(targets(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=[*CASES, *DEMOS], help="the last three are the demo job")
    parser.add_argument("model", nargs="?", choices=MODELS, default="plantsim")
    given = parser.parse_args()
    if (
        given.case in DEMOS
        and given.model != "plantsim"
        and (given.case, given.model) != ("physics", "plantsim-mujoco")
    ):
        parser.error("only plantsim runs the demo job, and plantsim-mujoco in physics mode")
    engine = "mujoco" if given.model == "plantsim-mujoco" else "pybullet"
    trial = run_demo(given.case, engine) if given.case in DEMOS else run_case(given.model, CASES[given.case]())
    print(json.dumps(asdict(trial)))


if __name__ == "__main__":
    main()
