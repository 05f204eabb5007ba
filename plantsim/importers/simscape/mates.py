"""The meaning of each kind of mate and of declared joint, as conditions."""

from dataclasses import dataclass

import numpy as np

from plantsim.geometry.transform import Array, Transform, skew
from plantsim.importers.simscape.conditions import ANGLE_TOLERANCE, LENGTH_TOLERANCE, Condition, across

ROUND_EDGES = ("circle", "circulararc", "ellipse", "ellipticalarc")
GEOMETRIES = ("point", "plane", "line", "cylinder", "cone", *ROUND_EDGES)
MATES = ("coincident", "concentric", "distance", "tangent", "parallel", "perpendicular", "angle")

# Of a declared joint: the axes of its base frame that it cannot slide along, and how it may turn.
_JOINTS = {
    "weld": ("xyz", "not"),
    "revolute": ("xyz", "about z"),
    "prismatic": ("xy", "not"),
    "cylindrical": ("xy", "about z"),
    "planar": ("z", "about z"),
    "rectangular": ("z", "not"),
    "cartesian": ("", "not"),
    "universal": ("xyz", "about x and y"),
    "spherical": ("xyz", "freely"),
    "gimbal": ("xyz", "freely"),
}
_SPACE = np.eye(3)


class UnusableError(Exception):
    """A mate whose conditions cannot be told. The text says why, and follows the mate's name."""


@dataclass(frozen=True, eq=False)
class Feature:
    """One side's geometry, in the world."""

    side: int
    kind: str
    point: Array
    axis: Array  # a unit vector; zero for a point


@dataclass(frozen=True, eq=False)
class Mate:
    name: str
    line: int
    ends: tuple[int, int]  # the instances on sides 0 and 1
    conditions: tuple[Condition, ...] = ()
    fault: str | None = None  # why it is not used
    forward: Array | None = None  # of a declared joint: side 1 moves along or about this as its position grows
    may_be_limit: bool = False  # a distance or an angle whose name does not say that it is fixed


def of_joint(kind: str, base: Transform, follower: Transform) -> list[Condition]:
    if kind not in _JOINTS:
        raise UnusableError("is of a kind that is not supported")
    held, turns = _JOINTS[kind]
    x, y, z = base[:3, :3].T
    conditions = []
    if held:
        directions = base[:3, ["xyz".index(letter) for letter in held]].T
        conditions.append(_met(Condition(1, follower[:3, 3], directions, base[:3, 3])))
    if turns == "about z":
        conditions.append(_met(Condition(1, follower[:3, 2], np.array([x, y]))))
    elif turns == "about x and y":
        conditions.append(_met(Condition(1, follower[:3, 1], x[None])))
    elif turns == "not":
        conditions += [Condition(1, z, np.array([x, y])), Condition(1, x, y[None])]
    return conditions


def of_mate(kind: str, first: Feature, second: Feature) -> list[Condition]:
    """Distances and angles are not in the file: they are whatever the exported pose has."""
    a, b = sorted((first, second), key=lambda feature: GEOMETRIES.index(feature.kind))
    found: list[Condition] | None
    if kind in ("parallel", "perpendicular", "angle"):
        found = None if a.kind == "point" else [_angle(a, b)]
    elif kind == "concentric":
        found = _concentric(a, b)
    elif a.kind == "point":
        found = _from_point(a, b, touching=kind == "coincident")
    elif a.kind == "plane":
        found = _from_plane(a, b)
    else:
        found = _between_axes(a, b, touching=kind == "coincident")
    if found is None:
        raise UnusableError(f"joins a {first.kind} and a {second.kind} in a way that is not supported")
    return found


def _concentric(a: Feature, b: Feature) -> list[Condition] | None:
    if "plane" in (a.kind, b.kind):
        return None
    on_axis = _met(_offset(a, b, _SPACE if b.kind == "point" else across(b.axis)))
    return [on_axis] if a.kind == "point" else [_aligned(a, b), on_axis]


def _from_point(a: Feature, b: Feature, touching: bool) -> list[Condition] | None:
    if b.kind == "plane":
        return [_offset(a, b, b.axis[None])]
    if b.kind in ("point", "line"):
        directions = _SPACE if b.kind == "point" else across(b.axis)
        return [_met(_offset(a, b, directions)) if touching else _apart(a, b, directions)]
    if b.kind == "cylinder":
        return [_apart(a, b, across(b.axis))]
    if b.kind in ("circle", "circulararc") and touching:
        return [_apart(a, b, across(b.axis)), _offset(a, b, b.axis[None])]
    return None


def _from_plane(a: Feature, b: Feature) -> list[Condition] | None:
    if b.kind == "cone":
        return None
    lying = b.kind in ("line", "cylinder")
    return [_met(Condition(b.side, b.axis, a.axis[None])) if lying else _aligned(a, b), _offset(b, a, a.axis[None])]


def _between_axes(a: Feature, b: Feature, touching: bool) -> list[Condition] | None:
    if b.kind == "line" and touching:
        return _concentric(a, b)
    if b.kind in ("line", "cylinder"):
        return [_aligned(a, b), _apart(a, b, across(b.axis))] if _parallel(a, b) else None
    coaxial = _parallel(a, b) and not _apart(a, b, across(b.axis)).radial
    if not coaxial or b.kind.startswith("ellip"):
        return None
    # A rim or a cone seats on another; along a line or a cylinder it can slide.
    return [_aligned(a, b), _offset(a, b, across(b.axis) if a.kind in ("line", "cylinder") else _SPACE)]


def _parallel(a: Feature, b: Feature) -> bool:
    return bool(np.linalg.norm(skew(a.axis) @ b.axis) <= ANGLE_TOLERANCE)


def _angle(a: Feature, b: Feature) -> Condition:
    return _aligned(a, b) if _parallel(a, b) else Condition(a.side, a.axis, b.axis[None])


def _aligned(a: Feature, b: Feature) -> Condition:
    return _met(Condition(a.side, a.axis, across(b.axis)))


def _offset(a: Feature, b: Feature, directions: Array) -> Condition:
    return Condition(a.side, a.point, directions, b.point)


def _apart(a: Feature, b: Feature, directions: Array) -> Condition:
    """A distance of zero holds each of the directions, and any other only one."""
    distance = float(np.linalg.norm(directions @ (a.point - b.point)))
    return Condition(a.side, a.point, directions, b.point, radial=distance > LENGTH_TOLERANCE)


def _met(condition: Condition) -> Condition:
    """For a measure that must be zero."""
    miss = float(np.linalg.norm(condition.measure(np.eye(4))))
    if condition.origin is None and miss > ANGLE_TOLERANCE:
        raise UnusableError(f"is not met in the exported pose, by {np.degrees(np.arcsin(min(miss, 1))):.3g} degrees")
    if condition.origin is not None and miss > LENGTH_TOLERANCE:
        raise UnusableError(f"is not met in the exported pose, by {miss * 1000:.3g} mm")
    return condition
