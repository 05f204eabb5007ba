"""Coloured triangles, laid out as the graphics card takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry.transform import Array
from plantsim.viewer.surfaces.facets import Facets

# `finish` holds the face's number, how metallic it is, how much mill scale it has, and how bright it stays in shade.
# An edge is drawn wherever two pixels differ in that number.
VERTEX = np.dtype([("point", "f4", 3), ("normal", "f4", 3), ("color", "u1", 4), ("finish", "u1", 4)])
_PRIMES = np.array([7919, 104729, 1299709, 15485863, 32452843, 49979687, 67867967])


@dataclass(frozen=True)
class Paint:
    color: tuple[int, int, int, int]  # sRGB and opacity
    metal: int = 0
    scale: int = 0
    glow: int = 0


HOT_ROLLED = Paint((106, 115, 128, 255), 130, 255)
MACHINED = Paint((244, 246, 250, 255), 150, glow=100)
BORED = replace(MACHINED, glow=140)  # from 128 on there are no edges, which would blacken a distant hole
PLAIN = Paint((158, 164, 172, 255), 170)


def channels(color: str) -> tuple[int, int, int, int]:
    red, green, blue, opacity = bytes.fromhex(f"{color[1:]}ff")[:4]
    return red, green, blue, opacity


def paint_of(color: str | None, otherwise: Paint = PLAIN) -> Paint:
    """A scene gives colours only. Grey is taken for bare metal, and all else for paint."""
    if color is None:
        return otherwise
    given = channels(color)
    low, high = min(given[:3]), max(given[:3])
    return Paint(given, 190 if high - low < 24 and 90 < high < 222 else 0)


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: NDArray[Any]  # of VERTEX
    triangles: NDArray[np.uint32]

    @cached_property
    def bounds(self) -> Array:
        """The lowest and the highest corner."""
        points = self.vertices["point"]
        return np.array([points.min(axis=0), points.max(axis=0)], np.float64)

    @cached_property
    def see_through(self) -> bool:
        return bool(self.vertices["color"][:, 3].min() < 255)

    def reached(self, origin: Array, direction: Array) -> float:
        """How many times `direction` it is to the first triangle that faces the origin; infinite if there is none."""
        points = (self.vertices["point"] - origin)[self.triangles]
        sides = np.cross(points, points[:, [1, 2, 0]]) @ direction
        met = (sides <= 0).all(axis=1) & (sides.sum(axis=1) < 0)
        shares = sides[met][:, [1, 2, 0]] / sides[met].sum(axis=1, keepdims=True)
        lengths = (shares * (points[met] @ direction)).sum(axis=1) / (direction @ direction)
        return float(lengths[lengths > 0].min(initial=inf))


def painted(facets: Facets, paint: Paint, salt: int = 0) -> Surface:
    """Flat faces in one plane get one number if their salt is the same, so that flush boxes show no seam."""
    vertices = np.zeros(len(facets.points), VERTEX)
    vertices["point"], vertices["normal"], vertices["color"] = facets.points, facets.normals, paint.color
    level = np.einsum("ij,ij->i", facets.points, facets.normals)
    marks = np.column_stack([facets.normals * 50, level * 2e4, facets.points * facets.curved[:, None] * 1e3])
    mixed = (np.floor(marks + 0.37).astype(np.int64) @ _PRIMES + salt + sum(paint.color)) % 2_147_483_647
    vertices["finish"] = 0, paint.metal, paint.scale, paint.glow
    vertices["finish"][:, 0] = (mixed * mixed % 2_147_483_647 % 255 + 1)[facets.leaders]
    return Surface(vertices, facets.triangles.astype(np.uint32))


def joined(surfaces: Sequence[Surface]) -> Surface:
    if len(surfaces) == 1:
        return surfaces[0]
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)], dtype=np.uint32)
    return Surface(
        np.frombuffer(b"".join(surface.vertices.tobytes() for surface in surfaces), VERTEX),
        np.vstack([np.zeros((0, 3), np.uint32), *(s.triangles + k for s, k in zip(surfaces, starts, strict=False))]),
    )


def by_opacity(surfaces: Sequence[Surface]) -> list[Surface]:
    """At most two: all that is opaque, and all that can be seen through."""
    filled = [surface for surface in surfaces if len(surface.triangles)]
    groups = ([surface for surface in filled if surface.see_through == clear] for clear in (False, True))
    return [joined(group) for group in groups if group]
