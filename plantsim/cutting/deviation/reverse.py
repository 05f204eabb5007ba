"""Measures from the target back to the part, which finds how high a missing boss is and how deep an undrilled hole."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from plantsim.cutting.deviation.gauge import Gauge
from plantsim.cutting.deviation.nearest import Nearest
from plantsim.cutting.deviation.spare import Spare
from plantsim.cutting.deviation.spots import Cubes, Spots, look_up
from plantsim.cutting.deviation.target import Target
from plantsim.cutting.surface.cases import Numbers
from plantsim.cutting.surface.part import Piece
from plantsim.cutting.surface.rays import Rays
from plantsim.geometry.transform import Array, lengths

_MAX_SAMPLES = 500_000  # on the target's faces
_PROBE = 0.01  # mm
_AT_ONCE = 100_000
_R2 = np.array([0.7548776662466927, 0.5698402909980532])  # steps that fill a square evenly


class Reverse:
    """A spot here has its point on the target, and the key of the cube on the part that it is measured to."""

    def __init__(self, rays: Rays, part: Nearest, gauge: Gauge, target: Target, cubes: Cubes, spare: Spare) -> None:
        self._rays, self._part, self._gauge, self._cubes, self._spare = rays, part, gauge, cubes, spare
        self._tolerance, pitch = target.tolerance, float(rays.pitch.max())
        # Between the rays the part is known only as its mesh, which may miss an edge by nearly a cell.
        self.sure = max(pitch, target.tolerance)
        self._wrong: dict[bool, Nearest] = {}
        self._judged: Nearest | None = None  # the leftover faces that are not spare, if others are
        batches = [self.spots(points) for points in _samples(target, 2 * pitch)]
        far, seen = Spots.joined(batches), np.concatenate([self._seen(each) for each in batches])
        places = cubes.keys(far.points, far.values > 0)
        seen[~seen] = cubes.beside(places[~seen], np.unique(places[seen]))
        far = far.only(seen)
        self._points = far.gathered(places[seen]).points
        self._roots = np.unique(far.keys[np.abs(far.values) < self.sure + 3 * pitch])
        self._first = far.gathered()

    def _seen(self, far: Spots) -> NDArray[np.bool_]:
        """Where a ray bears it out. The mesh alone lacks a feather edge or a needle that the part may well have."""
        rays, normals, senses = self._rays, self._gauge.faces_at(far.points), np.sign(far.values)
        axes, seen = np.abs(normals).argmax(axis=1), np.zeros(len(senses), bool)
        for axis in range(3):
            some = np.flatnonzero((axes == axis) & normals.any(axis=1))
            points = rays.origin + np.rint((far.points[some] - rays.origin) / rays.pitch) * rays.pitch
            short = senses[some] * _PROBE - np.einsum("ij,ij->i", normals[some], points - far.points[some])
            points[:, axis] += short / normals[some, axis]  # on that ray, and just beyond the target's face
            beyond = senses[some] * self._gauge.deviations(points, noted=False) > _PROBE / 2
            seen[some] = beyond & (rays.holds(points, axis) == (senses[some] > 0))
        return seen

    def roots(self, keys: Numbers) -> Array:
        """For cubes in which the target parts from the part, how far it gets from there; 0 for the others."""
        values, some = np.zeros(len(keys)), look_up(self._roots, keys) >= 0
        values[some] = self._first.values[look_up(self._first.keys, keys[some])]
        return values

    def finished(self, chart: Piece) -> Spots:
        """From now on, distances end where the part is wrong. A blind hole's bottom may be nearer to a right face."""
        for leftover, sense in ((False, -1), (True, 1)):
            wrong = chart.triangles[(sense * chart.values[chart.triangles] > self._tolerance).any(axis=1)]
            if len(wrong) and (sense * self._first.values > 0).any():
                self._wrong[leftover] = Nearest(chart.points, wrong)
            if leftover and (spare := self._spare.holds(chart.points)).any():
                judged = wrong[((chart.values > self._tolerance) & ~spare)[wrong].any(axis=1)]
                self._judged = Nearest(chart.points, judged) if len(judged) else None
        batches = np.array_split(self._points, len(self._points) // _AT_ONCE + 1)
        return Spots.joined([self.spots(points) for points in batches])

    def spots(self, points: Array) -> Spots:
        """Those of some points of the target that are surely off the part."""
        found = self._part.feet(points, self.sure)
        far = found.distances > self.sure
        points, feet, buried = points[far], found.points[far], self._rays.holds(points[far])
        distances = self._gauge.past_chords(points, found.distances[far], buried)
        far = (distances > self.sure) & ~(buried & self._spare.holds(points))
        points, feet, buried, distances = points[far], feet[far], buried[far], distances[far]
        for leftover, wrong in self._wrong.items():
            some = np.flatnonzero(buried == leftover)
            others = wrong.feet(points[some])
            alike = others.distances < lengths(points[some] - feet[some]) + self.sure / 4  # the map is the coarser mesh
            feet[some[alike]], further = others.points[alike], np.flatnonzero(~alike)
            further = further[self._within(points[some[further]], others.points[further], leftover)]
            feet[some[further]], distances[some[further]] = others.points[further], others.distances[further]
        nothing, values = np.zeros(len(points)), np.where(buried, distances, -distances)
        return Spots.at(self._cubes.keys(feet, buried), values, points, nothing.astype(np.int64), nothing)

    def anchors(self, points: Array, leftover: bool) -> Numbers:
        """The cubes on the part that points of a gouge, or of leftover material, count for."""
        found = self._part.feet(points, self.sure / 4)
        feet, deep = found.points, found.distances > self.sure
        if leftover in self._wrong:
            feet[deep] = self._wrong[leftover].feet(points[deep]).points
        if leftover and self._judged:
            spare = self._spare.holds(feet)
            feet[spare] = self._judged.feet(points[spare]).points
        return self._cubes.keys(feet, leftover)

    def _within(self, starts: Array, ends: Array, leftover: bool) -> NDArray[np.bool_]:
        """Which lines run through leftover material, or through a gouge, and so stay in one region."""
        within = np.ones(len(starts), bool)
        for share in (0.25, 0.5, 0.75):
            points = starts + share * (ends - starts)
            within &= self._rays.holds(points) == leftover
            within &= self._gauge.deviations(points, noted=False) * (1 if leftover else -1) > -self.sure
        return within


def _samples(target: Target, spacing: float) -> Iterator[Array]:
    """Its vertices, and points spread evenly over its faces."""
    yield from np.array_split(target.vertices, len(target.vertices) // _AT_ONCE + 1)
    a, b, c = (target.vertices[corners] for corners in target.triangles.T)
    sums = np.cumsum(lengths(np.cross(b - a, c - a))) / 2
    count = min(int(sums[-1] / spacing**2) + 1, _MAX_SAMPLES)
    for first in range(0, count, _AT_ONCE):
        numbers = np.arange(first, min(first + _AT_ONCE, count))
        owner = np.searchsorted(sums, (numbers + 0.5) * sums[-1] / count)
        shares = (0.5 + numbers[:, None] * _R2) % 1
        shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
        yield a[owner] + shares[:, :1] * (b[owner] - a[owner]) + shares[:, 1:] * (c[owner] - a[owner])
