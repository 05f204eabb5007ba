"""Several shapes taken as one body."""

from collections.abc import Sequence

import numpy as np

from plantsim.geometry import mass, solid
from plantsim.geometry.convex import Shape


def inertial_of(shapes: Sequence[Shape]) -> mass.Inertial:
    """At density 1. Where shapes overlap, the shared volume counts once.

    Each shape gives its closed form, and only the overlap is taken from triangles. These hold each shape's true
    volume, so that a shape inside another adds no mass.
    """
    parts = [shape.inertial() for shape in shapes]
    if len(shapes) > 1:
        solids = [shape.full_solid() for shape in shapes]
        crossing = [each for each, count in zip(solids, _neighbours(solids), strict=True) if count]
        if crossing:
            parts += [solid.inertial(solid.union(crossing)), *(solid.inertial(each).scaled(-1) for each in crossing)]
    return mass.combine(parts)


def overlaps(shapes: Sequence[Shape]) -> int:
    """The pairs of shapes that may share volume. The work of `inertial_of` grows with their number."""
    return sum(_neighbours([shape.solid() for shape in shapes])) // 2


def _neighbours(solids: Sequence[solid.Solid]) -> list[int]:
    """For each solid, how many others reach into the box round it."""
    low, high = np.array([solid.bounds(each) for each in solids]).transpose(1, 0, 2)
    return [max(int(((low < high[k]) & (low[k] < high)).all(axis=1).sum()) - 1, 0) for k in range(len(solids))]
