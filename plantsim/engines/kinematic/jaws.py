"""A jaw stops at the first part that it meets, and does not push it."""

from collections.abc import Collection
from math import inf
from operator import attrgetter

from plantsim.engines.bodies import Body, JointState, Part
from plantsim.engines.kinematic.closing import Closing
from plantsim.engines.world import World
from plantsim.geometry.distance import gap

_STOP_WITHIN = 1e-6  # m; how near a jaw stops to a part
_LEFT = 1e-4  # m; a part this far from a jaw has left it
_travel = attrgetter("travel")


class Jaws:
    def __init__(self, world: World, closing: Closing, dt: float) -> None:
        self._world, self._closing, self._dt = world, closing, dt
        self.moving: dict[JointState, float] = {}  # with their velocities
        self.blocked: dict[JointState, tuple[float, Part]] = {}  # the velocity command, and the part in the way
        self._bodies: dict[JointState, list[Body]] = {}
        self._clearances: dict[JointState, _Clearance] = {}
        self._looked: dict[JointState, tuple[Part, float]] = {}  # with the sum of the travels when it was still there
        world.on_part_removed.append(self._forget)

    def drive(self, joint: JointState, velocity: float) -> None:
        if joint in self.blocked and self.blocked[joint][0] * velocity > 0:
            return
        self.blocked.pop(joint, None)
        if velocity:
            self.moving[joint] = velocity
            joint.wake()
        else:
            self.moving.pop(joint, None)

    def step(self) -> None:
        for joint, velocity in list(self.moving.items()):
            self._push(joint, velocity)

    def bodies(self, joint: JointState) -> list[Body]:
        """All that a jaw moves, through loops too."""
        if joint not in self._bodies:
            self._bodies[joint] = list(dict.fromkeys(body for each in self._train(joint) for body in each.bodies))
        return self._bodies[joint]

    def _train(self, joint: JointState) -> list[JointState]:
        return [each for leader in (joint, *self._closing.passive(joint)) for each in leader.train]

    def _move(self, joint: JointState, position: float) -> None:
        self._world.move_train(joint, position)
        self._closing.close((joint,))

    def _push(self, joint: JointState, velocity: float) -> None:
        """Move a jaw until it meets a part or the end of its stroke."""
        low, high = joint.spec.limits or (-inf, inf)
        start, end = joint.position, min(max(joint.position + velocity * self._dt, low), high)
        if joint not in self._clearances:
            self._clearances[joint] = _Clearance(self._world, self._train(joint), self.bodies(joint))
        clearance = self._clearances[joint]
        was_clear = not clearance.touching()
        self._move(joint, end)
        end = joint.position  # a loop may not let it go so far
        # A jaw that starts in touch with a part, such as a fixed one that the part lies against, may only leave it.
        if (part := clearance.touching()) and (was_clear or self._digs_in(joint, start, end, clearance)):
            free, lever = start, max(abs(each.ratio) * each.lever for each in self._train(joint))
            while abs(end - free) * lever > _STOP_WITHIN:
                self._move(joint, (free + end) / 2)
                free, end = (free, joint.position) if clearance.touching() else (joint.position, end)
            self._move(joint, free)
            self.blocked[joint] = (self.moving.pop(joint), part)
        joint.velocity = (joint.position - start) / self._dt

    def _digs_in(self, joint: JointState, start: float, end: float, clearance: "_Clearance") -> bool:
        """Whether the same move the other way would have come clear."""
        self._move(joint, 2 * start - end)
        clear_behind = not clearance.touching()
        self._move(joint, end)
        return clear_behind

    def are_clear(self, way: float) -> bool:
        """Whether no moving jaw needs a look while no point of the plant goes further than that."""
        for joint in self.moving:
            if joint not in self._clearances or not self._clearances[joint].is_clear(2 * way + _STOP_WITHIN):
                return False
        return True

    def is_stirred(self, joint: JointState, part: Part) -> bool:
        """Whether a blocked jaw or its part has moved since the jaw last looked."""
        return self._looked.get(joint) != (part, joint.child.travel + part.travel)

    def unblock(self, carrying: Collection[tuple[Part, Body]]) -> None:
        """Let a jaw go on when the part that it stood against is no longer there. One that carries it need not look."""
        for joint, (_, part) in list(self.blocked.items()):
            if (part, joint.parent) not in carrying and self.is_stirred(joint, part):
                self._looked[joint] = part, joint.child.travel + part.travel
                if self._clearances[joint].gap(part) > _LEFT:
                    self._resume(joint)

    def _resume(self, joint: JointState) -> None:
        self.moving[joint], _ = self.blocked.pop(joint)
        joint.wake()

    def _forget(self, part: Part) -> None:
        for joint in [joint for joint, (_, blocker) in self.blocked.items() if blocker is part]:
            self._resume(joint)


class _Clearance:
    """Finds the part that a jaw touches. It measures only when they may have come near."""

    def __init__(self, world: World, train: list[JointState], bodies: list[Body]) -> None:
        self._world = world
        self._frames = [frame for body in bodies for frame in body.frames if frame.contact]
        self._measured: dict[Part, float] = {}  # the sum of the travels up to which they are clear
        self._bodies, self._train = set(bodies), train

    def gap(self, part: Part) -> float:
        shapes = [shape for frame in self._frames for shape in frame.placed()]
        return min([gap(shapes, frame.placed()) for frame in part.frames if frame.contact], default=inf)

    def is_clear(self, way: float = 0.0) -> bool:
        """Whether the latest measurements hold for so much more travel."""
        own, measured = self._travel() + way, self._measured
        for part in self._world.parts:  # noqa: SIM110  # twice as fast as `all`
            if own + part.travel >= measured.get(part, -inf):
                return False
        return True

    def touching(self) -> Part | None:
        return None if self.is_clear() else self._measure(self._travel())

    def _travel(self) -> float:
        own = 0.0
        for joint in self._train:
            bodies = joint.bodies
            own += bodies[0].travel if len(bodies) == 1 else max(map(_travel, bodies))
        return own

    def _measure(self, own: float) -> Part | None:
        measured, touching = {}, None
        for part in self._world.parts:
            if part.holders and not self._bodies.isdisjoint(part.holders):
                continue  # it rides along
            clear_to = self._measured.get(part, -inf)
            if own + part.travel >= clear_to:
                distance = self.gap(part)
                clear_to = own + part.travel + distance
                touching = part if distance == 0 else touching
            measured[part] = clear_to
        self._measured = measured
        return touching
