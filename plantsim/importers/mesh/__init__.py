"""A single STL or OBJ file as a model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from plantsim.geometry.mesh_file import MAX_COLORS, Colors, color_text, read_mesh
from plantsim.geometry.solid import Triangles
from plantsim.geometry.transform import IDENTITY, Array
from plantsim.importers.mesh.obj import read_obj
from plantsim.importers.model import UPRIGHT, Link, Model, Note, Options, Piece, Surface

_METRES_BELOW = 5.0  # few machine parts are under 5 mm, and most that are drawn in metres are under 5 m


def read(path: Path, options: Options) -> Model:
    mesh, kind = read_mesh(path), path.suffix[1:].upper()
    metres, notes = _unit(kind, float(np.ptp(mesh.vertices, axis=0).max()), options)
    if options.up is None:
        notes.append(Note("", f"{kind} does not say which way is up, so z is (--up)"))
    groups, colors = {path.stem: np.arange(len(mesh.triangles))}, mesh.colors
    if kind == "OBJ":
        groups, colors = read_obj(path, mesh, notes)
    pieces = {
        name: (_piece(name, mesh.vertices, mesh.triangles[own], None if colors is None else colors[own], metres),)
        for name, own in groups.items()
    }
    root = Link(path.stem, None, UPRIGHT[options.up or "z"])
    if len(pieces) == 1:
        links = [replace(root, pieces=pieces.popitem()[1])]
    else:
        links = [replace(root, pieces=pieces.pop(root.name, ()))]
        links += [Link(name, root.name, IDENTITY, pieces=own) for name, own in pieces.items()]
    return Model(path.stem, kind, tuple(links), tuple(notes))


def _unit(kind: str, size: float, options: Options) -> tuple[float, list[Note]]:
    if options.metres:
        return options.metres, []
    if size < _METRES_BELOW:
        text = f"{kind} names no unit, and this one is only {size:.4g} across, so it is read in metres (--units)"
        return 1.0, [Note("", text, warning=True)]
    return 0.001, [Note("", f"{kind} names no unit, so it is read in mm (--units)")]


def _piece(name: str, vertices: Array, triangles: Triangles, colors: Colors | None, metres: float) -> Piece:
    used, index = np.unique(triangles, return_inverse=True)
    surface = Surface(name, vertices[used] * metres, index.reshape(-1, 3))
    if colors is None:
        return Piece(surface)
    shades, color_of = np.unique(colors, return_inverse=True)
    if len(shades) > MAX_COLORS:
        return Piece(surface)
    named = tuple(map(color_text, shades.tolist()))
    return (
        Piece(surface, color=named[0]) if len(named) == 1 else Piece(replace(surface, colors=named, color_of=color_of))
    )
