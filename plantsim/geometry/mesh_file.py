"""Reads STL, OBJ and GLB files, and writes STL."""

import io
import json
import logging
import re
import struct
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_bytes, read_text
from plantsim.geometry.solid import Triangles
from plantsim.geometry.transform import Array

MESH_SUFFIXES = (".stl", ".obj", ".glb")
MAX_BYTES = 256 * 2**20
MAX_TRIANGLES = 5_000_000

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_POINT_LINE = re.compile(r"^(?:v|vertex) .*$", re.MULTILINE)
_WHOLE_POINT = re.compile(rf"\w+(?: {_NUMBER}){{3,7}}")


@dataclass(frozen=True, eq=False)
class MeshFile:
    vertices: Array
    triangles: Triangles
    in_metres: bool  # GLB says so; STL and OBJ name no unit


def read_mesh(path: Path) -> MeshFile:
    kind = path.suffix.lower()
    if kind not in MESH_SUFFIXES:
        raise InputError("a mesh must be an STL, OBJ or GLB file", path)
    data = read_bytes(path, MAX_BYTES)
    if kind == ".glb":
        _check_glb(data, path)
    elif kind == ".obj" or not _is_binary_stl(data, path):
        data = _clean_text(path, kind)
    vertices, triangles = _parse(data, kind, path)
    if not np.isfinite(vertices).all():
        raise InputError("the mesh has a corner that is not a finite number", path)
    # STL repeats each corner, and the others split them at sharp edges; a closed solid needs them shared.
    vertices, index = np.unique(vertices + 0.0, axis=0, return_inverse=True)
    return MeshFile(vertices, index.reshape(-1)[triangles], kind == ".glb")


def stl_bytes(vertices: Array, triangles: Triangles) -> bytes:
    import trimesh

    return bytes(trimesh.Trimesh(vertices, triangles, process=False).export(file_type="stl"))


def _parse(data: bytes, kind: str, path: Path) -> tuple[Array, Triangles]:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            scene = trimesh.load_scene(io.BytesIO(data), file_type=kind[1:], process=False, skip_materials=True)
        placed = [(pose, scene.geometry[name]) for pose, name in map(scene.graph.get, scene.graph.nodes_geometry)]
        placed = [(pose, mesh) for pose, mesh in placed if len(getattr(mesh, "faces", ()))]
        count = sum(len(mesh.faces) for _, mesh in placed)
        if not 0 < count <= MAX_TRIANGLES:
            raise InputError(f"the mesh has {count:,} triangles; it needs 1 to {MAX_TRIANGLES:,}", path)
        corners = [
            (mesh.vertices @ pose[:3, :3].T + pose[:3, 3])[mesh.faces[:, :: 1 if np.linalg.det(pose) > 0 else -1]]
            for pose, mesh in placed
        ]
    except InputError:
        raise
    except Exception as error:  # the library's readers fail in many ways on a damaged file
        raise InputError(f"the mesh is damaged ({type(error).__name__}: {error})", path) from None
    return np.concatenate(corners).reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)


def _is_binary_stl(data: bytes, path: Path) -> bool:
    """The size decides, because many binary files also begin with the word `solid`."""
    count = int.from_bytes(data[80:84], "little")
    if len(data) == 84 + 50 * count:
        return True
    if b"\0" in data and b"facet" not in data[:1000].replace(b"\0", b"").lower():
        raise InputError(
            f"the STL file is cut off or damaged: {count:,} triangles do not take {len(data):,} bytes", path
        )
    return False


def _clean_text(path: Path, kind: str) -> bytes:
    """Plain lower-case ASCII with single blanks, line for line, checked for what the library would misread."""
    text = read_text(path, MAX_BYTES).content.lower()
    text = "\n".join(" ".join(line.partition("#")[0].split()) for line in text.split("\n"))
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)  # neither format has another use for a comma
    for found in _POINT_LINE.finditer(text):
        if not _WHOLE_POINT.fullmatch(found[0]):
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"a corner needs three finite numbers: {found[0][:60]!r}", path, line)
    if kind == ".stl" and not text.rstrip().rpartition("\n")[2].startswith("endsolid"):
        raise InputError("the STL file does not end with 'endsolid': it is cut off, or is no STL", path)
    if kind == ".obj" and (short := re.search(r"^f( \S+){0,2}$", text, re.MULTILINE)):
        raise InputError("a face needs three corners", path, text.count("\n", 0, short.start()) + 1)
    return text.encode("ascii", "replace")


def _check_glb(data: bytes, path: Path) -> None:
    try:
        magic, _, size, json_size = struct.unpack_from("<4sIII", data)
        whole = magic == b"glTF" and size <= len(data)
        required = json.loads(data[20 : 20 + json_size]).get("extensionsRequired", []) if whole else []
        packed = [name for name in required if "compression" in name]
    except (struct.error, ValueError, AttributeError, TypeError, RecursionError):
        whole = False
    if not whole:
        raise InputError("the GLB file is cut off or damaged", path)
    if packed:
        raise InputError(f"the GLB file is compressed with {packed[0]}; export it uncompressed", path)
