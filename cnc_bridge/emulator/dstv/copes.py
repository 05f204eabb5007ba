"""Compares the AK contours with a bar between two cuts, and lists where they depart from it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cnc_bridge.emulator.dstv.cuts import SAME_BEVEL, End, EndCut
from cnc_bridge.emulator.dstv.leftovers import Leftover, place, plate_of
from cnc_bridge.emulator.dstv.lines import figure
from cnc_bridge.emulator.dstv.mitres import Outline
from cnc_bridge.emulator.dstv.outline import SIDE_TOLERANCE, TOLERANCE, Edge, Place, q_range, x_range
from cnc_bridge.emulator.dstv.part import FLANGE_FACES, WEB_FACES, Part, Profile

# The sides of a face, anticlockwise.
_LOW, _END, _HIGH, _START = range(4)


@dataclass(frozen=True)
class Bar:
    profile: Profile
    ends: tuple[End, End]
    cuts: tuple[EndCut, EndCut]

    def facing(self, edge: Edge) -> tuple[End, EndCut]:
        index = int(self.ends[1].faces(edge))
        return self.ends[index], self.cuts[index]

    def sides_at(self, face: str, point: Place) -> set[int]:
        x, q = point
        sides = {side for side, at in ((_LOW, 0.0), (_HIGH, self.profile.span(face))) if abs(q - at) <= SIDE_TOLERANCE}
        for side, end, cut in zip((_START, _END), self.ends, self.cuts, strict=True):
            least, most = (end.beyond(cut, point),) * 2 if face in WEB_FACES else end.flange_band(cut, face, x)
            if least <= TOLERANCE and most >= -TOLERANCE:
                sides.add(side)
        return sides

    def has_edge(self, face: str, edge: Edge) -> bool:
        return edge.straight and bool(self.sides_at(face, edge.start) & self.sides_at(face, edge.end))

    def corner_after(self, face: str, side: int) -> float:
        """The x of the corner that ends a side."""
        index = int(side in (_LOW, _END))
        end, cut = self.ends[index], self.cuts[index]
        if face in WEB_FACES:
            return cut.x_at(self.profile.height if side in (_END, _HIGH) else 0.0)
        return -end.outward * end.flange_band(cut, face, 0.0)[0]

    def crosses(self, face: str, edge: Edge) -> bool:
        """Whether one straight edge runs from one long side of the face to the other."""
        sides = self.sides_at(face, edge.start) | self.sides_at(face, edge.end)
        return edge.straight and edge.rise != 0 and sides >= {_LOW, _HIGH}


def contour_leftovers(part: Part, bar: Bar, outlines: Sequence[Outline]) -> Iterator[tuple[Leftover, End | None]]:
    """Each leftover, and for a mitre or a flange mitre the end that it lies at."""
    skews = {
        bar.facing(edge)[0]: (outline.face, edge)
        for outline in outlines
        if outline.face in FLANGE_FACES
        for edge in outline.edges
        if _is_skew(bar, outline.face, edge)
    }
    pieces = Counter(face for face, _ in {(o.face, x_range(o.edges)) for o in outlines})
    first_face: dict[tuple[str, frozenset[object]], str] = {}
    for outline in outlines:
        face = outline.face
        # Bevels change their sign with the side that they are seen from.
        shape = frozenset(
            (edge.start, edge.end, edge.radius, *(abs(bevel.angle) for bevel in edge.bevels)) for edge in outline.edges
        )
        if first_face.setdefault((plate_of(part, face), shape), face) == face:
            yield from _departures(bar, outline, skews, alone=pieces[face] == 1)


def _departures(
    bar: Bar, outline: Outline, skews: dict[End, tuple[str, Edge]], alone: bool
) -> Iterator[tuple[Leftover, End | None]]:
    face = outline.face
    runs = _runs(bar, outline)
    places = [place(*(_removed_range(bar, face, run) if alone else x_range(run))) for run in runs]
    sharing = Counter(places)
    for run, along in zip(runs, places, strict=True):
        edge, line = run[0], min(edge.line for edge in run)
        where = f"on face {face} at {along}" + (f", {place(*q_range(run), 'q')}" if sharing[along] > 1 else "")
        if len(run) == 1 and _follows_flange_mitre(bar, face, edge, skews):
            continue
        if len(run) == 1 and _is_skew(bar, face, edge):
            kind = "mitre" if face in WEB_FACES else "flange_mitre"
            message = f"{kind.replace('_', ' ')} of {figure(edge.angle)} degrees {where}"
            yield Leftover(kind, message, line), bar.facing(edge)[0]
        else:
            yield Leftover("cope", f"cope {where}", line), None
    if not runs:
        for notch in outline.contour.notches:
            if notch.radius:
                yield Leftover("cope", f"notch on face {face} at x {figure(notch.x)}", notch.line), None
    for edge in outline.edges:
        if edge.bevels and not _is_slope_of_a_cut(bar, face, edge, skews):
            angles = " and ".join(figure(bevel.angle) for bevel in edge.bevels)
            where = f"{place(*x_range([edge]))}, {place(*q_range([edge]), 'q')}"
            yield Leftover("bevel", f"bevel of {angles} degrees on face {face} at {where}", edge.line), None


def _runs(bar: Bar, outline: Outline) -> list[list[Edge]]:
    """The stretches of a contour from where it leaves the bar's sides to where it next touches them."""
    face, edges = outline.face, outline.edges
    first = next((index for index, edge in enumerate(edges) if bar.sides_at(face, edge.start)), 0)
    runs: list[list[Edge]] = []
    for edge in edges[first:] + edges[:first]:
        if bar.has_edge(face, edge):
            continue
        if not runs or bar.sides_at(face, edge.start):
            runs.append([])
        runs[-1].append(edge)
    return runs


