"""Finds the loops that move together, and lays each such group out for the kernel."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from plantsim.geometry.transform import IDENTITY, Array, Transform, apply, inverse, translation
from plantsim.linkage import kernel

if TYPE_CHECKING:
    from plantsim.scene.model import Loop, Node

MAX_JOINTS = 400  # in one linkage, which is solved as a whole
_SLACK = 1e-9  # by which rounding may put a joint beyond a limit


class Linkage:
    """Loops that share joints. A pose `q` has the position of each of its `joints`, in m or rad."""

    def __init__(self, loops: Sequence[Loop], nodes: Mapping[str, Node]) -> None:
        self.loops = list(loops)
        leaders = [_leaders(loop, nodes) for loop in loops]
        self.joints = list(dict.fromkeys(node for each in leaders for node in each))  # for a follower, its leader
        if len(self.joints) > MAX_JOINTS:
            cause = f"loop {loops[0].name!r} and those that share its joints have {len(self.joints):,} joints"
            raise loops[0].place.error(f"{cause}; the most is {MAX_JOINTS}")
        self.column = {node: index for index, node in enumerate(self.joints)}
        self.columns = [[self.column[node] for node in each] for each in leaders]  # of each loop
        self.rows: list[slice] = []  # likewise
        links: list[list[float]] = []
        ends: list[list[float]] = []
        for loop in loops:
            row, rows = self.rows[-1].stop if self.rows else 0, 6 if loop.type == "hinge" else 3
            self.rows.append(slice(row, row + rows))
            sides = zip(paths(loop), (1, -1), (loop.at, loop.to), (loop.axis, loop.other_axis), strict=True)
            for path, sign, point, axis in sides:
                first = len(links)
                to_link = self._lay_out(path, nodes, links)
                ends.append([first, len(links), row, rows, sign, *apply(to_link, point), *to_link[:3, :3] @ axis])
        self.links, self.ends = np.array(links), np.array(ends)
        self.size, self.scale = self._drop_units()  # in m; and in m or rad, for each joint
        limits = np.array([node.moving_joint.limits or (-math.inf, math.inf) for node in self.joints])
        self.bounds: Array = limits / self.scale[:, None] + (-_SLACK, _SLACK)

    def _lay_out(self, path: list[Node], nodes: Mapping[str, Node], links: list[list[float]]) -> Transform:
        """Returns the last node's pose in the frame of the last link."""
        to_link = IDENTITY
        for node in path:
            to_link = to_link @ node.node_to_parent
            if joint := node.joint:
                mount, to_link = to_link @ translation(joint.at), inverse(translation(joint.at))
                ratio, offset = (joint.follows.ratio, joint.follows.offset) if joint.follows else (1.0, 0.0)
                kind = [joint.type == "prismatic", self.column[_leader(node, nodes)]]
                links.append([*mount[:3, :3].flat, *mount[:3, 3], *joint.axis, ratio, offset, *kind])
        return to_link

    def _drop_units(self) -> tuple[float, Array]:
        links, ends = self.links, self.ends
        shifts, points = links[:, kernel.SHIFT : kernel.AXIS], ends[:, kernel.POINT : kernel.DIRECTION]
        for first, second in zip(ends[::2], ends[1::2], strict=True):
            # Where the mechanism stands in the plant is no part of its size.
            roots = [
                shifts[int(end[kernel.FIRST])]
                if end[kernel.LAST] > end[kernel.FIRST]
                else end[kernel.POINT : kernel.DIRECTION]
                for end in (first, second)
            ]
            roots[1] -= roots[0]
            roots[0][:] = 0.0
        size = float(np.linalg.norm([*shifts, *points], axis=1).max())
        size = size if size > 1e-6 else 1.0  # all axes meet in one point
        shifts /= size
        points /= size
        links[links[:, kernel.SLIDES] == 1, kernel.RATIO : kernel.OFFSET + 1] /= size
        columns, fastest = links[:, kernel.COLUMN].astype(int), np.zeros(len(self.joints))
        np.maximum.at(fastest, columns, np.abs(links[:, kernel.RATIO]))
        # A power of two, so that a drive's position comes back to the last bit.
        scale: Array = np.exp2(-np.round(np.log2(np.where(fastest > 0, fastest, 1.0))))
        links[:, kernel.RATIO] *= scale[columns]
        return size, scale

    @property
    def start(self) -> Array:
        return np.array([node.moving_joint.start for node in self.joints])

    def room(self) -> tuple[Array, Array, Array]:
        """What the kernel evaluates into."""
        rows, lines = self.rows[-1].stop, len(self.links) + kernel.SPARE_LINES
        return np.empty(rows), np.empty((rows, len(self.joints))), np.empty((lines, 6))

    def conditions(self, x: Array) -> tuple[Array, Array]:
        """The residual and its Jacobian without units, at `x = q / scale`."""
        residual, jacobian, lines = self.room()
        kernel.evaluate(self.links, self.ends, x, residual, jacobian, lines)
        return residual, jacobian

    def gaps(self, q: Array) -> list[tuple[float, float]]:
        """For each loop, the distance between its two points (m) and the angle between its two axes (rad)."""
        residual, _ = self.conditions(q / self.scale)
        lengths = [(math.hypot(*residual[rows][:3]), math.hypot(*residual[rows][3:])) for rows in self.rows]
        return [(apart * self.size, 2 * math.asin(min(chord / 2, 1.0))) for apart, chord in lengths]

    def widest(self, q: Array) -> int:
        """The index of the loop that is most open."""
        return int(np.argmax([apart / self.size + angle for apart, angle in self.gaps(q)]))


def linkages(loops: Iterable[Loop], nodes: Mapping[str, Node]) -> list[Linkage]:
    """Each can be solved without the others."""
    order = {loop: index for index, loop in enumerate(loops)}
    leaders = {loop: _leaders(loop, nodes) for loop in order}
    through: dict[Node, list[Loop]] = {}
    for loop, joints in leaders.items():
        for node in joints:
            through.setdefault(node, []).append(loop)
    found, seen = [], set()
    for first in order:
        if first not in seen:
            group = [first]
            seen.add(first)
            for loop in group:
                for other in (other for node in leaders[loop] for other in through.pop(node, ())):
                    if other not in seen:
                        seen.add(other)
                        group.append(other)
            found.append(Linkage(sorted(group, key=order.__getitem__), nodes))
    return found


def paths(loop: Loop) -> tuple[list[Node], list[Node]]:
    """Down to each end, from below the last node that carries both."""
    first, second = ([node, *node.mounts()] for node in (loop.first, loop.second))
    while first and second and first[-1] is second[-1]:
        del first[-1], second[-1]
    return first[::-1], second[::-1]


def _leader(node: Node, nodes: Mapping[str, Node]) -> Node:
    follows = node.moving_joint.follows
    return nodes[follows.joint] if follows else node


def _leaders(loop: Loop, nodes: Mapping[str, Node]) -> list[Node]:
    return list(dict.fromkeys(_leader(node, nodes) for path in paths(loop) for node in path if node.joint))
