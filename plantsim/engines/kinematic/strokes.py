"""Stops, pushers and lifts. The last two shove what they meet, and take down again what lies on them."""

from collections.abc import Callable, Iterable, Sequence
from math import copysign, inf

import numpy as np

from plantsim.engines.bodies import Frame, JointState, Part, can_turn
from plantsim.engines.kinematic.clearway import Clearway
from plantsim.engines.kinematic.space import Space, solid_frames
from plantsim.engines.world import World
from plantsim.geometry.transform import Array, Vector, apply, vector

_RESTING = 0.001  # m; a part this near above something lies on it
_STEEP = 0.5  # the sine of the slope beyond which a stroke goes down
_WAYS = (0.02, 0.004)  # m that a slide tries to find clear, in turn
_WAIT = 8  # steps before it tries again, when that has not paid
_EXACT = 1e-12  # m


class Strokes:
    def __init__(
        self, world: World, space: Space, dt: float, up: Array, on_shove: Callable[[Part, float], None]
    ) -> None:
        """`on_shove` is told how far a part has gone straight up or down, which is infinite for any other way."""
        self._world, self._space, self._dt, self._up = world, space, dt, up
        self._on_shove = on_shove
        self.moving: dict[JointState, float] = {}  # with their velocities
        self._frames: dict[JointState, list[Frame]] = {}
        self._axes: dict[JointState, Array] = {}  # in the world, of the slides that nothing can turn
        self.clearways: dict[JointState, Clearway] = {}
        self._waits: dict[JointState, int] = {}
        self._vertical = vector(up), vector(-up)

    def drive(self, joint: JointState, velocity: float) -> None:
        if joint not in self._frames:
            self._frames[joint] = solid_frames(joint.child)
            if not can_turn(joint.child):
                self._axes[joint] = joint.axis_in_world()
        if velocity:
            self.moving[joint] = velocity
            joint.wake()
        else:
            self.moving.pop(joint, None)

    def step(self) -> None:
        for joint, velocity in self.moving.items():
            low, high = joint.spec.limits or (-inf, inf)
            start = joint.position
            move = min(max(start + velocity * self._dt, low), high) - start
            if joint.role == "stop" or not move:
                self._advance(joint, move)
            elif joint.spec.type == "revolute":
                self._swing(joint, move)
            elif (clearway := self.clearways.get(joint)) is None or not clearway.holds(stride := velocity * self._dt):
                self._slide(joint, move)
                self._plan(joint, move, abs(joint.position - start) < _EXACT < abs(move))
            elif not clearway.stalled:
                free = low < start + stride < high
                self._world.move_train(joint, start + (stride if free else move))
                self.go(clearway, stride if free else move, 1)
            joint.velocity = (joint.position - start) / self._dt

    def go(self, clearway: Clearway, move: float, times: int) -> None:
        """Its slide has made a move so many times."""
        clearway.use(move, times)
        for part in clearway.parts:
            self._shove(part, clearway.direction, abs(move), times)

    def _advance(self, joint: JointState, move: float) -> None:
        if move:
            self._world.move_train(joint, joint.position + move)

    def _shove(self, part: Part, direction: Vector, distance: float, times: int = 1) -> None:
        self._space.shift(part, direction, distance, times)
        self._on_shove(part, distance * times if direction in self._vertical else inf)

    def _slide(self, joint: JointState, move: float) -> None:
        axis = self._axes[joint] if joint in self._axes else joint.axis_in_world()
        axis, distance = axis if move > 0 else -axis, abs(move)
        if axis.dot(self._up) < -_STEEP:
            self._descend(joint, vector(axis), move)
            return
        direction, carried = vector(axis), self._carried(joint)
        met = self._parts_met(self._with(joint, carried), direction, distance)
        shoves = self._passed_on({part: distance - room for part, room in met if part not in carried}, direction)
        stalled = min(self._excess(joint, shoves, direction), distance)
        self._advance(joint, copysign(distance - stalled, move))
        for part, shove in shoves.items():
            if shove > stalled and not part.holders:
                self._shove(part, direction, shove - stalled)

    def _plan(self, joint: JointState, move: float, stalled: bool) -> None:
        """Look ahead after a step, so that the next ones need not."""
        self.clearways.pop(joint, None)
        wait = self._waits[joint] = self._waits.get(joint, 0) - 1
        if wait > 0 or not self._world.shortcuts or joint not in self._axes or joint.followers or joint.closures:
            return
        self._waits[joint] = _WAIT
        if self._carried(joint):
            return
        axis = self._axes[joint] if move > 0 else -self._axes[joint]
        going_with, direction = self._lowered if axis.dot(self._up) < -_STEEP else self._shoved, vector(axis)
        for way in _WAYS:
            parts = None if stalled else going_with(joint, direction, way)
            if stalled or parts is not None:
                frames = self._frames[joint]
                self.clearways[joint] = Clearway(self._space, joint, frames, direction, copysign(way, move), parts)
                self._waits[joint] = 2  # one that fails at once is not made anew at once
                return

    def _shoved(self, joint: JointState, direction: Vector, way: float) -> Iterable[Part] | None:
        """The parts that go all of the way with it. None if anything else happens on the way."""
        met = self._parts_met(self._frames[joint], direction, way)
        shoves = self._passed_on({part: way - room for part, room in met}, direction)
        if any(abs(shove - way) > _EXACT for shove in shoves.values()) or self._excess(joint, shoves, direction):
            return None
        return shoves

    def _lowered(self, joint: JointState, down: Vector, way: float) -> Iterable[Part] | None:
        """The same for the way down."""
        space, frames, up = self._space, self._frames[joint], (-down[0], -down[1], -down[2])
        if any(space.room(frame, other, down, way) < way for frame, other in space.ahead(frames, way)):
            return None
        falling = []
        for part, above in self._parts_met(frames, up, _RESTING):
            own = space.frames[part]
            rooms = (
                space.room(frame, other, down, way) for frame, other in space.ahead(own, way) if other not in frames
            )
            fall = min(rooms, default=inf)
            if part.holders or fall <= 0:
                continue
            if fall < way or above < -_EXACT or self._parts_met(own, up, _RESTING + way):
                return None
            falling.append(part)
        return falling

    def _swing(self, joint: JointState, move: float) -> None:
        """A part goes the way that its centre would if it were fixed to the arm, but does not turn."""
        space, distance, frames = self._space, abs(move) * joint.lever, self._frames[joint]
        spin, carried = joint.axis_in_world() * move, self._carried(joint)
        for part in dict.fromkeys(space.owners[other] for _, other in space.ahead(frames, distance)):
            way = np.cross(spin, apply(part.pose, part.inertial.centre) - joint.child.pose[:3, 3])
            if part in carried or not way.any():
                continue
            direction = vector(way / np.linalg.norm(way))
            room = min(space.room(one, other, direction, distance) for one in frames for other in space.frames[part])
            shoves = self._passed_on({part: distance - room} if room < distance else {}, direction)
            if self._excess(joint, shoves, direction):
                return
            for each, shove in shoves.items():
                self._shove(each, direction, shove)
        self._advance(joint, move)

    def _descend(self, joint: JointState, down: Vector, move: float) -> None:
        """It stalls on a part below it, and where a part that it holds is set down."""
        space, distance, carried = self._space, abs(move), self._carried(joint)
        frames = self._with(joint, carried)
        for frame, other in space.ahead(frames, distance):
            if other not in frames:
                distance = min(distance, max(space.room(frame, other, down, distance), 0.0))
        if not distance:
            return
        up = (-down[0], -down[1], -down[2])
        riders = [part for part, _ in self._parts_met(frames, up, _RESTING) if not part.holders]
        self._advance(joint, copysign(distance, move))
        for part in riders:  # grows as it is walked
            own = space.frames[part]
            above = [each for each, _ in self._parts_met(own, up, _RESTING) if not each.holders and each not in riders]
            fall = min(
                (space.room(frame, other, down, distance) for frame, other in space.ahead(own, distance)), default=inf
            )
            if fall > 0:
                self._shove(part, down, min(fall, distance))
                riders += above

    def _excess(self, joint: JointState, shoves: dict[Part, float], direction: Vector) -> float:
        """By how much the shoves go further than held parts and the machine's nodes allow."""
        space, most = self._space, 0.0
        for part, shove in shoves.items():
            if part.holders:
                most = max(most, shove)
                continue
            for frame, other in space.ahead(space.frames[part], shove):
                if other not in space.owners and other.body not in joint.bodies and _stands_firm(other):
                    most = max(most, shove - max(space.room(frame, other, direction, shove), 0.0))
        return most

    def _carried(self, joint: JointState) -> list[Part]:
        return [part for part in self._world.parts if any(holder in joint.bodies for holder in part.holders)]

    def _with(self, joint: JointState, carried: list[Part]) -> list[Frame]:
        return self._frames[joint] + [frame for part in carried for frame in self._space.frames[part]]

    def _parts_met(self, frames: Sequence[Frame], direction: Vector, distance: float) -> Iterable[tuple[Part, float]]:
        """Each with the room before it."""
        space, rooms = self._space, dict[Part, float]()
        for frame, other in space.ahead(frames, distance):
            if part := space.owners.get(other):
                room = space.room(frame, other, direction, distance)
                if room < rooms.get(part, distance):
                    rooms[part] = room
        return rooms.items()

    def _passed_on(self, shoves: dict[Part, float], direction: Vector) -> dict[Part, float]:
        """How far each part must go, with those that the first ones shove in turn."""
        waiting = list(shoves)
        for part in waiting:  # grows as it is walked
            for other, room in (
                () if part.holders else self._parts_met(self._space.frames[part], direction, shoves[part])
            ):
                if (shove := shoves[part] - max(room, 0.0)) > shoves.get(other, 0.0):
                    shoves[other] = shove
                    waiting.append(other)
        return shoves


def _stands_firm(frame: Frame) -> bool:
    """A part rides up onto a conveyor, and a passive flap would give way."""
    joint = frame.body.joint
    return joint is None or (bool(joint.leader.owner) and not joint.surface)
