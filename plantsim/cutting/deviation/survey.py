"""Measures from the part to the target at every end of an interval."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plantsim.cutting.deviation.doubts import Doubts
from plantsim.cutting.deviation.gauge import Gauge
from plantsim.cutting.deviation.nearest import Nearest
from plantsim.cutting.deviation.reverse import Reverse
from plantsim.cutting.deviation.spare import Spare
from plantsim.cutting.deviation.spots import Cubes, Spots, worst_first
from plantsim.cutting.deviation.target import Target
from plantsim.cutting.surface.cases import Numbers
from plantsim.cutting.surface.contour import Contour
from plantsim.cutting.surface.data import Surface
from plantsim.cutting.surface.part import Piece, contours
from plantsim.cutting.surface.rays import Rays
from plantsim.geometry.transform import Array, Vector, lengths, vector

FINENESS = 0.01  # mm that the map's triangles may stray from the part
_BLUR = 0.1  # of a value, or of the tolerance if that is more: how far the map may be from it


class Survey:
    def __init__(self, rays: Rays, surface: Surface, target: Target) -> None:
        self.rays, self.target, self.cubes = rays, target, Cubes(rays)
        self.gauge, self.part = Gauge(target), Nearest(surface.vertices, surface.triangles)
        self.spare = Spare(rays, target)
        self.reverse = Reverse(rays, self.part, self.gauge, target, self.cubes, self.spare)
        self.on_part: list[Spots] = []
        self.extremes: dict[int, tuple[float, Vector | None]] = {-1: (0.0, None), 1: (0.0, None)}
        self.area = self.spare_area = 0.0
        self.doubts = Doubts(target.tolerance)

    def pieces(self) -> Iterator[Piece]:
        """Of the map. The fields above fill as they are taken."""
        tolerance = self.target.tolerance
        for fine in contours(self.rays):
            values, areas = self._values(fine), _areas(fine)
            self.area += float(areas.sum())
            spare = (values > 0) & self.spare.holds(fine.points)
            self.spare_area += float(areas[spare & (values > tolerance)].sum())
            shown, values = values, np.where(spare, 0.0, values)
            self.doubts.add(fine, values, areas * ~spare)
            self._show_hidden(fine, values)
            shown = np.where(spare & (values == 0), shown, values)
            for sense, (depth, _) in self.extremes.items():
                if sense * values[worst := (sense * values).argmax()] > depth:
                    self.extremes[sense] = float(sense * values[worst]), vector(fine.points[worst])
            out = np.flatnonzero(np.abs(values) > tolerance)
            keys = self.cubes.keys(fine.points[out], values[out] > 0)
            spots = Spots.at(keys, values[out], fine.points[out], _cuts(fine, values)[out], areas[out])
            self.on_part.append(spots.gathered())
            # The worst place of each neighbourhood stays in the map, however small it is.
            order, firsts = worst_first(self.cubes.keys(_coarse(spots.points, self.rays), values[out] > 0), values[out])
            held = np.zeros(len(values), bool)
            held[out[order[firsts]]] = True
            weights = FINENESS / (_BLUR * np.maximum(np.abs(shown), tolerance))
            yield replace(Piece.of(fine), values=shown, weights=weights, held=held)

    def _values(self, fine: Contour) -> Array:
        """A vertex that is no interval's end is only an estimate. Unless it is far off, it goes by its neighbours."""
        values = self.gauge.deviations(fine.points)
        exact = fine.normals.any(axis=1)
        doubtful = ~exact & (np.abs(values) <= self.rays.pitch.max())
        triangles = fine.triangles[doubtful[fine.triangles].any(axis=1)]
        known = np.where(exact, values, np.nan)[triangles]
        least, most = np.full((2, len(values)), np.nan)
        np.fmin.at(least, triangles, np.fmin.reduce(known, axis=1)[:, None])
        np.fmax.at(most, triangles, np.fmax.reduce(known, axis=1)[:, None])
        values[doubtful] = values[doubtful].clip(np.nan_to_num(least[doubtful]), np.nan_to_num(most[doubtful]))
        return values

    def _show_hidden(self, fine: Contour, values: Array) -> None:
        """Where a thin rib is missing, the part itself is close to the target. There it takes the rib's value."""
        out = np.abs(values) > self.target.tolerance
        shown = np.unique(self.cubes.keys(fine.points[out], values[out] > 0))
        gouges = self.cubes.keys(fine.points, False)
        for keys in (gouges + 1, gouges):
            far = self.reverse.roots(keys)
            some = np.flatnonzero((far != 0) & ~out)
            cubes, index = np.unique(keys[some], return_inverse=True)
            some = some[~self.cubes.beside(cubes, shown)[index]]
            values[some] = far[some]


def _cuts(fine: Contour, values: Array) -> Numbers:
    """A vertex on an edge between two cuts goes with the one that is further off."""
    exact, cuts = np.asarray(fine.normals.any(axis=1)), fine.cuts.copy()
    triangles = fine.triangles[~exact[fine.triangles].all(axis=1)]
    vertices, others = np.tile(triangles, 2).ravel(), triangles[:, [1, 2, 0, 2, 0, 1]].ravel()
    beside = ~exact[vertices] & exact[others]
    order, firsts = worst_first(vertices[beside], values[others[beside]])
    cuts[vertices[beside][order[firsts]]] = cuts[others[beside][order[firsts]]]
    return cuts


def _coarse(points: Array, rays: Rays) -> Array:
    return np.asarray(rays.origin + (points - rays.origin) / 8)


def _areas(fine: Contour) -> Array:
    """Each vertex's share of the surface."""
    a, b, c = (fine.points[corners] for corners in fine.triangles.T)
    thirds = np.repeat(lengths(np.cross(b - a, c - a)) / 6, 3)
    return np.asarray(np.bincount(fine.triangles.ravel(), thirds, len(fine.points)), np.float64)
