"""A piece drawn face by face, and its holes' deviations as on a target. Lengths are mm, or units of the drawing."""

from collections.abc import Iterator, Sequence
from math import cos, hypot, radians, sin

from plantsim.report.markup import Content, Html, html, number, tag
from plantsim.report.notes import HoleNote, Opening, PieceNote

_WIDTH, _LEFT, _RIGHT = 900, 74, 24
_LOWEST, _HIGHEST = 46.0, 130.0  # of the web in the drawing
_ABOVE, _BELOW = 18, 6  # each face
_SMALLEST = 3.0  # radius of a hole in the drawing
_LABELLED = 60  # holes of a face, up to which the right ones have their numbers too
_FACES = {"o": "flange o", "v": "web v", "h": "web h", "u": "flange u"}

Numbered = Sequence[tuple[int, HoleNote]]


def state_of(hole: HoleNote) -> str:
    if hole.ordered is None:
        return "stray"
    if hole.faults:
        return "wrong" if hole.found else "missing"
    return "right" if hole.found else "within" if hole.undertaken else "left"


def faces(piece: PieceNote, holes: Numbered, name: str) -> Html:
    low, high = min(piece.start), max(piece.end)
    found = [hole.found.x for _, hole in holes if hole.found]
    first = min([low, *found])
    length = max(max([high, *found]) - first, 1.0)
    along = min((_WIDTH - _LEFT - _RIGHT) / length, _HIGHEST / max(piece.height, 1.0))
    across = max(along, _LOWEST / max(piece.height, 1.0))
    used = {hole.face for _, hole in holes} | ({"v", "u"} if piece.code == "L" else {"o", "v", "u"})
    drawn, top = [], 0.0
    for name_of_face in filter(used.__contains__, _FACES):
        face = _Face(piece, name_of_face, _LEFT - first * along, top + _ABOVE, along, across)
        drawn.append(face.drawn([each for each in holes if each[1].face == name_of_face]))
        top = face.bottom + _BELOW
    left, right = (_LEFT + (x - first) * along for x in (low, high))
    stretch = f"; widths are drawn {across / along:.1f} times as large" if across > 1.05 * along else ""
    dimension = (
        tag("path.thin", d=f"M{left:.1f} {top:.1f}v12m0 -6H{right:.1f}m0 -6v12"),
        tag("text", f"x from {number(low)} to {number(high)} mm{stretch}", x=left, y=top + 25),
    )
    label = f"The faces of {name}"
    return tag("svg.faces", drawn, dimension, viewBox=f"0 0 {_WIDTH} {top + 31:.0f}", role="img", aria_label=label)


class _Face:
    def __init__(self, piece: PieceNote, name: str, left: float, top: float, along: float, across: float) -> None:
        self._piece, self._name, self._left, self._top = piece, name, left, top
        self._along, self._across = along, across
        self._span = piece.height if name in "vh" else piece.width
        self.bottom = top + self._span * across

    def _point(self, x: float, y: float) -> tuple[float, float]:
        return round(self._left + x * self._along, 1), round(self.bottom - y * self._across, 1)

    def _path(self, *corners: tuple[float, float]) -> str:
        return "M" + "L".join("{} {}".format(*self._point(*corner)) for corner in corners)

    def drawn(self, holes: Numbered) -> Html:
        piece, span = self._piece, self._span
        lower, upper = {"o": (1, 1), "u": (0, 0)}.get(self._name, (0, 1))
        outline = (piece.start[lower], 0), (piece.end[lower], 0), (piece.end[upper], span), (piece.start[upper], span)

        def edge(y: float) -> str:
            return self._path(
                *((x[lower] + (x[upper] - x[lower]) * y / (span or 1), y) for x in (piece.start, piece.end))
            )

        cuts = zip(piece.end_errors, ((outline[0], outline[3]), (outline[1], outline[2])), strict=True)
        flaws = "".join(self._path((x, 0), (x, span)) for x in _further_flaws(piece))
        return html(
            tag("text.face", _FACES[self._name], x=0, y=(self._top + self.bottom) / 2 + 4),
            tag("path.steel", d=self._path(*outline) + "z"),
            tag("path.wall", d="".join(map(edge, self._walls()))),
            (tag("path.bad-cut", d=self._path(*cut)) for error, cut in cuts if abs(error) > piece.end_tolerance),
            tag("path.flaw", d=Html(flaws)) if flaws else None,
            (self._hole(k, hole) for k, hole in holes),
            self._labels(holes),
        )

    def _walls(self) -> list[float]:
        """The y of each side of the walls that stand edge-on to this face."""
        piece, span, on_web = self._piece, self._span, self._name in "vh"
        thickness = piece.flange if on_web else piece.web
        if piece.code == "M" or (on_web and piece.code != "L"):
            return [thickness, span - thickness]
        return [(span - thickness) / 2, (span + thickness) / 2] if piece.code == "I" else [thickness]

    def _hole(self, k: int, hole: HoleNote) -> Html:
        state, shapes = state_of(hole), []
        if hole.ordered and state != "right":
            shapes.append(self._opening("ordered", hole.ordered))
        if hole.found:
            shapes.append(self._opening("found", hole.found))
        if hole.ordered and hole.found and state == "wrong":
            shapes.append(tag("path.shift", d=self._path(*((each.x, each.y) for each in (hole.ordered, hole.found)))))
        if (place := hole.found or hole.ordered) and state in _SIGNS:
            shapes.append(sign(state, *self._point(place.x, place.y)))
        return tag(f"g.{state}", tag("title", f"{k}: {', '.join(hole.faults) or state}"), shapes)

    def _opening(self, kind: str, opening: Opening) -> Html:
        radius = round(max(opening.diameter / 2 * self._along, _SMALLEST), 1)
        if not opening.slot:
            x, y = self._point(opening.x, opening.y)
            return tag(f"circle.{kind}", cx=x, cy=y, r=radius)
        width, height, angle = opening.slot
        c, s = cos(radians(angle)), sin(radians(angle))
        corners = ((0.0, 0.0), (width, 0.0), (width, height), (0.0, height))
        path = self._path(*((opening.x + a * c - b * s, opening.y + a * s + b * c) for a, b in corners)) + "z"
        return html(
            tag(f"path.rim.{kind}", d=path, stroke_width=2 * radius + 1.2),
            tag("path.core", d=path, stroke_width=2 * radius - 1.2),
        )

    def _labels(self, holes: Numbered) -> Iterator[Html]:
        """Above the face. Holes that lie close together along it share one."""
        groups: list[tuple[float, list[int], list[bool]]] = []
        for k, hole in holes:
            bad, place = state_of(hole) in _SIGNS, hole.ordered or hole.found
            if place and (bad or len(holes) <= _LABELLED):
                x = self._point(place.x, 0)[0]
                if not groups or x - groups[-1][0] > 40:
                    groups.append((x, [], []))
                groups[-1][1].append(k)
                groups[-1][2].append(bad)
        for x, numbers, bads in groups:
            text = str(numbers[0]) + (f"\N{EN DASH}{numbers[-1]}" if numbers[1:] else "")
            yield tag("text.bad" if any(bads) else "text", text, x=x - 4, y=self._top - 4)


