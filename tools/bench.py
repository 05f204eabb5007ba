"""Measures the demo's speed and memory, what observers cost it, the bridge, real time and the viewer's frame rate.

Exits with 1 if a run fails or a target is missed.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

LEAST_MECHANISM = 3.0  # times real time
CASES = {
    "physics, TCP": [],
    "physics, in process": ["--in-process"],
    "kinematics, TCP": ["--mode", "kinematics"],
    "kinematics, in process": ["--mode", "kinematics", "--in-process"],
}
SHORT, LONG = 20, 200  # boxes to sort, at about 2 s each
MOST_GROWTH = 10.0  # MB from the short recorded run to the long one


def measure(flags: list[str], verb: str = "demo") -> tuple[float, float]:
    command = [sys.executable, "-m", "plantsim", verb, "--json", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        result = json.load(process.stdout)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if not result["ok"]:
        sys.exit(f"{verb} failed with {flags}: {result.get('alarms') or result}")
    return result["simulated_s"] / result["wall_s"], peak / 1e6


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    return names[0].partition(":")[2].strip() if names else platform.machine()


@contextmanager
def one_core() -> Iterator[None]:
    if not hasattr(os, "sched_setaffinity"):
        print("This system cannot confine a process to one core, so the figures are for all of them.")
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def table(cases: dict[str, list[str]], runs: int, verb: str = "demo") -> list[tuple[float, float]]:
    """The cases take turns. Gives the median speed and the peak memory of each."""
    rounds = [[measure(flags, verb) for flags in cases.values()] for _ in range(runs)]
    print(f"{'Case':<24}{'Times real time (range)':>28}{'Peak MB':>10}")
    found = []
    for name, *results in zip(cases, *rounds, strict=True):
        speeds, peaks = zip(*results, strict=True)
        speed = statistics.median(speeds)
        print(f"{name:<24}{f'{speed:.1f} ({min(speeds):.1f} to {max(speeds):.1f})':>28}{max(peaks):>10.0f}", flush=True)
        found.append((speed, max(peaks)))
    return found


def verdict(target: str, met: bool) -> bool:
    print(f"{target}: {'met' if met else 'MISSED'}", flush=True)
    return met


def speed(runs: int) -> bool:
    from bench_rivals import LEAST_DEMO, MOST_MEMORY

    print(f"The demo on one core, {runs} runs of each case")
    with one_core():
        times, peak = table(CASES, runs)[0]
    target = f"Targets for the first case, {LEAST_DEMO['physics']:g} times and under {MOST_MEMORY:g} MB"
    return verdict(target, times >= LEAST_DEMO["physics"] and peak < MOST_MEMORY)


def rivals(runs: int) -> bool:
    import bench_rivals as part

    with one_core():
        targets = part.report(runs)
    met = [verdict(*target) for target in targets]
    return all(met)


def observers(runs: int) -> bool:
    print(f"The demo on all {os.cpu_count()} cores, {runs} runs of each case. The peak is that of the largest process")
    with tempfile.TemporaryDirectory() as folder:
        cases = {"unobserved": [], "--out": ["--out", folder]}
        if os.environ.get("DISPLAY") or sys.platform != "linux":
            cases["--view"] = ["--view", "--speed", "max"]
        else:
            print("There is no display, so --view is left out; xvfb-run gives one.")
        table(cases, runs)
        conveyor = ["sorting-conveyor", "--mode", "kinematics", "--out", folder, "--set"]
        short, long = (measure([*conveyor, f"boxes={boxes}"], "run")[1] for boxes in (SHORT, LONG))
    print(f"The sorting conveyor, recorded: peak {short:.0f} MB for {SHORT} boxes, and {long:.0f} MB for {LONG}")
    return verdict(f"Target for the long run, under {MOST_GROWTH:g} MB more", long - short < MOST_GROWTH)


def viewer(runs: int) -> bool:
    from plantsim.viewer.display import find_surface, opengl  # only now: a child's peak memory starts from ours

    with opengl(find_surface(panels=True)):
        from bench_viewer import LEAST_SHARE, report

        share = report(frames=15 * runs)
    return verdict(f"Target for the viewer, {LEAST_SHARE:.0%} of one bare draw call", share >= LEAST_SHARE)


def bridge(runs: int) -> bool:
    import bench_bridge as part

    return verdict(f"Target for the bridge, under {part.MOST_ADDED:g} ms", part.bridge(runs) < part.MOST_ADDED)


def realtime(seconds: float, overrides: list[str]) -> bool:
    import bench_realtime as part

    share, busy = part.realtime(seconds, [word for each in overrides for word in ("--set", each)])
    punctual = verdict(f"Target for the line, under {part.MOST_OVERRUNS:.1%} of cycles", share < part.MOST_OVERRUNS)
    return verdict(f"Target for its load, under {part.MOST_BUSY:.0%} of a core", busy < part.MOST_BUSY) and punctual


def start(runs: int) -> bool:
    import bench_start as part

    quick, peak = part.report(runs), measure([])[1]
    print(f"The headless demo's peak memory: {peak:.0f} MB")
    times = f"--help in {part.MOST_HELP:g} s, serve in {part.MOST_SERVE:g} s"
    return verdict(f"Targets, {times} and under {part.MOST_MEMORY:g} MB", quick and peak < part.MOST_MEMORY)


def cycles(seconds: float, overrides: list[str]) -> bool:
    import bench_cycles
    from bench_realtime import MOST_OVERRUNS

    share = bench_cycles.report(seconds, overrides)
    return verdict(f"Target for the line, under {MOST_OVERRUNS:.1%} of cycles", share < MOST_OVERRUNS)


def mill(runs: int) -> bool:
    import bench_mill as part

    with part.cases() as (name, cases), one_core():
        print(f"{name} on the mill at a 0.2 mm grid, on one core, {runs} runs of each case")
        part.warm_up()
        (ideal, first), (full, second) = table(cases, runs, "run")
    target = f"Targets, {part.LEAST_IDEAL:g} and {part.LEAST_FULL:g} times and under {part.MOST_MEMORY:g} MB"
    return verdict(
        target, ideal >= part.LEAST_IDEAL and full >= part.LEAST_FULL and max(first, second) < part.MOST_MEMORY
    )


def sweep() -> bool:
    import bench_sweep as part

    return verdict(f"Target for two cores, {part.LEAST_GAIN:g} times", part.gain() >= part.LEAST_GAIN)


def gcode(runs: int) -> bool:
    import bench_gcode as part

    rate, growth = part.report(runs)
    target = f"Targets for G-code, {part.LEAST_RATE:,} lines a second and under {part.MOST_GROWTH:g} MB more"
    return verdict(target, rate >= part.LEAST_RATE and growth < part.MOST_GROWTH)


def cnc(runs: int) -> bool:
    import bench_cnc as part

    return verdict(f"Target for the CNC, under {part.MOST_COST:g} us a cycle", part.report(runs) < part.MOST_COST)


def importing(runs: int) -> bool:
    import bench_import as part

    target = (
        f"Targets, an import in {part.MOST_IMPORT:g} s and {part.MOST_MEMORY:g} MB and a load in {part.MOST_LOAD:g} s"
    )
    return verdict(target, part.report(runs))


def robots() -> bool:
    import bench_robots as part

    return verdict(f"Target for inverse kinematics, {part.LEAST_SOLVED:.0%} solved", part.report() >= part.LEAST_SOLVED)


def planning() -> bool:
    import bench_planning as part

    return verdict(f"Target for a planned path in physics mode, within {part.TOLERANCE} mm", part.report())


def mechanisms(runs: int) -> bool:
    import bench_mechanisms as part

    return verdict(f"Target for each scene, {LEAST_MECHANISM:g} times", part.report(runs) >= LEAST_MECHANISM)


def solver() -> bool:
    import bench_solver as part

    with one_core():
        met = part.report()
    return verdict(f"Target for the solver, linear in cost and within {part.MOST_DIFFERENCE:g} of the dense solve", met)


def holes() -> bool:
    import bench_holes as part

    target = f"Target for a hole among {part.MANY:,}, no dearer than among {part.FEW}"
    ratios = part.report().items()
    verdicts = [verdict(f"{target}. {phase}, {ratio:.2f} times", ratio <= part.MOST_RATIO) for phase, ratio in ratios]
    return all(verdicts)


def lines() -> bool:
    import bench_lines as part

    target = f"Targets, {part.MOST_WORKING:g} times with all working and {part.MOST_IDLE:g} with nine idle"
    return verdict(target, part.report())


PARTS: dict[str, Callable[[argparse.Namespace], bool]] = {
    "speed": lambda given: speed(given.runs),
    "start": lambda given: start(given.runs),
    "rivals": lambda given: rivals(given.runs),
    "observers": lambda given: observers(given.runs),
    "bridge": lambda given: bridge(given.runs),
    "cycles": lambda given: cycles(60 * given.minutes, given.set),
    "realtime": lambda given: realtime(60 * given.minutes, given.set),
    "viewer": lambda given: viewer(given.runs),
    "mill": lambda given: mill(given.runs),
    "sweep": lambda given: sweep(),
    "cnc": lambda given: cnc(given.runs),
    "gcode": lambda given: gcode(given.runs),
    "import": lambda given: importing(given.runs),
    "robots": lambda given: robots(),
    "planning": lambda given: planning(),
    "solver": lambda given: solver(),
    "mechanisms": lambda given: mechanisms(given.runs),
    "holes": lambda given: holes(),
    "lines": lambda given: lines(),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="of each case (default: %(default)s)")
    parser.add_argument("--minutes", type=float, default=10, help="of cycles and realtime (default: %(default)s)")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="for their scene")
    arguments = parser.parse_args()
    if not 0.1 <= arguments.minutes <= 600:
        parser.error("--minutes must be from 0.1 to 600")
    if unknown := [name for name in arguments.parts if name not in PARTS]:
        parser.error(f"no part {unknown[0]!r}; there are: {', '.join(PARTS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    print(f"{processor()}, Python {platform.python_version()}")
    met = True
    for name, part in PARTS.items():
        if name in (arguments.parts or PARTS):
            print()
            met &= part(arguments)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
