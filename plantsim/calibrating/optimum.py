"""Finds the best point, from a spread over the whole range."""

import numpy as np

from plantsim.calibrating.descent import WIDE, descend, spread
from plantsim.calibrating.intervals import ROUNDS, find_end, linearise, outdone
from plantsim.calibrating.landscape import Landscape, Steps, together
from plantsim.calibrating.parameters import Point

_LEVEL = 0.3  # a standard deviation, in shares of the range, that says that there is no slope


def find_best(land: Landscape, starts: list[Point]) -> Steps[list[float]]:
    """Returns the widths of the last stencil.

    It weighs keenly throughout: by the doubt that a poor fit deserves, no point would be better than another.
    """
    yield [*starts, *spread(land.size)]
    if not land.points:
        return []
    everything = range(land.size)
    land.weigh_keenly(land.likeliest())
    seeds = [(each, [WIDE] * land.size) for each in _seeds(land)]
    ends = yield from together(descend(land, each, everything, widths) for each, widths in seeds)
    widths = seeds[ends.index(min(ends, key=land.cost))][1]
    for _ in range(ROUNDS):
        if land.weigh_keenly(land.best):
            yield from descend(land, land.best, everything, widths)
            continue
        if not land.patterned(land.best):
            break
        # On level ground, as where nothing slips, a better point may lie just over the edge.
        model = yield from linearise(land, land.best, widths)
        level = [index for index in everything if model.covariance[index, index] > _LEVEL**2]
        yield from together(find_end(land, model, index, side) for index in level for side in (-1, 1))
        if not outdone(land, model):
            break
        widths = [WIDE / 4] * land.size
        yield from descend(land, land.best, everything, widths)
    return widths


def _seeds(land: Landscape) -> list[Point]:
    """With several parameters the spread is thin: a second start far from the first guards against a side valley."""
    first, *others = sorted(land.points, key=land.cost)
    far = [each for each in others if np.abs(np.subtract(each, first)).max() > 0.3]
    return [first, *far[: land.size > 1]]
