"""Compares one measured piece with its order. The report is in DSTV coordinates: mm and degrees."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import atan2, degrees

import numpy as np

from cnc_bridge.emulator.dstv import Hole, Slot
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import Piece, wall_of
from cnc_bridge.emulator.rolling import limits_of
from plantsim.geometry.section import Section
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import Array
from plantsim.machining.findings import Findings, HoleFinding
from plantsim.machining.findings import HoleReport as HoleReport
from plantsim.machining.gauge import Pocket, is_flawless, obstructions, stray_cuts
from plantsim.machining.hole_pairs import HolePairs
from plantsim.machining.measure import Circle, Measurement
from plantsim.machining.oblong import Oblong
from plantsim.machining.packed import Packed
from plantsim.machining.slot_reading import as_hole, oblong_of
from plantsim.machining.stock import MM, section_of

_UNLIKE = 100.0  # mm of misfit for a hole too many or too few, or another section or grade


@dataclass(frozen=True)
class PieceReport:
    """One piece as measured, in mm, degrees and kg."""

    piece: str
    profile: str
    part: str  # its name among the free bodies
    length: float  # as its two cuts would make it on a section of the nominal height
    ordered_length: float
    angles: tuple[float, float]  # of the web, at the start and at the end
    ordered_angles: tuple[float, float]
    holes: tuple[HoleReport, ...]  # the round ones
    ordered_holes: int  # that the line undertook
    mass: float
    ok: bool
    faults: tuple[str, ...]
    not_made: tuple[str, ...]
    shape: Packed = field(repr=False, compare=False, metadata={"json": False})  # in its bar's frame, in m
    height: float = 0.0
    ordered_height: float = 0.0
    web_offset: float = 0.0  # from the middle of an I's flanges, towards face v
    slots: tuple[HoleReport, ...] = ()  # and rectangles
    ordered_slots: int = 0
    findings: Findings | None = field(default=None, repr=False, compare=False, metadata={"json": False})
    origin: float = field(default=0.0, repr=False, compare=False, metadata={"json": False})  # its x = 0 on the bar

    @property
    def solid(self) -> Solid:
        """In mm. It is built when it is asked for, since the solids of a shift would take gigabytes."""
        return self.shape.solid().scale((MM, MM, MM)).translate((-self.origin, 0, 0))

    @property
    def holes_and_slots(self) -> tuple[HoleReport, ...]:
        return self.holes + self.slots


@dataclass(frozen=True, eq=False)
class Candidate:
    """Something that came off a bar, and may be one of the ordered pieces."""

    name: str
    section: Section  # the nominal one
    shape: Packed
    size: Measurement
    mass: float
    grade: str | None = None  # of its bar, if that is one that nesting asked for
    # Gauging is slow, and gives the same for all the orders that a solid is right for.
    gauged: dict[object, list[tuple[str, Array]]] = field(default_factory=dict, repr=False)


class Comparison:
    def __init__(self, candidate: Candidate, piece: Piece, line: LineData) -> None:
        self.candidate, self.piece, self._line = candidate, piece, line
        size, blank, height = candidate.size, piece.blank, piece.part.profile.height
        low, high = size.extent()
        self._length = (high - low) * MM
        self._origin = low * MM - piece.extent()[0]  # the DSTV x = 0, on the bar
        self.end_errors = {
            name: max((x * MM - self._origin - cut.x_at(q) for x, q in zip(found, (0.0, height), strict=True)), key=abs)
            for name, found, cut in (("start", size.start, blank.start), ("end", size.end, blank.end))
        }
        self._pairs = HolePairs(piece, size, self._origin, line.hole_tolerance)

    @property
    def misfit(self) -> float:
        """Roughly the millimetres by which it differs from the order, for telling which piece it was meant to be."""
        pairs = self._pairs
        holes = [min(pairs.distance(hole, circle), _UNLIKE) for hole, circle in pairs.circles.items()]
        holes += [abs(hole.diameter - circle.diameter * MM) for hole, circle in pairs.circles.items()]
        holes += [min(reading.error, _UNLIKE) for reading in pairs.slots.values()]
        unlike = sum(not pairs.is_paired(hole) for hole in pairs.holes) + len(list(self._stock_faults()))
        unlike += len(pairs.extra_circles) + len(pairs.extra_slots)
        return sum(map(abs, self.end_errors.values())) + sum(holes) + _UNLIKE * unlike

    def is_right(self) -> bool:
        return next(self._faults(), None) is None

    def report(self) -> PieceReport:
        candidate, piece, size = self.candidate, self.piece, self.candidate.size
        low, high = piece.extent()
        start, end = (degrees(atan2(near - far, candidate.section.height)) for near, far in (size.start, size.end))
        faults, found = tuple(self._faults()), list(self._holes())
        return PieceReport(
            piece=piece.part.piece,
            profile=piece.part.profile.name,
            part=candidate.name,
            length=self._length,
            ordered_length=high - low,
            angles=(start, end),
            ordered_angles=(piece.blank.start.angle, piece.blank.end.angle),
            holes=tuple(hole for hole in found if not hole.slot),
            ordered_holes=sum(not hole.slot for hole in piece.holes),
            mass=candidate.mass,
            ok=not faults,
            faults=faults,
            not_made=piece.not_made,
            shape=candidate.shape,
            height=size.section.height * MM,
            ordered_height=piece.part.profile.height,
            web_offset=size.section.web_offset * MM,
            slots=tuple(hole for hole in found if hole.slot),
            ordered_slots=sum(bool(hole.slot) for hole in piece.holes),
            findings=self._findings(),
            origin=self._origin,
        )

    def _findings(self) -> Findings:
        pairs, errors = self._pairs, self.end_errors
        holes = [HoleFinding(hole, self._found(hole), tuple(self._hole_faults(hole)), True) for hole in pairs.holes]
        holes += [HoleFinding(hole, self._found(hole), (), False) for hole in pairs.left_holes]
        flaws = tuple((what, float(at[0]) * MM - self._origin) for what, at in self._gauge())
        return Findings(self.piece, tuple(holes), (errors["start"], errors["end"]), flaws)

    def _found(self, hole: Hole) -> HoleReport | None:
        if circle := self._pairs.circles.get(hole):
            report = self._round(hole.face, circle, self._pairs.distance(hole, circle))
            return replace(report, slot=Slot(0.0, 0.0, hole.slot.angle)) if hole.slot else report
        if reading := self._pairs.slots.get(hole):
            x, y, diameter, slot = reading.as_hole()
            return HoleReport(hole.face, x, y, diameter, reading.error, slot if hole.slot else None)
        return None

    def _holes(self) -> Iterator[HoleReport]:
        pairs = self._pairs
        yield from filter(None, map(self._found, (*pairs.holes, *pairs.left_holes)))
        for circle in pairs.extra_circles:
            if not self._is_milled_away(circle):
                yield self._round(circle.wall, circle, None)
        for found in pairs.extra_slots:
            angle = (degrees(found.angle) + 89) % 180 - 89  # so that one across the bar begins at its lower end
            x, y, diameter, slot = as_hole(found, Slot(1.0, 1.0, angle), self._origin)
            yield HoleReport(found.wall, x, y, diameter, None, slot)

    def _round(self, face: str, circle: Circle, error: float | None) -> HoleReport:
        return HoleReport(face, circle.x * MM - self._origin, circle.y * MM, circle.diameter * MM, error)

    def _faults(self) -> Iterator[str]:
        """The slow checks come last, so that asking for the first fault is cheap."""
        yield from self._stock_faults()
        yield from self._end_faults()
        for ordered, hole in zip(self.piece.holes, self._pairs.holes, strict=True):
            for fault in self._hole_faults(hole):
                name = f"the {'slot' if hole.slot else 'hole'} on face {hole.face} at x {ordered.x:g}, y {ordered.y:g}"
                yield f"{name} {fault}"
        for what, (x, y, z) in self._gauge():
            yield f"{what} near x {x * MM - self._origin:.0f}, y {y * MM:.0f}, z {z * MM:.0f}"

    def _hole_faults(self, hole: Hole) -> Iterator[str]:
        pairs, tolerance = self._pairs, self._line.hole_tolerance
        if reading := pairs.slots.get(hole):
            yield from reading.faults(tolerance)
        elif (circle := pairs.circles.get(hole)) is None:
            if hole.slot or not self._is_milled_away(self._circle(hole, pairs.wall(hole))):
                yield "is missing"
        elif (distance := pairs.distance(hole, circle)) > tolerance:
            yield f"is {distance:.2f} mm off"
        elif abs(circle.diameter * MM - hole.diameter) > tolerance:
            yield f"measures {circle.diameter * MM:.2f} mm, not {hole.diameter:g}"

    def _stock_faults(self) -> Iterator[str]:
        part, grade, size = self.piece.part, self.candidate.grade, self.candidate.size
        if self.candidate.section != section_of(part.profile):
            yield f"its section is not {part.profile.name}"
        else:
            limits = limits_of(part.profile)
            height, web = round(size.height_error * MM, 3), round(size.section.web_offset * MM, 3)
            if not -limits.under - 0.001 <= height <= limits.over + 0.001:
                yield f"its height is off by {height:+.2f} mm, which is beyond the rolling tolerance"
            if abs(web) > limits.web + 0.001:
                yield f"its web is {web:+.2f} mm off centre, which is beyond the rolling tolerance"
        if grade is not None and grade.upper() != part.grade.upper():
            yield f"it was cut from a bar of {grade}, not {part.grade}"

    def _end_faults(self) -> Iterator[str]:
        (low, high), limits = self.piece.extent(), self.piece.part.tolerance
        length_error, tolerance = self._length - (high - low), self._line.length_tolerance
        fault = f"the length is off by {length_error:+.2f} mm"
        is_off = abs(length_error) > tolerance
        if is_off:
            yield fault
        elif limits and not limits[0] <= round(length_error, 3) <= limits[1]:  # rounded, since a limit may be 0
            yield f"{fault}, and the file allows {limits[0]:+g} to {limits[1]:+g}"
        for name, error in self.end_errors.items():
            if abs(error) > tolerance and not (is_off and abs(error - length_error) < 0.05):
                yield f"the cut at the {name} is off by up to {error:+.2f} mm"

    def _gauge(self) -> list[tuple[str, Array]]:
        candidate, pairs, play = self.candidate, self._pairs, self._line.length_tolerance / MM
        form = self._line.hole_tolerance / 2 / MM
        made = [Pocket(circle, circle.diameter * 1e-3) for circle in dict.fromkeys(pairs.circles.values())]
        slots = dict.fromkeys(reading.found for reading in pairs.slots.values())
        made += [Pocket(found, max(form, found.form)) for found in slots]  # a bad form is a fault already
        allowed = tuple(self._allowed_holes())
        key = (frozenset(made), allowed, tuple(self._left_slots()), play)
        if key not in candidate.gauged:
            candidate.gauged[key] = self._flaws(made, allowed, play)
        return candidate.gauged[key]

    def _flaws(self, made: list[Pocket], allowed: tuple[Pocket, ...], play: float) -> list[tuple[str, Array]]:
        packed, size = self.candidate.shape, self.candidate.size
        if (stretches := packed.stretches()) and is_flawless(stretches, size, made, allowed, play):
            return []
        shape = packed.solid()
        strays = stray_cuts(shape, size, [*made, *allowed], play)
        if strays and self._milled_by_others:
            strays = stray_cuts(shape, size, [*made, *allowed, *self._milled_by_others], play)
        blocked = [("a hole is not through", at) for at in obstructions(shape, size.section, made)]
        return blocked + [("a stray cut", at) for at in strays]

    def _circle(self, hole: Hole, wall: str) -> Circle:
        return Circle(wall, (hole.x + self._origin) / MM, hole.y / MM, hole.diameter / MM)

    def _pocket(self, hole: Hole, shape: Circle | Oblong) -> Pocket:
        tolerance = self._line.hole_tolerance
        return Pocket(shape, tolerance / MM, (hole.depth + tolerance) / MM if self._pairs.is_blind(hole) else None)

    def _unmeasured(self) -> list[Hole]:
        """The holes and slots that the line leaves. Another may have made them, with no outline that can be paired."""
        pairs, walls = self._pairs, self.candidate.section.walls()
        return [hole for hole in pairs.left_holes if not pairs.is_paired(hole) and hole.face in walls]

    def _allowed_holes(self) -> Iterator[Pocket]:
        for hole in self._unmeasured():
            if not (hole.slot or self._pairs.has_wrong_circle(hole)):
                yield self._pocket(hole, self._circle(hole, hole.face))

    def _left_slots(self) -> Iterator[Pocket]:
        for hole in self._unmeasured():
            if hole.slot and not self._pairs.has_wrong_slot(hole):
                yield self._pocket(hole, oblong_of(hole, self._origin))

    @cached_property
    def _milled_by_others(self) -> list[Pocket]:
        """The left slots that have been milled out in full. One that is half made is a stray cut."""

        def is_clear(pocket: Pocket) -> bool:
            least = replace(pocket, depth=pocket.depth and max(pocket.depth - 2 * pocket.play, 0.0))
            return not obstructions(self.candidate.shape.solid(), self.candidate.size.section, [least])

        return list(filter(is_clear, self._left_slots()))

    def _is_milled_away(self, circle: Circle) -> bool:
        """Whether a circle lies within an ordered slot that has been made."""
        pairs, centre = self._pairs, np.array([(circle.x, circle.y)])
        slots = [reading.found for hole, reading in pairs.slots.items() if hole.slot]
        slots += [each.shape for each in self._milled_by_others if isinstance(each.shape, Oblong) and not each.depth]
        return any(
            wall_of(self.piece.part.profile, slot.wall) == circle.wall
            and (slot.outside(centre)[0] + circle.diameter / 2) * MM <= self._line.hole_tolerance
            for slot in slots
        )
