"""The nearest point of a mesh, for many points at once."""

from dataclasses import dataclass

import numpy as np

from plantsim.cutting.deviation.search import DEPTH, search
from plantsim.cutting.surface.cases import Numbers
from plantsim.geometry.transform import Array, lengths

_LEAF = 2  # triangles, at least


@dataclass(frozen=True, eq=False)
class Feet:
    points: Array
    distances: Array
    triangles: Numbers
    shares: Array  # of that triangle's three corners


class Nearest:
    def __init__(self, vertices: Array, triangles: Numbers) -> None:
        corners = vertices[triangles]
        boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        leaves = 1 << max(len(triangles) // _LEAF, 1).bit_length() - 1
        count = -(-len(triangles) // leaves) * leaves  # some are there twice, so that all leaves are alike
        order, nodes = np.arange(count) * len(triangles) // count, 1
        while nodes < leaves:
            # Splitting by either corner of the boxes also parts the large triangles from the small ones.
            own = boxes.T[:, order].reshape(6, nodes, -1)
            keys = own[np.ptp(own, axis=2).argmax(axis=0), np.arange(nodes)]
            halves = np.argpartition(keys, count // nodes // 2, axis=1)
            order, nodes = np.take_along_axis(order.reshape(nodes, -1), halves, axis=1).ravel(), 2 * nodes
        levels = [_around(boxes[order].reshape(leaves, -1, 6))]
        while len(levels[-1]) > 1:
            levels.append(_around(levels[-1].reshape(-1, 2, 6)))
        corners[:, 1:] -= corners[:, :1]
        self._order, self._corners = order, corners[order].reshape(-1, 9)
        self._boxes = np.vstack([levels[-1], *levels[::-1]])

    def feet(self, points: Array, enough: float = 0.0) -> Feet:
        """It is quickest if each point is near the one before. Any foot within `enough` of its point will do."""
        found, shares = np.empty(len(points), np.int64), np.empty((len(points), 2))
        room = np.empty(DEPTH, np.int64), np.empty(DEPTH)
        search(np.ascontiguousarray(points), self._corners, self._boxes, float(enough), (found, shares), room)
        corners = self._corners[found]
        feet = corners[:, :3] + shares[:, :1] * corners[:, 3:6] + shares[:, 1:] * corners[:, 6:]
        first = 1 - shares[:, 0] - shares[:, 1]
        return Feet(feet, lengths(points - feet), self._order[found], np.column_stack([first, shares]))


def _around(boxes: Array) -> Array:
    return np.hstack([boxes[:, :, :3].min(axis=1), boxes[:, :, 3:].max(axis=1)])
