"""One step: axes and strokes, their loops, the parts that they hold, then jaws, then conveyors."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from plantsim.engines.bodies import AT_REST, Body, JointState, Motion, Part
from plantsim.engines.engine import Engine
from plantsim.engines.kinematic.closing import Closing
from plantsim.engines.kinematic.conveying import Conveying
from plantsim.engines.kinematic.jaws import Jaws
from plantsim.engines.kinematic.rides import Carrying, Rides
from plantsim.engines.kinematic.space import Space
from plantsim.engines.kinematic.strokes import Strokes
from plantsim.engines.world import World
from plantsim.geometry.transform import Transform
from plantsim.scene.model import Scene

_STROKES = frozenset(("stop", "pusher", "lift"))


@dataclass(slots=True)
class _Load:
    """What goes with the axes that are under way. It holds from stride to stride, while no part changes hands."""

    carrying: Carrying
    riders: dict[JointState, list[Body]]
    pressed: set[Part]  # jaws stand against these, and would have to look if they moved
    holders: list[list[Body]]  # the parts' own lists
    holders_then: list[list[Body]]


class KinematicEngine(Engine):
    has_forces = False
    may_stride = True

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
        self._load: _Load | None = None
        world.on_part_added.append(self._forget_load)
        world.on_part_removed.append(self._forget_load)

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
        self._load = None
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
        self._load = None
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
        conveying = self._conveying
        if self._targets or self._stopping != [*paths]:  # a joint starts or stops
            return 0
        for joint, path in paths.items():
            if len({joint.position, *path}) <= steps:  # or it pauses
                return 0
        load = self._load
        if (load is None or load.holders != load.holders_then) and (load := self._find_load(paths)) is None:
            return 0
        if not conveying.running:
            return self._world.move_along(paths, steps, self._dt, load.riders)
        runs = conveying.runs(paths, load.carrying, steps)
        if runs is None or not load.pressed.isdisjoint(runs.moves):
            return 0
        taken = self._world.move_along(paths, runs.steps, self._dt, load.riders) if paths else runs.steps
        conveying.go(runs, taken)
        return taken

    def _find_load(self, joints: Collection[JointState]) -> "_Load | None":
        """None if more would happen than that these joints move, with parts that they hold."""
        jaws, rides, self._load = self._jaws, self._rides, None
        if jaws.moving or self._strokes.moving or self._leaders or self._has_loops:
            return None
        if not (self._belts.isdisjoint(joints) and all(joint.awake for joint in joints)):
            return None
        rides.release()
        holders = [part.holders for part in self._world.parts]
        load = _Load(rides.carried_by(joints), {}, set(), holders, [each.copy() for each in holders])
        for part, holder in load.carrying:
            if not rides.seat(part, holder, joints, load.riders):
                return None
        for jaw, (_, part) in jaws.blocked.items():
            if (part, jaw.parent) not in load.carrying:
                if jaws.is_stirred(jaw, part) or not rides.movers(jaw.child).isdisjoint(joints):
                    return None
                load.pressed.add(part)
        if load.pressed.isdisjoint(part for part, _ in load.carrying):
            self._load = load
        return self._load

    def _forget_load(self, _: Part) -> None:
        self._load = None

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