_SIGNS = {
    "wrong": "m-7.5 -7.5h15v15h-15z",
    "missing": "m-6 -6l12 12m0 -12l-12 12",
    "stray": "m0 -10l10 10l-10 10l-10 -10z",
}


def _further_flaws(piece: PieceNote) -> Iterator[float]:
    """To the gauge, a hole that nobody ordered is a stray cut too. It has a sign of its own, on the right face."""
    strays = [hole.found for hole in piece.holes if hole.found and not hole.ordered][:_LABELLED]
    return (x for _, x in piece.flaws[:_LABELLED] if all(abs(x - each.x) > each.diameter / 4 for each in strays))


def sign(state: str, x: float, y: float) -> Html:
    return tag("path.sign", d=f"M{x:.1f} {y:.1f}{_SIGNS[state]}")


def legend() -> Html:
    def entry(state: str, kind: str, text: str) -> Html:
        shapes = tag(f"circle.{kind}", r=4), sign(state, 0, 0) if state in _SIGNS else None
        return tag("span", tag("svg", tag(f"g.{state}", shapes), viewBox="-12 -12 24 24"), text)

    def line(kind: str, text: str) -> Html:
        return tag("span", tag("svg", tag(f"path.{kind}", d="M0 -10v20"), viewBox="-12 -12 24 24"), text)

    return tag(
        "p.legend",
        entry("right", "found", "in tolerance"),
        entry("wrong", "found", "out of tolerance"),
        entry("missing", "ordered", "missing"),
        entry("stray", "found", "not ordered"),
        entry("left", "ordered", "not made by this line"),
        line("bad-cut", "end out of tolerance"),
        line("flaw", "stray cut, or hole not through"),
    )


def target(piece: PieceNote, holes: Numbered) -> Html | None:
    """Each hole's deviation along and across its face, about the circle of the tolerance."""
    shifts = [
        (hole.found.x - hole.ordered.x, hole.found.y - hole.ordered.y, state_of(hole))
        for _, hole in holes
        if hole.found and hole.ordered
    ]
    if not shifts:
        return None
    reach = max(1.25 * piece.hole_tolerance, *(hypot(x, y) for x, y, _ in shifts), 1e-6)
    scale = 58 / reach
    dots: list[Content] = [
        tag(f"g.{state}", tag("circle.dot", cx=x, cy=y, r=2.5), sign(state, x, y) if state in _SIGNS else None)
        for x, y, state in dict.fromkeys((round(x * scale), round(-y * scale), state) for x, y, state in shifts)
    ]
    drawn = (
        tag("circle.allowed", r=piece.hole_tolerance * scale),
        tag("path.thin", d="M-68 0h136M0 -68v136"),
        tag("text", "+x", x=54, y=14),
        tag("text", "+y", x=10, y=-58),
    )
    picture = tag("svg", drawn, dots, viewBox="-70 -70 140 140", role="img", aria_label="The holes' deviations")
    return tag(
        "figure.target", picture, tag("figcaption", f"Hole deviations; the circle is {piece.hole_tolerance:g} mm")
    )
