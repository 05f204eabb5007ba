"""Decides whether a file that lacks its EN may be used. A number that was cut short is still a number."""

import re

from cnc_bridge.emulator.dstv.blocks import TEXT_LINES, Block, Body
from cnc_bridge.emulator.dstv.extras import read_text_mark
from cnc_bridge.emulator.dstv.faces import Letters
from cnc_bridge.emulator.dstv.lines import NUMBER, Line, decimals
from cnc_bridge.emulator.dstv.part import Part

CUT_OFF = "the file has no EN and seems to be cut off"

_NUMBER = re.compile(NUMBER)
_NUMERIC_BLOCK = re.compile(r"BO|AK|IK|KO|PU|SC|TO|UE|PR|KA|[EBAIPK][0-9]")


def ending_warnings(body: Body, part: Part, last: Line, terminated: bool) -> list[str]:
    """`last` is the file's very last line, and `terminated` says whether a line end follows it."""
    block = body.blocks[-1] if body.blocks else None
    if body.end:
        among_text = block.code == "IN" if block else len(body.texts) < TEXT_LINES
        if among_text and not terminated and body.end.number == last.number:
            return [f"line {last.number}: this EN may be the start of a text, so the file may be incomplete"]
        return []

    for contour in part.outlines + part.openings:
        if not contour.closed:
            raise last.error(f"{CUT_OFF}: the contour that starts in line {contour.line} is not closed")
    if not block:
        if not terminated or len(body.texts) < TEXT_LINES:
            raise last.error(f"{CUT_OFF} inside its header")
    elif not block.lines:
        raise block.head.error(f"{CUT_OFF}: block {block.code} is empty")
    elif not terminated and block.code not in ("AK", "IK"):
        raise last.error(f"{CUT_OFF} inside this line")
    elif not _looks_whole(block, body):
        raise block.lines[-1].error(f"{CUT_OFF} inside this line")
    return ["the file has no EN, so it may be incomplete"]


def _looks_whole(block: Block, body: Body) -> bool:
    """An editor adds a line end to a cut line, so the line must also be written as fully as others of its kind."""
    if block.code == "SI":
        return bool(read_text_mark(block.lines[-1], Letters(face="v")).text)
    if not _NUMERIC_BLOCK.fullmatch(block.code):
        return True
    *earlier, last = (
        _NUMBER.findall(line.text) for other in body.blocks if other.code == block.code for line in other.lines
    )
    if len(last) < min(map(len, earlier), default=0):
        return False
    models = [numbers[-1] for numbers in earlier if len(numbers) == len(last)] or last[:1]
    return decimals(last[-1]) >= min(map(decimals, models))
