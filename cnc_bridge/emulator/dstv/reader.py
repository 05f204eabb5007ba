"""Reads a DSTV NC file into a `Part`."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from cnc_bridge.emulator.dstv import extras
from cnc_bridge.emulator.dstv.blocks import Block, split_body
from cnc_bridge.emulator.dstv.contours import read_contours
from cnc_bridge.emulator.dstv.doubts import doubts_about
from cnc_bridge.emulator.dstv.ending import CUT_OFF, ending_warnings
from cnc_bridge.emulator.dstv.faces import Letters
from cnc_bridge.emulator.dstv.header import read_header
from cnc_bridge.emulator.dstv.holes import read_hole
from cnc_bridge.emulator.dstv.lines import Line, quoted, split_lines
from cnc_bridge.emulator.dstv.part import Bend, Camber, Contour, Hole, Mark, OtherBlock, Part, PlaneCut
from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_text

MAX_BYTES = 4 * 2**20
MAX_LINES = 100_000
MAX_WARNINGS = 50

_PLANE = re.compile(r"E[0-9]")
_ON_PLANE = re.compile(r"[BSAIPK][0-9]")


def read_part(path: str | PathLike[str]) -> Part:
    """Raises `InputError`, with the line where there is one, for any file that cannot be used."""
    path = Path(path)
    text = read_text(path, MAX_BYTES)
    terminated = text.content.endswith("\n")
    count = text.content.count("\n") + (not terminated)
    if count > MAX_LINES:
        raise InputError(f"the file is longer than the limit of {MAX_LINES:,} lines", path, MAX_LINES + 1)
    lines = _from_start(split_lines(text.content, path), path)

    warnings = list(text.warnings)
    part, used = read_header(lines, warnings)
    body = split_body(lines[used:], warnings)
    try:
        part = _with_blocks(part, body.blocks)
    except InputError as error:
        if body.end or error.line != next(line.number for line in reversed(lines) if line.text):
            raise
        raise InputError(f"{CUT_OFF}: {error.cause}", path, error.line) from None
    warnings = ending_warnings(body, part, replace(lines[-1], number=count), terminated) + warnings
    warnings += doubts_about(part)
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"and {len(warnings) - MAX_WARNINGS} more warnings"]
    return replace(part, texts=tuple(line.text for line in body.texts if line.text), warnings=tuple(warnings))


def _from_start(lines: list[Line], path: Path) -> list[Line]:
    for index, line in enumerate(lines):
        if line.text.upper() == "ST":
            return lines[index:]
        if line.text:
            raise line.error(f"a DSTV file starts with ST, not {quoted(line.text)}")
    raise InputError("the file is empty; a DSTV file starts with ST", path, 1)


def _with_blocks(part: Part, blocks: tuple[Block, ...]) -> Part:
    holes: list[Hole] = []
    contours: dict[str, list[Contour]] = {"AK": [], "IK": []}
    marks: list[Mark] = []
    plane_cuts: list[PlaneCut] = []
    bends: list[Bend] = []
    cambers: list[Camber] = []
    others: list[OtherBlock] = []
    tolerance = None
    codes = {block.code for block in blocks if block.lines}
    letters = Letters()
    for block in blocks:
        letters.face = ""
        match block.code:
            case "BO":
                holes += (read_hole(line, letters) for line in block.lines)
            case "AK" | "IK":
                contours[block.code] += read_contours(block, letters)
            case "SI":
                marks += (extras.read_text_mark(line, letters) for line in block.lines)
            case "KO" | "PU":
                marks += extras.read_line_marks(block, letters)
            case "SC":
                plane_cuts += extras.read_plane_cuts(block)
            case "KA":
                bends += (extras.read_bend(line) for line in block.lines)
            case "UE":
                cambers += (extras.read_camber(line, letters) for line in block.lines)
            case _ if block.code == "IN" or not block.lines:
                pass
            case "TO":
                tolerance = extras.read_tolerance(block)
            case "PR":
                extras.check_section(block)
                others.append(OtherBlock("section", block.code, block.head.number))
            case code if _PLANE.fullmatch(code):
                extras.check_plane(block)
            case code if _ON_PLANE.fullmatch(code):
                if f"E{code[1]}" not in codes:
                    raise block.head.error(f"block {code} lies on plane E{code[1]}, which the file does not define")
                extras.check_work_on_plane(block)
                others.append(OtherBlock("plane", code, block.head.number))
            case code:
                others.append(OtherBlock("unknown", code, block.head.number))
    return replace(
        part,
        holes=tuple(holes),
        outlines=tuple(contours["AK"]),
        openings=tuple(contours["IK"]),
        marks=tuple(marks),
        plane_cuts=tuple(plane_cuts),
        bends=tuple(bends),
        cambers=tuple(cambers),
        tolerance=tolerance,
        other_blocks=tuple(others),
    )
