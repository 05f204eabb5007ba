"""The scene at run time: rigid bodies, the joints between them, and the nodes that ride on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Literal

import numpy as np

from plantsim.geometry import mass
from plantsim.geometry.convex import Convex
from plantsim.geometry.distance import Placed, place
from plantsim.geometry.transform import IDENTITY, Array, Transform, apply
from plantsim.scene.model import Joint, Material, Node

if TYPE_CHECKING:
    from plantsim.engines.closures import Closure

_SOON = 0.1  # m of travel
# A link of no mass would be fixed in space, so one that weighs nothing gets a gram.
_LEAST = mass.centred(1e-3, 1e-4, 1e-4, 1e-4)
_IN_A_BALL = mass.centred(1e-6, 1e-4, 1e-4, 1e-4)  # between its hinges, where a gram shows in a light arm's forces


@dataclass(eq=False)
class Frame:
    """A node on its body. A piece that a source or a saw made has a frame, but no node."""

    name: str
    body: "Body"
    to_body: Transform
    shapes: tuple[Convex, ...]  # in the body's frame
    material: Material
    node: Node | None = None
    inherited: frozenset[int] = frozenset()  # a piece's `exempt`, from the part that it was cut from

    def __post_init__(self) -> None:
        self.forget_place()

    def forget_place(self) -> None:
        self._placed_at: Transform | None = None
        self._placed: list[Placed] = []

    @property
    def contact(self) -> bool:
        return self.node is None or self.node.contact

    @property
    def exempt(self) -> frozenset[int]:
        return self.node.exempt if self.node else self.inherited

    @property
    def to_world(self) -> Transform:
        to_world: Transform = self.body.pose.dot(self.to_body)  # `@` takes twice as long
        return to_world

    def placed(self) -> list[Placed]:
        """The collision shapes, where they are now."""
        pose = self.body.pose
        if pose is not self._placed_at:
            self._placed, self._placed_at = place(self.shapes, pose), pose
        return self._placed


class Body:
    """A rigid body. Its pose is worked out only when somebody asks for it."""

    def __init__(self, name: str, body_to_world: Transform) -> None:
        self.name = name
        self.frames: list[Frame] = []
        self.attached: list[Convex] = []  # what devices have on it: rays, tools and zones
        self.inertial = mass.NOTHING
        self._loads: dict[str, mass.Inertial] = {}  # by their owners, with its own under no name
        self.joint: JointState | None = None  # the one that carries it
        self.children: list[Body] = []  # those jointed to it
        self.travel = 0.0  # m; no point of its shapes, or of those attached, has covered more since the start
        self.due = inf  # the travel at which the first of its watches must look again
        self.watches: dict[Callable[[], None], float] = {}
        self._soon: dict[Callable[[], None], float] = {}  # some of those, in the same order
        self._later = inf  # none of the others is due before this
        self.known_pose: Transform | None = body_to_world
        self.locate: Callable[[], Transform] = lambda: body_to_world

    @property
    def movable(self) -> bool:
        return self.joint is not None

    @property
    def pose(self) -> Transform:
        """Body to world."""
        if self.known_pose is None:
            self.known_pose = self.locate()
        return self.known_pose

    @property
    def solid_frames(self) -> list[Frame]:
        """Those that collide."""
        return [frame for frame in self.frames if frame.shapes and frame.contact]

    def surface(self) -> list[Placed]:
        """The shapes that collide, where they are now."""
        return [shape for frame in self.frames if frame.contact for shape in frame.placed()]

    def watch(self, look: Callable[[], None], distance: float) -> None:
        """Have `look` called once the body has travelled further than this."""
        self.watches[look] = due = self.travel + distance
        if look in self._soon:
            self._soon[look] = due
        elif due < self._later:
            self._later = due
        if due < self.due:
            self.due = due

    def steps_until(self, travel: float, distance: float, most: int) -> int:
        """How many steps of that distance take it beyond a travel."""
        now = self.travel
        for steps in range(1, most):
            if (now := now + distance) > travel:
                return steps
        return most

    def unwatch(self, look: Callable[[], None]) -> None:
        self.watches.pop(look, None)
        self._soon.pop(look, None)

    def run_watches(self) -> None:
        """Let those look that are due. Most are far from it, and are only sorted out now and then."""
        travel = self.travel
        if travel > self._later:
            self._sort_watches()
        for look, due in list(self._soon.items()):
            if travel > due and look in self.watches:
                look()
        self.due = min(self._soon.values()) if self._soon else inf
        if self.due > self._later:
            self._sort_watches()
            self.due = min(self._soon.values(), default=self._later)

    def _sort_watches(self) -> None:
        horizon = min(self.watches.values(), default=inf)
        horizon = max(horizon, self.travel) + _SOON
        self._soon = {look: due for look, due in self.watches.items() if due < horizon}
        self._later = min((due for due in self.watches.values() if due >= horizon), default=inf)

    def carry(self, owner: str, load: mass.Inertial) -> None:
        self._loads.setdefault("", self.inertial)
        self._loads[owner] = load
        self.inertial = mass.combine(self._loads.values())

    def tree(self) -> "Iterator[Body]":
        yield self
        for child in self.children:
            yield from child.tree()

    def own_reach(self, point: Array) -> float:
        """An upper bound on how far the body extends from a point in its frame."""
        own = [shape.reach(point) for frame in self.frames for shape in frame.shapes]
        own += [shape.reach(point) for shape in self.attached]
        own += [float(np.linalg.norm(frame.to_body[:3, 3] - point)) for frame in self.frames]
        return max(own, default=0.0)

    def reach(self, point: Array) -> float:
        """The same with all that is jointed to it."""
        own = [self.own_reach(point)]
        for child in self.children:
            assert child.joint
            own.append(
                float(np.linalg.norm(child.joint.mount[:3, 3] - point)) + child.joint.stroke + child.reach(ORIGIN)
            )
        return max(own)


def weighty(body: Body) -> mass.Inertial:
    """Its mass, as a physics engine is given it."""
    if body.inertial.mass > 0:
        return body.inertial
    return _IN_A_BALL if body.joint and body.joint.spec.ball and len(body.joint.bodies) > 1 else _LEAST


def can_turn(body: Body) -> bool:
    while body.joint and body.joint.spec.type == "prismatic":
        body = body.joint.parent
    return body.movable


ORIGIN: Array = np.zeros(3)


@dataclass(frozen=True, eq=False)
class Motion:
    """How a rigid body moves, in the world's axes."""

    point: Array
    linear: Array  # of that point
    angular: Array

    def at(self, point: Array) -> Array:
        velocity: Array = self.linear + np.cross(self.angular, point - self.point)
        return velocity


