"""Compares one measured piece with its order. The report is in DSTV coordinates: mm and degrees."""

from dataclasses import dataclass, field
from math import atan2, degrees, hypot

from cnc_bridge.emulator.dstv import Hole, Profile
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.pieces import Piece, wall_of
from plantsim.geometry.section import Section
from plantsim.geometry.solid import Solid
from plantsim.machining.gauge import obstructions, stray_cuts
from plantsim.machining.measure import Circle, Measurement

MM = 1000.0  # per metre
_NEAR = 5.0  # mm; holes this near to their place are paired first


@dataclass(frozen=True)
class HoleReport:
    face: str
    x: float
    y: float
    diameter: float
    error: float | None  # the distance from its ordered place; None for a hole that nobody ordered


@dataclass(frozen=True)
class PieceReport:
    """One piece as measured, in mm, degrees and kg."""

    piece: str
    profile: str
    part: str  # its name among the free bodies
    length: float
    ordered_length: float
    angles: tuple[float, float]  # of the web, at the start and at the end
    ordered_angles: tuple[float, float]
    holes: tuple[HoleReport, ...]
    ordered_holes: int  # that the line undertook
    mass: float
    ok: bool
    faults: tuple[str, ...]
    not_made: tuple[str, ...]
    solid: Solid = field(repr=False, compare=False, metadata={"json": False})  # in mm


@dataclass(frozen=True, eq=False)
class Candidate:
    """Something that came off a bar, and may be one of the ordered pieces."""

    name: str
    section: Section
    solid: Solid
    size: Measurement
    mass: float


def section_of(profile: Profile) -> Section:
    sizes = (profile.height, profile.width, profile.flange, profile.web, profile.radius)
    return Section(profile.code, *(size / MM for size in sizes))


class Comparison:
    def __init__(self, candidate: Candidate, piece: Piece) -> None:
        self.candidate, self.piece = candidate, piece
        size, blank, height = candidate.size, piece.blank, piece.part.profile.height
        self._origin = size.low * MM - piece.extent()[0]  # the DSTV x = 0, on the bar
        self.end_errors = {
            name: max((x * MM - self._origin - cut.x_at(q) for x, q in zip(found, (0.0, height), strict=True)), key=abs)
            for name, found, cut in (("start", size.start, blank.start), ("end", size.end, blank.end))
        }
        self._pairs = self._pair_holes()
        paired = set(self._pairs.values())
        self._extra = [circle for circle in size.circles if circle not in paired]

    @property
    def misfit(self) -> float:
        """Roughly the millimetres by which it differs from the order, for telling which piece it was meant to be."""
        holes = [min(self._distance(hole, circle), 100.0) for hole, circle in self._pairs.items()]
        holes += [abs(hole.diameter - circle.diameter * MM) for hole, circle in self._pairs.items()]
        unpaired = len(self.piece.holes) - len(self._pairs) + len(self._extra)
        return sum(map(abs, self.end_errors.values())) + sum(holes) + 100.0 * unpaired

    def _distance(self, hole: Hole, circle: Circle) -> float:
        return hypot(circle.x * MM - self._origin - hole.x, circle.y * MM - hole.y)

    def _pair_holes(self) -> dict[Hole, Circle]:
        profile, circles = self.piece.part.profile, self.candidate.size.circles
        cells: dict[tuple[str, int], list[Circle]] = {}
        for circle in circles:
            cells.setdefault((circle.wall, round((circle.x * MM - self._origin) / _NEAR)), []).append(circle)
        twins: dict[tuple[str, float, float, float], list[Hole]] = {}  # one hole may be ordered twice, or from v and h
        for hole in self.piece.holes:
            twins.setdefault((wall_of(profile, hole.face), hole.x, hole.y, hole.diameter), []).append(hole)
        free = dict.fromkeys(circles)
        pairs: dict[Hole, Circle] = {}
        for near_only in (True, False):
            for (wall, x, _, _), holes in twins.items():
                if holes[0] in pairs:
                    continue
                around = (circle for step in (-1, 0, 1) for circle in cells.get((wall, round(x / _NEAR) + step), ()))
                options = [
                    circle for circle in (around if near_only else free) if circle.wall == wall and circle in free
                ]
                best = min(options, key=lambda circle: self._distance(holes[0], circle), default=None)
                if best and (not near_only or self._distance(holes[0], best) < _NEAR):
                    del free[best]
                    pairs |= dict.fromkeys(holes, best)
        return pairs

    def report(self, line: LineData) -> PieceReport:
        candidate, piece, size = self.candidate, self.piece, self.candidate.size
        low, high = piece.extent()
        holes = [self._hole(hole.face, self._pairs[hole], hole) for hole in piece.holes if hole in self._pairs]
        holes += [self._hole(circle.wall, circle, None) for circle in self._extra]
        start, end = (degrees(atan2(near - far, candidate.section.height)) for near, far in (size.start, size.end))
        faults = tuple(self._faults(line, (size.high - size.low) * MM - (high - low)))
        return PieceReport(
            piece=piece.part.piece,
            profile=piece.part.profile.name,
            part=candidate.name,
            length=(size.high - size.low) * MM,
            ordered_length=high - low,
            angles=(start, end),
            ordered_angles=(piece.blank.start.angle, piece.blank.end.angle),
            holes=tuple(holes),
            ordered_holes=len(piece.holes),
            mass=candidate.mass,
            ok=not faults,
            faults=faults,
            not_made=piece.not_made,
            solid=candidate.solid.scale((MM, MM, MM)).translate((-self._origin, 0, 0)),
        )

    def _hole(self, face: str, circle: Circle, ordered: Hole | None) -> HoleReport:
        error = self._distance(ordered, circle) if ordered else None
        return HoleReport(face, circle.x * MM - self._origin, circle.y * MM, circle.diameter * MM, error)

    def _faults(self, line: LineData, length_error: float) -> list[str]:
        faults = []
        if abs(length_error) > line.length_tolerance:
            faults.append(f"the length is off by {length_error:+.2f} mm")
        for name, error in self.end_errors.items():
            is_said = faults and abs(error - length_error) < 0.05
            if abs(error) > line.length_tolerance and not is_said:
                faults.append(f"the cut at the {name} is off by up to {error:+.2f} mm")
        for hole in self.piece.holes:
            name, circle = f"the hole on face {hole.face} at x {hole.x:g}, y {hole.y:g}", self._pairs.get(hole)
            if circle is None:
                faults.append(f"{name} is missing")
            elif (distance := self._distance(hole, circle)) > line.hole_tolerance:
                faults.append(f"{name} is {distance:.2f} mm off")
            elif abs(circle.diameter * MM - hole.diameter) > line.hole_tolerance:
                faults.append(f"{name} measures {circle.diameter * MM:.2f} mm, not {hole.diameter:g}")
        shape, section, size = self.candidate.solid, self.candidate.section, self.candidate.size
        ordered = list(dict.fromkeys(self._pairs.values()))
        places = [("a hole is not through", at) for at in obstructions(shape, section, ordered)]
        places += [("a stray cut", at) for at in stray_cuts(shape, section, size, ordered, line.length_tolerance / MM)]
        return faults + [
            f"{what} near x {x * MM - self._origin:.0f}, y {y * MM:.0f}, z {z * MM:.0f}" for what, (x, y, z) in places
        ]
