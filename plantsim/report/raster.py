"""Which triangle each pixel shows, found without OpenGL."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry.transform import Array

MAX_WORK = 60_000_000  # rows or pixels that one picture's triangles cover, hidden ones too
_AT_ONCE = 2**16  # of them, which stay in the processor's cache
_TRIANGLES = 2**13  # at once; the edges of a whole plant would take 30 MB
_TIE = np.int32(~0x1F)  # faces that are flush but for rounding are equally near, and the later one wins

Numbers = NDArray[np.int64]
Nearness = NDArray[np.float32]


class TooCrowdedError(Exception):
    """A picture would take too long."""


def nearest(corners: Array, size: tuple[int, int]) -> tuple[NDArray[np.int32], Nearness]:
    """For each pixel, 1 + the index of the nearest triangle that faces the eye, and 1 / its depth. 0 where none does.

    A corner is its depth times (column, row, 1). So a triangle that passes behind the eye needs no clipping.
    """
    width, height = size
    keys, work = np.zeros(width * height, np.int64), 0
    for first in range(0, len(corners), _TRIANGLES):
        work = _draw(keys, corners[first : first + _TRIANGLES], first + 1, size, work)
    grid = keys.reshape(height, width)
    numbers = grid.astype(np.int32)
    grid >>= 32
    return numbers, grid.astype(np.int32).view(np.float32)


def _draw(keys: Numbers, corners: Array, number: int, size: tuple[int, int], work: int) -> int:
    """A pixel's key is its nearness and then its triangle's number. `number` is the first's. Returns all work."""
    width, height = size
    edges = np.cross(corners[:, [2, 0, 1]], corners[:, [1, 2, 0]])  # each is positive on its inner side
    volumes = -np.einsum("ij,ij->i", edges[:, 0], corners[:, 0])
    x, y, depth = corners.transpose(2, 1, 0)
    outside = (x < 0).all(0) | (y < 0).all(0) | (x > width * depth).all(0) | (y > height * depth).all(0)
    seen = np.flatnonzero((volumes < 0) & ~outside)
    edges, ahead = edges[seen], (depth[:, seen] > 0).all(0)
    planes = edges.sum(axis=1) / -volumes[seen, None]
    levels = y[:, seen] / np.where(ahead, depth[:, seen], 1.0)
    tops = np.ceil(np.where(ahead, levels.min(0), 0).clip(0, height)).astype(np.int64)
    bottoms = np.ceil(np.where(ahead, levels.max(0), height).clip(0, height)).astype(np.int64)
    a, b, c = edges.transpose(2, 1, 0)
    a = np.where(np.abs(a) < 1e-30, 1e-30, a)
    slopes, offsets, lefts = -b / a, -c / a, a > 0
    for some, counts, rows in _runs(tops, bottoms):
        crossings = np.repeat(slopes[:, some], counts, 1) * rows + np.repeat(offsets[:, some], counts, 1)
        is_left, plane = np.repeat(lefts[:, some], counts, 1), np.repeat(planes[some], counts, 0)
        starts = np.ceil(np.where(is_left, crossings, 0).max(0).clip(0, width))
        stops = np.ceil(np.where(is_left, width, crossings).min(0).clip(starts, width))
        if (work := work + len(rows) + int((stops - starts).sum())) > MAX_WORK:
            raise TooCrowdedError
        bases = plane[:, 1] * rows + plane[:, 2] - plane[:, 0] * rows * width  # so that a pixel's number gives its own
        numbers = np.repeat(seen[some] + number, counts).astype(np.int32)
        for spans, lengths, pixels in _runs(*(ends.astype(np.int64) + rows * width for ends in (starts, stops))):
            near = np.repeat(plane[spans, 0], lengths) * pixels + np.repeat(bases[spans], lengths)
            key = (near.astype(np.float32).view(np.int32) & _TIE).astype(np.int64) << 32
            np.maximum.at(keys, pixels, key | np.repeat(numbers[spans], lengths))
    return work


def _runs(starts: Numbers, stops: Numbers) -> Iterator[tuple[slice, Numbers, Numbers]]:
    """A few ranges at a time: which, their lengths, and all the numbers in them."""
    lengths = stops - starts
    ends = np.cumsum(lengths)
    cuts = np.searchsorted(ends, np.arange(_AT_ONCE, lengths.sum(), _AT_ONCE))
    for first, last in pairwise([0, *cuts.tolist(), len(lengths)]):
        some = slice(first, last)
        if first < last:
            before = ends[first] - lengths[first]
            yield (
                some,
                lengths[some],
                np.arange(before, ends[last - 1]) + np.repeat((stops - ends)[some], lengths[some]),
            )
