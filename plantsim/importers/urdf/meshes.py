"""Loads the mesh files of a URDF, each once."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from plantsim.geometry.mesh_file import MESH_SUFFIXES, NO_COLOR, color_text, read_mesh
from plantsim.importers.collada.drawing import read_drawing
from plantsim.importers.mesh.obj import read_obj
from plantsim.importers.model import Note, Surface
from plantsim.importers.urdf.document import Document
from plantsim.importers.urdf.paths import Finder, not_found
from plantsim.importers.xml import Element

MAX_TRIANGLES = 20_000_000  # of all files, once for each scale

_ABSURD = 500.0  # m
_LARGE = 50.0  # m; hardly any link of a machine is


class Meshes:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._finder = Finder(document.path, document.options.packages)
        self._files: dict[Path, Surface | InputError] = {}
        self._scaled: dict[tuple[Path, tuple[float, ...]], Surface] = {}
        self._triangles = 0
        self._guessed: set[Path] = set()

    def surface(self, mesh: Element, link: str, role: str) -> Surface | None:
        """None, with a warning, if the file is missing or damaged."""
        name, scale = mesh.require("filename"), self._scale(mesh, link)
        try:
            path, guessed = self._finder.find(name)
            path = path.resolve()
            if guessed:
                self._check_guess(path, name, mesh, link)
            surface = self._file(path, mesh, link)
        except InputError as error:
            cause = error.cause if error.line is None else f"line {error.line}: {error.cause}"
            self._document.warn(link, f"its {role} mesh {name[:300]!r} is left out: {cause}", mesh)
            return None
        if (path, scale) not in self._scaled:
            self._scaled[path, scale] = self._rescaled(surface, scale, mesh, link)
        return self._scaled[path, scale]

    @cached_property
    def _claims(self) -> dict[Path, str]:
        """For each file, the name with the best right to it."""
        found = []
        for name in dict.fromkeys(each.get("filename") for each in self._document.robot.walk() if each.tag == "mesh"):
            with suppress(InputError):
                path, guessed = self._finder.find(name)
                found.append((guessed, path.resolve(), name))
        found.sort(key=lambda each: each[0])
        return {path: name for _, path, name in reversed(found)}

    def _check_guess(self, path: Path, name: str, mesh: Element, link: str) -> None:
        if (owner := self._claims[path]) != name:  # an arm and its gripper may each have a base_link.stl
            raise InputError(f"{not_found(name).cause}; the {path.name} nearby is {owner[:300]!r}")
        if path.parent not in self._guessed:
            self._guessed.add(path.parent)
            folder = os.path.relpath(path.parent, self._document.path.resolve().parent)
            text = f"{name[:300]!r} is not where its path says; such meshes are taken from {folder!r}"
            self._document.warn(link, text, mesh)

    def _scale(self, mesh: Element, link: str) -> tuple[float, ...]:
        self._document.check_attributes(mesh, ("filename", "scale"), link)
        words = len(mesh.get("scale").split())
        scale = (1.0,) * 3 if words == 0 else mesh.numbers(1, "scale") * 3 if words == 1 else mesh.numbers(3, "scale")
        if not all(1e-12 < abs(factor) < 1e12 for factor in scale):
            raise mesh.error(f"a mesh cannot have the scale {mesh.get('scale')!r}")
        return tuple(factor * self._document.metres for factor in scale)

    def _rescaled(self, surface: Surface, scale: tuple[float, ...], mesh: Element, link: str) -> Surface:
        self._triangles += len(surface.triangles)
        if self._triangles > MAX_TRIANGLES:
            raise mesh.error(f"the meshes have over {MAX_TRIANGLES:,} triangles in all")
        vertices = surface.vertices * scale
        hint = 'if it is drawn in mm, give its <mesh> scale="0.001 0.001 0.001"'
        if (reach := np.abs(vertices).max()) > _ABSURD:
            raise mesh.error(f"its mesh reaches {reach:,.0f} m from its origin; {hint}")
        if (size := np.ptp(vertices, axis=0).max()) > _LARGE:
            self._document.warn(link, f"its mesh is {size:,.0f} m across; {hint}", mesh)
        elif size < 0.0005 and max(map(abs, scale)) < 1:
            self._document.warn(link, f"its mesh is only {size * 1000:.2g} mm across; is its scale right?", mesh)
        mirrored = np.prod(scale) < 0  # which turns the faces inward
        return replace(surface, vertices=vertices, triangles=surface.triangles[:, :: -1 if mirrored else 1])

    def _file(self, path: Path, mesh: Element, link: str) -> Surface:
        if path not in self._files:
            try:
                self._files[path] = self._read(path, mesh, link)
            except InputError as error:
                self._files[path] = error
        if isinstance(found := self._files[path], InputError):
            raise found
        return found

    def _read(self, path: Path, mesh: Element, link: str) -> Surface:
        suffix = path.suffix.lower()
        if suffix not in (".dae", *MESH_SUFFIXES):
            raise InputError("a mesh must be an STL, DAE, OBJ or GLB file")
        if _is_pointer(path):
            raise InputError("the file only points to the mesh; fetch that with `git lfs pull`")
        if suffix == ".dae":
            drawing = read_drawing(path)
            for text in drawing.warnings:
                self._document.warn(link, f"{path.name}: {text}", mesh)
            return drawing.surface
        file = read_mesh(path)
        vertices = file.vertices
        if suffix == ".glb":
            self._document.note(link, f"{path.name} is turned from glTF's y up to z up", mesh)
            vertices = vertices[:, [0, 2, 1]] * (1, -1, 1)
        if suffix != ".obj":  # ROS draws an STL in the link's material, whatever its facets say
            return Surface(path.stem, vertices, file.triangles)
        notes: list[Note] = []
        shades, color_of = np.unique(read_obj(path, file, notes)[1], return_inverse=True)
        for note in (note for note in notes if note.warning):
            self._document.note(link, f"{path.name}: {note.text}", mesh)
        if shades.tolist() == [NO_COLOR]:
            return Surface(path.stem, vertices, file.triangles)
        colors = tuple(map(color_text, shades.tolist()))
        return Surface(path.stem, vertices, file.triangles, colors, color_of)


def _is_pointer(path: Path) -> bool:
    try:
        return path.stat().st_size < 1024 and path.read_bytes().startswith(b"version https://git-lfs")
    except OSError:
        return False  # the reader says what is wrong
