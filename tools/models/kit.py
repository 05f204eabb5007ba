"""Painted solids, and the few forms that every model is made of."""

from collections.abc import Sequence
from math import cos, radians, sin
from typing import Self

import manifold3d
import numpy as np

from plantsim.geometry import solid
from plantsim.geometry.mesh_file import NO_COLOR, stl_bytes
from plantsim.geometry.solid import Solid

Pair = tuple[float, float]
Triple = tuple[float, float, float]

# Each channel is one that an STL file's five bits hold exactly, so that scenes can match it. None is a strong red,
# apart from the emergency stop's, since the viewer shows collisions so.
PAINT = NO_COLOR  # takes the colour that the scene gives
BLUE = 0x215A94
LIGHT = 0xDEDEDE
DARK = 0x3A424A
BLACK = 0x212129
STEEL = 0xA5ADB5
BRIGHT = 0xCED6DE
MOTOR = 0x637B8C
YELLOW = 0xF7BD10
RED = 0xCE2119
GREEN = 0x29A54A
SCREEN = 0x4284AD

_FROM_Z = {
    "x": [[0, 0, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0]],
    "y": [[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]],
    "z": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]],
}
_POINTING = {"x": (0, 90, 0), "-x": (0, -90, 0), "y": (-90, 0, 0), "-y": (90, 0, 0), "z": (0, 0, 0), "-z": (180, 0, 0)}


class Model:
    def __init__(self) -> None:
        self._solids: dict[int, list[Solid]] = {}

    def add(self, color: int, *solids: Solid) -> Self:
        self._solids.setdefault(color, []).extend(solids)
        return self

    def mount(self, other: "Model", at: Triple = (0, 0, 0), pointing: str = "z", spin: float = 0) -> Self:
        """Add another model, spun about its z axis by degrees, and then with that axis pointing as named."""
        for color, solids in other._solids.items():
            self.add(color, *(each.rotate((0, 0, spin)).rotate(_POINTING[pointing]).translate(at) for each in solids))
        return self

    def stl(self) -> bytes:
        meshes = [solid.to_mesh(solid.union(solids)) for solids in self._solids.values()]
        corners = np.concatenate([vertices[triangles] for vertices, triangles in meshes]).reshape(-1, 3)
        colors = np.repeat(list(self._solids), [len(triangles) for _, triangles in meshes])
        return stl_bytes(corners, np.arange(len(corners)).reshape(-1, 3), colors)


def box(x: Pair, y: Pair, z: Pair, bevel: float = 0) -> Solid:
    low, high = np.sort([x, y, z]).T
    if not bevel:
        return Solid.cube(high - low).translate(low)
    insets = bevel * (1 - np.eye(3))
    return Solid.batch_hull([Solid.cube(high - low - 2 * inset).translate(low + inset) for inset in insets])


def slab(axis: str, ends: Pair, outline: Sequence[Pair]) -> Solid:
    """An outline in the other two coordinates, in alphabetical order, drawn out along an axis."""
    points = np.array(outline, np.float64)
    (u, v), (next_u, next_v) = points.T, np.roll(points, -1, axis=0).T
    section = manifold3d.CrossSection([points if u @ next_v > v @ next_u else points[::-1].copy()])
    return section.extrude(abs(ends[1] - ends[0])).translate((0, 0, min(ends))).transform(_FROM_Z[axis])


def rod(axis: str, ends: Pair, radius: float, at: Pair = (0, 0), sides: int = 16) -> Solid:
    return slab(axis, ends, arc(radius, 0, 360, sides, at)[:-1])


def arc(radius: float, start: float, end: float, steps: int, centre: Pair = (0, 0)) -> list[Pair]:
    angles = (radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(round(centre[0] + radius * cos(a), 3), round(centre[1] + radius * sin(a), 3)) for a in angles]


def clipped(u: Pair, v: Pair, corner: float) -> list[Pair]:
    """The outline of a rectangle with its corners cut off."""
    (a, b), (c, d), k = u, v, corner
    return [(a + k, c), (b - k, c), (b, c + k), (b, d - k), (b - k, d), (a + k, d), (a, d - k), (a, c + k)]


def turned(outline: Sequence[Pair], sides: int = 24) -> Solid:
    """An outline in radius and z, turned about z."""
    return manifold3d.CrossSection([np.array(outline, np.float64)]).revolve(sides)


def about(half: float, middle: float = 0) -> Pair:
    return middle - half, middle + half
