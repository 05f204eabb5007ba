"""The docs' sweep, on a finer grid, on one core and on two. Start-up and plots are included."""

import json
import os
import subprocess
import sys
import tempfile
import time

LEAST_GAIN = 1.7
SWEEP = ["bundled/feed-slip", "--vary", "friction=0.1..0.4:0.05", "--vary", "speed=200..1560:80"]


def timed(cores: list[int]) -> tuple[float, list[object]]:
    """Confined to those cores, so that with one of them the parent does not get the other for free."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "plantsim", "sweep", *SWEEP, "--json", "--out", folder]
        began, used = time.perf_counter(), sum(os.times()[2:4])
        done = subprocess.run(
            [*command, "--workers", str(len(cores))],
            capture_output=True,
            text=True,
            preexec_fn=(lambda: os.sched_setaffinity(0, cores)) if hasattr(os, "sched_setaffinity") else None,
        )
        seconds = time.perf_counter() - began
    if done.returncode:
        sys.exit(f"the sweep failed: {done.stderr[-1000:]}")
    # If this grows with two cores, they slow each other down.
    print(f"--workers {len(cores)}: {sum(os.times()[2:4]) - used:.1f} s of processor time", flush=True)
    return seconds, json.loads(done.stdout)["runs"]


def gain() -> float:
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))
    if len(cores) < 2:
        print("This machine has only one core.")
        return 0.0
    print(f"plantsim sweep {' '.join(SWEEP)}", flush=True)
    # The first and the last are often not two threads of one core. Two go first, and so pay for cold caches.
    (two, found), (one, alone) = timed([cores[0], cores[-1]]), timed(cores[:1])
    if found != alone:
        sys.exit("the results on two cores are not those on one")
    print(
        f"{len(found)} runs, with the same results: {one:.1f} s on one core, {two:.1f} s on two; {one / two:.2f} times"
    )
    return one / two
