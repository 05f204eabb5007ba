"""One node of the tree: its pose, shapes and mass."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from plantsim.fitting import Fit
from plantsim.geometry import mass
from plantsim.geometry.compound import inertial_of
from plantsim.geometry.convex import Capsule, Convex, Shape
from plantsim.geometry.transform import IDENTITY, Array, Transform, inverse
from plantsim.scene.document import Place
from plantsim.scene.model.joint import Joint
from plantsim.scene.model.material import STEEL, Material


@dataclass(frozen=True, eq=False)
class Visual:
    """A shape as it is drawn."""

    shape: Shape
    color: str | None = None  # #rrggbb, or #rrggbbaa if it can be seen through


@dataclass(eq=False, repr=False)
class Node:
    name: str
    parent: "Node | None"
    node_to_parent: Transform  # with the joint at 0
    place: Place
    joint: Joint | None = None  # None is a fixed joint
    free: bool = False
    material: Material = STEEL
    shapes: tuple[Shape, ...] = ()  # weighed, and drawn unless there is a `visual`
    collision: tuple[Convex, ...] = ()
    contact: bool = True  # false for a tool, which passes through things and is only watched
    color: str | None = None
    given_mass: float | None = None
    given_centre: Array | None = None
    given_inertia: Array | None = None
    children: "list[Node]" = field(default_factory=list)
    visual: tuple[Visual, ...] | None = None  # only drawn
    scenery: bool = False  # nothing but a `visual`, so that it gives way to other nodes wherever names are concerned
    fit: Fit | None = None  # if `collision` was fitted to meshes
    exempt: frozenset[int] = frozenset()  # the sides of `no_contact` that it is on: 0 and 1 are the first pair's

    @property
    def moving_joint(self) -> Joint:
        """Of a node that is known to have one."""
        assert self.joint
        return self.joint

    @property
    def node_to_world(self) -> Transform:
        """At the start."""
        return self._parent_to_world() @ self.node_to_parent @ self._start_motion()

    @property
    def assembled(self) -> Transform:
        """Node to world with all joints at 0, as a CAD model shows it."""
        return self.parent.assembled @ self.node_to_parent if self.parent else self.node_to_parent

    @property
    def visuals(self) -> tuple[Visual, ...]:
        """What is drawn, in this node's frame. A shape without a colour of its own has the node's."""
        if self.visual is None:
            return tuple(Visual(shape, self.color) for shape in self.shapes or self.collision)
        return tuple(Visual(each.shape, each.color or self.color) for each in self.visual)

    def set_world_pose(self, node_to_world: Transform) -> None:
        self.node_to_parent = inverse(self._parent_to_world()) @ node_to_world @ inverse(self._start_motion())

    @cached_property
    def filled(self) -> mass.Inertial:
        """Of this node's shapes at density 1."""
        return self.fit.inertial if self.fit else inertial_of(self.shapes or self.collision)

    @cached_property
    def inertial(self) -> mass.Inertial:
        """Of this node alone, in its frame."""
        result = self.filled.scaled(self.material.density)
        if self.given_mass is not None:
            shaped = result if result.mass > 0 else Capsule(0.001).inertial()
            result = shaped.scaled(self.given_mass / shaped.mass)
        return mass.Inertial(
            result.mass,
            result.centre if self.given_centre is None else self.given_centre,
            result.inertia if self.given_inertia is None else self.given_inertia,
        )

    def subtree(self) -> "Iterator[Node]":
        """This node and all that is mounted on it. A free node is mounted on nothing."""
        yield self
        for child in self.children:
            if not child.free:
                yield from child.subtree()

    def mounts(self) -> "Iterator[Node]":
        """The nodes that this one is mounted on, nearest first."""
        if self.parent and not self.free:
            yield self.parent
            yield from self.parent.mounts()

    def _parent_to_world(self) -> Transform:
        return self.parent.node_to_world if self.parent else IDENTITY

    def _start_motion(self) -> Transform:
        return self.joint.motion(self.joint.start) if self.joint else IDENTITY


def other_side(side: int) -> int:
    """Of a pair in `no_contact`."""
    return side ^ 1
