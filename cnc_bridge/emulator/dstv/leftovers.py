"""What a file orders apart from the shape of its faces, none of which a saw or a BO hole makes."""

from collections.abc import Iterator
from dataclasses import dataclass

from cnc_bridge.emulator.dstv.lines import figure, quoted
from cnc_bridge.emulator.dstv.outline import edges_of, q_range, x_range
from cnc_bridge.emulator.dstv.part import WEB_FACES, Part

_PLANE_WORK = {"B": "holes", "S": "text", "A": "contour", "I": "opening", "P": "powder marks", "K": "punch marks"}


@dataclass(frozen=True)
class Leftover:
    kind: str
    message: str
    line: int


def place(low: float, high: float, axis: str = "x") -> str:
    return f"{axis} {figure(low)}" if figure(low) == figure(high) else f"{axis} {figure(low)} to {figure(high)}"


def plate_of(part: Part, face: str) -> str:
    """The same name for v and h where they are two sides of one web, which a file may describe twice."""
    return "v" if face in WEB_FACES and part.profile.code != "M" else face


def other_leftovers(part: Part) -> Iterator[Leftover]:
    yield from _openings(part)
    for mark in part.marks:
        what = f"text {quoted(mark.text)}" if mark.kind == "text" else f"{mark.kind} mark"
        xs = [x for x, _ in mark.points]
        yield Leftover("mark", f"{what} on face {mark.face} at {place(min(xs), max(xs))}", mark.line)
    for bend in part.bends:
        if bend.angle:
            (x1, _), (x2, _) = bend.axis
            where = place(min(x1, x2), max(x1, x2))
            yield Leftover("bend", f"bend of {figure(bend.angle)} degrees at {where}", bend.line)
    for camber in part.cambers:
        if camber.rise:
            message = f"camber of {figure(camber.rise)} on face {camber.face} at x {figure(camber.x)}"
            yield Leftover("camber", message, camber.line)
    for block in part.other_blocks:
        if block.kind == "plane":
            yield Leftover("plane", f"{_PLANE_WORK[block.code[0]]} on plane E{block.code[1]}", block.line)
        elif block.kind == "section":
            yield Leftover("section", "a section of its own (PR) in place of the header's", block.line)
        else:
            yield Leftover("block", f"unknown block {block.code}", block.line)


def _openings(part: Part) -> Iterator[Leftover]:
    first_face: dict[tuple[str, str], str] = {}
    for contour in part.openings:
        edges = edges_of(contour)
        where = f" at {place(*x_range(edges))}, {place(*q_range(edges), 'q')}" if edges else ""
        if first_face.setdefault((plate_of(part, contour.face), where), contour.face) == contour.face:
            yield Leftover("opening", f"opening on face {contour.face}{where}", contour.line)
