"""What a drill-saw line undertakes of an ordered part, and what it leaves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import acos, atan2, cos, floor, hypot, radians, tau

from cnc_bridge.emulator.dstv import BAR_CODES, Blank, Hole, Part, Profile, blank_of, hole_of
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.slots import Neighbours, obstacle_to_milling, same_shape
from cnc_bridge.errors import InputError

SMALLEST_DRILL = 0.5
_SAME = 0.011  # mm; files give two decimals
TWIN = 0.025  # mm; holes that differ by less in place and size are measured as one
_LEAST_RIM = radians(26)  # inspection needs four corners of a 64-gon in a row to fit a circle
_CELL = 20.0  # mm along x
_JAW_CLEARANCE = 1.0  # mm between the rollers and the jaws, which hold an angle by the edge of its leg
_NAMES = {"B": "a plate", "RO": "a round tube", "RU": "a round bar", "C": "a C section", "T": "a T section"}


@dataclass(frozen=True, eq=False)
class Piece:
    part: Part
    blank: Blank
    holes: tuple[Hole, ...]  # those that the line drills or mills, IK openings among them
    not_made: tuple[str, ...]
    left_holes: tuple[Hole, ...] = ()  # the plain holes and slots in `not_made`, which another controller may make

    def extent(self) -> tuple[float, float]:
        """The blank's smallest and largest x."""
        edges = (0.0, self.part.profile.height)
        return min(map(self.blank.start.x_at, edges)), max(map(self.blank.end.x_at, edges))


def wall_of(profile: Profile, face: str) -> str:
    """Faces v and h of an open section are the two sides of one web."""
    return "v" if face == "h" and profile.code != "M" else face


def are_twins(one: Hole, other: Hole) -> bool:
    """Whether two holes in one wall are the same hole, but for rounding."""
    if one.slot or other.slot:
        return same_shape(one, other, TWIN)
    return max(abs(one.x - other.x), abs(one.y - other.y), abs(one.diameter - other.diameter)) < TWIN


def plan_piece(part: Part, line: LineData) -> Piece:
    """Raises InputError for a part that the line cannot take at all."""
    if cause := _refusal(part, line):
        raise InputError(f"piece {part.piece} ({part.profile.name}) is refused: {cause}", part.path)
    blank = blank_of(part, line.max_mitre)
    holes = (*part.holes, *filter(None, map(hole_of, part.openings)))
    reasons = _reasons(part, blank)
    reasons |= _milling_reasons(part, blank, line, holes)
    made = {hole.line for hole in holes[len(part.holes) :] if hole not in reasons}
    left = [(each.line, each.message) for each in blank.leftovers if each.kind != "opening" or each.line not in made]
    for hole in part.holes:
        if hole in reasons:
            name = f"hole of {hole.diameter:g} on face {hole.face} at x {hole.x:g}, y {hole.y:g}"
            left.append((hole.line, f"{name}: {reasons[hole]}"))
    return Piece(
        part,
        blank,
        holes=tuple(hole for hole in holes if hole not in reasons),
        not_made=tuple(message for _, message in sorted(left, key=lambda entry: entry[0])),
        left_holes=tuple(hole for hole in holes if hole in reasons and hole.kind == "plain"),
    )


def _milling_reasons(part: Part, blank: Blank, line: LineData, holes: Sequence[Hole]) -> dict[Hole, str]:
    """Why the line leaves a slot or an opening. No round BO hole is given up for one of these."""
    profile, found = part.profile, {}
    further = [hole for index, hole in enumerate(holes) if hole.slot or index >= len(part.holes)]
    neighbours = Neighbours(part, TWIN)
    for hole in holes if further else ():
        if hole.kind == "plain":
            neighbours.add(hole, wall_of(profile, hole.face))
    for hole in further:
        if reason := _unfit(hole, profile) or obstacle_to_milling(hole, profile, blank, line):
            found[hole] = reason
        elif neighbours.crowd(hole, wall_of(profile, hole.face)):
            found[hole] = "it runs into another hole, or may on off-size stock"
    return found


def _reasons(part: Part, blank: Blank) -> dict[Hole, str]:
    """Why the line leaves each round hole that it does not drill."""
    round_holes = [hole for hole in part.holes if not hole.slot]
    reasons = {hole: reason for hole in round_holes if (reason := _obstacle(hole, part.profile, blank))}
    cells: defaultdict[tuple[str, int], list[Hole]] = defaultdict(list)

    def around(hole: Hole, wall: str) -> list[Hole]:
        near = dict.fromkeys(other for cell in _cells(hole) for other in cells[wall, cell] if _overlap(hole, other))
        return [other for other in near if other not in reasons]

    for wall in "vhou":  # v before h, which in a tube is drilled through it
        holes = [hole for hole in round_holes if hole not in reasons and wall_of(part.profile, hole.face) == wall]
        for hole in holes:
            if wall == "h" and not any(_covers(other, hole) for other in around(hole, "v")):
                reasons[hole] = "the drill cannot reach a tube's lower wall, except through a hole above it"
            for cell in _cells(hole):
                cells[wall, cell].append(hole)
        for hole in holes:
            if hole not in reasons and any(
                _covers(other, hole) and not _covers(hole, other) for other in around(hole, wall)
            ):
                reasons[hole] = "it lies inside a larger hole"
        for hole in holes:  # leaving a hole out only lengthens the rims of the others
            if hole not in reasons and _longest_rim(hole, around(hole, wall)) < _LEAST_RIM:
                reasons[hole] = "it overlaps its neighbours so much that it cannot be measured"
    return reasons


