"""Reads binary glTF through trimesh, after refusing what that would skip or misread without a word."""

import io
import json
import logging
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from cnc_bridge.errors import InputError
from plantsim.geometry.mesh_text import MAX_TRIANGLES
from plantsim.geometry.transform import Array

_MAX_PRIMITIVES = 50_000  # counting every node that shows one
_MAX_DEPTH = 100
_TRIANGLE_FAN = 6
_PACKINGS = ("draco", "meshopt", "quantization", "instancing")


def glb_corners(data: bytes, path: Path) -> Array:
    """Triangles x 3 x 3, in metres, with each node's transform applied."""
    try:
        magic, _, size, json_size = struct.unpack_from("<4sIII", data)
        if magic != b"glTF" or size > len(data):
            raise InputError("the GLB file is cut off or damaged", path)
        if problem := _problem(json.loads(data[20 : 20 + json_size]), len(data)):
            raise InputError(f"the GLB file {problem}", path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _corners(data, path)
    except InputError:
        raise
    except Exception as error:  # the library fails in many ways on a damaged file
        raise InputError(f"the GLB file is damaged ({type(error).__name__}: {str(error)[:80]})", path) from None


def _problem(header: Any, size: int) -> str | None:
    for name in (*header.get("extensionsRequired", ()), *header.get("extensionsUsed", ())):
        if any(packing in name for packing in _PACKINGS):
            return f"is packed with {name[:60]}; export it without"
    accessors, meshes, nodes = (header.get(key, []) for key in ("accessors", "meshes", "nodes"))
    if not all(0 <= each["count"] <= size for each in accessors) or sum(each["count"] for each in accessors) > size:
        return "is damaged: it lists more values than it has room for"
    for primitive in (primitive for mesh in meshes for primitive in mesh["primitives"]):
        used = [primitive["attributes"]["POSITION"], *([primitive["indices"]] if "indices" in primitive else [])]
        if any("sparse" in accessors[index] or "bufferView" not in accessors[index] for index in used):
            return "has sparse or empty geometry; export it with plain triangles"
        if primitive.get("mode") == _TRIANGLE_FAN:
            return "has triangle fans; export it with plain triangles"
    if sum(len(meshes[node["mesh"]]["primitives"]) if "mesh" in node else 1 for node in nodes) > _MAX_PRIMITIVES:
        return f"has over {_MAX_PRIMITIVES:,} parts"
    level, seen = header["scenes"][header.get("scene", 0)].get("nodes", []), set()
    for _ in range(_MAX_DEPTH):
        for index in level:
            if index in seen:
                return "is damaged: its nodes do not form a tree"
            seen.add(index)
        level = [child for index in level for child in nodes[index].get("children", ())]
    return f"is nested more than {_MAX_DEPTH} levels deep" if level else None


def _corners(data: bytes, path: Path) -> Array:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    scene = trimesh.load_scene(io.BytesIO(data), file_type="glb", process=False, skip_materials=True)
    placed = [(pose, scene.geometry[name]) for pose, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    placed = [(pose, mesh) for pose, mesh in placed if len(getattr(mesh, "faces", ()))]
    if sum(len(mesh.faces) for _, mesh in placed) > MAX_TRIANGLES:
        raise InputError(f"the mesh has over {MAX_TRIANGLES:,} triangles", path)
    corners = [np.empty((0, 3, 3))]
    for pose, mesh in placed:
        winding = 1 if np.linalg.det(pose) > 0 else -1  # a mirror turns the faces inside out
        corners.append(mesh.vertices[mesh.faces[:, ::winding]] @ pose[:3, :3].T + pose[:3, 3])
    return np.concatenate(corners)
