"""A solid with many holes, as short stretches along x.

A boolean costs more for each triangle the more there are, and about 1 kB of memory. In stretches, the thousandth hole
costs no more than the first.
"""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf, isclose
from typing import TypeVar

import numpy as np

from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.distance import Placed
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import IDENTITY

_CUTS = 18  # in a stretch
_SHORTEST = 0.005  # m between the middles of two cuts, for a seam to pass there
_ODD = 0.4871  # of that way, so that no seam lies on an edge
_SAME = 1e-10  # m between the two sides of a seam

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Stretches:
    seams: list[float]  # their x
    solids: list[Solid]  # one more than those

    def joined(self) -> Solid | None:
        """None if the two sides of a seam do not have the same corners."""
        points, faces, count = [], [], 0
        left = np.zeros((0, 3)), np.zeros(0, np.int64)  # the corners on the last seam, and their numbers
        for each, (low, high) in zip(self.solids, pairwise([-inf, *self.seams, inf]), strict=True):
            vertices, triangles = solid.to_mesh(each)
            on_low, on_high = (np.abs(vertices[:, 0] - x) < _SAME for x in (low, high))
            numbers = count + np.cumsum(~on_low) - 1
            same = (np.abs(vertices[on_low, None] - left[0]) < _SAME).all(axis=2)
            if not ((same.sum(axis=0) == 1).all() and (same.sum(axis=1) == 1).all()):
                return None
            numbers[on_low] = left[1][np.nonzero(same)[1]]
            points.append(vertices[~on_low])
            faces.append(numbers[triangles[~(on_low[triangles].all(axis=1) | on_high[triangles].all(axis=1))]])
            left, count = (vertices[on_high], numbers[on_high]), count + len(points[-1])
        whole = solid.from_mesh(np.vstack(points), np.vstack(faces))
        volume = sum(each.volume() for each in self.solids)
        return whole if whole is not None and isclose(whole.volume(), volume, rel_tol=1e-10) else None


def carve(blank: Solid, swept: Sequence[Box | Cylinder]) -> tuple[Solid, Stretches | None]:
    """The blank less what tools have swept, and the same in stretches if that is much."""
    stretches = _in_stretches(blank, swept) if len(swept) > solid.MANY_HOLES else None
    whole = stretches.joined() if stretches else None
    return _less(blank, swept) if whole is None else whole, stretches


def _in_stretches(blank: Solid, swept: Sequence[Box | Cylinder]) -> Stretches | None:
    (start, _, _), (end, _, _) = solid.bounds(blank)
    seams, held = [], 0
    for before, after in pairwise(sorted(float(shape.pose[0, 3]) for shape in swept)):
        if (held := held + 1) >= _CUTS and after - before > _SHORTEST and start < before and after < end:
            seams.append(before + _ODD * (after - before))
            held = 0
    if not seams:
        return None
    boxes = (Placed(shape, IDENTITY) for shape in swept)
    shares = shared_out(seams, ((box.low[0], box.high[0], shape) for box, shape in zip(boxes, swept, strict=True)))
    return Stretches(seams, list(map(_less, cut_up(blank, seams), shares)))


def _less(blank: Solid, swept: Sequence[Box | Cylinder]) -> Solid:
    left = solid.subtract(solid.tiled(blank, len(swept)), [shape.solid() for shape in swept])
    left.volume()  # booleans are lazy, and would keep the tools
    return left


def cut_up(whole: Solid, seams: Sequence[float]) -> list[Solid]:
    solids = []
    for x in seams:
        whole, before = whole.split_by_plane((1, 0, 0), x)
        solids.append(before)
    return [*solids, whole]


def shared_out(seams: Sequence[float], spans: Iterable[tuple[float, float, T]]) -> list[list[T]]:
    """For each stretch, the things that reach into it. Each is given with its smallest and largest x."""
    shares: list[list[T]] = [[] for _ in range(len(seams) + 1)]
    for low, high, thing in spans:
        for share in shares[bisect(seams, low) : bisect(seams, high) + 1]:
            share.append(thing)
    return shares
