"""The part `cycles` of tools/bench: the processor time of each cycle, which a busy machine disturbs but little."""

import statistics
import threading
import time
from argparse import Namespace
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from bench_realtime import BATCH

from plantsim.cli.invocation import overrides_of
from plantsim.running import DEMO_SCENE, carry_out
from plantsim.scene.loader import load_scene
from plantsim.session import Session
from plantsim.timekeeping import short_collections

LISTED = 15
PERCENTILES = (50, 90, 99, 99.9)


class Cycle(NamedTuple):
    cost: float  # s of its thread's processor time
    time: float
    activity: str  # the controller's


def measure(seconds: float, overrides: Sequence[str]) -> tuple[list[Cycle], float]:
    """Gives the cycles and the length of one."""
    scene = load_scene(DEMO_SCENE, overrides_of(Namespace(set=overrides, seed=None)))
    costs: list[float] = []  # plain numbers, which give the garbage collector no work
    activities = [""]
    changes: dict[int, str] = {}
    with Session(scene, BATCH, (), "physics", None, None) as session, short_collections():
        simulation = session.simulation
        simulation.before_cycle.insert(0, lambda: costs.append(-time.thread_time()))

        def end_cycle() -> None:
            costs[-1] += time.thread_time()

        def note(_: float, activity: str) -> None:
            changes[len(costs)] = activity

        simulation.observers.append(end_cycle)
        result = carry_out(session, seconds, True, threading.Event(), note)
    if alarms := [alarm for alarm in result.alarms if alarm.kind != "duration"]:
        raise SystemExit(f"the batch failed: {alarms[0].message}")
    for index in range(len(costs)):
        activities.append(changes.get(index, activities[-1]))
    return [Cycle(cost, (k + 1) * scene.cycle, activities[k + 1]) for k, cost in enumerate(costs)], scene.cycle


def late(cycles: Sequence[Cycle], period: float) -> list[bool]:
    """Which would end after the next is due, with a core to themselves and a bridge that costs nothing."""
    found, behind = [], 0.0
    for cycle in cycles:
        behind = max(behind + cycle.cost - period, 0.0)
        found.append(behind > 0)
    return found


def report(seconds: float, overrides: Sequence[str]) -> float:
    """Gives the share of cycles that would overrun."""
    print(f"The batch in lockstep for up to {seconds:g} s: the plant's processor time in each cycle")
    cycles, period = measure(seconds, overrides)
    costs = [cycle.cost * 1000 for cycle in cycles]
    steps = statistics.quantiles(costs, n=1000)
    shown = ", ".join(f"{each:g}% under {steps[round(each * 10) - 1]:.2f}" for each in PERCENTILES)
    print(f"{len(cycles)} cycles, in ms: mean {statistics.fmean(costs):.2f}, {shown}, the worst {max(costs):.1f}")
    overruns = late(cycles, period)
    stalls = [
        [cycle for cycle, _ in run]
        for over, run in groupby(zip(cycles, overruns, strict=True), lambda it: it[1])
        if over
    ]
    print(f"{sum(overruns)} would overrun ({sum(overruns) / len(cycles):.3%}), in {len(stalls)} stalls")
    if stalls:
        print(f"{'Longest stalls, at s':>20}{'Late cycles':>13}{'Worst ms':>10}  The controller is at")
    for stall in sorted(stalls, key=len, reverse=True)[:LISTED]:
        worst = max(stall).cost * 1000
        print(f"{stall[0].time:>20.2f}{len(stall):>13}{worst:>10.1f}  {stall[0].activity}")
    print(f"{'Worst cycles, at s':>20}{'ms':>23}  The controller is at")
    for cycle in sorted(cycles, reverse=True)[:LISTED]:
        print(f"{cycle.time:>20.2f}{cycle.cost * 1000:>23.1f}  {cycle.activity}")
    return sum(overruns) / len(cycles)
