"""Turns a scene's shape entries into geometry."""

from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from plantsim.geometry.convex import Box, Capsule, Cylinder, Shape, hull_of
from plantsim.geometry.mesh import Mesh, MeshData
from plantsim.geometry.mesh_file import MeshFile, read_mesh
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import pose, translation
from plantsim.scene.document import Map
from plantsim.scene.fields import MAX_LENGTH, lower_keys
from plantsim.scene.files import beside, is_file
from plantsim.scene.model import METRES_PER_UNIT
from plantsim.scene.schema import ShapeEntry

MAX_TRIANGLES = 10_000_000  # of all meshes, each counted once for each scale


class ShapeBuilder:
    """Reads each mesh file once, and shares the result among its uses at one scale."""

    def __init__(self) -> None:
        self._files: dict[Path, MeshFile] = {}
        self._scaled: dict[tuple[MeshFile, float], MeshData] = {}
        self._triangles = 0

    def build(self, entry: ShapeEntry, source: Map, metres: float) -> Shape:
        """`source` is the map that `entry` was read from."""
        place = lower_keys(source).place_of("hull" if entry.mesh is None else "mesh")
        try:
            if entry.mesh is None:
                shape = _primitive(entry)
            else:
                shape = Mesh(self._mesh(beside(place.path, entry.mesh), entry, metres))
        except (ValueError, InputError) as error:
            raise place.error(str(error)) from None
        return shape.moved(pose(entry.position, entry.rotation))

    def _mesh(self, path: Path, entry: ShapeEntry, metres: float) -> MeshData:
        if not is_file(path):
            raise ValueError(f"the mesh file {entry.mesh!r} is missing: there is no {path}")
        if (identity := path.resolve()) not in self._files:
            self._files[identity] = read_mesh(path)
        file = self._files[identity]
        unit = METRES_PER_UNIT[entry.units] if entry.units else 1.0 if file.in_metres else metres
        scale = unit * (entry.scale or 1.0)
        if (file, scale) not in self._scaled:
            self._triangles += len(file.triangles)
            if self._triangles > MAX_TRIANGLES:
                raise ValueError(f"the scene's meshes have over {MAX_TRIANGLES:,} triangles")
            vertices = file.vertices * scale
            if np.abs(vertices).max() > MAX_LENGTH:
                raise ValueError(f"the mesh {entry.mesh!r} reaches beyond {MAX_LENGTH:g} m; check its 'units'")
            self._scaled[file, scale] = MeshData(vertices, file.triangles, hull_of(vertices))
        return self._scaled[file, scale]


def _primitive(entry: ShapeEntry) -> Shape:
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
    hull = hull_of(np.array(entry.hull).reshape(-1, 3))
    if hull is None:
        raise ValueError("a hull needs at least four points that are not in one plane")
    return hull
