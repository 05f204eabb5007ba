"""The velocity of a body that does not turn, as a sum over the joints that move it. In plain floats, for speed."""

from collections.abc import Container, Mapping

from plantsim.engines.bodies import JointState
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import minus

STANDING = 4e-4  # m/s; a drive that holds its place, and a part in jaws, tremble by up to this

Terms = dict[JointState, Vector]  # m in the world's axes, for each m or rad of the joint
Speeds = Mapping[JointState, float]


class UnsteadyError(Exception):
    """Only the solver can say what happens next. The message gives the reason."""


def velocity(terms: Terms, speeds: Speeds) -> Vector:
    x = y = z = 0.0
    for joint, (a, b, c) in terms.items():
        speed = speeds[joint]
        x, y, z = x + a * speed, y + b * speed, z + c * speed
    return x, y, z


def relative(first: Terms, second: Terms, among: Container[JointState]) -> Terms:
    """Of the first against the second, by some of the joints. One that moves both alike drops out."""
    terms = {joint: way for joint, way in first.items() if joint in among and way != second.get(joint)}
    for joint, way in second.items():
        if joint in among and way != first.get(joint):
            terms[joint] = minus(terms.get(joint, (0.0, 0.0, 0.0)), way)
    return terms


def times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor
