"""Sweeps the robot through a motion. After each look at a pair, the next comes where they could first have met."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from plantsim.geometry.distance import Placed, extent, gap, place
from plantsim.geometry.transform import IDENTITY, Array
from plantsim.planning.carried import CHUNK
from plantsim.planning.findings import Finding
from plantsim.planning.robot import Robot
from plantsim.planning.tracing import written_point
from plantsim.scene.model import Node, other_side

_LEAST_STEP = 2e-4  # m between two looks, so an overlap of under half of this may be missed
_ARC = 1.02  # how much longer a point's way from row to row may be than its chord


@dataclass(eq=False)
class _Solid:
    node: Node
    body: Node | None  # the nearest moving joint's node; None for the standing plant
    shapes: list[Placed]  # in the node's frame if it moves, else in the world
    low: Array
    high: Array

    @property
    def corners(self) -> Array:
        return np.array([(*corner, 1.0) for corner in product(*zip(self.low, self.high, strict=True))]).T


class Sweeper:
    """Joints that are not the robot's stand at their start, and free parts lie where they start."""

    def __init__(self, robot: Robot) -> None:
        self._robot, scene = robot, robot.offer.scene
        self._bodies = robot.carried.bodies
        self._solids: list[_Solid] = []
        self.loose: set[str] = set()  # the nodes of free parts, which may have gone by the time the robot comes
        for node in scene.nodes.values():
            body = self._bodies[node]
            if not body and any(each.free for each in (node, *node.mounts())):
                self.loose.add(node.name)
            if node.collision:
                shapes = place(node.collision, IDENTITY if body else node.node_to_world)
                self._solids.append(_Solid(node, body, shapes, *np.array(extent(shapes))))
        self._shaped = {solid.body for solid in self._solids}
        self._watched = [(set(one.nodes), set(other.nodes)) for one, other in scene.must_not_touch]
        self._pinned = [{loop.first, loop.second} for loop in scene.loops]
        self.unchecked: list[tuple[str, str]] = []  # links that overlap in the start pose, and are no neighbours
        start = self._robot.carried.poses(robot.mechanism.start[None])
        self._pairs = [pair for pair in self._candidates() if not self._built_to_touch(*pair, start)]

    @property
    def shapeless(self) -> bool:
        return not any(self._shaped - {None})

    def _bearer(self, body: Node) -> Node | None:
        """The nearest body under it that has a shape."""
        below = self._bodies[body.parent]
        return below if below is None or below in self._shaped else self._bearer(below)

    def _candidates(self) -> Iterator[tuple[_Solid, _Solid]]:
        for index, one in enumerate(self._solids):
            for other_index, other in enumerate(self._solids) if one.body else ():
                twice = other.body and other_index > index
                if other.body is not one.body and not twice and self._counts(one, other):
                    yield one, other

    def _counts(self, one: _Solid, other: _Solid) -> bool:
        orders = ((one.node, other.node), (other.node, one.node))
        if any(a in x and (y is None or b in y) for x, y in self._robot.section.may_touch for a, b in orders):
            return False
        if any(a in x and b in y for x, y in self._watched for a, b in orders):
            return True
        if any(other_side(side) in other.node.exempt for side in one.node.exempt):
            return False
        return one.node.contact and other.node.contact and not self._jointed(one, other)

    def _jointed(self, one: _Solid, other: _Solid) -> bool:
        """Two links overlap at their joint, whose limits keep them apart elsewhere. What is fixed to them is checked.

        The table that a gantry stands on is no link of its tool, though nothing between them has a shape.
        """
        assert one.body
        if {one.node, other.node} in self._pinned:
            return True
        nearest = next((mount for mount in one.node.mounts() if mount.collision), None)
        return other.node is nearest and bool(other.body or not self._bodies[one.body.parent])

    def _built_to_touch(self, one: _Solid, other: _Solid, start: dict[Node, Array]) -> bool:
        """Coarse shapes of a wrist overlap, as a slide does its rails. A tool in the table is still a collision."""
        assert one.body
        bearer, mounted = self._bearer(one.body), other.node in one.node.mounts()
        neighbours = bearer is other.body and bool(bearer or mounted)
        if other.body or mounted or not (bearer or other.node.name in self.loose):
            touching = _gap(one, other, _relative(one, other, start)[0]) == 0
            self.unchecked += [(one.node.name, other.node.name)] if touching and not neighbours else []
            return touching
        return False

    def sweep(self, rows: Array, lines: list[int]) -> Iterator[Finding]:
        """The first touch of each pair in each line."""
        seen = set()
        for first in range(0, max(len(rows) - 1, 1), CHUNK):
            chunk, own = rows[first : first + CHUNK + 1], lines[first : first + CHUNK + 1]
            poses = self._robot.carried.poses(chunk)
            boxes = {solid: _box(solid, poses) for solid in self._solids}
            for one, other in self._pairs:
                if (boxes[one][0] > boxes[other][1]).any() or (boxes[other][0] > boxes[one][1]).any():
                    continue
                for line, q in self._touches(one, other, chunk, own, _relative(one, other, poses)):
                    if (key := (line, one, other)) not in seen:
                        seen.add(key)
                        names = one.node.name, other.node.name
                        message = f"at {written_point(self._robot.tip_pose(q))}: {names[0]} hits {names[1]}"
                        yield Finding(line, "collision", message, names)

    def _touches(
        self, one: _Solid, other: _Solid, rows: Array, lines: list[int], relative: Array
    ) -> Iterator[tuple[int, Array]]:
        """No point of a box moves further than the furthest of its corners."""
        corners = (relative @ one.corners)[:, :3]
        travel = np.concatenate([[0.0], _ARC * np.linalg.norm(np.diff(corners, axis=0), axis=1).max(axis=1).cumsum()])
        apart = np.maximum(corners.min(axis=2) - other.high, other.low - corners.max(axis=2)).max(axis=1)
        done, last = 0.0, len(rows) - 1
        while True:
            index = int(np.searchsorted(travel, done, "right")) - 1
            behind = done - travel[index]
            free, q = float(apart[index]), rows[index]
            if free <= behind + _LEAST_STEP:
                free = _gap(one, other, relative[index])
            if (free := free - behind) <= _LEAST_STEP and behind > 0 and index < last:
                q = rows[index] + behind / (travel[index + 1] - travel[index]) * (rows[index + 1] - rows[index])
                free = _gap(one, other, _relative(one, other, self._robot.carried.poses(q[None]))[0])
            if free == 0:
                yield (line := lines[min(index + 1, last)]), q
                later = (k for k in range(index + 1, last) if lines[k + 1] != line and travel[k] > done)
                if (following := next(later, None)) is None:
                    return
                done = float(travel[following])
            elif done >= travel[last]:
                return
            else:
                done = min(done + max(free, _LEAST_STEP), float(travel[last]))


def _box(solid: _Solid, poses: dict[Node, Array]) -> tuple[Array, Array]:
    """Round all that it sweeps, in the world."""
    if not solid.body:
        return solid.low, solid.high
    corners = (poses[solid.node] @ solid.corners)[:, :3]
    margin = np.abs(np.diff(corners, axis=0)).max(initial=0.0)
    return corners.min(axis=(0, 2)) - margin, corners.max(axis=(0, 2)) + margin


def _relative(one: _Solid, other: _Solid, poses: dict[Node, Array]) -> Array:
    """From the first's frame to that of the second's shapes."""
    return np.linalg.inv(poses[other.node]) @ poses[one.node] if other.body else poses[one.node]


def _gap(one: _Solid, other: _Solid, relative: Array) -> float:
    return gap(place(one.node.collision, relative), other.shapes)
