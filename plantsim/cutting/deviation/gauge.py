"""How far a point lies outside the target (positive) or inside it."""

import numpy as np
from numpy.typing import NDArray

from plantsim.cutting.deviation.chords import chords_of
from plantsim.cutting.deviation.nearest import Feet, Nearest
from plantsim.cutting.deviation.target import Target
from plantsim.cutting.deviation.topology import across
from plantsim.geometry.transform import Array, lengths

_CHORDS_MATTER = 5.0  # mm of deviation, up to which they are looked for
_ON = 0.0005  # mm; a point that is as near as this to a triangle needs no search for a nearer one


class Gauge:
    """The side is told by the normal of the nearest face, edge or corner, weighted by angle (Baerentzen and Aanaes)."""

    def __init__(self, target: Target) -> None:
        self.nearest = Nearest(target.vertices, target.triangles)
        self.chord = 0.0  # the most that has been put down to facets
        self._triangles, corners = target.triangles, target.vertices[target.triangles]
        sides = np.roll(corners, -1, axis=1) - corners
        self._other = other = across(target.triangles)
        faces = np.cross(sides[:, 0], sides[:, 1])
        areas = lengths(faces)
        self._faces = faces = faces / (areas[:, None] + 1e-300)
        longest = lengths(sides)
        needles = np.flatnonzero(areas <= 1e-7 * longest.max(axis=1) ** 2)  # whose own normals mean nothing
        faces[needles] = faces[other[3 * needles + longest[needles].argmax(axis=1)] // 3]
        angles = np.arctan2(areas[:, None], -(sides * np.roll(sides, 1, axis=1)).sum(axis=2))
        self._corners = np.zeros_like(target.vertices)
        np.add.at(self._corners, target.triangles, angles[:, :, None] * faces[:, None])
        self._chords = chords_of(target, sides, faces, angles, other)

    def deviations(self, points: Array, noted: bool = True) -> Array:
        """Only points of the part are to be `noted` in `chord`."""
        feet = self.nearest.feet(points, _ON)
        outward = np.einsum("ij,ij->i", points - feet.points, self._normals(feet))
        values: Array = np.copysign(feet.distances, outward)
        for sense, chords in self._chords.items():
            some = np.flatnonzero((sense * values > _ON) & (feet.distances < _CHORDS_MATTER))
            distances, bulges = chords.near(points[some])
            excused = (feet.distances[some] - (distances - bulges).clip(min=0)).clip(min=0)
            values[some] -= sense * excused
            self.chord = max(self.chord, noted * float(excused.max(initial=0.0)))
        return values

    def past_chords(self, points: Array, distances: Array, buried: NDArray[np.bool_]) -> Array:
        """Distances from points of the target to the part, less what its facets account for."""
        left = distances.copy()
        for sense, chords in self._chords.items():
            some = np.flatnonzero((buried == (sense > 0)) & (distances < _CHORDS_MATTER))
            away, bulges = chords.near(points[some])
            left[some] -= (bulges - away).clip(min=0)
        return left

    def faces_at(self, points: Array) -> Array:
        """The unit normals at points of the target."""
        return np.asarray(self._faces[self.nearest.feet(points, _ON).triangles])

    def _normals(self, feet: Feet) -> Array:
        normals, absent = self._faces[feet.triangles], feet.shares < 1e-12
        count = absent.sum(axis=1)
        edge, corner = np.flatnonzero(count == 1), np.flatnonzero(count == 2)
        side = 3 * feet.triangles[edge] + (absent[edge].argmax(axis=1) + 1) % 3
        normals[edge] += self._faces[self._other[side] // 3]
        normals[corner] = self._corners[self._triangles[feet.triangles[corner], absent[corner].argmin(axis=1)]]
        return normals
