"""A part goes at the speed of the surface that it lies on, until something holds it up."""

from collections.abc import Collection
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from plantsim.engines.bodies import Body, JointState, Part
from plantsim.engines.kinematic.carriers import Carriers
from plantsim.engines.kinematic.rides import Carrying
from plantsim.engines.kinematic.space import STRIDE, Space
from plantsim.engines.world import World
from plantsim.geometry.transform import Array, Vector, vector


class Runs(NamedTuple):
    """What the conveyors do in each of so many steps."""

    steps: int
    moves: dict[Part, tuple[Vector, float]]


class Conveying:
    def __init__(self, world: World, space: Space, dt: float, up: Array) -> None:
        self._world, self._space, self._dt, self._up = world, space, dt, up
        self.running: dict[JointState, Vector] = {}  # with the way that the upper surface goes forwards
        self._indexed: list[JointState] = []  # those of them that are belts under an axis
        joints = world.joints.values()
        self._has_belts = any(joint.spec.endless for joint in joints)
        self._carriers = Carriers(space, self.running, up, self._has_belts, world.shortcuts)
        self._mounts = {  # the joints that carry conveyors
            joint for joint in joints if any(body.joint and body.joint.surface for body in joint.bodies[1:])
        }
        self._lifts = {  # those of them that can only go straight up and down
            joint
            for joint in self._mounts
            if world.shortcuts and joint.spec.type == "prismatic" and not joint.parent.movable
            if abs(joint.axis_in_world().dot(up)) > 1 - 1e-15
        }
        self._gates: set[Body] = set()  # those of stops, pushers and plug-ins, which alone hold up a part on rollers
        self._queued: set[Part] = set()  # those that were held up in their latest move
        world.on_part_removed.append(self.forget)

    def heed(self, stroke: JointState) -> None:
        if stroke.role != "lift" and stroke.child not in self._gates:
            self._gates.update(stroke.bodies)

    def drive(self, joint: JointState, velocity: float) -> None:
        joint.velocity = velocity
        if bool(velocity) != (joint in self.running):
            self._carriers.known.clear()
            if velocity:
                self.running[joint] = self._surface(joint)
                joint.wake()
            else:
                del self.running[joint]
                joint.awake = False

    def step(self, moved: list[JointState]) -> None:
        """`moved` are the other joints that have moved in this step."""
        if self._has_belts and (moved or self._indexed):
            self._index([joint for joint in moved if joint.spec.endless])
        if not self.running:
            return
        if not self._mounts.isdisjoint(moved):
            if (rise := self._rise(moved)) == inf:
                carried = {body for joint in moved for body in joint.bodies}
                self.running |= {joint: self._surface(joint) for joint in self.running if joint.child in carried}
            self._carriers.lift(rise)
        self._space.survey()
        dt = self._dt
        for joint in self.running:
            if joint.roller_radius:
                joint.position += joint.velocity * dt
                joint.child.known_pose = None
                if joint.lever:
                    self._world.moved(joint.child, abs(joint.velocity) * dt * joint.lever)
            elif joint not in self._indexed:
                joint.position += joint.velocity * dt
        waiting = self._carriers.of(self._world.parts)
        while waiting:
            order = [next(iter(waiting))]  # each waits for the next, so that a queue moves off as one
            while order:
                if first := self._convey(order[-1], waiting, order):
                    order.append(first)
                else:
                    del waiting[order.pop()]

    def runs(self, joints: Collection[JointState], carrying: Carrying, steps: int) -> Runs | None:
        """Up to `steps` in which each part goes on freely or stands in its queue, while these joints move too."""
        if joints and self._space.expired:  # a single step would survey after their move
            return None
        if self._indexed or not self._mounts.isdisjoint(joints):
            return None
        for joint in self.running:
            if joint.lever:  # a roller that carries a device
                return None
        self._space.survey()
        carriers = self._carriers
        waiting = carriers.of(self._world.parts)
        moves: dict[Part, tuple[Vector, float]] = {}
        for part, carrier in waiting.items():
            direction, wanted = self._way(carrier)
            room = self._room(part, direction, wanted * steps, waiting, joints, carrying)
            if room is None or part.children:
                return None
            if room <= 1e-12 and wanted > 1e-8 and part in self._queued:
                continue
            if room < wanted * steps or wanted <= 1e-12 or part in self._queued:
                return None
            moves[part] = direction, wanted
            steps = part.steps_until(min(part.due, carriers.known[part].valid_to), wanted, steps)
        return Runs(steps, moves)

    def _room(
        self,
        part: Part,
        direction: Vector,
        way: float,
        waiting: dict[Part, JointState],
        joints: Collection[JointState],
        carrying: Carrying,
    ) -> float | None:
        """Before what may hold it up. None if some of that may move meanwhile, unless it only goes along."""
        space, room, carrier = self._space, inf, waiting[part]
        on_rollers = bool(carrier.roller_radius)
        if on_rollers and not self._gates:
            return room
        if way > STRIDE:
            return None
        for frame, other in space.obstacles(part, way):
            ahead = space.owners.get(other)
            if on_rollers and other.body not in self._gates and ahead not in self._queued:
                continue
            if ahead and (waiting.get(ahead, carrier) is not carrier or any(ahead is held for held, _ in carrying)):
                return None
            for joint in joints:
                if other.body in joint.bodies:
                    return None
            own = space.room(frame, other, direction, way, measure=False)
            if isnan(own) or (own < way and ahead in waiting):
                return None
            room = min(room, own)
        return room

    def go(self, runs: Runs, steps: int) -> None:
        """Step by step, so that the last digits are those of single steps."""
        for joint in self.running:
            position, move = joint.position, joint.velocity * self._dt
            for _ in range(steps):
                position += move
            joint.position = position
            if joint.roller_radius:
                joint.child.known_pose = None
        for part, (direction, distance) in runs.moves.items():
            self._space.shift(part, direction, distance, steps)

    def _way(self, carrier: JointState) -> tuple[Vector, float]:
        """The direction in which it takes a part, and how far in a step."""
        x, y, z = self.running[carrier]
        return (x, y, z) if carrier.velocity > 0 else (-x, -y, -z), abs(carrier.velocity) * self._dt * carrier.surface

    def _index(self, belts: list[JointState]) -> None:
        if belts != self._indexed:
            for belt in self._indexed:
                del self.running[belt]
            self.running |= {belt: self._surface(belt) for belt in belts}
            self._indexed = belts
            self._carriers.known.clear()

    def _convey(self, part: Part, waiting: dict[Part, JointState], order: list[Part]) -> Part | None:
        """Move a part, or else name one in its way that must move first."""
        space, carrier = self._space, waiting[part]
        (direction, wanted), on_rollers = self._way(carrier), bool(carrier.roller_radius)
        distance = wanted
        for frame, other in space.obstacles(part, wanted) if self._gates or not on_rollers else ():
            ahead = space.owners.get(other)
            if on_rollers and other.body not in self._gates and ahead not in self._queued:
                continue
            if (room := space.room(frame, other, direction, wanted)) < distance:
                if ahead and ahead in waiting and ahead not in order:
                    return ahead
                distance = room
        if distance < wanted - 1e-9:
            self._queued.add(part)
        else:
            self._queued.discard(part)
        if distance > 1e-12:
            space.shift(part, direction, distance)
        return None

    def _surface(self, joint: JointState) -> Vector:
        axis = joint.axis_in_world()
        return vector(np.cross(axis, self._up) if joint.roller_radius else axis)

    def _rise(self, moved: list[JointState]) -> float:
        """How far conveyors have gone straight up or down in this step. It is infinite if they went any other way."""
        rise = 0.0
        for joint in moved:
            if joint in self._mounts:
                rise += abs(joint.velocity) * self._dt if joint in self._lifts else inf
        return rise

    def shoved(self, part: Part, rise: float) -> None:
        self._queued.discard(part)
        self._carriers.lift(rise, part)

    def forget(self, part: Part) -> None:
        self._carriers.known.pop(part, None)
        self._queued.discard(part)
