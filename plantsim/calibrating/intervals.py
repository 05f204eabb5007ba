"""How far each parameter can go before the trace rules it out, with the others fitted anew: its profile.

Every end of an interval is a value that was run and ruled out. A linear model only says where to look.
"""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from plantsim.calibrating.descent import WIDE, descend, shifted, slopes_at
from plantsim.calibrating.landscape import THREE_SIGMA, Landscape, Steps, together
from plantsim.calibrating.parameters import Point
from plantsim.traces.trace import Array

ROUNDS = 6
_BETTER = 4.0  # a point that costs this much less than the best calls for a new round
_NUDGE = 2e-6  # of the range: too little for any effect but chaos
_FAR = 0.15
_ENTANGLED = 8.0  # by how much the other parameters inflate one's variance


@dataclass(frozen=True)
class Interval:
    """In shares of the range. An end is None where the trace rules out nothing up to the bound."""

    low: float | None
    high: float | None


@dataclass(frozen=True)
class Model:
    """The residual near the best point."""

    centre: Point
    slopes: Array
    widths: list[float]
    covariance: Array


def find_intervals(land: Landscape, widths: list[float]) -> Steps[list[Interval] | None]:
    """None if better points keep turning up."""
    everything = range(land.size)
    for _ in range(ROUNDS):
        best = land.best
        land.weigh(best, (yield from slopes_at(land, best, everything, widths)))
        model = yield from linearise(land, best, widths)
        yield from _allow_for_roughness(land, model)
        if land.size > 1:
            model = yield from _walk_the_valley(land, model)
        ends = yield from together(find_end(land, model, index, side) for index in everything for side in (-1, 1))
        if not outdone(land, model):
            return [_covering(land, index, *ends[2 * index : 2 * index + 2]) for index in everything]
        widths = [WIDE / 4] * land.size
        yield from descend(land, land.best, everything, widths)
    return None


def linearise(land: Landscape, point: Point, widths: list[float]) -> Steps[Model]:
    slopes = yield from slopes_at(land, point, range(land.size), widths)
    normal = slopes.T @ slopes
    return Model(point, slopes, widths, np.linalg.inv(normal + np.diag(1 + 1e-12 * np.diag(normal))).astype(float))


def outdone(land: Landscape, model: Model) -> bool:
    return land.cost(land.best) < land.cost(model.centre) - _BETTER * land.threshold / THREE_SIGMA


def _covering(land: Landscape, index: int, low: float | None, high: float | None) -> Interval:
    """Another parameter's search may have found a point that fits beyond an end."""
    shares = [point[index] for point in land.accepted]
    return Interval(
        None if low is None or min(shares) <= 0 else min(low, *shares),
        None if high is None or max(shares) >= 1 else max(high, *shares),
    )


def _allow_for_roughness(land: Landscape, model: Model) -> Steps[None]:
    """If the cost jumps between points that are as good as equal, the best is only the luckiest of them."""
    best, everything = model.centre, range(land.size)
    yield (twins := [shifted(best, everything, np.full(land.size, _NUDGE * times)) for times in (-1, 1)])
    jumps = [abs(land.cost(twin) - land.cost(best)) for twin in twins if twin != best and land.cost(twin) < inf]
    land.threshold = THREE_SIGMA + 3 * min(jumps, default=0.0) + sum(jumps) * (min(jumps, default=0.0) > 0.1)


def _walk_the_valley(land: Landscape, model: Model) -> Steps[Model]:
    """A rough floor can make a long valley look like a pit. But the wall of a real pit goes on rising."""
    best = model.centre
    wide = yield from linearise(land, best, [WIDE / 2] * land.size)
    inflation = np.diag(wide.covariance) * np.sum(wide.slopes**2, axis=0)
    index = int(inflation.argmax())
    if inflation[index] < _ENTANGLED:
        return model
    rises = []
    for distance in (_FAR / 3, _FAR):
        targets = [target for side in (-1, 1) if 0 <= (target := best[index] + side * distance) <= 1]
        ends = yield from together(_refit(land, wide, best, index, target, land.limit) for target in targets)
        rises.append([land.cost(end) - land.cost(best) for end in ends if land.cost(end) < inf] or [0.0])
    near, far = max(rises[0]), min(rises[1])
    if far > 4 * near or max(near, far) < land.threshold:  # a parabola would give 9 times as much
        return model
    land.threshold = max(land.threshold, 2 * far, 2 * min(rises[0]))
    return wide


def find_end(land: Landscape, model: Model, index: int, side: int) -> Steps[float | None]:
    centre, bound = model.centre[index], float(side > 0)
    reach = max(1.2 * sqrt(land.threshold * model.covariance[index, index]), 1e-5)
    outer: float | None = None
    failed = close = False
    while not outdone(land, model):
        inner = max(land.accepted, key=lambda point: side * point[index])
        if inner[index] == bound:
            return None
        if outer is None or side * (outer - inner[index]) <= 0:
            outer, reach = None, max(reach, 4 * abs(inner[index] - centre))
            target = min(max(centre + side * reach, 0.0), 1.0)
        elif close or abs(outer - inner[index]) <= max(min(0.3 * abs(outer - centre), 0.01), 2e-4):
            return None if failed else outer  # a run that fails rules nothing out
        else:
            target = (outer + inner[index]) / 2
        cost = land.cost((yield from _refit(land, model, inner, index, target, land.limit)))
        if cost > land.limit:
            outer, failed, close = target, cost == inf, cost < land.limit + land.threshold
    return None


def _refit(land: Landscape, model: Model, start: Point, index: int, target: float, goal: float) -> Steps[Point]:
    """The best point with one parameter held at `target`, or any that reaches the `goal`."""
    others = [other for other in range(land.size) if other != index]
    along = model.covariance[index] / model.covariance[index, index] * (target - start[index])
    guess = shifted(start, others, along[others])
    yield [guess := (*guess[:index], target, *guess[index + 1 :])]
    if not others or not goal < land.cost(guess) < inf:
        return guess
    expected = model.slopes @ np.subtract(guess, model.centre)
    surprise = land.residual(guess) - land.residual(model.centre) - expected
    if surprise @ surprise < 0.05 * (expected @ expected) and all(0 < guess[other] < 1 for other in others):
        return guess  # the linear model holds, and by it the others are at their best
    widths = [max(width, min(abs(target - start[index]) / 2, WIDE)) for width in model.widths]
    return (yield from descend(land, guess, others, widths, goal))
