"""Lone rows far from their neighbours, such as a laser's dropouts. One of them outweighs hundreds of good rows."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from plantsim.traces.trace import Array

_LONGEST = 3  # rows on end
_LEAST_ROWS = 20
_MOST = 0.02  # of the rows; more are a trait of the signal
_DEVIATIONS = 8


def outliers(measured: Array, residual: Array) -> NDArray[np.bool_]:
    """A spike of which the simulation shows half or more is real, as an impact's is."""
    if len(measured) < _LEAST_ROWS:
        return np.zeros(len(measured), dtype=bool)
    spikes, unmatched = _above_neighbours(measured), _above_neighbours(residual)
    noise = 1.05 * float(np.median(np.abs(np.diff(residual))))  # the standard deviation, were it white
    least = max(_DEVIATIONS * noise, 0.05 * float(np.ptp(np.percentile(measured, (5, 95)))))
    found: NDArray[np.bool_] = (spikes > least) & (unmatched > np.maximum(least, spikes / 2))
    return found if found.sum() <= max(_LONGEST, _MOST * len(measured)) else np.zeros_like(found)


def _above_neighbours(values: Array) -> Array:
    windows = sliding_window_view(np.pad(values, _LONGEST, mode="reflect"), 2 * _LONGEST + 1)
    distances: Array = np.abs(values - np.median(windows, axis=1))
    return distances
