"""Reads STL, OBJ and GLB files, and writes STL."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_bytes, read_text
from plantsim.geometry.glb import glb_corners
from plantsim.geometry.mesh_text import MAX_COORDINATE, MAX_TRIANGLES, obj_corners, stl_corners
from plantsim.geometry.solid import Triangles
from plantsim.geometry.transform import Array

MESH_SUFFIXES = (".stl", ".obj", ".glb")
MAX_BYTES = 256 * 2**20

_STL_HEADER = 84
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


@dataclass(frozen=True, eq=False)
class MeshFile:
    vertices: Array
    triangles: Triangles
    in_metres: bool  # GLB says so; STL and OBJ name no unit


def read_mesh(path: Path) -> MeshFile:
    kind = path.suffix.lower()
    if kind == ".stl":
        corners = _stl_corners(path)
    elif kind == ".obj":
        corners = obj_corners(read_text(path, MAX_BYTES).content, path)
    elif kind == ".glb":
        corners = glb_corners(read_bytes(path, MAX_BYTES), path)
    else:
        raise InputError("a mesh must be an STL, OBJ or GLB file", path)
    if not 0 < len(corners) <= MAX_TRIANGLES:
        raise InputError(f"the mesh has {len(corners):,} triangles; it needs 1 to {MAX_TRIANGLES:,}", path)
    if not (np.abs(corners) <= MAX_COORDINATE).all():
        raise InputError(f"the mesh has a corner that is not a finite number within {MAX_COORDINATE:g}", path)
    # STL repeats each corner, and the others split them at sharp edges; a closed solid needs them shared.
    vertices, index = np.unique(corners.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    return MeshFile(vertices, index.reshape(-1, 3), kind == ".glb")


def stl_bytes(vertices: Array, triangles: Triangles) -> bytes:
    import trimesh

    return bytes(trimesh.Trimesh(vertices, triangles, process=False).export(file_type="stl"))


def _stl_corners(path: Path) -> Array:
    """The size tells binary from text, because many binary files also begin with the word `solid`."""
    data = read_bytes(path, MAX_BYTES)
    count = int.from_bytes(data[80:_STL_HEADER], "little")
    if (len(data) - _STL_HEADER) // _STL_TRIANGLE.itemsize == count:  # some exporters add a few bytes at the end
        with np.errstate(invalid="ignore"):
            return np.frombuffer(data, _STL_TRIANGLE, count, _STL_HEADER)["corners"].astype(np.float64)
    if b"\0" in data and b"facet" not in data[:2000].replace(b"\0", b"").lower():
        cause = f"the STL file is cut off or damaged: {count:,} triangles do not take {len(data):,} bytes"
        raise InputError(cause, path)
    return stl_corners(read_text(path, MAX_BYTES).content, path)
