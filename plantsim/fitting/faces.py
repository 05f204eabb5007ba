"""The planes that a mesh's triangles lie in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry.transform import Array, lengths

_MOST_PLANES = 48
_CURVED = np.cos(np.radians(25))  # facets of one curved face turn by less than this
_PARALLEL = np.cos(np.radians(0.2))


@dataclass(frozen=True, eq=False)
class Flat:
    normal: Array
    offset: float
    area: float
    triangles: NDArray[np.int64]


def normals_of(corners: Array) -> tuple[Array, Array]:
    """The unit normal and the area of each triangle. One with no area has a normal of zeros."""
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    crossed = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]
    sizes = lengths(crossed)
    return crossed / np.maximum(sizes, 1e-300)[:, None], sizes / 2


def flats_of(corners: Array, noise: float, most: int = _MOST_PLANES) -> list[Flat]:
    """The planes of the largest triangles, largest first, without those that are facets of a curved face."""
    normals, areas = normals_of(corners)
    left = areas.copy()
    flats: list[Flat] = []
    while len(flats) < most and left[seed := left.argmax()] > 0:
        normal = normals[seed]
        offset = float(corners[seed, 0] @ normal)
        near = np.flatnonzero((normals @ normal > _PARALLEL) & (left > 0))
        members = near[np.abs(corners[near] @ normal - offset).max(axis=1) <= noise]
        flats.append(Flat(normal, offset, float(areas[members].sum()), members))
        left[members] = left[seed] = 0
    flats = [flat for flat in flats if len(flat.triangles) and not _is_facet(flat, corners, normals, areas)]
    return sorted(flats, key=lambda flat: -flat.area)


def _is_facet(flat: Flat, corners: Array, normals: Array, areas: Array) -> bool:
    """Whether faces about as large go on from it at a slight angle. A fillet's are far smaller."""
    turned = normals @ flat.normal
    near = np.flatnonzero((turned > _CURVED) & (areas > flat.area / 8))
    heights = np.abs(corners[near] @ flat.normal - flat.offset)
    rounding = 1e-4 * np.sqrt(flat.area)
    return bool(((heights.min(axis=1) <= rounding) & (heights.max(axis=1) > rounding)).sum() > 2)


def frames_of(corners: Array) -> list[Array]:
    """Likely axes of a box round the triangles, as the columns of rotations. The likeliest comes first."""
    normals, areas = normals_of(corners)
    large = np.argsort(-areas, kind="stable")[:200]
    aligned = np.abs(normals[large] @ normals[large].T)
    weights = (aligned > _PARALLEL) @ areas[large]
    first = int(weights.argmax())
    z = normals[large[first]]
    square = weights * (aligned[first] < 0.01)
    frames = []
    if square.max() > 0:
        frames.append(_frame(z, normals[large[square.argmax()]]))
    elif areas[large[first]] > 0:  # a flat mesh, for one: its edges are all that it has to go by
        edges = corners[large[first]] - corners[large[first], [1, 2, 0]]
        frames += [_frame(z, edge) for edge in edges]
    # The normals of a body of revolution have its axis as a principal axis, however it is cut into triangles.
    axes = np.linalg.eigh((normals.T * areas) @ normals)[1]
    return [*frames, _frame(axes[:, 2], axes[:, 0]), np.eye(3)]


def _frame(z: Array, towards_x: Array) -> Array:
    x = towards_x - (towards_x @ z) * z
    x /= np.linalg.norm(x)
    return np.column_stack([x, z[[1, 2, 0]] * x[[2, 0, 1]] - z[[2, 0, 1]] * x[[1, 2, 0]], z])


def tightest(frames: list[Array], points: Array, pad: float) -> Array:
    """The frame of the least box round the points. `pad` is added to its sides, so that flat boxes compare too."""
    volumes = np.array([np.prod(np.ptp(frame.T @ points.T, axis=1) + pad) for frame in frames])
    return frames[int((volumes <= volumes.min() * (1 + 1e-5)).argmax())]


def scattered(corners: Array, count: int, random: np.random.Generator) -> tuple[Array, NDArray[np.int64]]:
    """Points all over the triangles, evenly by area, and the triangle of each."""
    total = np.cumsum(normals_of(corners)[1])
    which = np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])
    shares = random.exponential(size=(count, 3))
    return np.einsum("tc,tci->ti", shares / shares.sum(axis=1, keepdims=True), corners[which]), which
