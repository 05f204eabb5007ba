"""All the bodies of a running plant."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

import numpy as np

from plantsim.engines.bodies import ORIGIN, Body, Frame, JointState, Part
from plantsim.engines.closures import closure_of, root_of, tie
from plantsim.geometry import mass
from plantsim.geometry.convex import Capsule, Convex, Cylinder
from plantsim.geometry.transform import IDENTITY, Transform, inverse, translation
from plantsim.scene.model import Node, Scene


class World:
    def __init__(self, scene: Scene) -> None:
        self.shortcuts = scene.shortcuts
        self.ground = Body("world", IDENTITY)  # every node that cannot move rides on it
        self._origin = Frame("world", self.ground, IDENTITY, (), scene.steel)
        self.frames: dict[str, Frame] = {}  # of the scene's nodes
        self.joints: dict[str, JointState] = {}
        self.parts: list[Part] = []
        self.on_part_added: list[Callable[[Part], None]] = []
        self.on_part_removed: list[Callable[[Part], None]] = []
        self.on_attached: list[Callable[[Body], None]] = []
        self.due: list[Body] = []  # those that have travelled far enough for a watch to look again
        for node in scene.nodes.values():
            self._add_node(node)
        for body in (*self.parts, *(joint.child for joint in self.joints.values())):
            body.inertial = mass.combine(
                frame.node.inertial.moved(frame.to_body) for frame in body.frames if frame.node
            )
        for joint in self.joints.values():
            if joint.spec.follows:
                joint.leader = self.joints[joint.spec.follows.joint]
                joint.leader.followers.append(joint)
        for joint in self.joints.values():
            joint.bodies = list(joint.child.tree())
            joint.roller_radius = _roller_radius(joint)
            _measure_lever(joint)
        self.closures = [
            closure_of(loop, self.frame_of(loop.first), self.frame_of(loop.second)) for loop in scene.loops
        ]
        tie(self.joints.values(), self.closures)
        self.linked = self._find_linked()

    def _find_linked(self) -> set[Body]:
        """The parts and mechanisms that have a loop, a spring, a damper or friction, or are geared to one that has."""
        found = [end.body for closure in self.closures for end in (closure.first, closure.second) if end.body.movable]
        found += [j.child for j in self.joints.values() if j.spec.stiffness or j.spec.damping or j.spec.friction]
        linked: set[Body] = set()
        for root in map(root_of, found):  # grows as it is walked
            if root not in linked:
                linked.add(root)
                found += [each.child for body in root.tree() if body.joint for each in body.joint.leader.train]
        return linked

    def _add_node(self, node: Node) -> None:
        carrier = self.frames[node.parent.name] if node.parent else None
        body = carrier.body if carrier else self.ground
        to_body: Transform = (carrier.to_body if carrier else IDENTITY) @ node.node_to_parent
        if node.free:
            body, to_body = Part(node.name, node.node_to_world), IDENTITY
            self.parts.append(body)
        elif node.joint:
            spec, to_world, node_to_child = node.joint, node.node_to_world, IDENTITY
            if any(spec.at):  # a body's origin always lies on its hinge
                pivot, spec = translation(spec.at), replace(spec, at=(0.0, 0.0, 0.0))
                to_world, to_body, node_to_child = to_world @ pivot, to_body @ pivot, inverse(pivot)
            self.joints[node.name] = JointState(spec, body, Body(node.name, to_world), to_body)
            body, to_body = self.joints[node.name].child, node_to_child
        frame = Frame(
            node.name, body, to_body, tuple(shape.moved(to_body) for shape in node.collision), node.material, node
        )
        self.frames[node.name] = frame
        body.frames.append(frame)

    @property
    def roots(self) -> list[Body]:
        """The first body of each mechanism, and then the parts."""
        return [*self.ground.children, *self.parts]

    def frame_of(self, node: Node | None) -> Frame:
        """None is the world itself."""
        return self.frames[node.name] if node else self._origin

    def present_frames(self) -> list[Frame]:
        """Of the machine, and of the parts that are in the plant now."""
        return [frame for root in (self.ground, *self.parts) for body in root.tree() for frame in body.frames]

    def attach(self, frame: Frame, shape: Convex) -> None:
        """Count a device's shape, given in the frame, in how far the frame's body travels when it turns."""
        body = frame.body
        body.attached.append(shape.moved(frame.to_body))
        while body.joint:
            _measure_lever(body.joint)
            body = body.joint.parent
        for listener in self.on_attached:
            listener(frame.body)

    def add_part(self, part: Part) -> None:
        self.parts.append(part)
        for listener in self.on_part_added:
            listener(part)

    def remove_part(self, part: Part) -> None:
        self.parts.remove(part)
        if part in self.linked:
            self.closures = [c for c in self.closures if part not in (root_of(c.first.body), root_of(c.second.body))]
            tie(self.joints.values(), self.closures)
        for listener in self.on_part_removed:
            listener(part)

    def move_joint(self, joint: JointState, position: float) -> None:
        distance = abs(position - joint.position) * joint.lever
        joint.position = position
        for body in joint.bodies:  # `moved`, without its calls
            body.known_pose = None
            body.travel += distance
            if body.travel > body.due:
                body.due = inf
                self.due.append(body)

    def move_train(self, joint: JointState, position: float) -> None:
        """Move a joint, and put its followers exactly where they belong."""
        self.move_joint(joint, position)
        for each in joint.followers:
            if each.spec.follows and (wanted := each.spec.follows.position(position)) != each.position:
                self.move_joint(each, wanted)

    def moved(self, body: Body, distance: float) -> None:
        """An engine calls this for each body that it has moved, with a bound on how far any of its points went."""
        body.known_pose = None
        body.travel += distance
        if body.travel > body.due:
            body.due = inf
            self.due.append(body)

    def run_watches(self) -> None:
        while self.due:
            self.due.pop(0).run_watches()


def _measure_lever(joint: JointState) -> None:
    if joint.spec.type == "prismatic":
        joint.lever = 0.0 if joint.spec.endless else 1.0
    elif joint.child.attached or not joint.roller_radius:
        joint.lever = joint.child.reach(ORIGIN)


def _roller_radius(joint: JointState) -> float:
    shapes = [shape for frame in joint.child.frames for shape in frame.shapes]
    if joint.spec.type != "revolute" or joint.child.children or not shapes:
        return 0.0
    radius = 0.0
    for shape in shapes:
        if not isinstance(shape, Cylinder | Capsule):
            return 0.0
        axis = inverse(shape.pose)[:3, :3] @ joint.spec.axis
        crooked = shape.length > 0 and abs(axis[2]) < 1 - 1e-12
        if crooked or np.linalg.norm(np.cross(shape.pose[:3, 3], joint.spec.axis)) > 1e-9:
            return 0.0
        radius = max(radius, shape.radius)
    return radius
