"""How a node moves on its parent."""

from dataclasses import dataclass
from math import pi
from typing import Literal

import numpy as np

from plantsim.geometry.transform import IDENTITY, Array, Transform, Vector, inverse, translation, turn


@dataclass(frozen=True)
class Follows:
    """A joint stands at `ratio` times the position of another, plus `offset`."""

    joint: str  # the other's node, which follows none itself: a chain of followers is traced to its head
    ratio: float
    offset: float

    def position(self, leader: float) -> float:
        return self.ratio * leader + self.offset


@dataclass(frozen=True)
class Joint:
    type: Literal["prismatic", "revolute"]
    axis: Vector  # a unit vector in the node's frame
    limits: tuple[float, float] | None
    max_force: float  # N or N m
    start: float
    endless: bool = False  # only the surface runs along the axis, as a belt's does; the node stays where it is
    at: Vector = (0.0, 0.0, 0.0)  # a point of a hinge's axis, in the node's frame
    follows: Follows | None = None
    stiffness: float = 0.0  # N/m or N m/rad, of a spring that pulls it to `rest`
    rest: float = 0.0
    damping: float = 0.0  # N s/m or N m s/rad
    friction: float = 0.0  # N or N m, dry
    ball: bool = False  # one of the three hinges that stand for a ball joint

    def motion(self, position: float) -> Transform:
        if self.endless:
            return IDENTITY
        if self.type == "revolute":
            turned = turn(self.axis, position)
            return translation(self.at) @ turned @ inverse(translation(self.at)) if any(self.at) else turned
        x, y, z = self.axis
        return translation((x * position, y * position, z * position))

    def motions(self, positions: Array) -> Array:
        """One for each position. A joint's transform is linear in the position, or in its sine and cosine."""
        rest, column = self.motion(0.0), positions[:, None, None]
        if self.type == "prismatic":
            return rest + column * (self.motion(1.0) - rest)
        middle = (rest + self.motion(pi)) / 2
        turned: Array = middle + np.cos(column) * (rest - middle) + np.sin(column) * (self.motion(pi / 2) - middle)
        return turned
