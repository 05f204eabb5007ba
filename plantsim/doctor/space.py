"""Which of a plant's shapes are in the way of which, by the physics engine's rules of what collides."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from plantsim.doctor.box_tree import BoxTree
from plantsim.doctor.reach import Swept, clearing
from plantsim.engines.bodies import Body, Frame
from plantsim.engines.kinematic.space import solid_frames
from plantsim.engines.world import World
from plantsim.geometry.distance import Placed, gap
from plantsim.geometry.transform import Array, vector
from plantsim.scene.model import other_side

_MOST_NEIGHBOURS = 200  # that are tried for one shape, so that a heap of shapes in one place takes no quadratic time


@dataclass(frozen=True, eq=False)
class Meeting:
    frame: Frame
    shape: Placed
    other: Frame
    other_shape: Placed

    def distance(self, direction: Array) -> float:
        """Before they meet on that way. It is exact for faces square to it, and otherwise too short."""
        return max(-clearing(self.shape, self.other_shape, -direction), 0.0)


def carriers(body: Body) -> Iterator[Body]:
    """The body, and those that carry it through joints."""
    yield body
    if body.joint:
        yield from carriers(body.joint.parent)


class Space:
    def __init__(self, world: World) -> None:
        self._ground = world.ground
        self._pinned: dict[Body, list[Frame]] = {}  # the other ends of each body's loops
        for closure in world.closures:
            for end, other in ((closure.first, closure.second), (closure.second, closure.first)):
                self._pinned.setdefault(end.body, []).append(other)
        frames = [frame for root in (world.ground, *world.parts) for frame in solid_frames(root)]
        self._shapes = [(frame, shape) for frame in frames for shape in frame.placed()]
        self._tree = BoxTree([shape for _, shape in self._shapes])
        corners = np.array([corner for _, shape in self._shapes for corner in (shape.low, shape.high)] or [(0, 0, 0)])
        self._centre, self._radius = corners.mean(axis=0), float(np.linalg.norm(np.ptp(corners, axis=0)))

    def way_across(self, body: Body) -> float:
        """A distance after which a body has left all shapes behind, whichever way it goes."""
        own = body.pose[:3, 3]
        return float(np.linalg.norm(own - self._centre)) + self._radius + body.reach(np.zeros(3))

    def collide(self, one: Frame, other: Frame) -> bool:
        if any(other_side(side) in other.exempt for side in one.exempt):
            return False
        for first, second in ((one, other), (other, one)):
            pinned = [end for end in self._pinned.get(first.body, ()) if end.body is second.body]
            if second.body is self._ground:
                mounts = [*first.node.mounts()] if first.node else []
                mounts += [node for end in pinned if end.node for node in (end.node, *end.node.mounts())]
                if first.body is self._ground or any(mount is second.node for mount in mounts):
                    return False
            elif (pinned and first.body is not self._ground) or second.body in carriers(first.body):
                return False
        return True

    def meetings(self, frames: list[Frame], way: Array | None = None) -> Iterator[Meeting]:
        """What frames that move together run into on a straight way, or with none, what they are in already."""
        moving = {frame.body for frame in frames}
        for frame in frames:
            for shape in frame.placed():
                swept = Swept(shape) if way is None else Swept(shape, vector(way))
                near = (self._shapes[index] for index in self._tree.near(swept.low, swept.high))
                others = (each for each in near if each[0].body not in moving and self.collide(frame, each[0]))
                for other, other_shape in islice(others, _MOST_NEIGHBOURS):
                    if gap([swept], [other_shape]) == 0:
                        yield Meeting(frame, shape, other, other_shape)
