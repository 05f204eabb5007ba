"""The classic simulator: joints take their setpoints exactly, and there is no gravity or contact response."""

from math import hypot, inf

import numpy as np

from plantsim.engines.bodies import AT_REST, ORIGIN, Body, JointState, Motion, Part
from plantsim.engines.engine import Engine
from plantsim.engines.world import World
from plantsim.geometry.distance import gap
from plantsim.geometry.transform import Array, Transform, inverse, translation
from plantsim.scene.model import Scene

_ON_ROLLER = 0.001  # m; a part this near a turning roller rides on it
_STOP_WITHIN = 1e-6  # m; how near a jaw stops to a part
_LEFT = 1e-4  # m; a part this far from a jaw has left it


class KinematicEngine(Engine):
    has_forces = False

    def __init__(self, scene: Scene, world: World) -> None:
        self._world = world
        self._dt = scene.step
        self._up = -np.array(scene.gravity) / np.linalg.norm(scene.gravity) if any(scene.gravity) else np.eye(3)[2]
        self._targets: dict[JointState, float] = {}
        self._stopping: list[JointState] = []  # those that moved in the latest step
        self._velocities: dict[JointState, float] = {}
        self._blocked: dict[JointState, tuple[float, Part]] = {}  # jaws' velocity commands, and the part in the way
        self._clearances: dict[JointState, _Clearance] = {}
        self._rollers: dict[JointState, Array] = {}  # the turning ones, with the direction of their upper surface
        self._lifts = {  # the joints that carry rollers
            joint
            for joint in world.joints.values()
            if any(body.joint and body.joint.roller_radius for body in joint.bodies[1:])
        }
        self._carriers: dict[Part, tuple[JointState | None, float]] = {}  # and the travel up to which that holds
        world.on_part_removed.append(self._forget)

    @property
    def idle(self) -> bool:
        return not (self._targets or self._stopping or self._velocities or self._rollers)

    def servo(self, joint: JointState, position: float, velocity: float) -> None:
        if position != joint.position:
            self._targets[joint] = position
            joint.wake()

    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        if joint in self._blocked and self._blocked[joint][0] * velocity > 0:
            return
        self._blocked.pop(joint, None)
        if joint.roller_radius:
            self._turn(joint, velocity)
        elif velocity:
            self._velocities[joint] = velocity
            joint.wake()
        else:
            self._velocities.pop(joint, None)

    def reweigh(self, part: Part) -> None:
        """Nothing here has weight."""

    def motion_of(self, part: Part) -> Motion:
        return AT_REST

    def close(self) -> None:
        """Nothing here needs freeing."""

    def step(self) -> None:
        rides = [ride for part in self._world.parts if part.holders and (ride := self._ride(part))]
        for joint in self._stopping:
            joint.velocity, joint.awake = 0.0, joint in self._targets or joint in self._velocities
        self._stopping = [*self._targets, *self._velocities]
        for joint, position in self._targets.items():
            joint.velocity = (position - joint.position) / self._dt
            self._world.move_joint(joint, position)
        for part, holder, part_to_holder in rides:
            self._put(part, holder.pose @ part_to_holder)
        if self._blocked:
            self._unblock(rides)
        if self._rollers and not self._lifts.isdisjoint(self._targets):
            self._rollers = {roller: self._surface(roller) for roller in self._rollers}
            self._carriers.clear()
        self._targets.clear()
        for joint, velocity in list(self._velocities.items()):
            self._push(joint, velocity)
        if self._rollers:
            self._convey()

    def _ride(self, part: Part) -> tuple[Part, Body, Transform] | None:
        """The holder that is about to move, if one is, and the part's pose in it."""
        for holder in part.holders:
            body = holder
            while body.joint and body.joint not in self._targets:
                body = body.joint.parent
            if body.joint:
                return part, holder, inverse(holder.pose) @ part.pose
        return None

    def _put(self, part: Part, pose: Transform) -> None:
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = (pose - part.pose).tolist()
        turned = hypot(a, b, c, d, e, f, g, h, i)
        distance = hypot(x, y, z) + (turned * part.reach(ORIGIN) if turned > 1e-14 else 0.0)
        part.locate = lambda: pose
        for body in part.tree():
            self._world.moved(body, distance)

    def _push(self, joint: JointState, velocity: float) -> None:
        """Move a jaw until it meets a part or the end of its stroke."""
        low, high = joint.spec.limits or (-inf, inf)
        start, end = joint.position, min(max(joint.position + velocity * self._dt, low), high)
        if joint not in self._clearances:
            self._clearances[joint] = _Clearance(self._world, joint)
        clearance = self._clearances[joint]
        was_clear = not clearance.touching()
        self._world.move_joint(joint, end)
        # A jaw that starts in touch with a part, such as a fixed one that the part lies against, may only leave it.
        if (part := clearance.touching()) and (was_clear or self._digs_in(joint, start, end, clearance)):
            free, lever = start, joint.lever
            while abs(end - free) * lever > _STOP_WITHIN:
                self._world.move_joint(joint, (free + end) / 2)
                free, end = (free, joint.position) if clearance.touching() else (joint.position, end)
            self._world.move_joint(joint, free)
            self._blocked[joint] = (self._velocities.pop(joint), part)
        joint.velocity = (joint.position - start) / self._dt

    def _digs_in(self, joint: JointState, start: float, end: float, clearance: "_Clearance") -> bool:
        """Whether the same move the other way would have come clear."""
        self._world.move_joint(joint, 2 * start - end)
        clear_behind = not clearance.touching()
        self._world.move_joint(joint, end)
        return clear_behind

    def _unblock(self, rides: list[tuple[Part, Body, Transform]]) -> None:
        """Let a jaw go on when the part that it stood against is no longer there. One that carries it need not look."""
        carrying = [(part, holder) for part, holder, _ in rides]
        for joint, (_, part) in list(self._blocked.items()):
            if (part, joint.parent) not in carrying and self._clearances[joint].has_left(part):
                self._resume(joint)

    def _resume(self, joint: JointState) -> None:
        self._velocities[joint], _ = self._blocked.pop(joint)
        joint.wake()

    def _forget(self, part: Part) -> None:
        self._carriers.pop(part, None)
        for joint in [joint for joint, (_, blocker) in self._blocked.items() if blocker is part]:
            self._resume(joint)

    def _surface(self, roller: JointState) -> Array:
        """How far its top moves per radian."""
        return np.cross(roller.axis_in_world(), self._up) * roller.roller_radius

    def _turn(self, roller: JointState, velocity: float) -> None:
        roller.velocity = velocity
        if bool(velocity) != (roller in self._rollers):
            self._carriers.clear()
            if velocity:
                self._rollers[roller] = self._surface(roller)
                roller.wake()
            else:
                del self._rollers[roller]
                roller.awake = False

    def _convey(self) -> None:
        for turning in self._rollers:
            turning.position += turning.velocity * self._dt
            turning.child.known_pose = None
            if turning.lever:
                self._world.moved(turning.child, abs(turning.velocity) * self._dt * turning.lever)
        for part in self._world.parts:
            if not part.holders and (roller := self._carrier(part)):
                self._put(part, translation(self._rollers[roller] * (roller.velocity * self._dt)) @ part.pose)

    def _carrier(self, part: Part) -> JointState | None:
        carrier, valid_to = self._carriers.get(part, (None, -inf))
        if part.travel > valid_to:
            shapes = [shape for frame in part.frames for shape in frame.placed()]
            candidates = [carrier, *self._rollers] if carrier else list(self._rollers)
            carrier = next(
                (r for r in candidates if any(gap(f.placed(), shapes) < _ON_ROLLER for f in r.child.frames)), None
            )
            self._carriers[part] = (carrier, part.travel + (0.005 if carrier else 0.0))
        return carrier


class _Clearance:
    """Finds the part that a jaw touches. It measures only when they may have come near."""

    def __init__(self, world: World, joint: JointState) -> None:
        self._world = world
        self._frames = [frame for body in joint.child.tree() for frame in body.frames if frame.contact]
        self._measured: dict[Part, float] = {}  # the sum of the travels up to which they are clear
        self._bodies = joint.bodies
        self._looked: tuple[Part, float] | None = None  # the part and the sum of the travels when it was still there

    def has_left(self, part: Part) -> bool:
        looked, self._looked = self._looked, (part, self._bodies[0].travel + part.travel)
        return looked != self._looked and self._gap(part) > _LEFT

    def _gap(self, part: Part) -> float:
        shapes = [shape for frame in self._frames for shape in frame.placed()]
        return min(gap(shapes, frame.placed()) for frame in part.frames)

    def touching(self) -> Part | None:
        own = max(body.travel for body in self._bodies)
        measured, touching = {}, None
        for part in self._world.parts:
            clear_to = self._measured.get(part, -inf)
            if own + part.travel >= clear_to:
                distance = self._gap(part)
                clear_to = own + part.travel + distance
                touching = part if distance == 0 else touching
            measured[part] = clear_to
        self._measured = measured
        return touching
