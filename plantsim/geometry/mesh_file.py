"""Reads STL, OBJ and GLB files, and writes STL."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import decode_text, read_bytes
from plantsim.geometry.glb import glb_corners
from plantsim.geometry.mesh_text import MAX_COORDINATE, MAX_TRIANGLES, obj_corners, stl_corners
from plantsim.geometry.solid import Triangles
from plantsim.geometry.transform import Array

MESH_SUFFIXES = (".stl", ".obj", ".glb")
MAX_BYTES = 256 * 2**20
MAX_COLORS = 256  # a file with more is a scan or a plot, and is drawn plain
NO_COLOR = -1

Colors = NDArray[np.int64]  # 0xrrggbb, or NO_COLOR

_REMEMBERED_BYTES = 2**18  # a sweep loads the same files again and again
_STL_FLAG = 0x8000
_STL_HEADER = 84
_STL_AT_ONCE = 2**14  # triangles, which stay in the processor's cache
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


@dataclass(frozen=True, eq=False)
class MeshFile:
    vertices: Array
    triangles: Triangles
    in_metres: bool  # GLB says so; STL and OBJ name no unit
    colors: Colors | None = None  # of each triangle

    @cached_property
    def patches(self) -> list[tuple[str | None, Triangles, Triangles]]:
        """For each colour, as #rrggbb or None: which vertices it uses, and its triangles in terms of those."""
        shades = [NO_COLOR] if self.colors is None else np.unique(self.colors).tolist()
        if shades == [NO_COLOR] or len(shades) > MAX_COLORS:
            return [(None, np.arange(len(self.vertices)), self.triangles)]
        patches = []
        for shade in shades:
            used, index = np.unique(self.triangles[self.colors == shade], return_inverse=True)
            patches.append((color_text(shade), used, index.reshape(-1, 3)))
        return patches


def color_text(shade: int) -> str | None:
    """As a scene writes it: #rrggbb."""
    return None if shade == NO_COLOR else f"#{shade:06x}"


def read_mesh(path: Path, read: Callable[[Path, int], bytes] = read_bytes) -> MeshFile:
    """The result may be shared, and must not be changed."""
    if path.suffix.lower() not in MESH_SUFFIXES:
        raise InputError("a mesh must be an STL, OBJ or GLB file", path)
    data = read(path, MAX_BYTES)
    return (_decode if len(data) <= _REMEMBERED_BYTES else _decode.__wrapped__)(data, path)


@lru_cache(maxsize=128)
def _decode(data: bytes, path: Path) -> MeshFile:
    kind, colors = path.suffix.lower(), None
    if kind == ".stl":
        corners, colors = _stl_corners(data, path)
    elif kind == ".obj":
        corners = obj_corners(decode_text(data, path).content, path)
    else:
        corners = glb_corners(data, path)
    if not 0 < len(corners) <= MAX_TRIANGLES:
        raise InputError(f"the mesh has {len(corners):,} triangles; it needs 1 to {MAX_TRIANGLES:,}", path)
    if not (np.abs(corners) <= MAX_COORDINATE).all():
        raise InputError(f"the mesh has a corner that is not a finite number within {MAX_COORDINATE:g}", path)
    # STL repeats each corner, and the others split them at sharp edges; a closed solid needs them shared.
    return MeshFile(*welded(corners.reshape(-1, 3) + 0.0), kind == ".glb", colors)


def stl_bytes(vertices: Array, triangles: Triangles, colors: Colors | None = None) -> bytes:
    facets = np.zeros(len(triangles), _STL_TRIANGLE)
    for first in range(0, len(triangles), _STL_AT_ONCE):
        some = slice(first, first + _STL_AT_ONCE)
        facets["corners"][some] = corners = vertices[triangles[some]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        facets["normal"][some] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    if colors is not None:
        red, green, blue = (((colors >> shift & 255) * 31 + 127) // 255 for shift in (16, 8, 0))
        facets["attribute"] = np.where(colors == NO_COLOR, 0, _STL_FLAG | red << 10 | green << 5 | blue)
    return b"".join([bytes(80), len(facets).to_bytes(4, "little"), facets.data])


def welded(points: Array) -> tuple[Array, Triangles]:
    """As `np.unique` by rows, which is several times slower."""
    order = np.lexsort(points.T[::-1])
    ordered = points[order]
    is_new = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    index = np.empty(len(points), np.int64)
    index[order] = np.cumsum(is_new) - 1
    return ordered[is_new], index.reshape(-1, 3)


def _stl_colors(header: bytes, attributes: Colors) -> Colors:
    """Five bits a channel. Materialise, which marks its header, has red and blue and the top bit's sense reversed."""
    high, green, low = (((attributes >> shift & 31) * 255 + 15) // 31 for shift in (10, 5, 0))
    if b"COLOR=" in header:
        return np.where(attributes & _STL_FLAG, NO_COLOR, low << 16 | green << 8 | high)
    return np.where(attributes & _STL_FLAG, high << 16 | green << 8 | low, NO_COLOR)


def _stl_corners(data: bytes, path: Path) -> tuple[Array, Colors | None]:
    """The size tells binary from text, because many binary files also begin with the word `solid`."""
    count = int.from_bytes(data[80:_STL_HEADER], "little")
    if (len(data) - _STL_HEADER) // _STL_TRIANGLE.itemsize == count:  # some exporters add a few bytes at the end
        facets = np.frombuffer(data, _STL_TRIANGLE, count, _STL_HEADER)
        with np.errstate(invalid="ignore"):
            return facets["corners"].astype(np.float64), _stl_colors(data[:80], facets["attribute"].astype(np.int64))
    if b"\0" in data and b"facet" not in data[:2000].replace(b"\0", b"").lower():
        cause = f"the STL file is cut off or damaged: {count:,} triangles do not take {len(data):,} bytes"
        raise InputError(cause, path)
    return stl_corners(decode_text(data, path).content, path), None
