"""One subsystem's geometry and constraints, in the frame of the body that carries it. Arrays have a row a sample."""

from dataclasses import dataclass

import numpy as np

from plantsim.dynamics.model import Closure, Model
from plantsim.dynamics.spatial import joined, times, transposed, twist_rate
from plantsim.dynamics.values import SingularPose, listed, singular
from plantsim.geometry.transform import IDENTITY, Array, along, cross, skew

NEARLY_SINGULAR = 1e-5  # of a Jacobian whose entries are about 1: joints then outrun the coordinates 100,000 times


@dataclass(frozen=True, eq=False)
class Shape:
    """A subsystem at some positions of its joints. Constraints are without a unit, as are the Jacobian's columns."""

    poses: Array  # of each body, and last of the carrier itself
    screws: Array  # the twist of each joint at unit speed
    wrenches: Array  # for each constraint of a loop, what it exerts on the loop's first body
    gaps: Array
    jacobian: Array


class Subsystem:
    """Its joints are the `free` ones, which are coordinates; those that are held; and the `bound` rest."""

    def __init__(self, model: Model, members: list[int], closures: list[Closure]) -> None:
        self.members, self.closures, self.path = members, closures, model.path
        self.bodies = [model.bodies[index] for index in members]
        self.carrier, count = self.bodies[0].parent, len(members)
        self.local = {index: own for own, index in enumerate(members)} | {self.carrier: count}
        self.start = np.array([body.joint.start for body in self.bodies], float)
        self.turns = np.array([body.joint.type == "revolute" for body in self.bodies])
        self._moves = np.array([not body.joint.endless for body in self.bodies])
        self._parents = [self.local[body.parent] for body in self.bodies]
        self.above = np.eye(count + 1, count)  # 1 where a column's joint moves a row's body
        for own, parent in enumerate(self._parents):
            self.above[own] += self.above[parent]
        self._axes = np.array([body.axis for body in self.bodies])
        self._rests, self._rates = np.tile(IDENTITY, (count, 1, 1)), np.zeros((count, 4, 4))
        self._rests[:, :3, 3] = [body.offset for body in self.bodies]
        self._rates[self.turns, :3, :3] = skew(self._axes[self.turns])
        self._rates[~self.turns, :3, 3] = self._axes[~self.turns]
        self._squares = self._rates @ self._rates
        self._lay_out_loops()
        self._lay_out_gears(model)
        self.free: list[int] = []
        self.bound: list[int] = []

    def _lay_out_loops(self) -> None:
        closures, count = self.closures, len(self.members)
        self.ends = np.array([[self.local[body] for body in each.bodies] for each in closures], int).reshape(-1, 2)
        self._points = np.array([[(*point, 1.0) for point in each.points] for each in closures]).reshape(-1, 2, 4)
        self.hinges = [index for index, each in enumerate(closures) if each.axes]
        self._across = np.array([along(each.axes[0])[:3, :2] for each in closures if each.axes]).reshape(-1, 3, 2)
        self._along = np.array([each.axes[1] for each in closures if each.axes]).reshape(-1, 3)
        # The loop of each constraint: three for every loop's point, then two for every hinge's axis.
        self.owners = np.concatenate([np.repeat(range(len(closures)), 3), np.repeat(self.hinges, 2)]).astype(int)
        self.sides = (self.above[self.ends[:, 0]] - self.above[self.ends[:, 1]])[self.owners]
        self.looped = self.sides.any(axis=0)
        self.size = 1.0  # m
        if closures:
            poses = self.poses(self.start[None])
            points = np.concatenate([poses[0, :count][self.turns, :3, 3], self.pins(poses)[0, :, 0]])
            self.size = max(float(np.linalg.norm(np.ptp(points, axis=0))), 1e-3)
        self.units = np.where(self.turns, 1.0, self.size)

    def _lay_out_gears(self, model: Model) -> None:
        ties = [
            (own, self.local[model.index[follows.joint]], follows.ratio)
            for own, body in enumerate(self.bodies)
            if (follows := body.joint.follows)
        ]
        # Geared joints are measured in units that undo their ratios, or a high ratio would look like a singular pose.
        for own, leader, ratio in ties:
            if ratio and self.looped[own] and not self.looped[leader]:
                self.units[leader] = self.units[own] / abs(ratio)
        self.gears = np.zeros((len(ties), len(self.members)))
        for row, (own, leader, ratio) in zip(self.gears, ties, strict=True):
            if ratio and not self.looped[own]:
                self.units[own] = self.units[leader] * abs(ratio)
            row[[own, leader]] = np.array([1.0, -ratio]) / self.units[own]

    def poses(self, q: Array) -> Array:
        moved = ((q - self.start) * self._moves)[..., None, None]
        first = np.where(self.turns[:, None, None], np.sin(moved), moved)
        own = self._rests + first * self._rates + (1 - np.cos(moved)) * self._squares  # a slide's square is zero
        poses = np.empty((len(q), len(self.members) + 1, 4, 4))
        poses[:, -1] = IDENTITY
        for index, parent in enumerate(self._parents):
            poses[:, index] = poses[:, parent] @ own[:, index]
        return poses

    def pins(self, poses: Array) -> Array:
        """Each loop's point, on its first body and on its second."""
        return times(poses[:, self.ends, :3], self._points)

    def shape(self, q: Array) -> Shape:
        poses, samples = self.poses(q), len(q)
        axes, turns = times(poses[:, :-1, :3, :3], self._axes), self.turns[:, None]
        screws = joined(axes * turns, np.where(turns, cross(poses[:, :-1, :3, 3], axes), axes))
        wrenches, gaps = np.zeros((samples, len(self.owners), 6)), (q - self.start) @ self.gears.T
        jacobian = np.broadcast_to(self.gears, (samples, *self.gears.shape))
        if self.closures:
            pins, points = self.pins(poses) / self.size, 3 * len(self.closures)
            wrenches[:, :points, :3] = -skew(pins[:, :, 0]).reshape(samples, -1, 3)
            wrenches[:, :points, 3:] = np.tile(np.eye(3) / self.size, (len(self.closures), 1))
            frames = poses[:, self.ends[self.hinges], :3, :3]
            across, axis = transposed(frames[:, :, 0] @ self._across), times(frames[:, :, 1], self._along)[:, :, None]
            wrenches[:, points:, :3] = cross(across, axis).reshape(samples, -1, 3)
            apart, askew = pins[:, :, 0] - pins[:, :, 1], (across * axis).sum(axis=-1)
            gaps = np.concatenate([apart.reshape(samples, -1), askew.reshape(samples, -1), gaps], axis=1)
            jacobian = np.concatenate([wrenches @ transposed(screws) * self.sides, jacobian], axis=1)
        return Shape(poses, screws, wrenches, gaps, jacobian * self.units)

    def undoing(self, shape: Shape) -> tuple[Array, Array]:
        """The bound joints' motion for each unit of gap, and for each sample how far the pose is from singular."""
        columns = shape.jacobian[:, :, self.bound]
        if not self.bound:
            return transposed(columns), np.ones(len(columns))
        # Redundant constraints agree with each other, so least squares meets them all.
        normal = transposed(columns) @ columns
        try:
            inverse = np.linalg.inv(normal)
        except np.linalg.LinAlgError:
            inverse = np.linalg.inv(normal + np.eye(len(self.bound)) * 1e-15 * max(normal.max(), 1.0))
        margin = np.abs(inverse).max(axis=(1, 2)) ** -0.5
        return -self.units[self.bound, None] * (inverse @ transposed(columns)), margin

    def ratios(self, shape: Shape, undoing: Array) -> Array:
        """Each joint's speed for a unit speed of each coordinate."""
        ratios = np.zeros((len(undoing), len(self.members), len(self.free)))
        ratios[:, self.free, range(len(self.free))] = 1.0
        ratios[:, self.bound] = undoing @ (shape.jacobian[:, :, self.free] / self.units[self.free])
        return ratios

    def drift(self, shape: Shape, speeds: Array) -> tuple[Array, Array, Array]:
        """While no joint accelerates: the bodies' twists and accelerations, and the accelerations of the gaps."""
        own = shape.screws * speeds[..., None]
        twists = self.above @ own
        rates = self.above @ twist_rate(twists[:, :-1], own)
        gaps = np.zeros(shape.gaps.shape)
        if self.closures:
            first, second = self.ends.T
            apart = rates[:, first] - rates[:, second] + twist_rate(twists[:, first], twists[:, second])
            gaps[:, : len(self.owners)] = (shape.wrenches * apart[:, self.owners]).sum(axis=-1)
        return twists[:, :-1], rates[:, :-1], gaps

    def names(self, joints: list[int]) -> list[str]:
        return [self.bodies[own].name for own in joints]

    @property
    def title(self) -> str:
        if not self.closures:
            return f"the gearing of {listed(body.name for body in self.bodies)}"
        return f"the loop{'s' * (len(self.closures) > 1)} {listed(each.name for each in self.closures)}"

    def where(self, values: Array) -> str:
        """Values of the coordinates, in words."""
        return ", ".join(
            f"{self.bodies[own].name!r} at " + (f"{np.degrees(at):zg}°" if self.turns[own] else f"{at * 1000:zg} mm")
            for own, at in zip(self.free, values, strict=True)
        )

    def singular_at(self, q: Array, opening: str = "") -> SingularPose:
        loose = np.abs(np.linalg.svd(self.shape(q[None]).jacobian[0][:, self.bound])[2][-1])
        names = self.names([own for own, share in zip(self.bound, loose, strict=True) if share > 0.05 * loose.max()])
        cause = (
            f"{opening}the pose with {self.where(q[self.free])} is singular for {self.title}: the coordinates do not "
            f"decide how {listed(names)} move there; keep the motion clear of it, or take other joints as coordinates"
        )
        return singular(cause, [*(each.name for each in self.closures), *names], self.path)
