"""Measures a sawn and drilled bar from its solid alone, as a measuring machine would."""

from dataclasses import dataclass
from math import pi

import numpy as np

from plantsim.geometry import solid
from plantsim.geometry.section import Section
from plantsim.geometry.solid import CIRCLE_SEGMENTS, Solid
from plantsim.geometry.transform import Array

_Y_UP = [[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]]  # swaps y and z, since slices are taken across z
_TURN = 2 * pi / CIRCLE_SEGMENTS
_LEAST_ARC = 4  # corners


@dataclass(frozen=True)
class Circle:
    wall: str  # the face; v for both sides of an open section's web
    x: float
    y: float  # across the face
    diameter: float


@dataclass(frozen=True)
class Measurement:
    """In the bar's frame, in metres."""

    low: float  # the smallest x
    high: float
    start: tuple[float, float]  # the x of the end face at y = 0, and at the section's height
    end: tuple[float, float]
    circles: tuple[Circle, ...]


def measure(shape: Solid, section: Section) -> Measurement | None:
    """None for an offcut that does not span the section's height."""
    sideways = shape.transform(_Y_UP)
    inset = min(section.flange, section.web) / 2
    slices = [sideways.slice(y) for y in (inset, section.height - inset)]
    if any(each.is_empty() for each in slices):
        return None
    near, far = (np.array(each.bounds())[[0, 2]] for each in slices)
    slope = (far - near) / (section.height - 2 * inset)
    at_zero, at_height = near - slope * inset, far + slope * inset
    circles = [
        Circle(face, *circle)
        for face, wall in section.distinct_walls().items()
        for outline in (shape if wall.axis == 2 else sideways).slice((wall.outer + wall.inner) / 2).to_polygons()
        for circle in _circles(np.array(outline))
    ]
    low, high = solid.bounds(shape)
    start, end = ((float(at_zero[k]), float(at_height[k])) for k in (0, 1))
    return Measurement(float(low[0]), float(high[0]), start, end, tuple(circles))


def _circles(outline: Array) -> list[tuple[float, float, float]]:
    """Fit a circle to each run of corners that turn away from the material as a drilled wall does."""
    outline = outline[np.linalg.norm(outline - np.roll(outline, 1, axis=0), axis=1) > 1e-7]
    if len(outline) > _LEAST_ARC:
        outline = outline[np.abs(_turns(outline)) > _TURN / 20]  # a slice also has points along its straight sides
    if len(outline) <= _LEAST_ARC:
        return []
    on_arc = np.abs(_turns(outline) + _TURN) < _TURN / 10
    first = int(on_arc.argmin())  # start at a corner that is on no arc, if there is one
    outline, on_arc = np.roll(outline, -first, axis=0), np.roll(on_arc, -first)
    runs = np.split(np.arange(len(outline)), np.flatnonzero(np.diff(on_arc)) + 1)
    circles: list[tuple[float, float, float]] = []
    for circle in (_fit(outline[run]) for run in runs if on_arc[run[0]] and len(run) >= _LEAST_ARC):
        if not any(np.allclose(circle, other, rtol=0, atol=2e-5) for other in circles):  # two arcs of one hole
            circles.append(circle)
    return circles


def _turns(outline: Array) -> Array:
    before, after = outline - np.roll(outline, 1, axis=0), np.roll(outline, -1, axis=0) - outline
    turns: Array = np.arctan2(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0], (before * after).sum(axis=1))
    return turns


def _fit(points: Array) -> tuple[float, float, float]:
    middle = points.mean(axis=0)
    local = points - middle
    (a, b, c), *_ = np.linalg.lstsq(
        np.column_stack([2 * local, np.ones(len(local))]), (local**2).sum(axis=1), rcond=None
    )
    return float(a + middle[0]), float(b + middle[1]), 2 * float(np.sqrt(c + a * a + b * b))
