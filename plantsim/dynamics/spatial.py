"""Twists (spin, then the velocity at the origin) and wrenches (moment about the origin, then force), in any number."""

import numpy as np

from plantsim.geometry.transform import Array, cross, skew


def times(matrices: Array, vectors: Array) -> Array:
    product: Array = np.einsum("...ij,...j->...i", matrices, vectors)
    return product


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def joined(first: Array, second: Array) -> Array:
    return np.concatenate([first, second], axis=-1)


def twist_rate(frame: Array, twist: Array) -> Array:
    """How a twist changes that is fixed in a moving frame."""
    spin = frame[..., :3]
    return joined(cross(spin, twist[..., :3]), cross(spin, twist[..., 3:]) + cross(frame[..., 3:], twist[..., :3]))


def wrench_rate(frame: Array, wrench: Array) -> Array:
    """The same for a wrench or a momentum."""
    spin = frame[..., :3]
    return joined(cross(spin, wrench[..., :3]) + cross(frame[..., 3:], wrench[..., 3:]), cross(spin, wrench[..., 3:]))


def twists_into(poses: Array) -> Array:
    """6 x 6 matrices that take twists into the frames that have these poses. Transposed, they take wrenches out."""
    back, result = transposed(poses[..., :3, :3]), np.zeros((*poses.shape[:-2], 6, 6))
    result[..., :3, :3] = result[..., 3:, 3:] = back
    result[..., 3:, :3] = -back @ skew(poses[..., :3, 3])
    return result


def null_space(matrix: Array, tolerance: float) -> Array:
    """Orthonormal columns."""
    if not matrix.size:
        return np.eye(matrix.shape[1])
    _, values, rows = np.linalg.svd(matrix)
    return np.asarray(rows[int((values > tolerance).sum()) :].T)
