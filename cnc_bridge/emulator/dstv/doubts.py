"""Warnings about a part that can be read but looks wrong."""

from collections.abc import Iterator
from dataclasses import replace

from cnc_bridge.emulator.dstv.lines import figure
from cnc_bridge.emulator.dstv.outline import SIDE_TOLERANCE, TOLERANCE, edges_of, flaw_of, q_range, x_range
from cnc_bridge.emulator.dstv.part import BAR_CODES, Hole, Part


def doubts_about(part: Part) -> Iterator[str]:
    yield from _about_contours(part)
    for block in part.other_blocks:
        if block.kind == "unknown":
            yield f"line {block.line}: block {block.code} is unknown; its lines are skipped"
    yield from _about_holes(part)


def _about_holes(part: Part) -> Iterator[str]:
    seen: dict[Hole, int] = {}
    for hole in part.holes:
        first = seen.setdefault(replace(hole, line=0, reference=""), hole.line)
        if first != hole.line:
            yield f"line {hole.line}: this hole repeats the one in line {first}"
        if not hole.diameter and not hole.slot and hole.kind != "mark":
            yield f"line {hole.line}: this hole has a diameter of 0"
        # Plates are exempt: real ones are centred on x = 0, or have their length along q.
        inside = 0 <= hole.x <= part.length and 0 <= hole.y <= part.profile.span(hole.face)
        if not inside and part.profile.code in BAR_CODES:
            yield f"line {hole.line}: the centre of this hole lies outside face {hole.face}"


def _about_contours(part: Part) -> Iterator[str]:
    for contour in part.openings:
        if flaw := flaw_of(contour):
            yield f"line {contour.line}: the opening on face {contour.face} {flaw}"
    for contour in part.outlines:
        name = f"line {contour.line}: the contour on face {contour.face}"
        if flaw := flaw_of(contour):
            yield f"{name} {flaw}"
        elif part.profile.code in BAR_CODES:
            edges = edges_of(contour)
            for axis, (low, high), size, tolerance in (
                ("x", x_range(edges), part.length, TOLERANCE),
                ("q", q_range(edges), part.profile.span(contour.face), SIDE_TOLERANCE),
            ):
                if low < -tolerance or high > size + tolerance:
                    spans = f"spans {axis} {figure(low)} to {figure(high)}"
                    yield f"{name} {spans}, beyond the header's 0 to {figure(size)}"
