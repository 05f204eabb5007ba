"""How a simulated signal is held against a measured one: by its values, or by the times of its edges.

A channel's `variance` is the rise of its mean squared residual that counts as one standard deviation of evidence.
"""

from dataclasses import dataclass, replace
from math import ceil, sqrt

import numpy as np

from plantsim.calibrating.outliers import outliers
from plantsim.calibrating.wiring import Series
from plantsim.traces.trace import Array
from plantsim.traces.units import size_of

_MODEL_FLOOR = 1e-4  # of a signal's range: no simulation is trusted more finely
_FLOORS = {"length": 2e-6, "length/s": 2e-5, "angle": 1e-5, "angle/s": 1e-4, "force": 0.01, "torque": 1e-3}  # SI
_SHIFT = 2.5  # standard deviations, that the inputs' whole doubt in time counts as
_BRACKET = 3.03  # standard deviations; an edge that is a whole bracket off is just ruled out


@dataclass(frozen=True)
class Match:
    error: float  # root mean square: in the signal's unit, or of the edges' times in s
    noise: float  # what of it no simulation could remove
    misfit: str  # why the signal is not explained, if it is not
    patterned: bool = False


def mean_square(values: Array) -> float:
    return float(values @ values) / len(values)


def independent_samples(residual: Array) -> float:
    """A residual that drifts or swings holds less evidence than it has rows."""
    count = len(residual)
    if not residual.any():
        return count
    covariance = np.fft.irfft(np.abs(np.fft.rfft(residual, 2 * count)) ** 2)[:count]
    correlation = covariance[1:] / covariance[0]
    ends = np.flatnonzero(correlation <= 0)
    return max(count / (1 + 2 * float(correlation[: ends[0] if ends.size else count].sum())), 1.0)


def _variance_of_mean(square: float, samples: float) -> float:
    """Widened as Student's distribution is at three standard deviations."""
    return square / samples * (1 + 3 / max(samples - 1, 1)) ** 2


class Values:
    def __init__(self, series: Series, cycle: float, timing_doubt: float) -> None:
        self.series, self._cycle, self._doubt = series, cycle, timing_doubt
        self.left_out = series.times[:0]  # the times of the outliers

    @property
    def floor(self) -> float:
        kind, size = size_of(self.series.signal.unit) or ("", 1.0)
        return max(_MODEL_FLOOR * float(np.ptp(self.series.values)), _FLOORS.get(kind, 1e-6) / size)

    def drop_outliers(self, course: Array, offset: float) -> bool:
        times, values = self.series.times, self.series.values
        found = outliers(values, self.residual(course, offset))
        self.series, self.left_out = replace(self.series, times=times[~found], values=values[~found]), times[found]
        return bool(found.any())

    def residual(self, course: Array, offset: float) -> Array:
        times = self._cycle * np.arange(len(course)) + offset
        return self.series.values - np.interp(self.series.times, times, course)

    def variance(self, course: Array, offset: float, slopes: Array | None) -> float:
        """`slopes` say in which rows each parameter acts. If the residual is larger there, that is what counts."""
        residual = self.residual(course, offset)
        square = mean_square(residual)
        for slope in () if slopes is None else slopes.T:
            if (total := float(slope @ slope)) > 0:
                square = max(square, float(residual**2 @ slope**2) / total)
        shift = self.residual(course, offset + self._doubt) - residual
        if slopes is not None:  # only what the parameters can imitate misleads them
            shift = slopes @ np.linalg.lstsq(slopes, shift, rcond=None)[0]
        return _variance_of_mean(square, independent_samples(residual)) + self.floor**2 + mean_square(shift) / _SHIFT**2

    def match(self, course: Array, offset: float, tolerance: float) -> Match:
        """What the inputs' doubt in time accounts for is no misfit."""
        matches = [self._match(course, offset + side * self._doubt, tolerance) for side in (0, 1, -1)]
        best = min(matches, key=lambda each: (bool(each.misfit), each.patterned))
        return replace(best, error=matches[0].error)

    def _match(self, course: Array, offset: float, tolerance: float) -> Match:
        residual, measured = self.residual(course, offset), self.series.values
        square = mean_square(residual)
        noise = min(mean_square(np.diff(residual)) / 2, mean_square(np.diff(measured, 2)) / 6, square)
        pattern = sqrt(max(square - noise * (1 + 5 / sqrt(len(residual))), 0))  # beyond what chance leaves
        allowed = max(tolerance * float(measured.std()), 3 * self.floor, sqrt(noise) / 2)
        unit = f" {self.series.signal.unit}".rstrip()
        misfit = f"is off by {pattern:.3g}{unit} beyond its noise, where {allowed:.3g}{unit} would pass"
        if 0 < pattern < measured.std():
            misfit += f"; it needs --tolerance {ceil(100 * pattern / measured.std())}"
        patterned = pattern > max(2 * sqrt(noise), 10 * self.floor)
        return Match(sqrt(square), sqrt(noise), misfit if pattern > allowed else "", patterned)