def _removed_range(bar: Bar, face: str, run: list[Edge]) -> tuple[float, float]:
    """The x range of what a run takes off: its own, and that of the corners it passes by."""
    ways = [
        [(left + step) % 4 for step in range((joined - left) % 4)]
        for left in sorted(bar.sides_at(face, run[0].start))
        for joined in sorted(bar.sides_at(face, run[-1].end))
    ]
    passed = min(ways, key=len) if ways else [_LOW, _END, _HIGH, _START]
    xs = [*x_range(run), *(bar.corner_after(face, side) for side in passed)]
    return min(xs), max(xs)


def _is_skew(bar: Bar, face: str, edge: Edge) -> bool:
    return abs(edge.end[0] - edge.start[0]) > TOLERANCE and bar.crosses(face, edge) and not bar.has_edge(face, edge)


def _follows_flange_mitre(bar: Bar, face: str, edge: Edge, skews: dict[End, tuple[str, Edge]]) -> bool:
    """Whether the web's edge is merely where a flange mitre, which is listed itself, passes through it."""
    end, cut = bar.facing(edge)
    if face not in WEB_FACES or end not in skews or not bar.crosses(face, edge):
        return False
    flange_face, skew = skews[end]
    slope = (skew.end[0] - skew.start[0]) / skew.rise
    xs = [skew.start[0] + slope * (z - skew.start[1]) for z in _web_surfaces(bar.profile, face)]
    depths = [end.flange_band(cut, flange_face, x)[0] for x in xs]
    return all(min(depths) - TOLERANCE <= end.beyond(cut, p) <= max(depths) + TOLERANCE for p in (edge.start, edge.end))


def _is_slope_of_a_cut(bar: Bar, face: str, edge: Edge, skews: dict[End, tuple[str, Edge]]) -> bool:
    end, cut = bar.facing(edge)
    if not end.faces(edge):
        return False
    if face in FLANGE_FACES:
        return (bar.has_edge(face, edge) or _is_skew(bar, face, edge)) and end.explains_bevel(cut, face, edge)
    if len(edge.bevels) > 1 or not _follows_flange_mitre(bar, face, edge, skews):
        return False
    bevel = edge.bevels[0]
    # Face v is seen from the largest Z, face h from the other side.
    expected = skews[end][1].angle * end.outward * (1 if face == "v" else -1)
    whole = bevel.distance <= TOLERANCE or bevel.distance >= bar.profile.web - TOLERANCE
    return whole and abs(bevel.angle - expected) <= SAME_BEVEL


def _web_surfaces(profile: Profile, face: str) -> tuple[float, float]:
    """The Z of both sides of the web."""
    if profile.code == "I":
        return (profile.width - profile.web) / 2, (profile.width + profile.web) / 2
    if profile.code == "M" and face == "v":
        return profile.width - profile.web, profile.width
    return 0.0, profile.web
