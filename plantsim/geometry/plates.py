"""Where a prism meets only flat plates, square on, what it holds of them is found in the plane.

That is the usual lot of a drill or an end mill, and takes a tenth of the time of booleans between solids.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import hypot

import numpy as np
from manifold3d import CrossSection

from plantsim.geometry import mass, solid
from plantsim.geometry.convex import Box, Convex, Cylinder
from plantsim.geometry.distance import Placed
from plantsim.geometry.solid import CIRCLE_SEGMENTS, Solid
from plantsim.geometry.transform import IDENTITY, Array, inverse

Prism = Box | Cylinder  # along its own z

_TILT = 1e-3  # rad by which a face or another prism may be out of square
_SLOPE = 2e-5  # m by which that may lift a face or an end, from the prism's axis to its side
_THINNEST = 1e-12  # m; less is rounding
_MOST_OUTLINES = 64  # to subtract, in all layers together; beyond that, solids are quicker


@dataclass(frozen=True)
class Layer:
    """Material of one outline between two levels, in the frame of the prism that holds it."""

    low: float
    high: float
    outline: CrossSection

    @property
    def volume(self) -> float:
        return float(self.outline.area()) * (self.high - self.low)

    def inertial(self) -> mass.Inertial:
        return mass.of_prism(self.outline.to_polygons(), self.low, self.high)


class Plates:
    def __init__(self, body: Solid) -> None:
        self._body = body
        vertices, triangles = solid.to_mesh(body)
        corners = vertices[triangles]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        sizes = np.linalg.norm(normals, axis=1)
        self._corners, self._normals = corners[sizes > 0], normals[sizes > 0] / sizes[sizes > 0, None]
        self._bounds = np.hstack([self._corners.min(axis=1), -self._corners.max(axis=1)])

    def layers_in(self, prism: Prism, holes: Sequence[Prism]) -> list[Layer] | None:
        """What the prism holds of the body less the holes, from the bottom up. None if that is not made of layers."""
        half_x, half_y, half_z = prism.half
        tilt = min(_TILT, _SLOPE / hypot(half_x, half_y))
        if not self._meets_squarely(prism, tilt):
            return None
        axis, middle = prism.pose[:3, 2], prism.pose[:3, 3]
        hits = self._body.ray_cast((middle - half_z * axis).tolist(), (middle + half_z * axis).tolist())
        faces = [float((hit.position - middle) @ axis) for hit in hits]
        spans = _between([-half_z, *faces, half_z])
        inside = self._body.winding_number(np.array([middle + (low + high) / 2 * axis for low, high in spans]))
        spans = [span for span, winding in zip(spans, inside, strict=True) if winding]
        if not spans:
            return []
        if len(holes) > _MOST_OUTLINES:
            return None
        to_prism = inverse(prism.pose)
        placed = [Placed(hole, to_prism) for hole in holes]
        if any(hypot(hole.rows[0][2], hole.rows[1][2]) > tilt for hole in placed):
            return None
        ends = [end for hole in placed for end in _ends(hole)]
        spans = [each for low, high in spans for each in _between([low, *(z for z in ends if low < z < high), high])]
        if len(spans) * len(holes) > _MOST_OUTLINES:
            return None
        whole = _outline(prism)
        layers = (Layer(low, high, _less(whole, placed, (low + high) / 2)) for low, high in spans)
        return [layer for layer in layers if not layer.outline.is_empty()]

    def _meets_squarely(self, prism: Prism, tilt: float) -> bool:
        """Whether all faces that may reach into the prism lie across its axis."""
        box = Placed(prism, IDENTITY)
        (x, y, z), turn, half = box.low, prism.pose[:3, :3], np.array(prism.half)
        near = np.flatnonzero((self._bounds <= (*box.high, -x, -y, -z)).all(axis=1))
        normals = self._normals[near] @ turn
        askew = np.hypot(normals[:, 0], normals[:, 1]) > tilt
        if not askew.any():
            return True
        normals, corners = normals[askew], (self._corners[near[askew]] - prism.pose[:3, 3]) @ turn
        beside = ((corners.min(axis=1) > half) | (corners.max(axis=1) < -half)).any(axis=1)
        off_plane: Array = np.abs((normals * corners[:, 0]).sum(axis=1)) - np.abs(normals) @ half
        return bool((beside | (off_plane > 0)).all())


def _between(levels: list[float]) -> list[tuple[float, float]]:
    return [(low, high) for low, high in pairwise(sorted(levels)) if high - low > _THINNEST]


def _ends(hole: Placed) -> tuple[float, float]:
    middle, half = hole.rows[2][3], hole.shape.half[2]
    return middle - half, middle + half


def _outline(prism: Convex) -> CrossSection:
    if isinstance(prism, Cylinder):
        return CrossSection.circle(prism.radius, CIRCLE_SEGMENTS)
    assert isinstance(prism, Box)
    return CrossSection.square(prism.size[:2], True)


def _less(outline: CrossSection, holes: list[Placed], level: float) -> CrossSection:
    for hole in reversed(holes):  # the latest is the likeliest to leave nothing
        low, high = _ends(hole)
        if low < level < high:
            (cos, _, lean_x, x), (sin, _, lean_y, y), (_, _, upright, z), _ = hole.rows
            x, y = x + lean_x * (level - z) / upright, y + lean_y * (level - z) / upright
            outline -= _outline(hole.shape).transform(((cos, -sin, x), (sin, cos, y)))
            if outline.is_empty():
                break
    return outline
