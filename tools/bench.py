"""Runs `plantsim demo` as a user would, confined to one core, and prints its speed and peak memory.

Exits with 1 if a run fails, or if the default case misses its targets.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
from pathlib import Path

LEAST_SPEED = 3.0  # times real time
MOST_MEMORY = 300.0  # MB
CASES = {
    "physics, TCP": [],
    "physics, in process": ["--in-process"],
    "kinematics, TCP": ["--mode", "kinematics"],
    "kinematics, in process": ["--mode", "kinematics", "--in-process"],
}


def measure(flags: list[str]) -> tuple[float, float]:
    command = [sys.executable, "-m", "plantsim", "demo", "--json", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        result = json.load(process.stdout)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if not result["ok"]:
        sys.exit(f"the demo failed with {flags}: {result.get('alarms') or result}")
    return result["simulated_s"] / result["wall_s"], peak / 1e6


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    return names[0].partition(":")[2].strip() if names else platform.machine()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each case (default: %(default)s)")
    runs = parser.parse_args().runs
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    else:
        print("This system cannot confine a process to one core, so the figures are for all of them.")
    print(f"{processor()}, Python {platform.python_version()}, {runs} runs of each case")
    print(f"{'Case':<24}{'Times real time (range)':>28}{'Peak MB':>10}")
    met = True
    for name, flags in CASES.items():
        speeds, peaks = zip(*(measure(flags) for _ in range(runs)), strict=True)
        speed = statistics.median(speeds)
        print(f"{name:<24}{f'{speed:.1f} ({min(speeds):.1f} to {max(speeds):.1f})':>28}{max(peaks):>10.0f}", flush=True)
        if not flags:
            met = speed >= LEAST_SPEED and max(peaks) < MOST_MEMORY
    print(
        f"Targets for the first case, {LEAST_SPEED:g} times and under {MOST_MEMORY:g} MB: {'met' if met else 'MISSED'}"
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
