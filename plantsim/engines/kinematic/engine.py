"""One step: axes and strokes, their loops, the parts that they hold, then jaws, then conveyors."""

from collections.abc import Mapping

import numpy as np

from plantsim.engines.bodies import AT_REST, Body, JointState, Motion, Part
from plantsim.engines.engine import Engine
from plantsim.engines.kinematic.closing import Closing
from plantsim.engines.kinematic.conveying import Conveying
from plantsim.engines.kinematic.jaws import Jaws
from plantsim.engines.kinematic.rides import Carrying, Rides
from plantsim.engines.kinematic.space import Space
from plantsim.engines.kinematic.strides import Strides
from plantsim.engines.kinematic.strokes import Strokes
from plantsim.engines.world import World
from plantsim.geometry.transform import Transform
from plantsim.scene.model import Scene

_STROKES = frozenset(("stop", "pusher", "lift"))


class KinematicEngine(Engine):
    has_forces = False

    def __init__(self, scene: Scene, world: World) -> None:
        self._world = world
        self._dt = scene.step
        up = -np.array(scene.gravity) / np.linalg.norm(scene.gravity) if any(scene.gravity) else np.eye(3)[2]
        self._targets: dict[JointState, float] = {}
        self._stopping: list[JointState] = []  # those that moved in the latest step
        self._leaders = [joint for joint in world.joints.values() if joint.followers]
        self._belts = {joint for joint in world.joints.values() if joint.spec.endless}
        self._space = Space(world)
        self._closing, self._has_loops = Closing(scene, world), bool(scene.loops)
        indirect = bool(scene.loops) or any(leader.surface for leader in self._leaders)  # holders may move unasked
        self._rides = Rides(world, self._space, may_seat=not indirect)
        self._jaws = Jaws(world, self._closing, self._dt)
        self._conveying = Conveying(world, self._space, self._dt, up)
        self._strokes = Strokes(world, self._space, self._dt, up, self._conveying.shoved)
        self._strides = Strides(world, self._dt, self._rides, self._jaws, self._strokes, self._conveying)
        self.may_stride = not (self._leaders or self._has_loops)

    @property
    def idle(self) -> bool:
        return not (
            self._targets or self._stopping or self._jaws.moving or self._strokes.moving or self._conveying.running
        )

    def servo(self, joint: JointState, position: float, velocity: float) -> None:
        if position != joint.position:
            self._targets[joint] = position
            joint.wake()

    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        self._strides.load = None
        if joint.role in _STROKES:
            self._strokes.drive(joint, velocity)
            self._conveying.heed(joint)
        elif joint.surface and not joint.closures:
            self._conveying.drive(joint, velocity)
        else:
            self._jaws.drive(joint, velocity)
            if joint.role != "jaw":  # a plug-in's drive or a door
                self._conveying.heed(joint)
        if joint.followers:
            self._pass_on(joint)

    def drive_all(self, orders: Mapping[JointState, tuple[float, float]]) -> None:
        running = self._conveying.running
        for joint, (velocity, force) in orders.items():
            if velocity and joint in running and not joint.followers:  # on a ramp, only the speed is new
                joint.velocity = velocity
            else:
                self.drive(joint, velocity, force)

    def _pass_on(self, leader: JointState) -> None:
        """Give its followers their speeds. Rollers and belts among them convey."""
        for joint in leader.followers:
            if joint.surface:
                self._conveying.drive(joint, joint.ratio * leader.velocity)
            else:
                joint.velocity = joint.ratio * leader.velocity
            if leader.awake:
                joint.wake()
            joint.awake = leader.awake

    def reweigh(self, body: Body) -> None:
        """Nothing here has weight."""

    def motion_of(self, part: Part) -> Motion:
        return AT_REST

    def close(self) -> None:
        """Nothing here needs freeing."""

    def step(self) -> None:
        targets, jaws, strokes, conveying = self._targets, self._jaws, self._strokes, self._conveying
        self._strides.load = None
        self._rides.release()
        for joint in self._stopping:
            joint.velocity, joint.awake = 0.0, joint in targets or joint in jaws.moving or joint in strokes.moving
        moved = self._stopping = [*targets, *jaws.moving, *strokes.moving]
        carrying = self._step_carriers() if targets or strokes.moving else []
        if jaws.blocked:
            jaws.unblock(carrying)
        if jaws.moving:
            self._step_jaws()
        if self._has_loops:
            for loop, cause in self._closing.finish(moved):
                self.alarm("loop", cause, (loop.first.name, loop.second.name))
        for leader in self._leaders:
            self._pass_on(leader)
            moved = moved + [joint for joint in leader.followers if joint.velocity and not joint.surface]
        if conveying.running or not self._belts.isdisjoint(moved):
            conveying.step(moved)
        for leader in self._leaders:
            self._world.move_train(leader, leader.position)  # conveying has advanced rollers and belts by itself
        targets.clear()

    def _step_carriers(self) -> Carrying:
        """Axes and strokes, their loops, and the parts that they hold."""
        world, targets, strokes, rides = self._world, self._targets, self._strokes, self._rides
        driven = moving = [*targets, *strokes.moving]
        if self._has_loops:
            moving = [*driven, *(each for joint in driven for each in self._closing.passive(joint))]
        carrying = rides.carried_by(moving)
        riders: dict[JointState, list[Body]] = {}
        unseated: list[tuple[Part, Body, Transform]] = []
        for part, holder in carrying:
            if not (rides.movers(holder).isdisjoint(strokes.moving) and rides.seat(part, holder, targets, riders)):
                unseated.append((part, holder, rides.pose_in(part, holder)))
        for joint, position in targets.items():
            move = position - joint.position
            joint.velocity = move / self._dt
            world.move_train(joint, position)
            for body in riders.get(joint, ()):
                world.moved(body, abs(move))
        if strokes.moving:
            strokes.step()
        if self._has_loops:
            self._closing.close(driven)
        for ride in unseated:
            rides.put(*ride)
        return carrying

    def follow(self, paths: dict[JointState, list[float]], steps: int) -> int:
        return self._strides.take(paths, steps, self._stopping) if self.may_stride and not self._targets else 0

    def _step_jaws(self) -> None:
        """A plug-in's drive moves as a jaw does, and may carry a gripper or a magnet."""
        jaws, rides = self._jaws, self._rides
        unseated = []
        for part in self._world.parts:
            for holder in part.holders:
                if any(holder in jaws.bodies(joint) for joint in jaws.moving):
                    unseated.append((part, holder, rides.pose_in(part, holder)))
        jaws.step()
        for ride in unseated:
            rides.put(*ride)
