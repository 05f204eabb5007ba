"""Finds the web mitre that a file orders at one end, if one upright cut can make it without harm to the part."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

from cnc_bridge.emulator.dstv.cuts import End, EndCut, corners_of, gap_between, same_angle
from cnc_bridge.emulator.dstv.outline import TOLERANCE, Edge
from cnc_bridge.emulator.dstv.part import FLANGE_FACES, WEB_FACES, Contour, Part, PlaneCut

_CANDIDATES = 8  # only the tallest edges are tried, which keeps the cost linear
_ROUNDING = 0.011  # of the difference between two coordinates given to 0.01


@dataclass(frozen=True)
class Outline:
    """A sound AK contour with its edges."""

    contour: Contour
    edges: list[Edge]

    @property
    def face(self) -> str:
        return self.contour.face


@dataclass(frozen=True)
class Mitre:
    cut: EndCut
    line: int


def mitre_of(part: Part, end: End, outlines: Sequence[Outline]) -> Mitre | None:
    """The web contour decides where there is one; else a plane cut; else the header."""
    planes = [plane for plane in part.plane_cuts if end.is_cut_by(plane)]
    if any(outline.face in WEB_FACES for outline in outlines):
        return _from_contours(end, outlines, planes)
    mitre = _from_planes(end, planes) if planes else _from_header(part, end)
    return mitre if mitre and _flange_overhang(end, mitre.cut, outlines) <= TOLERANCE else None


def material_beyond(end: End, outlines: Sequence[Outline]) -> float:
    """How far the contours reach beyond the part's length."""
    return max((end.web_overhang(end.square, edge) for o in outlines for edge in o.edges), default=0.0)


def _from_header(part: Part, end: End) -> Mitre | None:
    # A longer saw length says that a tip is missing, but not which, so the cut has no known place.
    if not end.web_angle or (part.saw_length or 0.0) > part.length + TOLERANCE:
        return None
    # With a flange mitre too, the cuts touch the end at one corner, which an angle section may not have.
    web, flange = (math.tan(math.radians(angle)) for angle in (end.web_angle, end.flange_angle))
    reach = {(y, z): -end.outward * (y * web + z * flange) for y, z in corners_of(part.profile)}
    cut = end.mitre(end.web_angle)
    furthest = max(reach.values())
    overhang = max(end.beyond(cut, (end.x + end.outward * (far - furthest), y)) for (y, _), far in reach.items())
    return Mitre(cut, end.web_line) if overhang <= TOLERANCE else None


def _from_planes(end: End, planes: Sequence[PlaneCut]) -> Mitre | None:
    height = end.profile.height
    for plane in planes:
        angle = _web_angle(plane)
        if same_angle(angle, 0.0, height) or (end.web_angle and not same_angle(angle, end.web_angle, height)):
            continue
        cut = end.mitre(end.web_angle or _roundest(angle, height))
        if abs(max(end.plane_overhangs(cut, plane))) <= TOLERANCE:
            return Mitre(cut, plane.line)
    return None


def _from_contours(end: End, outlines: Sequence[Outline], planes: Sequence[PlaneCut]) -> Mitre | None:
    mitre = _end_edge(end, [outline for outline in outlines if outline.face in WEB_FACES])
    if not mitre or material_beyond(end, outlines) < -TOLERANCE:
        return None
    height, cut = end.profile.height, mitre.cut
    faces = {outline.face for outline in outlines}
    if not faces >= ({"u"} if end.profile.code == "L" else set(FLANGE_FACES)):
        # A flange without a contour follows the web, unless it has a skew of its own.
        if end.flange_angle or any(abs(plane.normal[2]) > 1e-4 for plane in planes):
            return None
        # One wall of a tube says nothing about the other.
        stated = [end.web_angle, *(_web_angle(plane) for plane in planes)]
        one_wall = end.profile.code == "M" and not faces >= set(WEB_FACES)
        if one_wall and not any(same_angle(angle, cut.angle, height) for angle in stated):
            return None
    overhang = _flange_overhang(end, cut, outlines)
    if overhang > TOLERANCE:
        cut = end.moved(cut, overhang)
    if end.tip(cut) <= TOLERANCE:
        return Mitre(end.mitre(cut.angle), mitre.line)
    return mitre if overhang <= TOLERANCE else None


def _end_edge(end: End, webs: Sequence[Outline]) -> Mitre | None:
    """The skew line that carries the end of the web and has all of the web behind it."""
    height = end.profile.height
    facing = [[edge for edge in web.edges if end.faces(edge) and edge.straight] for web in webs]

    def edges_on(cut: EndCut) -> list[Edge]:
        on_each = (
            [edge for edge in edges if all(abs(end.beyond(cut, p)) <= TOLERANCE for p in (edge.start, edge.end))]
            for edges in facing
        )
        return max(on_each, key=_cover)

    found: list[tuple[Mitre, float]] = []
    for tall in heapq.nlargest(_CANDIDATES, (edge for edges in facing for edge in edges), key=lambda e: abs(e.rise)):
        if not (edges := edges_on(_through(tall.start, tall.angle))):
            continue
        places = [place for edge in edges for place in (edge.start, edge.end)]
        whole = Edge(min(places, key=lambda p: p[1]), max(places, key=lambda p: p[1]), 0.0, (), tall.line)
        angle = 0.0 if abs(whole.end[0] - whole.start[0]) <= TOLERANCE else _refined(whole, end.web_angle)
        cut = _through(whole.start, angle)
        overhang = max(end.web_overhang(cut, edge) for web in webs for edge in web.edges)
        if overhang <= TOLERANCE:
            found.append((Mitre(end.moved(cut, overhang), tall.line), _cover(edges)))

    for mitre, cover in found:
        if mitre.cut.angle and same_angle(mitre.cut.angle, end.web_angle, cover):
            return mitre
    if not found:
        return None
    # Without the header's word, a short skew edge is a snipped corner, and one of two is half of a point.
    best, cover = max(found, key=lambda pair: pair[1])
    alone = all(same_angle(mitre.cut.angle, best.cut.angle, cover) for mitre, _ in found)
    return best if best.cut.angle and cover > height / (4 if alone else 2) + TOLERANCE else None


def _flange_overhang(end: End, cut: EndCut, outlines: Sequence[Outline]) -> float:
    flanges = (outline for outline in outlines if outline.face in FLANGE_FACES)
    return max((end.flange_overhang(cut, o.face, edge) for o in flanges for edge in o.edges), default=0.0)


def _cover(edges: Sequence[Edge]) -> float:
    return sum(abs(edge.rise) for edge in edges)


def _through(place: tuple[float, float], angle: float) -> EndCut:
    return EndCut(place[0] + place[1] * math.tan(math.radians(angle)), angle)


def _web_angle(plane: PlaneCut) -> float:
    return math.degrees(math.atan(plane.normal[1] / plane.normal[0]))


def _refined(edge: Edge, header_angle: float) -> float:
    """The header's angle where it describes this edge: it has more digits than two rounded points give."""
    if gap_between(edge.angle, header_angle, edge.rise) <= 2 * _ROUNDING:
        return header_angle
    return _roundest(edge.angle, edge.rise)


def _roundest(angle: float, span: float) -> float:
    """22.5 rather than 22.4993, where the file's digits cannot tell the two apart."""
    rounded = (round(angle, digits) for digits in range(4))
    return next((other for other in rounded if gap_between(angle, other, span) <= _ROUNDING), angle)
