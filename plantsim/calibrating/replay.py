"""A trace's inputs, as a value for each cycle."""

from collections.abc import Sequence

import numpy as np

from plantsim.calibrating.wiring import Series
from plantsim.traces.summary import GAP
from plantsim.traces.trace import Array


def by_cycle(series: Series, cycle: float, count: int) -> Array:
    """Entry n is written before the cycle that ends at (n + 1) cycles, as a row of an export has it."""
    ends, times, values = cycle * np.arange(1, count + 1), series.times, series.values
    if len(times) > 1 and series.signal.setpoint:
        return _smooth(times, values, np.clip(ends, times[0], times[-1]))
    # An edge is midway between two rows, and takes effect at the nearest start of a cycle.
    return values[np.searchsorted((times[1:] + times[:-1]) / 2, ends - cycle / 2 + 1e-9)]


def _smooth(times: Array, values: Array, at: Array) -> Array:
    """A cubic that never overshoots. Straight lines would jerk the axis at each row, and its force would show it."""
    steps = np.diff(times)
    secants = np.diff(values) / steps
    before, after = np.r_[secants[0], secants], np.r_[secants, secants[-1]]
    most = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
    slopes = np.clip(np.gradient(values, times), -most, most)
    row = np.clip(np.searchsorted(times, at, side="right") - 1, 0, len(steps) - 1)
    share = (at - times[row]) / steps[row]
    first, last = slopes[row] - secants[row], slopes[row + 1] - secants[row]
    bend = (1 - share) * ((1 - share) * first - share * last)
    smooth: Array = values[row] + (at - times[row]) * (secants[row] + bend)
    return smooth


def timing_doubt(inputs: Sequence[Series], cycle: float, aligned: bool) -> float:
    """By how many seconds the inputs may come too early or too late.

    A switched one has changed between two rows. And unless the trace is known to be `aligned`, a row may hold the
    inputs that have led to its outputs, as an export's does, or those that follow from them, as a PLC's does.
    """
    brackets = [np.diff(each.times)[np.diff(each.values) != 0] for each in inputs if not each.signal.setpoint]
    between = max([0.0, *((float(np.median(each)) - cycle) / 2 for each in brackets if each.size)])
    return between + cycle * (not aligned and any(each.values.any() for each in inputs))


def gap_warnings(inputs: Sequence[Series], cycle: float) -> list[str]:
    warnings = []
    for series in (each for each in inputs if len(each.times) > 2):
        steps = np.diff(series.times)
        gaps = np.flatnonzero((steps > GAP * max(float(np.median(steps)), cycle)) & (np.diff(series.values) != 0))
        if gaps.size:
            start, end = series.times[gaps[0] : gaps[0] + 2]
            warnings.append(f"{series.signal.name} changes in a gap from {start:g} to {end:g} s; its course is guessed")
    return warnings
