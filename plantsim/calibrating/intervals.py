"""How far each parameter can go before the trace rules it out, with the others fitted anew: its profile.

Every end of an interval is a value that was run and ruled out. A linear model only says where to look.
"""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from plantsim.calibrating.descent import WIDE, descend, shifted, slopes_at, spread
from plantsim.calibrating.landscape import THREE_SIGMA, Landscape, Point, Steps, together
from plantsim.traces.trace import Array

_ROUNDS = 6
_BETTER = 4.0  # a point that costs this much less than the best calls for a new round
_NUDGE = 2e-6  # of the range: too little for any effect but chaos
_FAR = 0.15
_ENTANGLED = 50.0  # by how much the other parameters inflate one's variance


@dataclass(frozen=True)
class Interval:
    """In shares of the range. An end is None where the trace rules out nothing up to the bound."""

    low: float | None
    high: float | None


@dataclass(frozen=True)
class _Model:
    """The residual near the best point."""

    centre: Point
    slopes: Array
    widths: list[float]
    covariance: Array


def survey(land: Landscape, starts: list[Point]) -> Steps[list[Interval] | None]:
    """None if every run has failed, or if the search does not settle."""
    yield [*starts, *spread(land.size)]
    if not land.points:
        return None
    everything = range(land.size)
    land.weigh(land.likeliest())
    yield from together(descend(land, each, everything, [WIDE] * land.size) for each in _seeds(land))
    for _ in range(_ROUNDS):
        widths = [WIDE / 8] * land.size
        land.weigh(land.best)
        best = yield from descend(land, land.best, everything, widths)
        land.weigh(best, (yield from slopes_at(land, best, everything, widths)))
        slopes = yield from slopes_at(land, best, everything, widths)
        model = _Model(best, slopes, widths, np.linalg.pinv(slopes.T @ slopes + np.eye(land.size), hermitian=True))
        yield from _allow_for_roughness(land, model)
        ends = yield from together(_end(land, model, index, side) for index in everything for side in (-1, 1))
        if not _outdone(land, model):
            return [_covering(land, index, *ends[2 * index : 2 * index + 2]) for index in everything]
    return None


def _seeds(land: Landscape) -> list[Point]:
    """With several parameters the spread is thin: a second start far from the first guards against a side valley."""
    first, *others = sorted(land.points, key=land.cost)
    far = [each for each in others if np.abs(np.subtract(each, first)).max() > 0.3]
    return [first, *far[: land.size > 1]]


def _outdone(land: Landscape, model: _Model) -> bool:
    return land.cost(land.best) < land.cost(model.centre) - _BETTER * land.threshold / THREE_SIGMA


def _covering(land: Landscape, index: int, low: float | None, high: float | None) -> Interval:
    """Another parameter's search may have found a point that fits beyond an end."""
    shares = [point[index] for point in land.accepted]
    return Interval(
        None if low is None or min(shares) <= 0 else min(low, *shares),
        None if high is None or max(shares) >= 1 else max(high, *shares),
    )


def _allow_for_roughness(land: Landscape, model: _Model) -> Steps[None]:
    """If the cost jumps between points that are as good as equal, the best is only the luckiest of them."""
    best, everything = model.centre, range(land.size)
    yield (twins := [shifted(best, everything, np.full(land.size, _NUDGE * times)) for times in (-1, 1)])
    jumps = [abs(land.cost(twin) - land.cost(best)) for twin in twins if twin != best and land.cost(twin) < inf]
    land.threshold = THREE_SIGMA + 3 * min(jumps, default=0.0) + sum(jumps) * (min(jumps, default=0.0) > 0.1)
    inflation = np.diag(model.covariance) * np.sum(model.slopes**2, axis=0)
    index = int(inflation.argmax())
    if inflation[index] > _ENTANGLED and 18 * sqrt(model.covariance[index, index]) < _FAR:
        # A rough floor can make a long valley look like a pit. Far along it, a real pit costs far more than this.
        goal = land.cost(best) + 8 * land.threshold
        targets = [best[index] + side * _FAR for side in (-1, 1)]
        tries = (_refit(land, model, best, index, target, goal) for target in targets if 0 <= target <= 1)
        for cost in map(land.cost, (yield from together(tries))):
            if cost <= goal:
                land.threshold = max(land.threshold, 2 * (cost - land.cost(best)))


def _end(land: Landscape, model: _Model, index: int, side: int) -> Steps[float | None]:
    centre, bound = model.centre[index], float(side > 0)
    reach = max(1.2 * sqrt(land.threshold * model.covariance[index, index]), 1e-5)
    outer: float | None = None
    failed = close = False
    while not _outdone(land, model):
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


def _refit(land: Landscape, model: _Model, start: Point, index: int, target: float, goal: float) -> Steps[Point]:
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