class Edges:
    """An edge lies somewhere between two rows, and is taken to lie midway."""

    def __init__(self, series: Series, cycle: float, timing_doubt: float) -> None:
        self.series, self._cycle = series, cycle
        times = series.times
        rows = np.flatnonzero(np.diff(series.values))
        self.times, self._rising = (times[rows] + times[rows + 1]) / 2, series.values[rows + 1] > 0
        brackets = (np.diff(times)[rows] + cycle) / 2 + timing_doubt
        self._bracket = float(np.median(brackets)) if rows.size else cycle
        self._weights = np.minimum(self._bracket / brackets, 1)  # an edge in a gap says less
        self._span = max(float(times[-1] - times[0]), cycle)
        self._spacing = max(self._span / (len(rows) + 1), 4 * self._bracket)
        self.floor = self._bracket / _BRACKET * sqrt(max(len(rows), 1) / (len(rows) + 1))

    def lags(self, course: Array, offset: float) -> Array:
        """How much later each measured edge is than the nearest simulated one of its direction, if any."""
        cycles = np.flatnonzero(np.diff(course))
        lags = np.full(len(self.times), np.nan)
        for rising in (True, False):
            simulated = (cycles[(course[cycles + 1] > 0) == rising] + 0.5) * self._cycle + offset
            if simulated.size:
                measured = self.times[self._rising == rising]
                nearest = np.searchsorted((simulated[1:] + simulated[:-1]) / 2, measured)
                lags[self._rising == rising] = measured - simulated[nearest]
        return lags

    def residual(self, course: Array, offset: float) -> Array:
        """The last entry stands for edges that only one side has."""
        lags = np.nan_to_num(self.lags(course, offset), nan=self._span) * self._weights
        return np.append(lags, self._spacing * self._strays(course, offset))

    def _strays(self, course: Array, offset: float) -> int:
        """A pulse that falls between two rows is none, nor is an edge that the ends of the trace may hide."""
        times, measured = self.series.times, self.series.values
        seen = course[np.clip(np.floor((times - offset) / self._cycle + 0.5).astype(int), 0, len(course) - 1)]
        surplus = abs(np.count_nonzero(np.diff(seen)) - len(self.times))
        return int(surplus + (surplus == 0 and seen[0] != measured[0]))

    def variance(self, course: Array, offset: float, slopes: Array | None) -> float:
        residual = self.residual(course, offset)
        beyond = np.maximum(np.abs(residual) - self._bracket, 0)  # what the sampling does not account for
        return _variance_of_mean(mean_square(beyond), independent_samples(residual)) + self.floor**2

    def match(self, course: Array, offset: float, tolerance: float) -> Match:
        lags = self.residual(course, offset)[:-1]
        error = round(sqrt(mean_square(lags)), 9) if lags.size else 0.0
        allowed = self._bracket + tolerance * min(self._spacing, 100 * self._bracket)
        misfit = f"has its edges off by {error:.3g} s, where {allowed:.3g} s would pass" if error > allowed else ""
        if self._strays(course, offset):
            misfit = f"does not switch as it does in the trace, which has {len(self.times)} edges"
        return Match(error, self._bracket if lags.size else 0.0, misfit)


Channel = Values | Edges


def channel_of(series: Series, cycle: float, timing_doubt: float) -> Channel:
    return (Edges if series.signal.type == "bool" else Values)(series, cycle, timing_doubt)
