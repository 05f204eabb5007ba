"""Closed triangle solids, on which booleans are exact."""

from collections.abc import Sequence
from math import sqrt
from typing import TypeAlias

import manifold3d
import numpy as np
from numpy.typing import NDArray

from plantsim.geometry import mass
from plantsim.geometry.transform import Array, Transform

Solid: TypeAlias = manifold3d.Manifold
Triangles = NDArray[np.int64]

# Corners of a full circle. The polygon's area is 0.16% under the circle's; its corners lie on the circle.
CIRCLE_SEGMENTS = 64
MANY_HOLES = 100


def from_mesh(vertices: Array, triangles: Triangles) -> Solid | None:
    """None if the mesh is not closed. The triangles keep their sides, so the volume may be negative."""
    mesh = manifold3d.Mesh64(np.array(vertices, np.float64, order="C"), np.array(triangles, np.uint64, order="C"))
    try:
        solid = Solid(mesh)
    except manifold3d.ManifoldError:
        return None
    return None if solid.is_empty() else solid


def to_mesh(solid: Solid) -> tuple[Array, Triangles]:
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, np.int64)


def moved(solid: Solid, transform: Transform) -> Solid:
    return solid.transform(transform[:3].tolist())


def union(solids: Sequence[Solid]) -> Solid:
    return Solid.batch_boolean(solids, manifold3d.OpType.Add)


def subtract(solid: Solid, others: Sequence[Solid]) -> Solid:
    return Solid.batch_boolean([solid, *others], manifold3d.OpType.Subtract)


def tiled(solid: Solid, holes: int) -> Solid:
    """The same shape, in about as many small faces as it is to get holes, if those are many.

    A large face with many holes falls into long slivers, and booleans on those cost as the square of the holes.
    """
    if holes <= MANY_HOLES or solid.is_empty():
        return solid
    vertices, triangles = to_mesh(solid.refine_to_length(sqrt(solid.surface_area() / holes)))
    faces = np.arange(len(triangles), dtype=np.uint64)  # or a boolean would merge those in one plane again
    return Solid(manifold3d.Mesh64(np.array(vertices, order="C"), np.array(triangles, np.uint64), face_id=faces))


def bounds(solid: Solid) -> tuple[Array, Array]:
    corners = np.array(solid.bounding_box())
    return corners[:3], corners[3:]


def inertial(solid: Solid) -> mass.Inertial:
    """At density 1."""
    return mass.of_mesh(*to_mesh(solid))
