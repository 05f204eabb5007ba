"""Shapes as plain data. Their meshes stand apart, in a table, each under a digest of its content."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from hashlib import blake2b

import numpy as np

from plantsim.geometry.convex import Box, Capsule, Convex, Cylinder, Hull, Shape
from plantsim.geometry.mesh import Mesh, MeshData
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.transform import IDENTITY
from plantsim.scene.model import Visual
from plantsim.snapshots.codec.fields import Fields, Plain, encode_pose
from plantsim.snapshots.snapshot import Cut

MAX_TRIANGLES = 50_000_000  # of one table of meshes
MAX_SIZE = 1e9  # m

_SECTION_SIZES = ("height", "width", "flange", "web", "radius")
_COLOR = re.compile(r"#(?:[0-9a-fA-F]{2}){3,4}")


class Shapes:
    """Writes or reads the shapes of one document. Meshes that `shared` has are only referred to."""

    def __init__(self, shared: "Shapes | None" = None) -> None:
        self._shared = shared
        self._meshes: dict[str, MeshData] = {}
        self._keys: dict[tuple[int, int], tuple[str, MeshData]] = {}  # by the arrays' identity, which this keeps alive

    def key_of(self, mesh: MeshData) -> str:
        """Takes the mesh into the table, unless its like is there."""
        identity = id(mesh.vertices), id(mesh.triangles)
        if known := self._keys.get(identity) or (self._shared and self._shared._keys.get(identity)):
            return known[0]
        arrays = _encode_mesh(mesh)
        digest = blake2b(b"%d " % len(mesh.vertices), digest_size=12)
        digest.update(arrays["vertices"])
        digest.update(arrays["triangles"])
        self._keys[identity] = (key := digest.hexdigest(), mesh)
        if not self._mesh(key):
            self._meshes[key] = mesh
        return key

    def _mesh(self, key: str) -> MeshData | None:
        return self._meshes.get(key) or (self._shared._mesh(key) if self._shared else None)

    def encode_meshes(self) -> Plain:
        """For the shapes that have been encoded so far."""
        return {key: _encode_mesh(mesh) for key, mesh in self._meshes.items()}

    def decode_meshes(self, table: Fields) -> None:
        """Before the shapes that use them."""
        room = MAX_TRIANGLES
        for key in table.names():
            self._meshes[key] = mesh = _decode_mesh(table.map(key), room)
            room -= len(mesh.triangles)

    def encode(self, shape: Shape) -> Plain:
        data = self._encode_unplaced(shape)
        if shape.pose is not IDENTITY and (shape.pose != IDENTITY).any():
            data["pose"] = encode_pose(shape.pose)
        return data

    def _encode_unplaced(self, shape: Shape) -> Plain:
        if isinstance(shape, Box):
            return {"type": "box", "size": [float(size) for size in shape.size]}
        if isinstance(shape, Cylinder | Capsule):
            kind = "cylinder" if isinstance(shape, Cylinder) else "capsule"
            return {"type": kind, "radius": float(shape.radius), "length": float(shape.length)}
        if isinstance(shape, Bar):
            return {"type": "section", **asdict(shape.section), "length": float(shape.length)}
        if isinstance(shape, Hull):
            return {"type": "hull", "mesh": self.key_of(MeshData(shape.vertices, shape.triangles, None))}
        assert isinstance(shape, Mesh)
        return {"type": "mesh", "mesh": self.key_of(shape.data)}

    def decode(self, fields: Fields) -> Shape:
        """A mesh comes back without its hull: what collides is stored by itself."""
        kind = fields.choice("type", ("box", "cylinder", "capsule", "section", "hull", "mesh"))
        pose = fields.pose("pose") if "pose" in fields else IDENTITY
        if kind == "box":
            if not all(0 <= each <= MAX_SIZE for each in fields.vector("size")):
                raise fields.error(f"must be from 0 to {MAX_SIZE:g}", "size")
            return Box(fields.vector("size"), pose=pose)
        if kind in ("cylinder", "capsule"):
            round_shape = Cylinder if kind == "cylinder" else Capsule
            return round_shape(_size(fields, "radius"), _size(fields, "length"), pose=pose)
        if kind == "section":
            sizes = [*(_size(fields, key) for key in _SECTION_SIZES), fields.number("web_offset")]
            try:
                section = Section(fields.text("code"), *sizes)
            except ValueError as error:
                raise fields.error(f"is no section: {str(error)[:200]}") from None
            return Bar(section, _size(fields, "length"), pose=pose)
        mesh = self._mesh(fields.text("mesh"))
        if mesh is None:
            raise fields.error("is not among the meshes", "mesh")
        if kind == "hull" and len(mesh.vertices) < 4:
            raise fields.error("has too few corners for a hull", "mesh")
        return Hull(mesh.vertices, mesh.triangles, pose=pose) if kind == "hull" else Mesh(mesh, pose=pose)

    def encode_all(self, shapes: Iterable[Shape]) -> list[Plain]:
        return [self.encode(shape) for shape in shapes]

    def encode_visuals(self, visuals: Iterable[Visual]) -> list[Plain]:
        return [self.encode(each.shape) | ({"color": each.color} if each.color else {}) for each in visuals]

    def decode_visuals(self, fields: Fields, key: str) -> tuple[Visual, ...]:
        return tuple(Visual(self.decode(each), decode_color(each)) for each in fields.maps(key))

    def decode_convexes(self, fields: Fields, key: str) -> tuple[Convex, ...]:
        shapes = []
        for each in fields.maps(key):
            if not isinstance(shape := self.decode(each), Convex):
                raise each.error("must be convex")
            shapes.append(shape)
        return tuple(shapes)

    def decode_cuts(self, fields: Fields, key: str) -> tuple[Cut, ...]:
        cuts = []
        for each in fields.maps(key):
            if not isinstance(shape := self.decode(each), Box | Cylinder):
                raise each.error("must be a box or a cylinder")
            cuts.append(shape)
        return tuple(cuts)


def decode_color(fields: Fields) -> str | None:
    color = fields.optional_text("color")
    if color is not None and not _COLOR.fullmatch(color):
        raise fields.error("must be #rrggbb or #rrggbbaa", "color")
    return color


def _size(fields: Fields, key: str) -> float:
    return fields.number(key, 0, MAX_SIZE)


def _encode_mesh(mesh: MeshData) -> Plain:
    return {"vertices": mesh.vertices.astype("<f8").tobytes(), "triangles": mesh.triangles.astype("<u4").tobytes()}


def _decode_mesh(fields: Fields, room: int) -> MeshData:
    """Vertices are three little-endian doubles each, and triangles three little-endian 32-bit indices."""
    corners, indices = fields.binary("vertices"), fields.binary("triangles")
    if len(corners) % 24 or len(indices) % 12:
        raise fields.error("ends within a vertex or a triangle")
    if len(indices) // 12 > room or len(corners) // 24 > 3 * room:
        raise fields.error(f"brings the meshes to over {MAX_TRIANGLES:,} triangles")
    vertices = np.frombuffer(corners, "<f8").reshape(-1, 3).astype(np.float64)
    triangles = np.frombuffer(indices, "<u4").reshape(-1, 3).astype(np.int64)
    if not (np.abs(vertices) <= MAX_SIZE).all():
        raise fields.error(f"must be numbers within ±{MAX_SIZE:g}", "vertices")
    if (triangles >= len(vertices)).any():
        raise fields.error("name a vertex that is not there", "triangles")
    return MeshData(vertices, triangles, None)
