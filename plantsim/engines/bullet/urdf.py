"""Describes bodies to Bullet as URDF, its one way in that takes any number of shapes and our own inertia."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from plantsim.engines.bodies import Body, Frame, JointState, Part, can_turn, weighty
from plantsim.engines.bullet.library import bullet
from plantsim.geometry import mass
from plantsim.geometry.convex import Box, Capsule, Convex, Cylinder, Hull
from plantsim.geometry.margin import shrunk
from plantsim.geometry.transform import Array, Transform, roll_pitch_yaw, translation
from plantsim.scene.model import Material

_SHARP_MARGIN = 1e-5  # m, on a sharp body; otherwise Bullet adds `MARGIN` all round a hull
_RIM = 0.0025  # m; a cylinder cannot be shorter than its two margins
_RELIEF = 3e-5  # m
_MOST_CORNERS = 64  # of a sharp hull
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_FLAGS = (
    bullet.URDF_USE_INERTIA_FROM_FILE
    | bullet.URDF_USE_IMPLICIT_CYLINDER
    | bullet.URDF_IGNORE_VISUAL_SHAPES
    | bullet.URDF_USE_SELF_COLLISION
    | bullet.URDF_USE_SELF_COLLISION_EXCLUDE_ALL_PARENTS
)
_IN_MEMORY, _URDF = "/dev/shm", "body.urdf"


@dataclass(frozen=True)
class Link:
    body: Body
    material: Material | None  # None if the link has no shapes
    joint: JointState | None  # None for the base, and for a link that only adds another material to a body
    exempt: frozenset[int] = frozenset()  # as its nodes'


class Description:
    """The links come in Bullet's order: the base, then depth first.

    Between two bodies that are loaded with their faces, Bullet finds a whole patch of contact in each step. Otherwise,
    but for two boxes, it finds one point, and a part that slides or rides on a belt rocks. Faces need a hull without
    its margin, which can be changed only on the base of a body. Such a body is called sharp here.
    """

    def __init__(self) -> None:
        self._xml: list[str] = []
        self._hulls: dict[str, bytes] = {}  # by the names of their files
        self.shapes = 0
        self.sharp = False
        self.links: list[Link] = []

    def add_static(self, frames: Sequence[Frame], ground: Body, sharp: bool = False) -> None:
        """The base of a mechanism that stands on the ground, or a fixture on its own."""
        self.sharp = sharp and _can_be_sharp(frames)
        link = Link(ground, frames[0].material, None, frames[0].exempt) if frames else Link(ground, None, None)
        self._link(link, mass.NOTHING, frames)

    def add_tree(self, body: Body, parent: int | None = None) -> None:
        """Bullet has one friction and one filter to a link, so a body gets a link for each material and exemption."""
        groups: dict[tuple[Material | None, frozenset[int]], list[Frame]] = {}
        for frame in body.frames:
            if frame.shapes and frame.contact:
                groups.setdefault((frame.material, frame.exempt), []).append(frame)
        ((material, exempt), frames), *others = (groups or {(None, frozenset()): []}).items()
        if parent is None:
            self.sharp = _can_be_sharp(frames) and not others and not body.children
        if others and body.joint and not body.joint.parent.movable:
            # Bullet takes a link that is fixed to a mechanism's first for a fixture, which no other fixture would stop.
            parent = self._link(Link(body.joint.parent, None, None), mass.NOTHING, [])
            self._joint("fixed", 0, parent, "")
        index = self._link(Link(body, material, body.joint, exempt), _as_needed(body), frames)
        if parent is not None and (joint := body.joint):
            # Limits are set once the joint exists; only its type is decided here.
            kind = "continuous" if joint.spec.type == "revolute" else "prismatic"
            axis = f'<axis xyz="{_numbers(joint.spec.axis)}"/><limit lower="1" upper="-1" effort="0" velocity="0"/>'
            self._joint(kind, parent, index, _origin(joint.mount) + axis)
        for (material, exempt), frames in others:
            self._joint("fixed", index, self._link(Link(body, material, None, exempt), mass.NOTHING, frames), "")
        for child in body.children:
            self.add_tree(child, index)

    def load(self, client: int, **options: object) -> int:
        # Bullet breaks a line after 8,191 characters, even inside a number.
        text = f'<robot name="body">{"".join(self._xml)}</robot>'.replace("><", ">\n<")
        flags = _FLAGS | (bullet.URDF_INITIALIZE_SAT_FEATURES if self.sharp or not self._hulls else 0)
        with _passing_folder() as folder:
            for name, content in (self._hulls | {_URDF: text.encode()}).items():
                Path(folder, name).write_bytes(content)
            index: int = bullet.loadURDF(str(Path(folder, _URDF)), flags=flags, physicsClientId=client, **options)
        if self.sharp:
            bullet.changeDynamics(index, -1, collisionMargin=_SHARP_MARGIN, physicsClientId=client)
        return index

    def _link(self, link: Link, inertial: mass.Inertial, frames: Sequence[Frame]) -> int:
        frame, (xx, yy, zz) = inertial.principal()
        convexes = [shape for each in frames for shape in each.shapes]
        if isinstance(link.body, Part):
            convexes = [piece for shape in convexes for piece in _steadied(shape)]
        shapes = "".join(map(self._collision, convexes))
        self.shapes += len(convexes)
        self._xml.append(
            f'<link name="{len(self.links)}"><inertial>{_origin(frame)}<mass value="{inertial.mass:.17g}"/>'
            f'<inertia ixx="{xx:.17g}" iyy="{yy:.17g}" izz="{zz:.17g}" ixy="0" ixz="0" iyz="0"/></inertial>'
            f"{shapes}</link>"
        )
        self.links.append(link)
        return len(self.links) - 1

    def _joint(self, kind: str, parent: int, child: int, more: str) -> None:
        self._xml.append(
            f'<joint name="{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{more}</joint>'
        )

    def _collision(self, shape: Convex) -> str:
        if isinstance(shape, Box):
            geometry = f'<box size="{_numbers(shape.size)}"/>'
        elif isinstance(shape, Capsule) and shape.length == 0:
            geometry = f'<sphere radius="{shape.radius:.17g}"/>'
        elif isinstance(shape, Capsule | Cylinder):
            geometry = f'<{type(shape).__name__.lower()} radius="{shape.radius:.17g}" length="{shape.length:.17g}"/>'
        else:
            assert isinstance(shape, Hull)
            shape = shape if self.sharp else shrunk(shape)
            geometry = f'<mesh filename="{self._add_hull(shape)}"/>'
        return f"<collision>{_origin(shape.pose)}<geometry>{geometry}</geometry></collision>"

    def _add_hull(self, hull: Hull) -> str:
        name = f"{len(self._hulls)}.{'stl' if self.sharp else 'obj'}"
        if self.sharp:  # a hull from an OBJ file lies one compound deeper, where no margin can be set
            triangles = np.zeros(len(hull.triangles), _STL_TRIANGLE)
            triangles["corners"] = hull.vertices[hull.triangles]
            self._hulls[name] = bytes(80) + len(triangles).to_bytes(4, "little") + triangles.tobytes()
            return name
        layout = b"v %.17g %.17g %.17g\n" * len(hull.vertices) + b"f %d %d %d\n" * len(hull.triangles)
        numbers = (*hull.vertices.ravel().tolist(), *(hull.triangles + 1).ravel().tolist())
        self._hulls[name] = layout % numbers
        return name


def _can_be_sharp(frames: Sequence[Frame]) -> bool:
    hulls = [shape for frame in frames for shape in frame.shapes if isinstance(shape, Hull)]
    return bool(hulls) and all(len(hull.vertices) <= _MOST_CORNERS for hull in hulls)


def _passing_folder() -> TemporaryDirectory[str]:
    """For the files of descriptions. It is in memory if it can be, since a busy disk would hold up the cycle."""
    in_memory = "TMPDIR" not in os.environ and os.access(_IN_MEMORY, os.W_OK | os.X_OK)
    return TemporaryDirectory(dir=_IN_MEMORY if in_memory else None)


def _as_needed(body: Body) -> mass.Inertial:
    """Bullet bounds a link in its principal axes, which swells its box. One that cannot turn can do without them."""
    inertial = weighty(body)
    return (
        inertial
        if can_turn(body)
        else mass.Inertial(inertial.mass, inertial.centre, np.diag(np.diag(inertial.inertia)))
    )


def _steadied(shape: Convex) -> list[Convex]:
    """Bullet finds one point a step on each round shape. On that alone, a cylinder rocks, sinks in and rolls away.

    So it stands on a box that is flush with its ends, and lies on two balls or, if they do not fit in it, on two rims.
    """
    if not isinstance(shape, Cylinder):
        return [shape]
    radius, length = shape.radius, shape.length
    pieces: list[Convex] = [Box((1.2 * radius, 1.2 * radius, length), pose=shape.pose)]
    if length > 3 * radius:
        ends = [shape.pose @ translation((0, 0, sign * (length / 2 - radius - _RELIEF))) for sign in (-1, 1)]
        pieces += [Capsule(radius, pose=end) for end in ends]
        pieces.append(Capsule(radius - _RELIEF / 10, length - 2 * (radius + _RELIEF), pose=shape.pose))
    elif length > 3 * _RIM:
        ends = [shape.pose @ translation((0, 0, sign * (length / 2 - _RIM / 2 - _RELIEF))) for sign in (-1, 1)]
        pieces += [Cylinder(radius, _RIM, pose=end) for end in ends]
    else:
        return [*pieces, shape]
    return [*pieces, Cylinder(radius - min(_RELIEF, radius / 10), length - _RELIEF, pose=shape.pose)]


def _origin(transform: Transform) -> str:
    return f'<origin xyz="{_numbers(transform[:3, 3])}" rpy="{_numbers(roll_pitch_yaw(transform))}"/>'


def _numbers(values: Sequence[float] | Array) -> str:
    return " ".join(f"{value:.17g}" for value in values)
