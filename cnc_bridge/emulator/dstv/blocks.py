"""Finds the header's free text and the blocks that follow it. Indentation is a hint, never a requirement."""

import re
from dataclasses import dataclass

from cnc_bridge.emulator.dstv.lines import NUMBER, Line, is_number, quoted
from cnc_bridge.emulator.dstv.part import PROFILE_CODES

TEXT_LINES = 4

# A face letter and a digit is the stump of a data line, not a code.
_CODE = re.compile(r"(?![VHOU][0-9])[A-Z][A-Z0-9]")
_KNOWN = re.compile(r"ST|EN|BO|AK|IK|SI|KO|PU|SC|TO|UE|PR|KA|IN|[EBSAIPK][0-9]")
_DATA = re.compile(rf"[vhou]\s*+[-+.,0-9]|[-+]?\s*+{NUMBER}(?:[a-z]?\s++{NUMBER}|$)", re.IGNORECASE)
_FACE_DATA = re.compile(rf"(?:\w\w\s++)?[vhou]\s*+{NUMBER}[osu\s]++{NUMBER}[a-z\s]++{NUMBER}", re.IGNORECASE)
_SECOND_PART = "a second part starts here; put each part in a file of its own"


@dataclass(frozen=True)
class Block:
    code: str
    head: Line
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Body:
    texts: tuple[Line, ...]  # blank ones included
    blocks: tuple[Block, ...]
    end: Line | None  # the EN


def split_body(lines: list[Line], warnings: list[str]) -> Body:
    """Divide the lines that follow the header's last number."""
    texts = free_text(lines)
    filled = [line for line in texts if line.text]
    for line in filled:
        _refuse_stray_data(line)
    if len(filled) > TEXT_LINES:
        warnings.append(f"line {filled[TEXT_LINES].number}: the header has more than {TEXT_LINES} lines of text")

    groups: list[list[Line]] = []
    end = None
    rest = (line for line in lines[len(texts) :] if line.text)
    for line in rest:
        code = _code(line)
        if code == "ST":
            raise line.error(_SECOND_PART)
        if code == "EN":
            end = line
            break
        if code:
            groups.append([])
        elif _code(groups[-1][0]) == "IN":
            _refuse_stray_data(line)
        groups[-1].append(line)
    _check_after_end([line for line in rest if _code(line) != "EN"], warnings)
    blocks = tuple(Block(_code(head), head, tuple(data)) for head, *data in groups)
    return Body(tuple(texts), blocks, end)


def free_text(lines: list[Line]) -> list[Line]:
    """The lines before the first block. Exports have from none to four, and they may look like block codes."""
    filled = 0
    for index, line in enumerate(lines):
        if _code(line):
            may_be_text = filled < TEXT_LINES and (index < TEXT_LINES or line.indented)
            if not may_be_text or _starts_block(line, [later for later in lines[index + 1 :] if later.text]):
                return lines[:index]
        filled += bool(line.text)
        if filled > 2 * TEXT_LINES:
            raise line.error(f"expected a block code such as BO or EN, not {quoted(line.text)}")
    return lines


def _starts_block(line: Line, later: list[Line]) -> bool:
    code = _code(line)
    if code == "ST":
        return any(other.text.upper() in PROFILE_CODES for other in later[:10])
    if code == "EN":
        codes = (_code(other) for other in later[:TEXT_LINES])
        return next((other for other in codes if _KNOWN.fullmatch(other)), "ST") == "ST"
    if not later or _code(later[0]):
        return False
    if later[0].indented and not line.indented:
        return True
    if code == "IN":
        return ":" in later[0].text
    # A lone number after a text such as B1 is more text.
    return _DATA.match(later[0].text) is not None and (code == "TO" or not is_number(later[0].text))


def _code(line: Line) -> str:
    code = line.text.upper()
    # Joining a file that has no final newline to the next one gives ENST.
    if code == "ENST":
        return "ST"
    return code if _CODE.fullmatch(code) else ""


def _refuse_stray_data(line: Line) -> None:
    if _FACE_DATA.match(line.text):
        raise line.error("this data line belongs to no block; a code such as BO or AK must stand on a line before it")


def _check_after_end(lines: list[Line], warnings: list[str]) -> None:
    for line in lines:
        if _code(line) == "ST":
            raise line.error(_SECOND_PART)
        if _KNOWN.fullmatch(_code(line)) or _FACE_DATA.match(line.text):
            raise line.error("this stands after EN, which ends the part; move EN to the end of the file")
    if lines:
        warnings.append(f"line {lines[0].number}: the text after EN is ignored")
