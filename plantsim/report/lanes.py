"""Curves as lanes. A value holds until the next, so each is drawn in steps."""

from collections.abc import Sequence
from math import ceil, floor, log10

import numpy as np

from cnc_bridge.plant import SignalInfo
from plantsim.report.curves import Curve
from plantsim.report.markup import Content, Html, number, seconds, tag
from plantsim.report.timeline import Timeline

_FLAT = 1e-6  # in a signal's unit; less is rounding


def binary_lane(timeline: Timeline, name: Content, curve: Curve) -> Html:
    steps = _steps(curve, 0.0, 0.1, timeline.last)
    drawn = tag("path.fill", d=Html(f"{steps}V0H0z")), tag("path.line", d=steps, data_binary="")
    return timeline.lane("binary", (name, _thinned(timeline, [curve])), drawn, -13, 16)


def value_lane(
    timeline: Timeline,
    size: str,
    name: Content,
    signal: SignalInfo,
    curve: Curve,
    behind: Curve | None = None,
    limit: float | None = None,
) -> Html:
    """`behind` is a setpoint. `limit` holds either way, and is drawn once the curve has gone a fifth of the way."""
    curves = [behind, curve] if behind else [curve]
    low, high = min(float(each.values.min()) for each in curves), max(float(each.values.max()) for each in curves)
    if high - low < _FLAT:
        return timeline.lane("flat", name, None, 0, 1, tag("span", f"{number(low)} {signal.unit} throughout"))
    if limit and max(-low, high) < limit / 1000:  # at full height, a solver's tremor would look like an event
        return timeline.lane("flat", name, None, 0, 1, tag("span", f"under {limit / 1000:g} {signal.unit} throughout"))
    limits = [side for side in (-limit, limit) if max(low / side, high / side) > 0.2] if limit else []
    bottom, top = min([low, *limits]), max([high, *limits])
    quantum = 10.0 ** floor(log10(top - bottom) - 4)
    base = floor(bottom / quantum) * quantum
    height = ceil((top - base) / quantum)

    def level(kind: str, value: float) -> Html:
        return tag(f"path.{kind}", d=f"M0 {round((base - value) / quantum)}H{timeline.cycles}")

    drawn = [level("zero", 0.0)] if bottom < 0 < top else []
    drawn += (level("limit", side) for side in limits)
    drawn += [tag("path.behind", d=_steps(behind, base, quantum, timeline.last))] if behind else []
    steps = _steps(curve, base, quantum, timeline.last)
    drawn.append(tag("path.line", d=steps, data_base=repr(base), data_quantum=repr(quantum)))
    ends = (f"{'limit ' if end in limits else ''}{number(end)} {signal.unit}" for end in (top, bottom))
    scale = tag("div.scale", (tag("span", end) for end in ends))
    margin = height // 10
    return timeline.lane(size, (name, _thinned(timeline, curves), scale), drawn, -height - margin, height + 2 * margin)


def _thinned(timeline: Timeline, curves: Sequence[Curve]) -> Html | None:
    grain = max(curve.grain for curve in curves)
    return tag("small.thinned", f"thinned to {seconds(grain * timeline.cycle)}") if grain > 1 else None


def _steps(curve: Curve, base: float, quantum: float, end: int) -> Html:
    levels = np.rint((base - curve.values) / quantum).astype(np.int64)
    kept = np.append(True, levels[1:] != levels[:-1])
    levels, cycles = levels[kept], curve.cycles[kept].astype(np.int64)
    moves = np.column_stack([np.diff(cycles), np.diff(levels)]).ravel().tolist()
    return Html(f"M{cycles[0]} {levels[0]}" + "h%dv%d" * (len(levels) - 1) % tuple(moves) + f"H{end}")
