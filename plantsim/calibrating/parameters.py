"""What is fitted. The search sees each parameter as a share of its range, from 0 to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite, log
from numbers import Real

from cnc_bridge.errors import InputError

MAX_PARAMETERS = 8
OFFSET = "--offset"  # the name of the trace's time offset, which no setting can have

Point = tuple[float, ...]


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float

    @property
    def logarithmic(self) -> bool:
        """Then all pairs of values with one product lie on a straight line, which the search can follow."""
        return self.low > 0 and self.name != OFFSET

    @property
    def may_be_nil(self) -> bool:
        """Then 0 is a value like any other, and an interval near it is not wide for being wide beside its value."""
        return self.low < 0 or self.name == OFFSET or "delay" in self.name.lower()

    def value(self, share: float) -> float:
        """Rounded, so that the number which is printed is the one that was run."""
        low, high = self.low, self.high
        if not 0 < share < 1:
            return low if share <= 0 else high
        exact = low * (high / low) ** share if self.logarithmic else low + (high - low) * share
        return min(max(float(f"{exact:.9g}"), low), high)

    def share(self, value: float) -> float:
        if not self.low < value < self.high:
            return float(value >= self.high)
        if self.logarithmic:
            return log(value / self.low) / log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def parameters_of(fit: Mapping[str, Sequence[float]]) -> list[Parameter]:
    if not 1 <= len(fit) <= MAX_PARAMETERS:
        raise InputError(f"fit from 1 to {MAX_PARAMETERS} parameters at once, not {len(fit)}")
    for name, bounds in fit.items():
        pair = isinstance(bounds, Sequence) and len(bounds) == 2
        if not (pair and all(isinstance(each, Real) and isfinite(each) and abs(each) <= 1e12 for each in bounds)):
            raise InputError(f"the bounds of {name} must be two numbers within 1e12")
        if not bounds[0] < bounds[1]:
            raise InputError(f"the bounds of {name} must rise, not run from {bounds[0]:g} to {bounds[1]:g}")
    return [Parameter(name, float(low), float(high)) for name, (low, high) in fit.items()]


def moved(point: Point, index: int, share: float) -> Point:
    return (*point[:index], min(max(share, 0.0), 1.0), *point[index + 1 :])
