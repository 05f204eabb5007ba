"""Runs both modes side by side, cycle for cycle, and puts the answer together."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from threading import Event as Flag
from typing import Any

from cnc_bridge.emulator.runner import Progress
from cnc_bridge.errors import InputError
from plantsim.comparing import outcome
from plantsim.comparing.events import MODES, EventPairing, Events
from plantsim.comparing.messages import End, Order
from plantsim.comparing.outcome import PartPair, PiecePair
from plantsim.comparing.side import Side
from plantsim.comparing.signals import SignalComparison, SignalDifference
from plantsim.devices import catalogue
from plantsim.results.result import Result, plain
from plantsim.session import Warn
from plantsim.work_order import FilePath, SetupSource, several

FORMAT = 1


@dataclass(frozen=True)
class ModeRun:
    result: Result
    cpu_s: float  # from building the plant to the end of inspection, less the recording of signals
    peak_mb: float | None  # None where the system does not say


@dataclass(frozen=True)
class Comparison:
    """The same as the output of `plantsim compare --json`: lengths are mm, except in signals."""

    ok: bool  # both runs are, and they agree
    agree: bool  # both ran to their end, and `differences` is empty
    interrupted: bool
    tolerance: float
    differences: tuple[str, ...]
    first_difference: SignalDifference | None
    signals: tuple[SignalDifference, ...]
    ignored: tuple[str, ...]
    events: Events
    parts: tuple[PartPair, ...]
    pieces: tuple[PiecePair, ...]
    physics: ModeRun
    kinematics: ModeRun
    warnings: tuple[str, ...] = ()  # of both runs, each once

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **plain(self)}


def compare(
    scene: FilePath,
    overrides: Mapping[str, Any] | None = None,
    *,
    job: FilePath | Sequence[FilePath] = (),
    stock: Sequence[str | float] = (),
    program: FilePath | None = None,
    setup: SetupSource | None = None,
    hooks: FilePath | None = None,
    duration: float | None = None,
    tolerance: float = 0.5,
    out: FilePath | None = None,
    stop: Flag | None = None,
    progress: Progress | None = None,
    warn: Warn | None = None,
) -> Comparison:
    """Run a scene in physics and in kinematics mode, each in a process of its own, and say where they part.

    Each process loads the scene's file, that of `hooks`, and the plug-ins that `load_plugin` has loaded. `tolerance` is
    in mm.
    """
    if not isinstance(scene, str | os.PathLike):
        raise InputError("compare takes a scene's file or name, as each of its processes loads the scene anew")
    if not isinstance(hooks, str | os.PathLike | None):
        raise InputError("compare takes hooks as a file, as each of its processes loads them anew")
    if not 0 < tolerance < inf:
        raise InputError(f"the tolerance must be a number of mm above 0, not {tolerance:g}")
    plugins, files, bars = tuple(catalogue.PLUGINS), tuple(map(os.fspath, several(job))), several(stock)
    order = Order(
        "physics", os.fspath(scene), dict(overrides or {}), plugins, files, bars, duration, None, program, setup, hooks
    )
    first, second = (replace(order, mode=m, out=None if out is None else os.path.join(out, m)) for m in MODES)
    with Side(first, progress) as physics, Side(second) as kinematics:
        start = physics.start()
        signals, events = SignalComparison(start, kinematics.start(), tolerance), EventPairing(start.signals)
        if warn:
            for warning in start.warnings:
                warn(warning)
        _follow((physics, kinematics), signals, events, stop or Flag())
    assert physics.end and kinematics.end
    found = _judge(physics.end, kinematics.end, signals, events.finish(), tolerance)
    for warning in found.warnings:
        if warn and warning not in start.warnings:
            warn(warning)
    return found


def _follow(sides: Sequence[Side], signals: SignalComparison, events: EventPairing, stop: Flag) -> None:
    while not all(side.end for side in sides):
        if stop.is_set():  # each is ahead by what its pipe holds, and what they do from here on is not comparable
            for side in sides:
                side.stop()
            for side in sides:
                while side.next_cycle():
                    pass
            return
        first, second = cycles = [side.next_cycle() for side in sides]
        if first and second:
            signals.add(first[0], first[1], second[1])
        for index, cycle in enumerate(cycles):
            if cycle:
                events.add(index, cycle)


def _judge(physics: End, kinematics: End, signals: SignalComparison, events: Events, tolerance: float) -> Comparison:
    ends = physics, kinematics
    interrupted = any(alarm.kind == "interrupted" for end in ends for alarm in end.result.alarms)
    parts = () if interrupted else tuple(outcome.pair_parts(*ends, tolerance))
    pieces = () if interrupted else tuple(outcome.pair_pieces(*ends, tolerance))
    differences = [f"piece {pair.piece} {pair.difference}" for pair in pieces if pair.difference]
    differences += [f"part {pair.name} {pair.difference}" for pair in parts if pair.difference]
    if not interrupted:
        differences = [*outcome.alarm_differences(*ends), *differences, *outcome.joint_differences(*ends, tolerance)]
        differences += outcome.milling_differences(*ends, tolerance)
    agree, differing = not (interrupted or differences), signals.differences()
    return Comparison(
        ok=agree and all(end.result.ok for end in ends),
        agree=agree,
        interrupted=interrupted,
        tolerance=tolerance,
        differences=tuple(differences),
        first_difference=differing[0] if differing else None,
        signals=differing,
        ignored=signals.ignored,
        events=events,
        parts=parts,
        pieces=pieces,
        physics=ModeRun(physics.result, physics.cpu_s, physics.peak_mb),
        kinematics=ModeRun(kinematics.result, kinematics.cpu_s, kinematics.peak_mb),
        warnings=tuple(dict.fromkeys(warning for end in ends for warning in end.result.warnings)),
    )
