"""Turns nodes that may scale and mirror into links with rigid poses and names of their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from cnc_bridge.wording import first_few
from plantsim.geometry.glb import GltfNode
from plantsim.geometry.transform import Array, translation
from plantsim.importers.cad.surfaces import Surfaces
from plantsim.importers.model import UPRIGHT, Link, Note

MAX_SHOWN = 10_000_000  # triangles, counted for every instance
_ROUNDING = 2e-6  # a matrix in single precision is a rotation to within this


def assemble(nodes: Sequence[GltfNode], scale: float, up: str, path: Path) -> tuple[tuple[Link, ...], list[Note]]:
    """A node's scale and mirror are handed down the tree, until they end in the vertices."""
    names, notes = _names(nodes, path.stem)
    surfaces = Surfaces(path)
    links, mirrored = [], []
    stretches: dict[int | None, Array] = {None: scale * np.eye(3)}
    for index, (node, name) in enumerate(zip(nodes, names, strict=True)):
        if node.parent not in stretches:
            continue
        linear = stretches[node.parent] @ node.to_parent[:3, :3]
        if not np.abs(linear).max() < 1e12:
            raise InputError(f"{name!r} is scaled by more than 1e12", path)
        if np.linalg.matrix_rank(linear) < 3:
            notes.append(Note(name, "it is scaled to nothing, and is left out with all below it", warning=True))
            continue
        to_parent = translation(stretches[node.parent] @ node.to_parent[:3, 3])
        to_parent[:3, :3], stretches[index] = _turn_and_stretch(linear, node.rotation[:3, :3])
        piece = surfaces.piece(node.mesh, stretches[index], name) if node.mesh else None
        if piece and np.linalg.det(stretches[index]) < 0:
            mirrored.append(name)
        if node.parent is None:
            to_parent = UPRIGHT[up] @ to_parent
        parent = None if node.parent is None else names[node.parent]
        links.append(Link(name, parent, to_parent, pieces=(piece,) if piece else ()))
    if not any(link.pieces for link in links):
        raise InputError("the file has no solids or surfaces", path)
    if mirrored:
        notes.append(Note("", f"mirrored parts have a mirrored mesh in a right-handed frame: {first_few(mirrored, 4)}"))
    return tuple(links), notes


def _turn_and_stretch(linear: Array, stated: Array) -> tuple[Array, Array]:
    """Their product is `linear`. Of the turns that go with a mirror, the nearest to the stated one is taken."""
    left, sizes, right = np.linalg.svd(linear)
    turn = left @ right
    if np.linalg.det(turn) < 0:
        turn[:, np.argmin(np.diag(stated.T @ turn))] *= -1
    stretch = turn.T @ linear
    if np.abs(stretch - np.eye(3)).max() < _ROUNDING:
        return turn, np.eye(3)
    return turn, np.where(np.abs(stretch) < _ROUNDING * sizes[-1], 0.0, stretch)


def _names(nodes: Sequence[GltfNode], stem: str) -> tuple[list[str], list[Note]]:
    """A name that several assemblies use gets its assembly's in front, so that a change in one renames no other's."""
    given = [_own_name(node) or ("group" if index else stem) for index, node in enumerate(nodes)]
    parents = defaultdict(set)
    for node, name in zip(nodes, given, strict=True):
        parents[name].add(node.parent)
    names: list[str] = []
    taken = set(given)
    counts: Counter[str] = Counter()
    numbered = []
    for node, own in zip(nodes, given, strict=True):
        base = f"{names[node.parent][-80:]}_{own}" if node.parent is not None and len(parents[own]) > 1 else own
        counts[base] += 1
        name = base if counts[base] == 1 else f"{base}_{counts[base]}"
        while name != own and name in taken:
            counts[base] += 1
            name = f"{base}_{counts[base]}"
        if name != base:
            numbered.append(name)
        taken.add(name)
        names.append(name)
    text = f"parts of one name are numbered in the file's order: {first_few(numbered, 4)}"
    return names, [Note("", text)] if numbered else []


def _own_name(node: GltfNode) -> str:
    """A file that was converted from STEP may have that format's counters as its nodes' names."""
    name = node.name.strip()
    if node.mesh and re.fullmatch(r"|NAUO\d+|=>.*", name):
        return node.mesh.name.strip() or name or "part"
    return name
