"""Where a model's parts lie, and whether their sizes can be meant."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from cnc_bridge.errors import InputError
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.transform import IDENTITY, Array, Transform, apply
from plantsim.importers.model import Link, LinkJoint, Model, Note, Piece, Surface
from plantsim.scene.expansion import MAX_ITEMS
from plantsim.scene.fields import MAX_LENGTH
from plantsim.scene.model import Joint

MAX_DEPTH = 45  # each level of nodes takes two of a YAML file's 100
MAX_PART = 1000.0  # m
_LARGE_PART = 100.0
_SMALL_MACHINE = 0.005
_THINNEST = 1e-6  # the least size of a shape in a scene
_UNITS = "if the file is in another unit, give --units"


def bare_joint(joint: LinkJoint) -> Joint:
    """As a scene has it, with only what says how it moves."""
    return Joint(joint.type, joint.axis, None, 0.0, 0.0, at=joint.at)


def start_of(joint: LinkJoint) -> float:
    return min(max(0.0, joint.limits[0]), joint.limits[1]) if joint.limits else 0.0


def _starts(model: Model) -> dict[str, float]:
    """The position of each link's joint at time 0."""
    joints = {link.name: link.joint for link in model.links if link.joint}
    own = {name: start_of(joint) for name, joint in joints.items()}
    return own | {name: m.ratio * own[m.link] + m.offset for name, joint in joints.items() if (m := joint.mimic)}


def corners(piece: Piece) -> Array:
    """Of the box round it, in its link's frame."""
    shape = piece.geometry
    if isinstance(shape, Surface):
        low, high = shape.bounds
    else:
        low, high = -np.array(shape.half), np.array(shape.half)
    return apply(piece.to_link, np.array(list(product(*zip(low, high, strict=True)))))


def all_pieces(link: Link) -> tuple[Piece, ...]:
    return (*link.pieces, *(link.collision or ()))


def bounds(model: Model) -> tuple[Array, Array] | None:
    """Of the whole machine at its start, in the world. None if it has no shapes."""
    to_world: dict[str | None, Transform] = {None: IDENTITY}
    points, positions = [], _starts(model)
    for link in model.links:
        to_world[link.name] = to_world[link.parent] @ link.to_parent
        if joint := link.joint:
            to_world[link.name] @= bare_joint(joint).motion(positions[link.name])
        points += [apply(to_world[link.name], corners(piece)) for piece in link.pieces or link.collision or ()]
    return (np.min(points, axis=(0, 1)), np.max(points, axis=(0, 1))) if points else None


def checked(model: Model, path: Path) -> Model:
    """Without the pieces that a scene cannot hold, and with notes on those and on doubtful sizes."""
    if not model.links:
        raise InputError("the file holds no parts", path)
    if len(model.links) > MAX_ITEMS:
        raise InputError(f"the file has {len(model.links):,} parts, and a scene at most {MAX_ITEMS:,}", path)
    depths: dict[str | None, int] = {None: 0}
    links, notes = [], list(model.notes)
    for link in model.links:
        depths[link.name] = depths[link.parent] + 1
        if depths[link.name] > MAX_DEPTH:
            raise InputError(f"the part {link.name!r} is nested more than {MAX_DEPTH} deep", path)
        kept = replace(link, pieces=_solid(link.pieces), collision=link.collision and _solid(link.collision))
        if len(all_pieces(kept)) < len(all_pieces(link)):
            notes.append(Note(link.name, "a shape that is empty or thinner than 0.001 mm is left out", warning=True))
        notes += _doubts(kept, path)
        links.append(kept)
    model = replace(model, links=tuple(links))
    if (box := bounds(model)) and (size := (box[1] - box[0]).max()) < _SMALL_MACHINE:
        largest = max(links, key=_size).name
        notes.append(Note(largest, f"with this, its largest part, all is only {size * 1e3:.3g} mm; {_UNITS}", True))
    return replace(model, notes=tuple(notes))


def _solid(pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
    return tuple(piece for piece in pieces if not _is_empty(piece))


def _is_empty(piece: Piece) -> bool:
    shape = piece.geometry
    if isinstance(shape, Surface):
        return not len(shape.triangles)
    if isinstance(shape, Box):
        return min(shape.size) < _THINNEST
    return shape.radius < _THINNEST or (isinstance(shape, Cylinder) and shape.length < _THINNEST)


def _size(link: Link) -> float:
    return float(np.max([np.ptp(corners(piece), axis=0).max() for piece in all_pieces(link)], initial=0.0))


def _doubts(link: Link, path: Path) -> Iterator[Note]:
    with np.errstate(all="ignore"):
        size = _size(link)
        away = float(np.abs([each[:3] for each in (link.to_parent, *(p.to_link for p in all_pieces(link)))]).max())
    if not np.isfinite([size, away]).all():
        raise InputError(f"the part {link.name!r} has a size or a position that is no finite number", path)
    if size > MAX_PART:
        raise InputError(
            f"the part {link.name!r} is {size:,.6g} m across, and the limit is {MAX_PART:g} m; {_UNITS}", path
        )
    if away > MAX_LENGTH:
        raise InputError(f"the part {link.name!r} lies {away:,.6g} m away, and the limit is {MAX_LENGTH:g} m", path)
    if size > _LARGE_PART:
        yield Note(link.name, f"it is {size:.4g} m across; {_UNITS}", warning=True)
    elif away > MAX_PART:
        yield Note(link.name, f"it lies {away:,.6g} m from its parent; {_UNITS}", warning=True)
