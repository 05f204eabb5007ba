"""What the planner needs of a robot's kinematics. SI, in the world's frame."""

from math import atan2, hypot

import numpy as np

from plantsim.chains import Chain
from plantsim.chains.goal import Match
from plantsim.geometry.transform import Array, Transform
from plantsim.planning.path import turn_between
from plantsim.scene.model import Scene


def misfit(reached: Transform, wanted: Transform, match: Match) -> tuple[float, float]:
    """The distance and the angle, as far as the orientation counts."""
    distance = hypot(*(reached[:3, 3] - wanted[:3, 3]).tolist())
    if match == "direction":
        (a, b, c), (d, e, f) = reached[:3, 2].tolist(), wanted[:3, 2].tolist()
        return distance, atan2(hypot(b * f - c * e, c * d - a * f, a * e - b * d), a * d + b * e + c * f)
    return distance, turn_between(reached, wanted)[1] if match == "pose" else 0.0


class Arm:
    """The chain from the world to a tip. Its `joints` are the driven ones, by their nodes.

    If it is `closed`, it has loops, and whatever takes a `q` raises Unreachable where they do not close.
    """

    def __init__(self, scene: Scene, tip: str, match: Match | None) -> None:
        chain = self._chain = Chain(scene, tip)
        self.joints, self.start, self.limits = tuple(chain.joints), np.array(chain.start), np.array(chain.limits)
        count, self.closed = len(self.joints), chain.closed
        self.match: Match = match or ("position" if count <= 3 else "direction" if count == 5 else "pose")

    def forward(self, q: Array) -> Transform:
        """The tip's pose."""
        return self._chain.forward(q)

    def solve(self, pose: Transform, near: Array) -> Array:
        """The nearest of all solutions. Raises Unreachable."""
        return self._chain.inverse(pose, near, match=self.match)

    def follow(self, pose: Transform, q: Array) -> Array:
        """The solution that `q` leads to without a jump. Raises Unreachable."""
        return self._chain.follow(pose, q, match=self.match)

    def dexterity(self, q: Array) -> float:
        """From 0 at a singularity to 1."""
        return self._chain.dexterity(q, self.match)

    def positions(self, q: Array) -> dict[str, float]:
        """Of every joint that moves, driven or not."""
        return self._chain.positions(q)
