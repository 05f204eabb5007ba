"""`plantsim ping`."""

import json
import time
from argparse import Namespace
from dataclasses import asdict
from math import ceil

from cnc_bridge.errors import InputError
from cnc_bridge.reports import Pong, Status
from plantsim.cli import warn
from plantsim.cli.served import operating, place_of, print_columns

_PACE_CYCLES = 50  # over fewer, the pace would be mostly rounding
_PAUSE = 0.0037  # s; it keeps the load low, and divides no usual cycle, so that requests meet every part of one


def execute(arguments: Namespace) -> int:
    if arguments.address and arguments.connect:
        raise InputError("give the address once")
    arguments.connect = arguments.address or arguments.connect
    with operating(arguments) as plant:
        first = last = plant.ping()  # it is not timed, as it has to be let in
        began, times = time.perf_counter(), []
        for _ in range(arguments.count):
            time.sleep(_PAUSE)
            start = time.perf_counter()
            last = plant.ping()
            times.append(1000 * (time.perf_counter() - start))
        wall = time.perf_counter() - began
    trips = round_trips(times)
    measurable = last.status.resets == first.status.resets and wall > _PACE_CYCLES * last.cycle
    pace = round((last.time - first.time) / wall, 2) if measurable else None
    new_overruns = last.status.overruns - first.status.overruns
    warnings = _warnings(last, new_overruns, trips["p99"])
    ok = arguments.within is None or trips["p99"] <= arguments.within
    for warning in warnings:
        warn(warning)
    if arguments.json:
        measured = {"count": len(times), "round_trip_ms": trips, "pace": pace, "new_overruns": new_overruns}
        plant_says = {"version": last.version, "cycle": last.cycle, "time": last.time, **asdict(last.status)}
        plant_says["timing"] = asdict(last.timing)
        del plant_says["owners"]
        print(json.dumps({"ok": ok, "address": place_of(arguments), **plant_says, **measured, "warnings": warnings}))
        return 0 if ok else 1
    status = last.status
    spread = f"median {trips['median']:.3f} ms, 99th percentile {trips['p99']:.3f} ms, worst {trips['worst']:.3f} ms"
    print_columns(
        [
            ("Plant", f"{place_of(arguments)}, protocol {last.version}, a cycle of {last.cycle * 1000:g} ms"),
            ("Controller", f"{status.controller} ({status.clock})" if status.controller else "none"),
            ("Peers", ", ".join(status.peers) or "none"),
            ("Clock", f"{_clock(status)}; at {last.time:.10g} s{_pace(pace)}"),
            ("Round trip", f"{spread}, of {len(times)}"),
            ("Overruns", f"{last.timing.summary}; {new_overruns} during this check" if last.timing.cycles else "none"),
            ("Forced", ", ".join(status.forced) or "nothing"),
            ("Faults", ", ".join(status.faults) or "none"),
        ]
    )
    print("OK" if ok else f"FAILED: the 99th percentile is over {arguments.within:g} ms")
    return 0 if ok else 1


def round_trips(times: list[float]) -> dict[str, float]:
    """By nearest rank, so that each figure is a time that was measured."""
    ordered = sorted(times)
    percents = {"median": 50, "p99": 99, "worst": 100}
    return {name: round(ordered[ceil(percent * len(ordered) / 100) - 1], 4) for name, percent in percents.items()}


def _warnings(pong: Pong, new_overruns: int, p99: float) -> list[str]:
    warnings = []
    if new_overruns:
        warnings.append(f"{new_overruns} of the plant's cycles overran during the check")
    if p99 > 1000 * pong.cycle:
        warnings.append(f"the slowest answers take longer than the plant's cycle of {pong.cycle * 1000:g} ms")
    return warnings


def _clock(status: Status) -> str:
    if status.running:
        return "realtime, the plant's own"
    return "lockstep, the controller's" if status.controller else "waiting for a controller"


def _pace(pace: float | None) -> str:
    if pace is None:
        return ""
    return f", {pace:.2f} times real time" if pace else ", standing still"
