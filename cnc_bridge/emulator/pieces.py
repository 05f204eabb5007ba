"""What a drill-saw line undertakes of an ordered part, and what it leaves."""

from collections import defaultdict
from dataclasses import dataclass
from math import cos, hypot, radians

from cnc_bridge.emulator.dstv import BAR_CODES, Blank, Hole, Part, Profile, blank_of
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.errors import InputError

SMALLEST_DRILL = 0.5
_SAME = 0.011  # mm; files give two decimals
_NAMES = {"B": "a plate", "RO": "a round tube", "RU": "a round bar", "C": "a C section", "T": "a T section"}


@dataclass(frozen=True, eq=False)
class Piece:
    part: Part
    blank: Blank
    holes: tuple[Hole, ...]  # those that the line drills
    not_made: tuple[str, ...]

    def extent(self) -> tuple[float, float]:
        """The blank's smallest and largest x."""
        edges = (0.0, self.part.profile.height)
        return min(map(self.blank.start.x_at, edges)), max(map(self.blank.end.x_at, edges))


def wall_of(profile: Profile, face: str) -> str:
    """Faces v and h of an open section are the two sides of one web."""
    return "v" if face == "h" and profile.code != "M" else face


def plan_piece(part: Part, line: LineData) -> Piece:
    """Raises InputError for a part that the line cannot take at all."""
    if cause := _refusal(part, line):
        raise InputError(f"piece {part.piece} ({part.profile.name}) is refused: {cause}", part.path)
    blank = blank_of(part, line.max_mitre)
    left = [(leftover.line, leftover.message) for leftover in blank.leftovers]
    reasons = {hole: _obstacle(hole, part.profile, blank) for hole in part.holes}
    by_place: defaultdict[tuple[str, int], list[Hole]] = defaultdict(list)
    for hole in part.holes:
        if not reasons[hole]:
            by_place[wall_of(part.profile, hole.face), round(hole.x)].append(hole)

    def around(hole: Hole, wall: str) -> list[Hole]:
        return [other for step in (-1, 0, 1) for other in by_place[wall, round(hole.x) + step]]

    holes = []
    for hole in part.holes:
        reason, wall = reasons[hole], wall_of(part.profile, hole.face)
        if not reason and any(_covers(other, hole) and not _covers(hole, other) for other in around(hole, wall)):
            reason = "it lies inside a larger hole"
        if not reason and wall == "h" and not any(_covers(other, hole) for other in around(hole, "v")):
            reason = "the drill cannot reach a tube's lower wall, except through a hole above it"
        if reason:
            left.append(
                (hole.line, f"hole of {hole.diameter:g} on face {hole.face} at x {hole.x:g}, y {hole.y:g}: {reason}")
            )
        else:
            holes.append(hole)
    return Piece(part, blank, tuple(holes), tuple(message for _, message in sorted(left, key=lambda entry: entry[0])))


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
    return None


def _obstacle(hole: Hole, profile: Profile, blank: Blank) -> str | None:
    """Why the line does not drill a hole, apart from other holes."""
    radius, on_web = hole.diameter / 2 - _SAME, hole.face in "vh"
    if hole.kind != "plain":
        return f"the line has no tool for a {hole.kind.replace('_', '-hand ')}"
    if hole.slot:
        return "the line has no tool for a slot"
    if hole.diameter < SMALLEST_DRILL:
        return f"the smallest drill is {SMALLEST_DRILL:g} mm"
    if 0 < hole.depth < (profile.web if on_web else profile.flange):
        return "the line drills through holes only"
    if profile.code == "L" and hole.face == "o":
        return "an angle has no face o"
    if not radius <= hole.y <= profile.span(hole.face) - radius:
        return "it breaks out of the side of its face"
    far_flange = profile.height - (0.0 if profile.code == "L" else profile.flange)
    if on_web and profile.code != "M" and not profile.flange + radius <= hole.y <= far_flange - radius:
        return "a flange is in the drill's way"
    levels = (hole.y,) if on_web else (0.0, profile.flange) if hole.face == "u" else (far_flange, profile.height)
    for cut, inward in ((blank.start, 1), (blank.end, -1)):
        slant = cos(radians(cut.angle)) if on_web else 1.0
        if any(inward * (hole.x - cut.x_at(level)) * slant < radius for level in levels):
            return "it breaks out of the end of the piece"
    return None
