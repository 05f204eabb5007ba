"""Finds by volume what measuring ends and holes misses: a cut that nobody ordered, a hole that is not through."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import copysign, hypot

import numpy as np

from plantsim.geometry import solid
from plantsim.geometry.convex import Cylinder
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import Array, along, translation
from plantsim.machining.measure import Circle, Measurement

_SMALLEST = 2e-10  # m³: a fifth of a cubic millimetre
_RUN_ON = 0.005  # m that a drill may go beyond its wall and the root fillet
_FIT = 5e-5  # m between a hole's wall and the gauges in and round it


@dataclass(frozen=True)
class Allowance:
    """A place where material may be missing, but need not be."""

    circle: Circle
    depth: float | None  # from the face; None is through


def stray_cuts(
    shape: Solid,
    section: Section,
    size: Measurement,
    holes: Sequence[Circle],
    allowances: Sequence[Allowance],
    play: float,
) -> list[Array]:
    """The middle of each place where material is missing, but for holes, allowances and `play` at the ends."""
    # The gauge lies just inside the section, since booleans between faces in one plane leave slivers.
    skin = min(_FIT, section.flange / 10, section.web / 10)
    height, width, flange, web = (
        each - 2 * skin for each in (section.height, section.width, section.flange, section.web)
    )
    core = Section(section.code, height, width, flange, web, section.radius)
    bar = Bar(core, size.high - size.low, pose=translation((size.low, skin, skin))).solid()
    for (near, far), inward in ((size.start, 1), (size.end, -1)):
        slope = (far - near) / section.height
        bar = bar.trim_by_plane((inward, -inward * slope, 0), (inward * near + play) / hypot(1, slope))
    beyond = section.radius + _RUN_ON
    allowed = [_pin(hole, section, _FIT + hole.diameter * 1e-3, beyond) for hole in holes]
    allowed += [_pin(each.circle, section, _FIT, beyond, each.depth) for each in allowances]
    return _lumps(solid.subtract(bar, [shape, *allowed]))


def obstructions(shape: Solid, section: Section, holes: Sequence[Circle]) -> list[Array]:
    """The middle of each lump of material that is left within a hole's wall."""
    return _lumps(shape ^ solid.union([_pin(hole, section, -_FIT - hole.diameter * 1e-3, 0.0) for hole in holes]))


def _pin(hole: Circle, section: Section, oversize: float, beyond: float, depth: float | None = None) -> Solid:
    wall = section.walls()[hole.wall]
    if section.code == "M":  # the opposite wall is no part of this hole
        beyond = min(
            beyond, (section.height - 2 * section.flange if wall.axis == 1 else section.width - 2 * section.web)
        )
    step = copysign(beyond, wall.inner - wall.outer)
    bottom = wall.inner + step if depth is None else wall.outer + copysign(depth, step)
    low, high = sorted((wall.outer - step, bottom))
    centre = np.array([hole.x, hole.y, hole.y])
    centre[wall.axis] = (low + high) / 2
    return Cylinder(hole.diameter / 2 + oversize, high - low, pose=along(np.eye(3)[wall.axis], centre)).solid()


def _lumps(material: Solid) -> list[Array]:
    if material.volume() < _SMALLEST:
        return []
    return [solid.inertial(lump).centre for lump in material.decompose() if lump.volume() > _SMALLEST]
