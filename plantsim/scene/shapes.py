"""Turns a scene's shape entries into geometry."""

from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from plantsim.geometry.convex import Box, Capsule, Cylinder, Shape, hull_of
from plantsim.geometry.mesh import Mesh, MeshData
from plantsim.geometry.mesh_file import read_mesh
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import pose, translation
from plantsim.scene.document import Place
from plantsim.scene.fields import MAX_LENGTH
from plantsim.scene.files import beside, is_file
from plantsim.scene.model import METRES_PER_UNIT
from plantsim.scene.schema import ShapeEntry

MeshCache = dict[tuple[Path, float, str | None, float | None], MeshData]


def build_shape(entry: ShapeEntry, place: Place, metres: float, meshes: MeshCache) -> Shape:
    try:
        return _unplaced(entry, place, metres, meshes).moved(pose(entry.position, entry.rotation))
    except ValueError as error:
        raise place.error(str(error)) from None


def _unplaced(entry: ShapeEntry, place: Place, metres: float, meshes: MeshCache) -> Shape:
    if entry.box:
        return Box(entry.box)
    if entry.sphere:
        return Capsule(entry.sphere)
    if entry.cylinder:
        return Cylinder(entry.cylinder.radius, entry.cylinder.length)
    if entry.capsule:
        return Capsule(entry.capsule.radius, entry.capsule.length)
    if bar := entry.section:
        return Bar(bar.section(), bar.length, pose=translation((-bar.length / 2, -bar.height / 2, -bar.width / 2)))
    if entry.mesh is not None:
        path = beside(place.path, entry.mesh)
        key = (path, metres, entry.units, entry.scale)
        if key not in meshes:
            meshes[key] = _read(path, entry, metres)
        return Mesh(meshes[key])
    hull = hull_of(np.array(entry.hull).reshape(-1, 3))
    if hull is None:
        raise ValueError("a hull needs at least four points that are not in one plane")
    return hull


def _read(path: Path, entry: ShapeEntry, metres: float) -> MeshData:
    if not is_file(path):
        raise ValueError(f"the mesh file {entry.mesh!r} is missing: there is no {path}")
    try:
        mesh = read_mesh(path)
    except InputError as error:
        raise ValueError(str(error)) from None
    if entry.units:
        metres = METRES_PER_UNIT[entry.units]
    elif mesh.in_metres:
        metres = 1.0
    vertices = mesh.vertices * (metres * (entry.scale or 1.0))
    if np.abs(vertices).max() > MAX_LENGTH:
        raise ValueError(f"the mesh {entry.mesh!r} reaches beyond {MAX_LENGTH:g} m; check its 'units'")
    return MeshData(vertices, mesh.triangles, hull_of(vertices))
