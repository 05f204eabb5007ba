"""Follows a plunge by the position of one joint, for as long as nothing else moves."""

from functools import cache
from math import hypot, inf
from typing import Self

from plantsim.engines.bodies import Frame, JointState, Part
from plantsim.geometry.distance import Placed, gap
from plantsim.geometry.transform import Array, Transform, translation
from plantsim.machining.plunge import Plunge
from plantsim.machining.tool import Tool, close_gap_for

_IN_LINE = 1e-12  # rad between the joint and the tool's axis
STRAY = 1e-9  # m that the part and the joint's mount may travel, and count as standing
_ASKEW = 1e-6  # m; what a tool that is not quite in line with its cut may drift sideways before a full look
_PROBE = 0.005  # m


class Feed:
    """A tool on a slide along its own axis cannot slip off its line, so its depth is all that changes."""

    def __init__(self, visit: Plunge, joint: JointState, part: Part, tool_to_part: Transform, sign: float) -> None:
        """`sign` is 1 if the joint's positive direction goes deeper."""
        self.visit, self._joint, self._part, self._sign = visit, joint, part, sign
        self._tool_to_part, self._position, self._depth = tool_to_part, joint.position, visit.depth
        self._still_to = joint.parent.travel + part.travel + STRAY
        askew = visit.askew(tool_to_part)
        reach = _ASKEW / askew if askew else inf
        self._low, self._high = -reach, min(reach, visit.loose_for)  # how far it may be fed without a full look
        self._fed = 0.0
        self.cutting = visit.cutting  # as the tool's device was last told

    @classmethod
    def of(cls, visit: Plunge, tool: Frame, part: Part, tool_to_part: Transform) -> Self | None:
        joint = tool.body.joint
        if joint is None or joint.spec.type != "prismatic" or joint.spec.endless:
            return None
        x, y, z = tool.to_body[:3, :3].T.dot(joint.spec.axis).tolist()
        return cls(visit, joint, part, tool_to_part, -z) if hypot(x, y) < _IN_LINE else None

    def keep_to_the_cut(self) -> None:
        self._low = max(self._low, -self._depth)

    def keep_to_touch(self, shape: Tool, tool_to_world: Transform) -> None:
        """Two convex shapes that touch at both ends of a straight move touch all the way."""
        close, here = close_gap_for(shape), [Placed(shape, tool_to_world)]
        shapes = [each for frame in self._part.frames for each in frame.placed()]

        @cache
        def touches(each: Placed) -> bool:
            return not gap(here, [each], close)

        def holds(fed: float) -> bool:
            there = [Placed(shape, tool_to_world.dot(translation((0.0, 0.0, -fed))))]
            return any(touches(each) and not gap(there, [each], close) for each in shapes)

        ends = max(self._low, -_PROBE), min(self._high, _PROBE)
        self._low, self._high = (fed if holds(fed) else 0.0 for fed in ends)

    def follow(self) -> float | None:
        """The travel until the next look. It is None, and nothing is done, if this one needs more than the joint."""
        joint = self._joint
        fed = (joint.position - self._position) * self._sign
        if self._low <= fed <= self._high and joint.parent.travel + self._part.travel <= self._still_to:
            self._fed = fed
            return self.visit.sink_to(self._depth + fed)
        return None

    @property
    def tip(self) -> Array:
        """In the part's frame, as last followed."""
        tip: Array = self._tool_to_part[:3, 3] - self._fed * self._tool_to_part[:3, 2]
        return tip
