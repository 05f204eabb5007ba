"""Measures shapes against the whole, undecimated mesh."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from plantsim.fitting.chunks import Chunk, Lump, Sheet
from plantsim.fitting.covers import Region
from plantsim.fitting.faces import Flat, flats_of, frames_of, normals_of, scattered, tightest
from plantsim.fitting.fit import SKIN
from plantsim.fitting.tree import TriangleTree
from plantsim.geometry import solid
from plantsim.geometry.convex import Convex, Hull
from plantsim.geometry.transform import Array, apply, lengths

_SHARE, _FINEST, _COARSEST = 0.03, 0.001, 0.01  # the usual tolerance: of the middle side, and its bounds in m
_FREE_FORM = 0.15  # of the surface, that lies neither along nor across any one axis
_MOST_PROBED = 20_000  # triangles
_SCATTERED = 1_500
_ASKEW = np.array([0.2816, 0.4473, 0.8489])  # a ray that way meets no edge by design
_AROUND = [np.array(way) for way in product((0, 1, -1), repeat=3) if np.abs(way).sum() in (1, 3)]


@dataclass(frozen=True, eq=False)
class Probes:
    """Points in free space, each straight out from a face."""

    points: Array
    normals: Array

    def within(self, region: Region) -> "Probes":
        inside = region.holds(self.points)
        return Probes(self.points[inside], self.normals[inside])

    def __len__(self) -> int:
        return len(self.points)


class Gauge:
    def __init__(self, chunks: Sequence[Chunk], tolerance: float | None) -> None:
        solids = [chunk.corners for chunk in chunks if isinstance(chunk, Lump)]
        sheets = [chunk.corners for chunk in chunks if isinstance(chunk, Sheet)]
        self._corners = corners = np.vstack(solids + sheets)
        self._points = points = np.vstack([chunk.points for chunk in chunks])
        self._solids = TriangleTree(np.vstack(solids)) if solids else None
        self._sheets = TriangleTree(np.vstack(sheets)) if sheets else None
        self.frame = tightest(frames_of(corners), points, 1e-3 * float(np.ptp(points, axis=0).max()))
        middle = float(np.median(np.ptp(points @ self.frame, axis=0)))
        self.tolerance = tolerance or round(min(max(_SHARE * middle, _FINEST), _COARSEST), 4)
        self.noise = min(max(2e-6 * float(np.abs(points).max()), 1e-8), self.tolerance / 20)  # of a file's numbers
        self.flats = flats_of(corners, self.noise)
        normals, areas = normals_of(corners)
        self._area = float(areas.sum())
        slopes = np.abs(normals @ self.frame)
        self.curved = bool((areas @ ((slopes > 0.05) & (slopes < 0.995))).min() > _FREE_FORM * self._area)
        self.beyond = self._probes_beyond(np.vstack(sheets) if sheets else corners[:0])
        self.on_flats = self._probes_on_flats()

    def clearances(self, points: Array, floor: float = 0.0) -> Array:
        """How far each point is from the mesh's material. It is 0 inside, and where it would be under `floor`."""
        distances = np.full(len(points), np.inf)
        for tree in filter(None, (self._solids, self._sheets)):
            np.minimum(distances, tree.distances(points, floor), out=distances)
        free = np.flatnonzero(distances >= max(floor, 1e-9))
        if self._solids:
            leaving, entering = self._solids.crossings(points[free], _ASKEW).T
            free = free[leaving == entering]
        if self._sheets and len(free):
            free = free[self._have_way_out(self._sheets, points[free])]
        found = np.zeros(len(points))
        found[free] = distances[free]
        return found

    def excess(self, region: Region, seeds: Array, thorough: bool = True) -> tuple[float, Array]:
        """The shape's furthest point from the material, and how far that is. The best of many points climb to it."""
        random, shape = np.random.default_rng(0), region.shape
        vertices, triangles = _surface(shape)
        outer = scattered(vertices[triangles], 180 if thorough else 45, random)[0]
        shares = random.random((len(outer) // 3, 1))
        inner = outer[::3] * shares + random.permutation(outer)[::3] * (1 - shares)
        seeds = seeds[:: len(seeds) // (200 if thorough else 30) + 1]
        points = np.vstack([vertices[:: len(vertices) // 130 + 1], outer, inner, seeds])
        found = self.clearances(points, 0.0 if thorough else self.tolerance)
        best = np.argsort(-found, kind="stable")[: 6 if thorough else 2]
        points, found, rows = points[best], found[best], np.arange(len(best))
        steps = np.maximum(found, self.tolerance / 4)
        for _ in range((7 if thorough else 3) if found[0] > self.noise else 0):
            tried = points[:, None] + random.normal(size=(len(best), 10, 3)) * steps[:, None, None] / 2
            tried = region.pulled_in(tried.reshape(-1, 3)).reshape(tried.shape)
            reached = self.clearances(tried.reshape(-1, 3), found.min()).reshape(len(best), -1)
            pick = reached.argmax(axis=1)
            gain = reached[rows, pick] - found
            points[gain > 0], found = tried[rows, pick][gain > 0], found + gain.clip(0)
            steps *= np.where(gain > 0.2 * steps, 1.5, 0.6)
        return float(found.max()), points[found.argmax()]

    def seeds(self, region: Region) -> Array:
        """Points of the shape that lie out from the mesh's faces: these find a narrow hole in a wide shape."""
        near = self._all_probes.within(region).points
        return np.vstack([near[:: len(near) // 100 + 1], self.beyond.within(region).points])

    def uncovered(self, regions: Sequence[Region]) -> float:
        """The furthest that a corner of the mesh, or a point scattered over it, is from the shapes."""
        points = np.vstack([self._points, scattered(self._corners, 4 * _SCATTERED, np.random.default_rng(0))[0]])
        for region in regions:
            points = np.delete(points, region.holds(points, 1e-9), axis=0)
        return float(distances_to([region.shape for region in regions], points).max(initial=0.0))

    def over_flats(self, regions: Sequence[Region]) -> float:
        """How high the shapes stand over the large flat faces, up to the tolerance."""
        most = 0.0
        for region in regions:
            if probes := self.on_flats.within(region):
                low, step = np.zeros((len(probes), 1)), self.tolerance
                for _ in range(12):
                    step /= 2
                    low[region.heights(probes.points + (low + step) * probes.normals) <= 0] += step
                most = max(most, SKIN + float(low.max()) + step)
        return most

    def _have_way_out(self, tree: TriangleTree, points: Array) -> NDArray[np.bool_]:
        """Whether a bundle of rays, as wide as the tolerance, gets away in one of 14 directions. A crack is no way."""
        out = np.zeros(len(points), bool)
        for way in _AROUND:
            direction = self.frame @ way + 1e-4 * _ASKEW
            aside = np.linalg.svd(direction[None])[2][1:] * self.tolerance / 2
            trying = np.flatnonzero(~out)
            for shift in (np.zeros(3), *aside, *-aside):
                if len(trying):
                    trying = trying[~tree.crossings(points[trying] + shift, direction).any(axis=1)]
            out[trying] = True
            if out.all():
                break
        return out

    def _probes_beyond(self, sheets: Array) -> Probes:
        """Just over the tolerance from the mesh, so that no shape may hold one."""
        normals = normals_of(self._corners)[0]
        points, which = scattered(self._corners, _SCATTERED, np.random.default_rng(0))
        stride = len(normals) // _MOST_PROBED + 1
        points = np.vstack([points, self._corners[::stride].mean(axis=1)])
        normals = np.vstack([normals[which], normals[::stride]])
        cells = np.c_[np.floor(points / self.tolerance), np.round(2 * normals)] @ np.sqrt([2, 3, 5, 7, 11, 13])
        kept = np.sort(np.unique(cells, return_index=True)[1])  # of those that are much alike, one will do
        points, normals = points[kept], normals[kept]
        if len(sheets):  # they have two sides, and rims
            sheets = sheets[:: 4 * stride - 3]
            edges = (sheets[:, [1, 2, 0]] - sheets).reshape(-1, 3)
            outward = np.cross(edges, normals_of(sheets)[0].repeat(3, axis=0)) / lengths(edges)[:, None]
            points = np.vstack([points, points, sheets.reshape(-1, 3) + edges / 2])
            normals = np.vstack([normals, -normals, outward])
        self._all_probes = Probes(points + normals * self.tolerance / 3, normals)
        points = points + normals * 1.05 * self.tolerance
        clear = self.clearances(points, self.tolerance) > 0
        return Probes(points[clear], normals[clear])

    def _probes_on_flats(self) -> Probes:
        least = min(0.01 * self._area, (20 * self.tolerance) ** 2)
        points, normals = [np.zeros((0, 3))], [np.zeros((0, 3))]
        for flat in self.flats:
            if flat.area >= least and self._width(flat) >= 2 * self.tolerance and not self._has_back(flat):
                spread = scattered(self._corners[flat.triangles], 80, np.random.default_rng(0))[0]
                points.append(spread + flat.normal * (SKIN + self.noise))
                normals.append(np.tile(flat.normal, (len(spread), 1)))
        lifted, outward = np.vstack(points), np.vstack(normals)
        clear = (self.clearances(lifted) > SKIN / 2) & (self.clearances(lifted + outward * self.tolerance) > 0)
        return Probes(lifted[clear], outward[clear])

    def _has_back(self, flat: Flat) -> bool:
        """A sheet with two sides cannot have a thickness and keep both."""
        return any(
            flat.normal @ other.normal < -0.999
            and abs(flat.offset + other.offset) <= self.noise
            and abs(other.area / flat.area - 1) < 1e-3
            for other in self.flats
        )

    def _width(self, flat: Flat) -> float:
        """Twice its area over its outline, which is the width of a strip. A chamfer is too narrow to work on."""
        corners = self._corners[flat.triangles]
        edges = lengths((corners[:, [1, 2, 0]] - corners).reshape(-1, 3))
        middles = (corners[:, [1, 2, 0]] + corners).reshape(-1, 3)
        _, first, counts = np.unique(middles @ _ASKEW, return_index=True, return_counts=True)
        return 2 * flat.area / max(float(edges[first[counts == 1]].sum()), self.noise)


def distances_to(shapes: Sequence[Convex], points: Array) -> Array:
    """Of points that lie outside all of the shapes."""
    if not len(points):
        return np.zeros(0)
    return TriangleTree(np.vstack([vertices[faces] for vertices, faces in map(_surface, shapes)])).distances(points)


def _surface(shape: Convex) -> tuple[Array, solid.Triangles]:
    if isinstance(shape, Hull):
        return apply(shape.pose, shape.vertices), shape.triangles
    return solid.to_mesh(shape.solid())
