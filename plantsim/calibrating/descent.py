"""Goes downhill from a point, by Gauss-Newton steps from slopes over a shrinking stencil.

A wide stencil looks past the roughness of contact and the stairs of a delay, where a derivative would see only them.
Its own points count as candidates too, so the search moves on where the slopes mislead.
"""

from collections.abc import Sequence
from math import inf, sqrt

import numpy as np

from plantsim.calibrating.landscape import Landscape, Steps
from plantsim.calibrating.parameters import Point, moved
from plantsim.traces.trace import Array

WIDE, FINEST = 1 / 16, 1e-5  # of a stencil, as shares of the range
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23)
_NOTABLE = 0.5  # a gain in cost
_NEAR = 40.0  # a stencil whose points cost less than this above its centre is as fine as the trace can tell
_MOST_STEPS = 25


def spread(size: int) -> list[Point]:
    """Halton's points, and the two corners between which most effects run from least to most."""
    inner = [tuple(_mirrored(index, base) for base in _PRIMES[:size]) for index in range(1, 8 * size)]
    return [*inner, (0.0,) * size, (1.0,) * size]


def _mirrored(index: int, base: int) -> float:
    return (index % base + _mirrored(index // base, base)) / base if index else 0.0


def slopes_at(land: Landscape, point: Point, free: Sequence[int], widths: Sequence[float]) -> Steps[Array]:
    """A column for each free parameter."""
    pairs = [_stencil(point, index, widths[index]) for index in free]
    yield [each for pair in pairs for each in pair]
    columns = []
    for index, pair in zip(free, pairs, strict=True):
        low, high = (each if land.cost(each) < inf else point for each in pair)
        columns.append((land.residual(high) - land.residual(low)) / (high[index] - low[index] or 1))
    return np.array(columns).T


def _stencil(point: Point, index: int, width: float) -> tuple[Point, Point]:
    return moved(point, index, point[index] - width), moved(point, index, point[index] + width)


def descend(
    land: Landscape, point: Point, free: Sequence[int], widths: list[float], goal: float = -inf
) -> Steps[Point]:
    """`widths` are left as they were last used. With a `goal`, it ends once that cost is reached or out of reach."""
    stalls = 0
    for _ in range(_MOST_STEPS):
        if not goal < (cost := land.cost(point)) < inf:
            break
        slopes = yield from slopes_at(land, point, free, widths)
        stencils = {index: [each for each in _stencil(point, index, widths[index]) if each != point] for index in free}
        tried = [point, *(each for pair in stencils.values() for each in pair)]
        step = _step(slopes, land.residual(point), np.array([point[index] for index in free]))
        if (promised := float(np.sum((slopes @ step) ** 2))) > _NOTABLE / 2:
            for shares in ((1.0,), (0.4, 2.0)):
                yield (trials := [shifted(point, free, share * step) for share in shares])
                tried += trials
                if land.cost(trials[0]) < cost - promised / 2:
                    break
        before, point = point, min(tried, key=land.cost)
        gain, coarse = cost - land.cost(point), False
        for index, pair in stencils.items():
            rise = min(abs(land.cost(each) - cost) for each in pair)
            if rise > _NEAR and widths[index] > FINEST and abs(point[index] - before[index]) < widths[index] * 0.99:
                widths[index] *= min(max(sqrt(_NEAR / 4 / rise), 1 / 6), 1 / 2)
                coarse = True
        stalls = stalls + 1 if max(10 * gain, 2 * promised * coarse) < land.cost(point) - goal < inf else 0
        if (gain < _NOTABLE and not coarse) or stalls == 2:
            break
    return point


def _step(slopes: Array, residual: Array, at: Array) -> Array:
    """The least squares step, a little damped. A parameter that it would take past its bound stops there."""
    step, loose = np.zeros(len(at)), np.ones(len(at), dtype=bool)
    while loose.any():
        part = slopes[:, loose]
        normal = part.T @ part
        damping = np.diag(1 + 1e-6 * np.diag(normal))
        step[loose] = -np.linalg.solve(normal + damping, part.T @ (residual + slopes[:, ~loose] @ step[~loose]))
        past = np.abs(at + step - 0.5) * loose
        if past.max() <= 0.5:
            break
        worst = int(past.argmax())
        step[worst], loose[worst] = np.clip(at[worst] + step[worst], 0, 1) - at[worst], False
    return step


def shifted(point: Point, free: Sequence[int], step: Array) -> Point:
    for index, change in zip(free, step, strict=True):
        point = moved(point, index, round(point[index] + float(change), 12))
    return point
