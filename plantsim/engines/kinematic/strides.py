"""Several steps at once, while all that moves goes freely. The sums are those of single steps."""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf
from operator import sub

from plantsim.engines.bodies import Body, JointState, Part
from plantsim.engines.kinematic.clearway import Clearway
from plantsim.engines.kinematic.conveying import Conveying
from plantsim.engines.kinematic.jaws import Jaws
from plantsim.engines.kinematic.paths import Paths, Riders, move_alone, move_along
from plantsim.engines.kinematic.rides import Carrying, Rides
from plantsim.engines.kinematic.strokes import Strokes
from plantsim.engines.world import World


@dataclass(slots=True)
class _Load:
    """What goes with the joints that are under way. It holds from stride to stride, while no part changes hands."""

    carrying: Carrying
    riders: Riders
    pressed: set[Part]  # jaws stand against these, and would have to look if they moved
    holders: list[list[Body]]  # the parts' own lists
    holders_then: list[list[Body]]
    alone: tuple[JointState, list[Body]] | None = None  # the axis and all that it moves, if nothing else is under way


class Strides:
    def __init__(
        self, world: World, dt: float, rides: Rides, jaws: Jaws, strokes: Strokes, conveying: Conveying
    ) -> None:
        self._world, self._dt = world, dt
        self._rides, self._jaws, self._strokes, self._conveying = rides, jaws, strokes, conveying
        self.load: _Load | None = None  # a single step or a new command ends it
        world.on_part_added.append(self._forget)
        world.on_part_removed.append(self._forget)

    def take(self, paths: Paths, steps: int, moved: list[JointState]) -> int:
        """`moved` are the joints that did in the step before."""
        load, conveying = self.load, self._conveying
        if load and load.holders != load.holders_then:
            load = None
        if load and load.alone and len(paths) == 1:
            joint, bodies = load.alone
            return move_alone(self._world, joint, paths[joint], self._dt, bodies) if joint in paths else 0
        if moved != [*paths, *self._jaws.moving, *self._strokes.moving]:  # a joint starts or stops
            return 0
        for joint, path in paths.items():
            if len({joint.position, *path}) <= steps:  # or it pauses
                return 0
        if load is None and (load := self._find_load(paths)) is None:
            return 0
        if self._jaws.moving or self._strokes.moving:
            return 0 if conveying.running else self._take_with_drives(paths, steps, load)
        if not conveying.running:
            return move_along(self._world, paths, steps, self._dt, load.riders)
        runs = conveying.runs(paths, load.carrying, steps)
        if runs is None or not load.pressed.isdisjoint(runs.moves):
            return 0
        taken = move_along(self._world, paths, runs.steps, self._dt, load.riders) if paths else runs.steps
        conveying.go(runs, taken)
        return taken

    def _take_with_drives(self, paths: Paths, steps: int, load: _Load) -> int:
        """With jaws, or with one stroke, at a steady speed."""
        jaws, strokes, dt = self._jaws, self._strokes, self._dt
        clearway: Clearway | None = None
        stride, paths = 0.0, paths.copy()
        for joint, velocity in strokes.moving.items():
            stride, clearway = velocity * dt, strokes.clearways.get(joint)
            if clearway is None or len(strokes.moving) > 1 or not clearway.holds(stride * (steps + 1)):
                return 0
            if clearway.stalled:
                stride = joint.velocity = 0.0
            elif (path := _steady_path(joint, stride, steps)) is None:
                return 0
            else:
                paths[joint] = path
            for other in (*paths, *jaws.moving):
                if other is not joint and clearway.is_near([*other.bodies, *load.riders.get(other, ())]):
                    return 0
            if stride and clearway.parts and (jaws.moving or not load.pressed.isdisjoint(clearway.parts)):
                return 0
        for joint, velocity in jaws.moving.items():
            if (path := _steady_path(joint, velocity * dt, steps)) is None:
                return 0
            paths[joint] = path
        if jaws.moving and not jaws.are_clear(sum(_length(joint, path) for joint, path in paths.items())):
            return 0
        for body in clearway.shoved if clearway and stride else ():
            steps = body.steps_until(body.due, abs(stride), steps)
        taken = move_along(self._world, paths, steps, dt, load.riders) if paths else steps
        if clearway and stride:
            strokes.go(clearway, stride, taken)
        return taken

    def _find_load(self, axes: Collection[JointState]) -> _Load | None:
        """None if more would happen than that joints move, with parts that the axes hold."""
        jaws, rides, self.load = self._jaws, self._rides, None
        drives = [*jaws.moving, *self._strokes.moving]
        joints = [*axes, *drives]
        for joint in joints:
            if joint.spec.endless or not joint.awake:
                return None
        rides.release()
        if drives and rides.carried_by(drives):
            return None
        holders = [part.holders for part in self._world.parts]
        load = _Load(rides.carried_by(axes), {}, set(), holders, [each.copy() for each in holders])
        for part, holder in load.carrying:
            if not rides.seat(part, holder, axes, load.riders):
                return None
        for jaw, (_, part) in jaws.blocked.items():
            if (part, jaw.parent) not in load.carrying:
                if jaws.is_stirred(jaw, part) or not rides.movers(jaw.child).isdisjoint(joints):
                    return None
                load.pressed.add(part)
        if len(axes) == len(joints) == 1 and not self._conveying.running:
            load.alone = joints[0], joints[0].bodies + load.riders.get(joints[0], [])
        if load.pressed.isdisjoint([part for part, _ in load.carrying]):
            self.load = load
        return self.load

    def _forget(self, _: Part) -> None:
        self.load = None


def _steady_path(joint: JointState, move: float, steps: int) -> list[float] | None:
    """None if it comes to a limit."""
    path, position, (low, high) = [], joint.position, joint.spec.limits or (-inf, inf)
    for _ in range(steps):
        position += move
        path.append(position)
    return path if low < path[0] < high and low < position < high else None


def _length(joint: JointState, path: list[float]) -> float:
    """A bound on how far it takes any point."""
    return sum(map(abs, map(sub, path, [joint.position, *path]))) * joint.lever
