"""A linkage as the arrays of `columns`."""

from collections.abc import Sequence
from math import inf

import numpy as np

from plantsim.engines.bodies import Body, JointState, weighty
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.linkages import columns as c
from plantsim.engines.closures import Closure
from plantsim.geometry.transform import IDENTITY, Transform, Vector, apply, inverse

_LEAST_SCALE = 0.05  # m
_LEAST_RADIUS = 1e-3  # m, so that a body without shapes is seen to turn


class Tables:
    def __init__(self, assemblies: Sequence[Assembly], closures: Sequence[Closure], gravity: Vector) -> None:
        self.parts = [each for each in assemblies if each.floating]
        self.joints = [joint for each in assemblies for joint in each.joints]
        self.first_joint = 6 * len(self.parts)
        self.index: dict[Body, int] = {part.root: 6 * number + 5 for number, part in enumerate(self.parts)}
        self.index |= {joint.child: link for link, joint in enumerate(self.joints, self.first_joint)}
        self._to_link = {part.root: inverse(part.principal) for part in self.parts}  # a free body's is Bullet's
        count = self.first_joint + len(self.joints)
        self.links = np.zeros((count, c.LINK_WIDTH))
        self.links[:, c.LOW], self.links[:, c.HIGH] = -inf, inf
        scale = max((closure.span for closure in closures), default=_LEAST_SCALE)
        for link in range(self.first_joint):
            kind = (c.SLIDE, c.SLIDE, c.SLIDE, c.SPIN, c.SPIN, c.LAST_SPIN)[link % 6]
            self._write(link, link - 1 if link % 6 else -1, kind, IDENTITY, IDENTITY[link % 3, :3].tolist(), scale)
        for joint in self.joints:
            self._write_joint(joint, max((closure.span for closure in joint.closures), default=scale))
        self.weigh()

        self.owners = [closure for closure in closures for _ in closure.pins]
        self.pins = np.zeros((len(self.owners), c.PIN_WIDTH))
        for row, (closure, points) in zip(self.pins, ((a, b) for a in closures for b in a.pins), strict=True):
            ends = zip((closure.first.body, closure.second.body), points, strict=True)
            # Bullet takes the ground only for the second.
            for side, (body, point) in enumerate(sorted(ends, key=lambda end: not end[0].movable)):
                row[c.FIRST + side] = self.index.get(body, -1)
                row[c.ON_FIRST + 3 * side :][:3] = apply(self.to_link(body), point)
        gears = [
            (self.index[joint.child], self.index[joint.leader.child], follows.ratio, follows.offset)
            for joint in self.joints
            if (follows := joint.spec.follows)
        ]
        self.gears = np.array(gears, float).reshape(-1, 4)

        conditions = 3 * len(self.pins) + len(gears)
        self.state, self.bounds = np.zeros((c.STATE_HEIGHT, count)), np.zeros((c.BOUND_HEIGHT, 4 * count))
        self.frames = np.zeros((2, count + 1, c.FRAME_WIDTH))  # before the step and after it
        self.frames[:, -1, c.ROTATION : c.ROTATION + 9] = np.eye(3).ravel()
        self.frames[:, -1, c.ACCELERATION :] = np.negative(gravity)
        self.squares, self.rows = np.zeros((4, count, count)), np.zeros((conditions + 2, count + conditions))
        self.system = np.zeros((4 * count, 4 * count))

    def to_link(self, body: Body) -> Transform:
        return self._to_link.get(body, IDENTITY)

    def weigh(self) -> None:
        """Take the bodies' present masses and sizes."""
        for body, link in self.index.items():
            row, load = self.links[link], weighty(body).moved(self.to_link(body))
            row[c.MASS], row[c.CENTRE : c.CENTRE + 3] = load.mass, load.centre
            row[c.INERTIA :] = load.inertia.ravel()
            row[c.RADIUS] = max(body.own_reach(inverse(self.to_link(body))[:3, 3]), _LEAST_RADIUS)

    def _write_joint(self, joint: JointState, scale: float) -> None:
        spec, link = joint.spec, self.index[joint.child]
        kind = c.HINGE if spec.type == "revolute" else c.BELT if spec.endless else c.SLIDE
        mount = self.to_link(joint.parent) @ joint.mount
        self._write(link, self.index.get(joint.parent, -1), kind, mount, spec.axis, scale)
        self.links[link, c.STIFFNESS : c.FRICTION + 1] = spec.stiffness, spec.rest, spec.damping, spec.friction
        if spec.limits and not spec.follows:
            self.links[link, c.LOW : c.HIGH + 1] = spec.limits

    def _write(self, link: int, parent: int, kind: int, mount: Transform, axis: Sequence[float], scale: float) -> None:
        row = self.links[link]
        row[c.PARENT], row[c.KIND], row[c.SCALE] = parent, kind, scale if kind >= c.HINGE else 1.0
        row[c.MOUNT : c.AXIS + 3] = *mount[:3, :3].ravel(), *mount[:3, 3], *axis
