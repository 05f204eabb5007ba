"""Straight lines through convex shapes."""

from collections.abc import Sequence
from math import dist, hypot, inf, sqrt

import numpy as np

from plantsim.geometry.convex import Box, Capsule, Convex, Cylinder, Hull
from plantsim.geometry.point import planes
from plantsim.geometry.transform import Array, Vector, map_back, vector

Stretch = tuple[float, float]


def chord(shape: Convex, start: Vector, end: Vector) -> Stretch | None:
    """The stretch of the line from `start` (0) to `end` (1) that lies inside the shape."""
    origin, target = map_back(shape.pose, start, end)
    step = target[0] - origin[0], target[1] - origin[1], target[2] - origin[2]
    if type(shape) is Hull:
        return _in_hull(shape, np.array(origin), np.array(step))
    if type(shape) is Capsule:
        return _in_capsule(shape, np.array(origin), np.array(step))
    enter, leave = 0.0, 1.0
    for half, at, rate in zip(shape.half, origin, step, strict=True):
        if rate:
            side = half if rate > 0 else -half
            enter, leave = max(enter, (-side - at) / rate), min(leave, (side - at) / rate)
        elif abs(at) > half:
            return None
    if type(shape) is Cylinder:
        (x, y, _), (u, v, _) = origin, step
        a, b, c = u * u + v * v, x * u + y * v, x * x + y * y - shape.radius**2
        if a < 1e-24:
            if c > 0:
                return None
        elif (square := b * b - a * c) > 0:
            enter, leave = max(enter, (-b - sqrt(square)) / a), min(leave, (-b + sqrt(square)) / a)
        else:
            return None
    return (float(enter), float(leave)) if enter < leave else None


def _in_hull(hull: Hull, origin: Array, step: Array) -> Stretch | None:
    normals, offsets = planes(hull)
    room, rate = offsets - normals @ origin, normals @ step
    if (room[rate == 0] < 0).any():
        return None
    enter = (room[rate < 0] / rate[rate < 0]).max(initial=0.0)
    leave = (room[rate > 0] / rate[rate > 0]).min(initial=1.0)
    return (float(enter), float(leave)) if enter < leave else None


def _in_capsule(capsule: Capsule, origin: Array, step: Array) -> Stretch | None:
    found = [chord(Cylinder(capsule.radius, capsule.length), vector(origin), vector(origin + step))]
    for side in (-0.5, 0.5):
        offset = origin - (0.0, 0.0, side * capsule.length)
        a, b, c = float(step @ step), float(offset @ step), float(offset @ offset) - capsule.radius**2
        if (square := b * b - a * c) > 0:
            found.append((max((-b - sqrt(square)) / a, 0.0), min((-b + sqrt(square)) / a, 1.0)))
    stretches = [each for each in found if each and each[0] < each[1]]
    return (min(each[0] for each in stretches), max(each[1] for each in stretches)) if stretches else None


def depth_in_boxes(start: Vector, end: Vector, shapes: Sequence[Convex]) -> float:
    """How far a line must at least be moved to get clear of the boxes among `shapes`; 0 or less if it is clear."""
    deepest, length = -inf, dist(start, end)
    for shape in shapes:
        if type(shape) is Box:
            deepest = _depth(*map_back(shape.pose, start, end), length, shape.half, deepest)
    return deepest


def _depth(start: Vector, end: Vector, length: float, half: Vector, known: float) -> float:
    """The least overlap along the six axes that can separate a box from a line, which is given in the box's frame.

    If a greater depth is `known`, that is the answer.
    """
    (a, b, c), (d, e, f), (half_x, half_y, half_z), reach = start, end, half, length / 2
    x, y, z = (a + d) / 2, (b + e) / 2, (c + f) / 2
    u, v, w = ((d - a) / length, (e - b) / length, (f - c) / length) if length else (0.0, 0.0, 1.0)
    size_u, size_v, size_w = abs(u), abs(v), abs(w)
    depth = min(half_x + reach * size_u - abs(x), half_y + reach * size_v - abs(y), half_z + reach * size_w - abs(z))
    if depth <= known:
        return known
    depth = min(
        depth,
        (half_y * size_w + half_z * size_v - abs(y * w - z * v)) / length if (length := hypot(w, v)) > 1e-9 else inf,
        (half_z * size_u + half_x * size_w - abs(z * u - x * w)) / length if (length := hypot(u, w)) > 1e-9 else inf,
        (half_x * size_v + half_y * size_u - abs(x * v - y * u)) / length if (length := hypot(v, u)) > 1e-9 else inf,
    )
    return max(depth, known)
