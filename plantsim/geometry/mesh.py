"""Triangle meshes as shapes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry import mass, solid
from plantsim.geometry.convex import Convex, Hull, Shape, hull_of
from plantsim.geometry.solid import Solid, Triangles
from plantsim.geometry.transform import Array


@dataclass(frozen=True, eq=False)
class MeshData:
    """What every use of one mesh file at one scale shares."""

    vertices: Array
    triangles: Triangles
    hull: Hull | None  # None for a flat mesh

    @cached_property
    def enclosed(self) -> Solid | None:
        """None if the mesh is open. Where its bodies overlap, the shared volume counts once."""
        shells = _shells(self.vertices, self.triangles)
        return solid.union(_bodies(shells)) if shells else None

    @cached_property
    def filled(self) -> Solid:
        """What is weighed: the enclosed volume, or else the hull."""
        if self.enclosed is not None:
            return self.enclosed
        return self.hull.solid() if self.hull else Solid()

    @cached_property
    def inertial(self) -> mass.Inertial:
        return solid.inertial(self.filled)

    @cached_property
    def with_hull(self) -> "MeshData":
        return MeshData(self.vertices, self.triangles, hull_of(self.vertices))

    @cached_property
    def hull_volume(self) -> float:
        return self.hull.inertial().mass if self.hull else 0.0


@dataclass(frozen=True, eq=False)
class Mesh(Shape):
    """It collides as its convex hull. An open one also weighs as much as that."""

    data: MeshData

    def convexes(self) -> tuple[Convex, ...]:
        return (self.data.hull.moved(self.pose),) if self.data.hull else ()

    def _inertial(self) -> mass.Inertial:
        return self.data.inertial

    def _solid(self) -> Solid:
        return self.data.filled


def sorted_surfaces(vertices: Array, triangles: Triangles) -> tuple[list[Solid], Triangles]:
    """The bodies that a mesh's closed surfaces make, which may overlap, and the triangles of its open ones."""
    if shells := _whole_shells(vertices, triangles):
        return _bodies(shells), triangles[:0]
    labels = connected(len(vertices), triangles)[triangles[:, 0]]
    loose = [triangles[:0]]
    for group in grouped(triangles, labels):
        used, index = np.unique(group, return_inverse=True)
        if len(group) >= len(used) and (own := _whole_shells(vertices[used], index.reshape(-1, 3))):
            shells += own
        else:
            loose.append(group)
    return _bodies(shells) if shells else [], np.vstack(loose)


def _whole_shells(vertices: Array, triangles: Triangles) -> list[tuple[Solid, bool]]:
    """None at all if they leave out a part of the surface, such as a sheet with two sides."""
    shells, (a, b, c) = _shells(vertices, triangles), vertices[triangles.T]
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    return shells if sum(shell.surface_area() for shell, _ in shells) > (1 - 1e-6) * area else []


def _shells(vertices: Array, triangles: Triangles) -> list[tuple[Solid, bool]]:
    """Each connected surface as a solid, and whether it faces outward. None at all if one of them is open."""
    whole = solid.from_mesh(vertices, triangles)
    if whole is None:
        return []
    vertices, triangles = solid.to_mesh(whole)  # bodies that only touch now have corners of their own
    labels = connected(len(vertices), triangles)[triangles[:, 0]]
    shells = []
    for group in grouped(triangles, labels):
        used, index = np.unique(group, return_inverse=True)
        corners, faces = vertices[used], index.reshape(-1, 3)
        volume = mass.of_mesh(corners, faces).mass
        if abs(volume) > 1e-12 * np.ptp(corners, axis=0).max() ** 3:  # not a sheet with two sides
            shells.append((solid.from_mesh(corners, faces[:, :: 1 if volume > 0 else -1]), volume > 0))
    return [(shell, outward) for shell, outward in shells if shell is not None]


def connected(count: int, triangles: Triangles) -> Triangles:
    """For each of `count` indices, the lowest that it is joined to. A row joins its indices, however many."""
    labels = np.arange(count)
    while ((corners := labels[triangles]) != corners[:, :1]).any():
        np.minimum.at(labels, corners, corners.min(axis=1, keepdims=True))
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return labels


def grouped(rows: NDArray[Any], labels: Triangles) -> list[NDArray[Any]]:
    """The rows of each label, in their order."""
    order = np.argsort(labels, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(labels[order])) + 1)


def _bodies(shells: list[tuple[Solid, bool]]) -> list[Solid]:
    """A shell inside one that faces the other way is its cavity. Any other is a body, even if it is inside out."""
    if len({outward for _, outward in shells}) == 1:
        return [shell for shell, _ in shells]
    shells = sorted(shells, key=lambda each: -each[0].volume())
    low, high = np.array([solid.bounds(shell) for shell, _ in shells]).transpose(1, 0, 2)
    facing = np.array([outward for _, outward in shells])
    is_body = np.zeros(len(shells), bool)
    cavities: dict[int, list[Solid]] = {}
    for k, (shell, outward) in enumerate(shells):
        around = is_body & (facing != outward) & ((low <= low[k]) & (high[k] <= high)).all(axis=1)
        for host in np.flatnonzero(around)[::-1]:
            if solid.subtract(shell, [shells[host][0]]).volume() < 1e-6 * shell.volume():
                cavities[int(host)].append(shell)
                break
        else:
            is_body[k], cavities[k] = True, []
    return [solid.subtract(shells[k][0], inside) for k, inside in cavities.items()]