AT_REST = Motion(ORIGIN, ORIGIN, ORIGIN)


class Part(Body):
    """A free body, which only contact, friction and gravity move."""

    def __init__(self, name: str, part_to_world: Transform) -> None:
        super().__init__(name, part_to_world)
        self.anchor = ORIGIN  # the point in its frame that is reported as its position
        self.holders: list[Body] = []  # of the grippers and clamps that are closed on it
        self.start_motion = AT_REST  # with which the engine takes it in

    @property
    def movable(self) -> bool:
        return True

    @property
    def position(self) -> Array:
        return apply(self.pose, self.anchor)

    def retire(self) -> None:
        """It has left the plant, so let go of what was kept for looking at it."""
        self.watches, self._soon = dict(self.watches), dict(self._soon)  # an emptied one keeps its room
        for frame in self.frames:
            frame.forget_place()


def loose_part(
    name: str, part_to_world: Transform, shapes: tuple[Convex, ...], material: Material, inertial: mass.Inertial
) -> Part:
    """A part that no node of the scene describes. Its position is its centre of mass."""
    part = Part(name, part_to_world)
    part.frames = [Frame(name, part, IDENTITY, shapes, material)]
    part.inertial, part.anchor = inertial, inertial.centre
    return part


# What a driven joint does to the parts that it meets. Physics needs only know a jaw; kinematics has a rule for each.
Role = Literal["plain", "jaw", "pusher", "stop", "lift"]


