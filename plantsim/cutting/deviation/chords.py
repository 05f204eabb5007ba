"""Where a target's flat facets stand for a curved face, and how far that face bulges from them.

A part that lies between a facet and the curve is right, since a program may have been made from either. The bulge is
zero at the target's vertices, which lie on the true face. So a wall that is wrong all along still shows in full.
"""

from math import radians

import numpy as np

from plantsim.cutting.deviation.nearest import Nearest
from plantsim.cutting.deviation.target import Target
from plantsim.cutting.deviation.topology import components
from plantsim.cutting.surface.cases import Numbers
from plantsim.geometry.transform import Array, lengths

MAX_BEND = radians(31)  # between two facets of a curved face
MAX_BULGE = 0.3  # mm; flats that would stand for more are meant to be flat
_SLIGHT = 0.001  # mm of bulge that are not worth a search
_FLAT = radians(0.05)


class Chords:
    """The facets that bulge to one side."""

    def __init__(self, target: Target, some: Numbers, rises: Array, limits: Array) -> None:
        """For each triangle, the bulge at the middle of each side, and the most that it can be anywhere."""
        self._nearest = Nearest(target.vertices, target.triangles[some])
        self._rises, self._limits = rises[some], limits[some]

    def near(self, points: Array) -> tuple[Array, Array]:
        """How far the nearest such facet is, and its bulge there. At a rim, a flat face may well be nearer."""
        feet = self._nearest.feet(points)
        bulges = 4 * np.einsum(
            "ij,ij,ij->i", self._rises[feet.triangles], feet.shares, np.roll(feet.shares, -1, axis=1)
        )
        return feet.distances, bulges.clip(0, self._limits[feet.triangles])


def chords_of(target: Target, sides: Array, normals: Array, angles: Array, other: Numbers) -> dict[int, Chords]:
    """The hollow facets as -1 and the rounded ones as 1, if there are any.

    It takes each triangle's sides, unit normal and corners' angles, and for each side the one across it.
    """
    count = len(normals)
    own, next_door = np.arange(3 * count) // 3, other // 3
    spans = lengths(sides).ravel() + 1e-300
    turns = np.einsum("ij,ij->i", np.cross(normals[own], normals[next_door]), sides.reshape(-1, 3)) / spans
    bends = np.arctan2(turns, np.einsum("ij,ij->i", normals[own], normals[next_door]))  # positive where convex
    flat = np.abs(bends) < _FLAT
    facets = components(count, own[flat], next_door[flat])
    heights = np.repeat(lengths(np.cross(sides[:, 0], sides[:, 1])), 3) / spans
    # An arc that turns by an angle over a chord rises by an eighth of their product. Beside a large flat face, the
    # chord is the narrow facet's.
    sags = np.abs(bends) * np.minimum(heights, heights[other]) / 8
    gentle = ~flat & (np.abs(bends) <= MAX_BEND) & (sags <= MAX_BULGE)
    true = _true_normals(normals, angles, other, np.flatnonzero(flat | gentle))
    rises = ((np.roll(true, -1, axis=1) - true) * sides).sum(axis=2) / 8
    found = {}
    for sense in (-1, 1):
        # One crease between two flat faces is no curve: the bending must go on.
        bent = np.flatnonzero(gentle & (sense * bends > 0))
        pairs = np.unique(facets[own[bent]] * count + facets[next_door[bent]])
        goes_on = np.bincount(pairs // count, minlength=count) >= 2
        bent = bent[goes_on[facets[own[bent]]] & goes_on[facets[next_door[bent]]]]
        most = np.zeros(count)
        np.maximum.at(most, facets, np.bincount(own[bent], sags[bent], count))
        if len(some := np.flatnonzero(most[facets] > _SLIGHT)):
            found[sense] = Chords(target, some, sense * rises, most[facets].clip(max=MAX_BULGE))
    return found


def _true_normals(normals: Array, angles: Array, other: Numbers, smooth: Numbers) -> Array:
    """At each corner of each triangle: the mean over the triangles around it, as far as the nearest sharp edges."""
    fans = components(len(other), smooth, other[smooth] - other[smooth] % 3 + (other[smooth] + 1) % 3)
    sums = np.array([np.bincount(fans, (angles * each[:, None]).ravel())[fans] for each in normals.T], np.float64).T
    return np.asarray((sums / (lengths(sums)[:, None] + 1e-300)).reshape(-1, 3, 3))
