"""How far a pusher or a lift can go on as it does, without another look at what is in its way."""

from collections.abc import Iterable

from plantsim.engines.bodies import Body, Frame, JointState, Part
from plantsim.engines.kinematic.space import Space
from plantsim.geometry.transform import Vector

_ROUNDING = 1e-10  # m, of sums of travels


class Clearway:
    """The slide goes freely, and some parts go with it; or it is stalled. That holds until anything near them moves."""

    def __init__(
        self,
        space: Space,
        joint: JointState,
        frames: list[Frame],
        direction: Vector,
        way: float,
        parts: Iterable[Part] | None,
    ) -> None:
        """`frames` are the slide's own, and `way` is signed as its position is. Without `parts` it is stalled."""
        self.direction, self.parts, self.stalled = direction, list(parts or ()), parts is None
        self._space, self._way, self._survey = space, way, space.surveys
        self.shoved = [body for part in self.parts for body in part.tree()]  # with all that is jointed to them
        own = self._own = [*joint.bodies, *self.shoved]
        near: dict[Body, None] = {}
        owners = dict.fromkeys(self.parts)
        frames = frames + [frame for part in self.parts for frame in space.frames[part]]
        for frame in frames:  # grows as it is walked: what stalls it may lie beyond a row of parts
            for other in space.near(frame):
                if (part := space.owners.get(other)) and part not in owners:
                    owners[part] = None
                    if self.stalled:
                        frames += space.frames[part]
                near[other.body] = None
        self._others = [body for body in near if body.movable and body not in own]
        self._near = {*own, *self._others}
        self._holders = [part.holders for part in owners]
        self._holders_then = [each.copy() for each in self._holders]
        self._still = sum([body.travel for body in self._others])
        self._travel = sum([body.travel for body in self._own])

    def holds(self, move: float) -> bool:
        """For this move of the joint."""
        if not (0 < move / self._way < 1 and self._survey == self._space.surveys):
            return False
        still = travel = 0.0
        for body in self._others:
            still += body.travel
        for body in self._own:
            travel += body.travel
        unmoved = abs(still - self._still) < _ROUNDING and abs(travel - self._travel) < _ROUNDING
        return unmoved and self._holders == self._holders_then

    def is_near(self, bodies: Iterable[Body]) -> bool:
        return not self._near.isdisjoint(bodies)

    def use(self, move: float, times: int) -> None:
        """The slide and its parts make that move."""
        for _ in range(times):
            self._way -= move
            self._travel += abs(move) * len(self._own)
