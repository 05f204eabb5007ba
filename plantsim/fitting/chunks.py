"""Parts of a mesh that planes can cut: solids, and sheets of triangles where the mesh is open."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plantsim.fitting.faces import normals_of
from plantsim.geometry import solid
from plantsim.geometry.mesh import MeshData, connected, grouped, sorted_surfaces
from plantsim.geometry.mesh_file import welded
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import Array, vector

_DETAILED = 300  # triangles, over which a solid is decimated before cuts are tried on it
_MOST_SHEETS = 200

Plane = tuple[Array, float]  # a unit normal, and the offset along it


@dataclass(frozen=True, eq=False)
class Lump:
    body: Solid
    cuts: tuple[tuple[Plane, float], ...] = ()  # each with its kerf

    @cached_property
    def _mesh(self) -> tuple[Array, solid.Triangles]:
        vertices, triangles = solid.to_mesh(self.body)
        for (normal, offset), kerf in self.cuts:  # what the kerf took is given back
            heights = vertices @ normal - offset
            vertices = vertices - np.outer(heights * (np.abs(heights) < 1.5 * kerf), normal)
        return vertices, triangles

    @property
    def points(self) -> Array:
        return self._mesh[0]

    @cached_property
    def corners(self) -> Array:
        return self._mesh[0][self._mesh[1]]

    def cut(self, plane: Plane, kerf: float) -> "list[Chunk]":
        """A slice of `kerf` to each side goes, or rounding would leave films of the faces that lie in the plane."""
        normal, offset = plane
        if kerf:
            sides = [self.body.trim_by_plane(vector(sign * normal), sign * offset + kerf) for sign in (1, -1)]
        else:
            sides = self.body.split_by_plane(vector(normal), offset)
        cuts = (*self.cuts, (plane, kerf))
        return [Lump(body, cuts) for side in sides for body in side.decompose() if not body.is_empty()]

    def coarse(self, error: float) -> "Lump":
        if self.body.num_tri() <= _DETAILED:
            return self
        body = self.body.simplify(error)
        return Lump(body) if abs(body.volume() / self.body.volume() - 1) < 0.3 else self  # thin walls may vanish

    def waste(self, thickness: float) -> float:
        """What its hull holds more than itself."""
        return float(self.body.hull().volume() - self.body.volume())


@dataclass(frozen=True, eq=False)
class Sheet:
    corners: Array

    @property
    def points(self) -> Array:
        return self.corners.reshape(-1, 3)

    def cut(self, plane: Plane, kerf: float) -> "list[Chunk]":
        """Triangles in the plane go with what is behind them, or apart if the plane divides nothing else."""
        normal, offset = plane
        heights = self.corners @ normal - offset
        heights[np.abs(heights) <= kerf] = 0
        lying = self.corners[~heights.any(axis=1)]
        front, back = _above(self.corners, heights), _above(self.corners, -heights)
        if len(front) and len(back):
            faces_front = normals_of(lying)[0] @ normal > 0
            sides = [np.vstack([front, lying[~faces_front]]), np.vstack([back, lying[faces_front]])]
        else:
            sides = [front, back, lying]
        return [sheet for side in sides if len(side) for sheet in _sheets(side)]

    def coarse(self, error: float) -> "Sheet":
        """Corners that share a cell become one."""
        if len(self.corners) <= _DETAILED:
            return self
        cell = max(error, float(np.ptp(self.points, axis=0).max()) / 24)
        cells = welded(np.floor(self.points / cell))[1]
        kept = cells[(cells != cells[:, [1, 2, 0]]).all(axis=1)]
        first = np.unique(cells, return_index=True)[1]
        return Sheet(self.points[first][kept]) if len(kept) > _DETAILED / 10 else self

    def waste(self, thickness: float) -> float:
        hull = Solid.hull_points(np.vstack([self.points, self.points + thickness * np.array([0.5, 0.6, 0.7])]))
        return float(hull.volume())


Chunk = Lump | Sheet


def chunks_of(mesh: MeshData) -> list[Chunk]:
    bodies, loose = sorted_surfaces(mesh.vertices, mesh.triangles)
    corners = mesh.vertices[loose]
    corners = corners[normals_of(corners)[1] > 0]
    return [*(Lump(body) for body in bodies if not body.is_empty()), *(_sheets(corners) if len(corners) else ())]


def _sheets(corners: Array) -> list[Sheet]:
    """Those that hang together. A swarm of loose triangles stays one, for planes to divide."""
    vertices, triangles = welded(corners.reshape(-1, 3))
    labels = connected(len(vertices), triangles)[triangles[:, 0]]
    if len(np.unique(labels)) > _MOST_SHEETS:
        return [Sheet(corners)]
    return [Sheet(group) for group in grouped(corners, labels)]


def _above(corners: Array, heights: Array) -> Array:
    """The parts of triangles that have a height above 0."""
    over, under = (heights > 0).sum(axis=1), (heights < 0).sum(axis=1)
    parts = [corners[(over > 0) & (under == 0)]]
    for count in (1, 2):
        chosen = np.flatnonzero((over == count) & (under > 0))
        alone = (heights[chosen] * (3 - 2 * count)).argmax(axis=1)
        (a, ha), (b, hb), (c, hc) = (
            (corners[chosen, (alone + k) % 3], heights[chosen, (alone + k) % 3, None]) for k in range(3)
        )
        # Written alike for both ends, so that the two triangles at an edge get the very same point.
        ab = np.where(hb == 0, b, (a * hb - b * ha) / (hb - ha))
        ac = np.where(hc == 0, c, (a * hc - c * ha) / (hc - ha))
        parts += [np.stack(each, axis=1) for each in ([(a, ab, ac)] if count == 1 else [(ab, b, c), (ab, c, ac)])]
    return np.vstack(parts)
