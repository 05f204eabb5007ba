"""Finds by volume what measuring ends and holes misses: a cut that nobody ordered, a hole that is not through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import copysign, hypot

import numpy as np

from plantsim.geometry import solid
from plantsim.geometry.convex import Cylinder
from plantsim.geometry.section import Bar, Section
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import Array, along, translation
from plantsim.machining.measure import Circle, Measurement
from plantsim.machining.oblong import Oblong
from plantsim.machining.stretches import Stretches, cut_up, shared_out

_SMALLEST = 2e-10  # m³: a fifth of a cubic millimetre
_RUN_ON = 0.005  # m that a drill may go beyond its wall and the root fillet
_FIT = 5e-5  # m between a hole's wall and the gauges in and round it


@dataclass(frozen=True)
class Pocket:
    """A hole or a slot in one wall."""

    shape: Circle | Oblong
    play: float = 0.0  # by which its side may lie further in or out
    depth: float | None = None  # from the face; None is through


def stray_cuts(shape: Solid, size: Measurement, allowed: Sequence[Pocket], play: float) -> list[Array]:
    """The middle of each place where material is missing, but for the allowed ones and `play` at the ends."""
    return _lumps(_missing(shape, _core(size, play), size.section, allowed))


def obstructions(shape: Solid, section: Section, pockets: Sequence[Pocket]) -> list[Array]:
    """The middle of each lump of material that is left in a pocket, within its wall."""
    return _lumps(_left(shape, section, pockets))


def is_flawless(
    shape: Stretches, size: Measurement, made: Sequence[Pocket], allowed: Sequence[Pocket], play: float
) -> bool:
    """Whether there is too little in all the stretches together for a stray cut, or an obstruction in what was made."""
    cores, section = cut_up(_core(size, play), shape.seams), size.section
    tight, loose = (shared_out(shape.seams, map(_span, pockets)) for pockets in (made, allowed))
    missing = left = 0.0
    for each, core, its_made, its_allowed in zip(shape.solids, cores, tight, loose, strict=True):
        missing += abs(_missing(each, core, section, [*its_made, *its_allowed]).volume())
        left += abs(_left(each, section, its_made).volume())
        if max(missing, left) >= _SMALLEST:
            return False
    return True


def _span(pocket: Pocket) -> tuple[float, float, Pocket]:
    outline = pocket.shape
    size = outline.diameter if isinstance(outline, Circle) else hypot(outline.length, outline.width)
    reach = size / 2 + 2 * (_FIT + pocket.play)
    return outline.x - reach, outline.x + reach, pocket


def _core(size: Measurement, play: float) -> Solid:
    # The gauge lies just inside the section, since booleans between faces in one plane leave slivers.
    section = size.section
    skin = min(_FIT, section.flange / 10, section.web / 10)
    height, width, flange, web = (
        each - 2 * skin for each in (section.height, section.width, section.flange, section.web)
    )
    core = replace(section, height=height, width=width, flange=flange, web=web)
    bar = Bar(core, size.high - size.low, pose=translation((size.low, skin, skin))).solid()
    for face, inward in ((size.start, 1), (size.end, -1)):
        slope = size.slope(face)
        bar = bar.trim_by_plane((inward, -inward * slope, 0), (inward * face[0] + play) / hypot(1, slope))
    return bar


def _missing(shape: Solid, core: Solid, section: Section, allowed: Sequence[Pocket]) -> Solid:
    pins = [_pin(pocket, section, 1, section.radius + _RUN_ON) for pocket in allowed]
    gauge = solid.subtract(solid.tiled(core, len(pins)), pins)
    gauge.volume()  # booleans are lazy, and would join the pins to the shape first, which takes twice as long
    return gauge - shape


def _left(shape: Solid, section: Section, pockets: Sequence[Pocket]) -> Solid:
    """Pins that end in the wall's faces cost nearly three times as much as longer ones, which find all they would."""
    for beyond in (_FIT, 0.0):
        left = shape ^ solid.union([_pin(pocket, section, -1, beyond) for pocket in pockets])
        if left.is_empty():
            break
    return left


def _pin(pocket: Pocket, section: Section, side: int, beyond: float) -> Solid:
    """`side` is 1 for a gauge round the pocket, and -1 for one within it."""
    outline, wall, oversize = pocket.shape, section.walls()[pocket.shape.wall], side * (_FIT + pocket.play)
    if section.code == "M":  # the opposite wall is no part of this hole
        beyond = min(
            beyond, (section.height - 2 * section.flange if wall.axis == 1 else section.width - 2 * section.web)
        )
    step = copysign(beyond, wall.inner - wall.outer)
    bottom = wall.inner + step if pocket.depth is None else wall.outer + copysign(pocket.depth, step)
    low, high = sorted((wall.outer - step, bottom))

    def rod(x: float, y: float, radius: float) -> Solid:
        centre = np.array([x, y, y])
        centre[wall.axis] = (low + high) / 2
        return Cylinder(radius, high - low, pose=along(np.eye(3)[wall.axis], centre)).solid()

    if isinstance(outline, Circle):
        return rod(outline.x, outline.y, outline.diameter / 2 + oversize)
    grown = outline.grown(oversize)
    if min(grown.length, grown.width, high - low) <= 0:
        return Solid()
    return Solid.batch_hull([rod(x, y, max(grown.radius, 1e-6)) for x, y in grown.centres()])


def _lumps(material: Solid) -> list[Array]:
    if material.volume() < _SMALLEST:
        return []
    return [solid.inertial(lump).centre for lump in material.decompose() if lump.volume() > _SMALLEST]
