"""Cuts convex shapes with a plane."""

import numpy as np

from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Convex, hull_of
from plantsim.geometry.transform import Array, inverse, translation, vector

_SQUARE = 2e-5  # m; a cut through a box that is this near to square leaves a box
_OVERLAP = 0.02  # m that a slanted end reaches back into its box, so that rollers feel no seam


def clip(shape: Convex, normal: Array, offset: float) -> list[Convex]:
    """What is left where `normal . point >= offset`, in the owner's frame.

    A box that is cut across stays a box, with a short hull for a slanted end: engines treat boxes exactly,
    and hulls only to a fraction of their length.
    """
    local = shape.pose[:3, :3].T @ normal
    level = offset - float(normal @ shape.pose[:3, 3])
    if local @ shape.support(*-local) >= level:
        return [shape]
    if local @ shape.support(*local) <= level + _SQUARE:
        return []
    if not isinstance(shape, Box):
        return _as_hull(shape, local, level)
    half = np.array(shape.half)
    axis = int((np.abs(local) * half).argmax())
    # Along `axis`, counted towards the side that stays, the plane runs from middle - slant to middle + slant.
    middle = level / abs(local[axis])
    slant = float(np.abs(local) @ half) / abs(local[axis]) - half[axis]

    def stretch(start: float, end: float) -> Box:
        size, shift = 2 * half, np.zeros(3)
        size[axis], shift[axis] = end - start, np.sign(local[axis]) * (start + end) / 2
        return Box(vector(size), pose=shape.pose @ translation(shift))

    if slant < _SQUARE:
        return [stretch(middle, half[axis])]
    if middle + slant + _OVERLAP >= half[axis]:
        return _as_hull(shape, local, level)
    wedge = stretch(max(middle - slant, -half[axis]), middle + slant + _OVERLAP)
    level = offset - float(normal @ wedge.pose[:3, 3])
    return [stretch(middle + slant, half[axis]), *_as_hull(wedge, local, level)]


def _as_hull(shape: Convex, local_normal: Array, level: float) -> list[Convex]:
    kept = shape.moved(inverse(shape.pose)).solid().trim_by_plane(vector(local_normal), level)
    hull = None if kept.is_empty() else hull_of(solid.to_mesh(kept)[0], shape.pose)
    return [hull] if hull else []