def _cells(hole: Hole) -> range:
    return range(floor((hole.x - hole.diameter / 2) / _CELL), floor((hole.x + hole.diameter / 2) / _CELL) + 1)


def _overlap(one: Hole, other: Hole) -> bool:
    return hypot(one.x - other.x, one.y - other.y) < (one.diameter + other.diameter) / 2


def _longest_rim(hole: Hole, neighbours: Sequence[Hole]) -> float:
    """The angle of the longest arc of a hole that the holes overlapping it leave standing."""
    radius, gone = hole.diameter / 2, []
    for other in neighbours:
        distance = hypot(other.x - hole.x, other.y - hole.y)
        if are_twins(hole, other) or distance + other.diameter / 2 <= radius:
            continue
        if distance + radius <= other.diameter / 2:
            return 0.0
        cosine = (radius**2 + distance**2 - other.diameter**2 / 4) / (2 * radius * distance)
        half = acos(max(-1.0, min(cosine, 1.0)))
        start = (atan2(other.y - hole.y, other.x - hole.x) - half) % tau
        gone.append((start, start + 2 * half))
    if not gone:
        return tau
    longest, reached = 0.0, max(end for _, end in gone) - tau
    for start, end in sorted(gone):
        longest, reached = max(longest, start - reached), max(reached, end)
    return longest


def _covers(larger: Hole, smaller: Hole) -> bool:
    return hypot(larger.x - smaller.x, larger.y - smaller.y) + smaller.diameter / 2 <= larger.diameter / 2 + _SAME


def _refusal(part: Part, line: LineData) -> str | None:
    profile = part.profile
    if profile.code not in BAR_CODES:
        kind = _NAMES.get(profile.code, "a special section")
        return f"it is {kind} (code {profile.code}), and the line takes I, U, L and rectangular hollow sections"
    size = f"{profile.height:g} x {profile.width:g} mm"
    if profile.height > line.max_height or profile.width > line.max_width:
        return f"at {size} it is oversize; the line takes up to {line.max_height:g} x {line.max_width:g} mm"
    if part.length > line.max_length:
        return f"at {part.length:g} mm it is oversize; the line takes lengths up to {line.max_length:g} mm"
    if min(profile.height, profile.width) < line.min_size:
        return f"at {size} it is too small to grip; the line takes from {line.min_size:g} mm"
    if min(profile.flange, profile.web) < line.min_thickness:
        return f"its walls are too thin to clamp; the line takes from {line.min_thickness:g} mm"
    if profile.code == "L" and profile.web < line.min_thickness + _JAW_CLEARANCE:
        return f"its lying leg is too thin for the jaws; the line takes from {line.min_thickness + _JAW_CLEARANCE:g} mm"
    return None


def _walls_behind(profile: Profile, face: str) -> list[tuple[float, float]]:
    """The range of y of each wall that stands edge-on behind a face."""
    thickness, span = profile.flange if face in "vh" else profile.web, profile.span(face)
    if profile.code == "M":
        return [(0.0, thickness), (span - thickness, span)]
    if face in "vh":
        return []
    low = (span - thickness) / 2 if profile.code == "I" else 0.0
    return [(low, low + thickness)]


def _unfit(hole: Hole, profile: Profile) -> str | None:
    """Why the line makes no hole of this kind, wherever it lies."""
    if hole.kind != "plain":
        return f"the line has no tool for a {hole.kind.replace('_', '-hand ')}"
    if hole.diameter < SMALLEST_DRILL:
        return f"the smallest drill is {SMALLEST_DRILL:g} mm"
    if 0 < hole.depth < (profile.web if hole.face in "vh" else profile.flange):
        return "the line drills through holes only"
    if profile.code == "L" and hole.face == "o":
        return "an angle has no face o"
    return None


def _obstacle(hole: Hole, profile: Profile, blank: Blank) -> str | None:
    """Why the line does not drill a hole, apart from other holes."""
    radius, on_web = hole.diameter / 2 - _SAME, hole.face in "vh"
    if reason := _unfit(hole, profile):
        return reason
    if not radius <= hole.y <= profile.span(hole.face) - radius:
        return "it breaks out of the side of its face"
    far_flange = profile.height - (0.0 if profile.code == "L" else profile.flange)
    if on_web and profile.code != "M" and not profile.flange + radius <= hole.y <= far_flange - radius:
        return "a flange is in the drill's way"
    if any(low <= hole.y - radius and hole.y + radius <= high for low, high in _walls_behind(profile, hole.face)):
        return "it has no exit, since it runs along the inside of a wall"
    levels = (hole.y,) if on_web else (0.0, profile.flange) if hole.face == "u" else (far_flange, profile.height)
    for cut, inward in ((blank.start, 1), (blank.end, -1)):
        slant = cos(radians(cut.angle)) if on_web else 1.0
        if any(inward * (hole.x - cut.x_at(level)) * slant < radius for level in levels):
            return "it breaks out of the end of the piece"
    return None
