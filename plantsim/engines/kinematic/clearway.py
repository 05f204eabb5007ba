"""How far a pusher or a lift can go on as it does, without another look at what is in its way."""

from collections.abc import Iterable

from plantsim.engines.bodies import Body, Frame, JointState, Part
from plantsim.engines.kinematic.space import Space
from plantsim.geometry.transform import Vector

_ROUNDING = 1e-10  # m, of sums of travels


class Clearway:
    """The slide goes freely, and some parts go with it. That holds until anything else near them moves."""

    def __init__(
        self, space: Space, joint: JointState, direction: Vector, way: float, frames: list[Frame], parts: Iterable[Part]
    ) -> None:
        """`way` is signed as the joint's position is, and `frames` are the slide's own."""
        self.direction, self.parts = direction, list(parts)
        self._space, self._way, self._survey = space, way, space.surveys
        frames = frames + [frame for part in self.parts for frame in space.frames[part]]
        own: dict[Body, None] = dict.fromkeys((*joint.bodies, *self.parts))
        near = dict.fromkeys(other.body for frame in frames for other in space.near(frame))
        self._own = [joint.child, *self.parts]
        self._others = [body for body in near if body.movable and body not in own]
        self._parts_near = [body for body in (*own, *near) if isinstance(body, Part)]
        self._free = self._which_are_free()
        self._still = sum([body.travel for body in self._others])
        self._travel = sum([body.travel for body in self._own])

    def take(self, move: float) -> bool:
        """Whether it holds for this move of the joint, which must then be made."""
        if not (0 < move / self._way < 1 and self._survey == self._space.surveys):
            return False
        still = travel = 0.0
        for body in self._others:
            still += body.travel
        for body in self._own:
            travel += body.travel
        if abs(still - self._still) > _ROUNDING or abs(travel - self._travel) > _ROUNDING:
            return False
        self._way -= move
        self._travel = travel + abs(move) * len(self._own)
        return self._which_are_free() == self._free

    def _which_are_free(self) -> list[bool]:
        return [not part.holders for part in self._parts_near]
