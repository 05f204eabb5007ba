"""What a convex shape meets on a straight way, and how deep two of them are in each other."""

from dataclasses import replace

import numpy as np

from plantsim.engines.kinematic import cast
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Capsule, Convex, Cylinder, Hull
from plantsim.geometry.distance import Placed
from plantsim.geometry.transform import IDENTITY, Array, Vector, vector

SKIN = 1e-4  # m; shapes that are no deeper in each other only touch
_DEPTH_ERROR = 1e-6  # m
_ITERATIONS = 40
_STAR = np.array([(x, y, z) for x in (-1, 0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1) if x or y or z], float)


def _skinned(shape: Convex) -> Convex:
    x, y, z = (max(half - SKIN, half / 2) for half in shape.half)
    if isinstance(shape, Box):
        return Box((2 * x, 2 * y, 2 * z))
    if isinstance(shape, Cylinder):
        return Cylinder(x, 2 * z)
    if isinstance(shape, Capsule):
        return Capsule(x, shape.length)
    assert isinstance(shape, Hull)
    centre = shape.vertices.mean(axis=0)
    vertices = centre + (shape.vertices - centre) * np.divide((x, y, z), shape.half)
    return replace(shape, vertices=vertices, core=None, pose=IDENTITY)


class Swept(Placed):
    """The space that a shape covers on a way, less its skin: what it only slides along is not in it."""

    __slots__ = ("_way",)

    def __init__(self, shape: Placed, way: Vector = (0.0, 0.0, 0.0)) -> None:
        super().__init__(_skinned(shape.shape), np.array(shape.rows))
        self._way = way
        self.low = vector([low + min(step, 0.0) for low, step in zip(self.low, way, strict=True)])
        self.high = vector([high + max(step, 0.0) for high, step in zip(self.high, way, strict=True)])

    def support(self, u: float, v: float, w: float) -> Vector:
        (x, y, z), (a, b, c) = super().support(u, v, w), self._way
        return (x + a, y + b, z + c) if a * u + b * v + c * w > 0 else (x, y, z)


def span(shape: Placed, direction: Array) -> tuple[float, float]:
    """Where it begins and ends along a unit vector."""
    return cast.span(shape, direction.tolist())


def clearing(one: Placed, other: Placed, direction: Array) -> float:
    """How far `one` must go in a direction to be wholly beyond `other`."""
    return span(other, direction)[1] - span(one, direction)[0]


def way_out(one: Placed, other: Placed) -> Array:
    """The direction in which `one` gets out of `other` soonest, by the expanding polytope algorithm.

    The moves of `one` that leave it in `other` are a convex set. A hull of its points grows where it is nearest to
    no move at all, until the set itself ends there.
    """

    def corner(direction: Array) -> Array:
        found: Array = np.subtract(other.support(*direction.tolist()), one.support(*(-direction).tolist()))
        return found

    points = [corner(direction) for direction in _STAR]
    best, least = _STAR[0], np.inf
    for _ in range(_ITERATIONS):
        vertices, triangles = solid.to_mesh(solid.Solid.hull_points(np.array(points)))
        first, second, third = vertices[triangles].transpose(1, 0, 2)
        normals = np.cross(second - first, third - first)
        areas = np.linalg.norm(normals, axis=1)
        if not (real := areas > 1e-9 * areas.max(initial=0.0)).any():
            break
        normals = normals[real] / areas[real, None]
        distances = np.einsum("ij,ij->i", normals, first[real])
        normal = normals[distances.argmin()]
        points.append(corner(normal))
        if (depth := points[-1] @ normal) < least:
            best, least = normal, depth
        if least - distances.min() < _DEPTH_ERROR:
            break
    unit: Array = best / np.linalg.norm(best)
    return unit
