"""Mechanisms whose forces are linear in their accelerations: slides, also upright ones on an upright turntable."""

from math import hypot

from plantsim.engines.bodies import Body, JointState, weighty
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.terms import Terms
from plantsim.geometry.transform import Vector, vector
from plantsim.geometry.vectors import cross, dot

_PARALLEL = 1e-9


class Mechanism:
    """What never changes in one."""

    def __init__(self, assembly: Assembly, gravity: Vector) -> None:
        joints = list(assembly.joints)
        axes = {joint: vector(joint.axis_in_world()) for joint in joints}
        slides = [joint for joint in joints if joint.spec.type == "prismatic"]
        self.turns = len(slides) < len(joints)
        upright = all(hypot(*cross(axes[joints[0]], way)) < _PARALLEL for way in (gravity, *axes.values()))
        self.linear = not assembly.geared and (not self.turns or (slides == joints[1:] and upright))
        self.branches = any(len(body.children) > 1 for body in assembly.bodies)
        solid = {assembly.body_of(link) for link in assembly.materials}
        self.solid = {joint for joint in joints if not (joint.spec.endless or solid.isdisjoint(joint.bodies))}
        self.terms: dict[Body, Terms] = {
            body: {joint: axes[joint] for joint in slides if body in joint.bodies} for body in assembly.bodies
        }
        self.inertia: dict[JointState, dict[JointState, float]] = {joint: {} for joint in joints}
        for body, terms in self.terms.items():
            for joint, axis in terms.items():
                for other, way in terms.items():
                    if abs(share := dot(axis, way)) > _PARALLEL:
                        self.inertia[joint][other] = self.inertia[joint].get(other, 0.0) + share * weighty(body).mass
        if self.turns:
            self.inertia[joints[0]] = {joints[0]: moment_about(joints[0])}


def moment_about(joint: JointState) -> float:
    axis, origin = joint.axis_in_world(), joint.child.pose[:3, 3]
    return sum(float(axis @ weighty(body).moved(body.pose).about(origin) @ axis) for body in joint.bodies)
