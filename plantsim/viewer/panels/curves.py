"""A signal's history as a line to draw."""

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry.transform import Array


def steps(times: Array, values: Array, start: float, end: float, columns: int) -> tuple[Array, Array]:
    """The corners of the stairs from `start` to `end`, at most ten to a column of pixels. NaN breaks the line.

    A crowded column keeps its first, least, greatest and last value and its first gap, so no pulse is lost.
    """
    first = max(int(np.searchsorted(times, start, "right")) - 1, 0)
    last = int(np.searchsorted(times, end, "right"))
    times, values = np.maximum(times[first:last], start), np.asarray(values[first:last], np.float64)
    if not len(times) or end < start:
        return np.empty(0), np.empty(0)
    values = np.where(np.isfinite(values), values, np.nan)
    if len(times) > 4 * columns and end > start:
        kept = _telling(((times - start) / (end - start) * columns).astype(np.int64), values)
        times, values = times[kept], values[kept]
    return np.append(np.repeat(times, 2)[1:], end), np.repeat(values, 2)


def gaps(xs: Array, ys: Array) -> list[tuple[float, float]]:
    """The spans in which the stairs that `steps` gave have no value."""
    edges = np.diff(np.isnan(ys).astype(np.int8), prepend=0, append=0)
    return list(zip(xs[edges[:-1] == 1].tolist(), xs[edges[1:] == -1].tolist(), strict=True))


def bounds(lines: list[Array]) -> tuple[float, float]:
    """A range for the y axis with some air. It is never so narrow that rounding noise fills it."""
    values = np.concatenate(lines)
    if not len(values := values[~np.isnan(values)]):
        return 0.0, 1.0
    low, high = (min(max(float(value), -1e300), 1e300) for value in (values.min(), values.max()))
    air = 1.0 if low == high else max((high - low) * 0.1, 1e-4)
    air = max(air, abs(high) * 1e-7)
    return low - air, high + air


def value_at(times: Array, values: Array, time: float) -> float:
    index = int(np.searchsorted(times, time, "right")) - 1
    return float(values[index]) if index >= 0 else np.nan


def _telling(column: NDArray[np.int64], values: Array) -> NDArray[np.bool_]:
    starts = np.flatnonzero(np.diff(column, prepend=-1))
    counts = np.diff(starts, append=len(values))
    kept = np.zeros(len(values), bool)
    kept[starts] = kept[starts + counts - 1] = True
    extremes = (values == np.repeat(extreme.reduceat(values, starts), counts) for extreme in (np.fmin, np.fmax))
    for wanted in (*extremes, np.isnan(values)):
        found = np.flatnonzero(wanted)
        kept[found[np.diff(column[found], prepend=-1) != 0]] = True
    return kept
