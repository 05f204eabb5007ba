"""What fixtures and assemblies have in common: a body in Bullet, whose links have materials."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf, sqrt

from plantsim.engines.bodies import Body, Frame, JointState, Part
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.loaded import Loaded
from plantsim.engines.bullet.urdf import Description

TOUCHING = 2e-6  # m
SLOW_RECOVERY = 0.01  # the share of an overlap that is taken out in each step, where nothing presses hard
_GIVE = 1.5e-5  # m by which a flat face yields under the force that it presses with
_HARD = 1e12  # N/m
_ROLLER_STIFFNESS = 1e8  # N/m at each point, about that of a steel tube in its bearings


class Member(Loaded):
    _filter = (1, -1)  # the group that Bullet puts it in, and those that it collides with

    def __init__(
        self, client: int, description: Description, name: str, frames: Iterable[Frame], **options: object
    ) -> None:
        super().__init__(client, description, options)
        self.name = name
        self.materials = {link: each.material for link, each in self.links.items() if each.material}
        self.thinnest = min((2 * min(s.half) for frame in frames if frame.contact for s in frame.shapes), default=inf)
        self.stride = 0.0  # m that any of its points covers in a step, at its latest speed
        self.yielding: dict[int, tuple[float, float]] = {}  # the stiffness and damping that rigid links are given
        for link, material in self.materials.items():
            # Bullet multiplies the values of the two bodies, so their roots give the geometric mean.
            self.change(link, lateralFriction=sqrt(material.friction_at_rest), restitution=sqrt(material.restitution))
            if material.restitution:  # a point that is met before it touches would slow the body, and spoil the rebound
                self.change(link, contactProcessingThreshold=TOUCHING)
            if material.stiffness:
                self.change(link, contactStiffness=material.stiffness, contactDamping=material.damping)

    @property
    def held(self) -> bool:
        body = self.body_of(-1)
        return isinstance(body, Part) and bool(body.holders)

    def scale_friction(self, link: int, factor: float) -> None:
        """A contact has the geometric mean of two materials, so this one's changes by the square."""
        own, square = self.links[link].material, factor * factor
        assert own
        scaled = replace(own, friction=own.friction * square, static_friction=own.friction_at_rest * square)
        self.materials[link] = scaled
        self.change(link, lateralFriction=sqrt(scaled.friction_at_rest))
        # An anchored point keeps the friction that it began with. Filtering the link anew drops its points.
        bullet.setCollisionFilterGroupMask(self.id, link, *self._filter, self._client)

    def let_yield(self, link: int, stiffness: float, damping: float) -> None:
        """Rigid bodies leave open how a load is shared among their points. A slight give shares it evenly."""
        if not self.materials[link].stiffness:
            self.yielding[link] = (stiffness, damping)
            self.change(link, contactStiffness=stiffness, contactDamping=damping)

    def press_evenly(self, link: int, force: float, step: float) -> None:
        """Let a face that presses on a part yield a little, and anchor its friction.

        Between rigid faces the solver puts the whole force on some corner, round which the part then turns out of the
        grip. Without anchors, what the solver leaves unresolved lets it creep out.
        """
        stiffness = force / 4 / _GIVE
        self.change(link, frictionAnchor=1)
        self.let_yield(link, stiffness, stiffness * step)

    def fit_rollers(self, step: float) -> None:
        """A rigid beam would stand on a few rollers, and leave the others to spin on under it."""
        for link, material in self.materials.items():
            if (joint := self.body_of(link).joint) and joint.roller_radius and not material.restitution:
                self.let_yield(link, _ROLLER_STIFFNESS, 9 * _ROLLER_STIFFNESS * step)

    def fit_jaw(self, joint: JointState, force: float, step: float) -> None:
        for link in self.materials:
            if self.body_of(link) is joint.child:
                self.press_evenly(link, force / (joint.lever or 1.0), step)

    def as_rigid(self, link: int, step: float) -> tuple[float, float]:
        """The stiffness and damping to go back to. Bullet cannot take a spring away again, only make it hard."""
        return self.yielding.get(link, (_HARD, _HARD * step * (1 / SLOW_RECOVERY - 1)))

    def body_of(self, link: int) -> Body:
        return self.links[link].body


class Fixture(Member):
    """A node that cannot move."""

    _filter = (2, ~2)

    def __init__(self, client: int, frame: Frame) -> None:
        description = Description()
        # A fitted face may be many hulls, and rounded edges would make a groove of each seam.
        description.add_static([frame], frame.body, sharp=bool(frame.node and frame.node.fit))
        # Only a multibody's hulls can lose their margin.
        sharp = description.sharp
        super().__init__(client, description, frame.name, [frame], useMaximalCoordinates=not sharp, useFixedBase=sharp)
        self.change(-1, activationState=bullet.ACTIVATION_STATE_SLEEP)
        self.frame = frame
