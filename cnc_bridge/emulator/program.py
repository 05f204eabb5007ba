"""The stops that a bar makes on its way through the line, and the work at each."""

from dataclasses import dataclass
from math import cos, radians

from cnc_bridge.emulator.dstv import EndCut, Hole, Profile
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.nesting import StockBar
from cnc_bridge.emulator.pieces import wall_of

APPROACH = 3.0  # mm before the material at which a tool slows to its feed, and that it runs on behind


@dataclass(frozen=True)
class Bore:
    """One plunge of one drill, in the positions of that drill's own axes."""

    drill: str  # v from above, u or o from the sides
    cross: float
    diameter: float
    start: float
    end: float
    near_flange: bool = False  # a side drill could meet this one


@dataclass(frozen=True)
class Drilling:
    lead: float  # where the bar's leading end stands, on the line
    bores: tuple[Bore, ...]


@dataclass(frozen=True)
class Sawing:
    lead: float
    angle: float
    feed: float
    short: bool  # whether what it cuts off must be lifted away


@dataclass(frozen=True)
class Program:
    bar: StockBar
    stops: tuple[Drilling | Sawing, ...]
    short_remnant: bool
    pressure: float  # the share of the clamps' full force; light sections get less


def program_for(bar: StockBar, line: LineData) -> Program:
    """The bar only ever moves forward. Holes are upstream of the saw, so each is made before its piece is cut off."""
    profile = bar.profile
    by_place: dict[float, dict[Bore, None]] = {}
    for piece, offset in bar.pieces:
        for hole in piece.holes:
            by_place.setdefault(round(offset + hole.x, 3), {})[_bore(hole, profile)] = None
    stops: list[Drilling | Sawing] = [
        # Highest first, so that a tube's upper wall is open before its lower one is drilled.
        Drilling(line.drill_x - x, tuple(sorted(bores, key=lambda bore: (-bore.end, bore.cross))))
        for x, bores in by_place.items()
    ]

    def is_short(start: EndCut, end: EndCut) -> bool:
        return min(end.x_at(q) - start.x_at(q) for q in (0.0, profile.height)) < line.short_piece

    for before, cut in zip((EndCut(0.0, 0.0), *bar.cuts), bar.cuts, strict=False):
        seconds = _area(profile) / cos(radians(cut.angle)) / line.saw_rate
        stops.append(Sawing(-cut.x, cut.angle, min(profile.width / seconds, line.max_saw_feed), is_short(before, cut)))
    stops.sort(key=lambda stop: -stop.lead)
    pressure = min(max(_area(profile) / line.full_pressure_area, line.min_pressure), 1.0)
    return Program(bar, tuple(stops), is_short(bar.cuts[-1], EndCut(bar.length, 0.0)), pressure)


def _area(profile: Profile) -> float:
    flanges, webs = (1 if profile.code == "L" else 2), (2 if profile.code == "M" else 1)
    return flanges * profile.width * profile.flange + webs * (profile.height - flanges * profile.flange) * profile.web


def _bore(hole: Hole, profile: Profile) -> Bore:
    """A drill goes on through a root fillet that the hole runs into, but stops short of a tube's opposite wall."""
    wall, radius = wall_of(profile, hole.face), hole.diameter / 2
    fillet = 0.0 if profile.code == "M" else profile.radius
    web_low = (profile.width - profile.web) / 2 if profile.code == "I" else 0.0
    if wall in "uo":
        from_web = abs(hole.y - web_low - profile.web / 2) - profile.web / 2 - radius
        behind = min(APPROACH + (fillet if 0 <= from_web < fillet else 0.0), (profile.height - 2 * profile.flange) / 2)
        face = profile.height if wall == "o" else 0.0
        return Bore(wall, hole.y, hole.diameter, face + APPROACH, face - profile.flange - max(behind, 0.5))
    from_flange = min(hole.y, profile.height - hole.y) - profile.flange - radius
    above = fillet if from_flange < fillet else 0.0
    below = APPROACH + (above if profile.code == "I" else 0.0)
    if profile.code == "M" and wall == "v":
        web_low, below = profile.width - profile.web, min(APPROACH, (profile.width - 2 * profile.web) / 2)
    near_flange = from_flange < fillet + 2 * APPROACH
    return Bore("v", hole.y, hole.diameter, web_low + profile.web + above + APPROACH, web_low - below, near_flange)
