"""Homogeneous transforms. One named `a_to_b` maps coordinates in frame a to frame b."""

from collections.abc import Sequence
from math import atan2, cos, hypot, sin
from struct import Struct

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Transform = Array  # 4 x 4
Vector = tuple[float, float, float]

IDENTITY: Transform = np.eye(4)
IDENTITY.flags.writeable = False
_SKEW = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2).reshape(3, 9)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_fill = Struct("16d").pack_into  # several times quicker than making an array of lists


def pose(position: Sequence[float] | Array = (0, 0, 0), rotation: Sequence[float] = (0, 0, 0)) -> Transform:
    """A 4 x 4 transform from a position (m) and roll, pitch, yaw (rad) about the fixed x, y and z axes."""
    (cr, sr), (cp, sp), (cy, sy) = ((cos(angle), sin(angle)) for angle in rotation)
    x, y, z = position
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, x],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, y],
            [-sp, cp * sr, cp * cr, z],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def roll_pitch_yaw(transform: Transform) -> Vector:
    # Yaw is undone before roll is read, which keeps the result exact at a pitch of 90 degrees.
    (a, b, c), (d, e, f), (g, _, _) = transform[:3, :3].tolist()
    yaw = atan2(d, a) if hypot(a, d) > 1e-12 else 0.0  # there it is free, and rounding must not choose it
    return atan2(sin(yaw) * c - cos(yaw) * f, cos(yaw) * e - sin(yaw) * b), atan2(-g, hypot(a, d)), yaw


def from_quaternion(position: Sequence[float], quaternion: Sequence[float]) -> Transform:
    x, y, z, w = quaternion
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), position[0]],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), position[1]],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), position[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def translation(offset: Sequence[float] | Array) -> Transform:
    transform = IDENTITY.copy()
    transform[0, 3], transform[1, 3], transform[2, 3] = offset  # quicker than a slice
    return transform


def turn(axis: Vector, angle: float) -> Transform:
    """A rotation about a unit axis through the origin."""
    scale = sin(angle / 2)
    return from_quaternion((0, 0, 0), (axis[0] * scale, axis[1] * scale, axis[2] * scale, cos(angle / 2)))


def along(direction: Sequence[float] | Array, origin: Sequence[float] | Array = (0, 0, 0)) -> Transform:
    """A frame at `origin` whose z axis points along `direction`."""
    x, y, z = direction
    return pose(origin, (0.0, atan2(hypot(x, y), z), atan2(y, x)))


def inverse(transform: Transform) -> Transform:
    (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = transform.tolist()
    u, v, w = -(a * x + d * y + g * z), -(b * x + e * y + h * z), -(c * x + f * y + i * z)
    inverted = np.empty((4, 4))
    _fill(inverted.data, 0, a, d, g, u, b, e, h, v, c, f, i, w, 0.0, 0.0, 0.0, 1.0)
    return inverted


def as_rigid(matrix: ArrayLike) -> Transform | None:
    """The exact transform nearest to a matrix that is one to about five digits, and None for anything else."""
    try:
        given = np.array(matrix, np.float64)
    except (TypeError, ValueError):
        return None
    if given.shape != (4, 4) or not np.isfinite(given).all():
        return None
    left, _, right = np.linalg.svd(given[:3, :3])
    rigid = translation(given[:3, 3])
    rigid[:3, :3] = left @ right
    return rigid if np.abs(rigid - given).max() < 2e-5 and np.linalg.det(rigid) > 0 else None


def apply(transform: Transform, points: Sequence[float] | Array) -> Array:
    """Map one point, or rows of points."""
    mapped: Array = np.asarray(points) @ transform[:3, :3].T + transform[:3, 3]
    return mapped


def map_back(transform: Transform, first: Vector, second: Vector) -> tuple[Vector, Vector]:
    """Two points through the inverse, several times faster than by `inverse` and `apply`."""
    (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = transform.tolist()
    u, v, w = first[0] - x, first[1] - y, first[2] - z
    x, y, z = second[0] - x, second[1] - y, second[2] - z
    return (
        (a * u + d * v + g * w, b * u + e * v + h * w, c * u + f * v + i * w),
        (a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z),
    )


def vector(values: Sequence[float] | Array) -> Vector:
    return float(values[0]), float(values[1]), float(values[2])


def cross(a: Array, b: Array) -> Array:
    """Along the last axis. On small arrays it is several times as quick as numpy's."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def skew(vectors: Array) -> Array:
    """The matrices of their cross products."""
    return (vectors @ _SKEW).reshape(*vectors.shape, 3)


def lengths(vectors: Array) -> Array:
    """Along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))