class JointState:
    _LONGEST_STROKE = 100.0  # m, assumed for a slide without limits

    def __init__(self, spec: Joint, parent: Body, child: Body, mount: Transform) -> None:
        self.spec = spec
        self.parent = parent
        self.child = child
        self.mount = mount  # child to parent, with the joint at 0
        self.position = spec.start
        self.velocity = 0.0
        self.force = 0.0  # of the drive, in the latest step
        self.force_sum = 0.0  # over `force_steps` steps; whoever takes the mean clears both
        self.force_steps = 0.0
        self.rubbed: float | None = None  # N s that a `ForceDrive`'s friction has taken, if the engine tells
        self.awake = False  # whether the engine may move it in the next step
        self.on_wake: list[Callable[[], None]] = []
        self.bodies: list[Body] = []  # all that it moves
        self.lever = 0.0  # m that they travel, at most, per m or rad
        self.roller_radius = 0.0  # above 0 if turning it changes no shape
        self.role: Role = "plain"
        self.owner = ""  # the device that drives it
        self.leader = self  # the joint that it follows, or itself
        self.followers: list[JointState] = []
        self.closures: list[Closure] = []  # the loops that it cannot move without
        self._base = mount
        self._base_at: Transform | None = None  # the parent's pose for which that holds
        self._slid = IDENTITY.copy()  # a slide's motion, which is rewritten in place
        slides = spec.type == "prismatic" and not spec.endless
        child.joint, child.locate = self, self._locate_slide if slides else self._locate
        parent.children.append(child)

    @property
    def base(self) -> Transform:
        """Child to world, with the joint at 0."""
        if (pose := self.parent.pose) is not self._base_at:
            self._base, self._base_at = pose.dot(self.mount), pose
        return self._base

    def _locate(self) -> Transform:
        pose: Transform = self.base.dot(self.spec.motion(self.position))
        return pose

    def _locate_slide(self) -> Transform:
        (x, y, z), position, slid = self.spec.axis, self.position, self._slid
        slid[0, 3], slid[1, 3], slid[2, 3] = x * position, y * position, z * position
        pose: Transform = self.base.dot(slid)
        return pose

    @property
    def ratio(self) -> float:
        """How far it goes per m or rad of its leader."""
        return self.spec.follows.ratio if self.spec.follows else 1.0

    @property
    def train(self) -> "list[JointState]":
        """Itself, and the joints that follow it."""
        return [self, *self.followers]

    @property
    def moved_bodies(self) -> list[Body]:
        """All that it and its followers move."""
        return list(dict.fromkeys(body for joint in self.train for body in joint.bodies))

    @property
    def stroke(self) -> float:
        """How far the joint can shift the child's origin."""
        if self.spec.type == "revolute" or self.spec.endless:
            return 0.0
        limits = self.spec.limits
        if not limits and self.spec.follows and self.leader.spec.limits:
            return max(abs(self.spec.follows.position(end)) for end in self.leader.spec.limits)
        return max(map(abs, limits)) if limits else self._LONGEST_STROKE

    @property
    def surface(self) -> float:
        """How far the surface of a roller or a belt runs per rad or m. It is 0 for any other joint."""
        return 1.0 if self.spec.endless else self.roller_radius

    def axis_in_world(self) -> Array:
        axis: Array = self.child.pose[:3, :3] @ self.spec.axis
        return axis

    def wake(self) -> None:
        if not self.awake:
            self.awake = True
            for listener in self.on_wake:
                listener()
