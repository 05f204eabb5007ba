"""Reads the header. Its values are known by position alone, so each blank line has to be accounted for."""

import re

from cnc_bridge.emulator.dstv.blocks import TEXT_LINES, free_text
from cnc_bridge.emulator.dstv.lines import Line, decimals, figure, is_number, quoted
from cnc_bridge.emulator.dstv.part import BAR_CODES, PROFILE_CODES, Part, Profile
from cnc_bridge.errors import InputError

MAX_QUANTITY = 100_000

_NAMES = ("order", "drawing", "phase", "piece", "grade", "quantity", "profile name")
_SIZES = ("profile height", "flange width", "flange thickness", "web thickness", "radius", "weight", "paint area")
_ANGLES = ("web angle at the start", "web angle at the end", "flange angle at the start", "flange angle at the end")
_NUMBERS = ("length", *_SIZES, *_ANGLES)
_MAY_BE_EMPTY = ("radius", "weight", "paint area")
_SEARCHED_LINES = 40  # for the profile code, which is the eighth value
_LENGTHS = re.compile(r"[-+0-9.,\s]++")
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:,[0-9]{3}\.[0-9]*|\.[0-9]{3},[0-9]+)")


def read_header(lines: list[Line], warnings: list[str]) -> tuple[Part, int]:
    """The part as far as the header gives it, and how many lines that took. `lines` starts at ST."""
    filled = [index for index, line in enumerate(lines) if line.text]
    first = 2 if lines[1:2] and lines[1].text.upper() == "ST" and not lines[1].indented else 1
    at = _find_code(lines, filled, first)
    order, drawing, phase, piece, grade, quantity, name = _name_lines(lines[first:at], lines[at])
    numbers, used = _number_lines(lines, [index for index in filled if index > at], at)

    length, saw_length = _lengths(numbers[0])
    *section, weight, paint_area = (
        _size(line, what, warnings) for line, what in zip(numbers[1:8], _SIZES, strict=True)
    )
    angles = [_angle(line, what) for line, what in zip(numbers[8:], _ANGLES, strict=True)]
    part = Part(
        path=piece.path,
        piece=_piece(piece, drawing, phase, warnings),
        order=order.text,
        drawing=drawing.text,
        phase=phase.text,
        grade=grade.text,
        quantity=_quantity(quantity),
        profile=_profile(lines[at].text.upper(), name.text, section, numbers[1:5], warnings),
        length=length,
        saw_length=saw_length,
        weight=weight,
        paint_area=paint_area,
        web_angles=(angles[0], angles[1]),
        flange_angles=(angles[2], angles[3]),
        angle_lines=tuple(line.number for line in numbers[8:]),
    )
    return part, used


def _find_code(lines: list[Line], filled: list[int], first: int) -> int:
    """The profile code anchors the header: a piece may be called B too, but a run of numbers follows only the code."""

    def numbers_after(place: int) -> int:
        texts = [lines[index].text for index in filled[place + 1 : place + 1 + len(_NUMBERS)]]
        return next((n for n, text in enumerate(texts) if not _LENGTHS.fullmatch(text)), len(texts))

    words = [
        (place, index)
        for place, index in enumerate(filled[:_SEARCHED_LINES])
        if index >= first and not _LENGTHS.fullmatch(lines[index].text)
    ]
    usual = first + len(_NAMES)
    for place, index in words:
        if lines[index].text.upper() in PROFILE_CODES and (index >= usual or numbers_after(place) > len(_NAMES)):
            return index
    if len(lines) <= usual:
        missing = (*_NAMES, "profile code")[len(lines) - first]
        raise lines[-1].error(f"the file ends inside its header, before the {missing}")
    anchors = (index for place, index in words if index >= usual and numbers_after(place) >= len(_NUMBERS))
    found = lines[next(anchors, usual)]
    raise found.error(f"the profile code must be one of {', '.join(PROFILE_CODES)}, not {quoted(found.text)}")


def _name_lines(lines: list[Line], code: Line) -> list[Line]:
    filled = [line for line in lines if line.text]
    if len(lines) == len(_NAMES):
        return lines
    if len(filled) == len(_NAMES):
        return filled
    expected = f"{len(_NAMES)} lines belong before the profile code ({', '.join(_NAMES)})"
    if len(lines) < len(_NAMES):
        raise code.error(f"{expected}, but there are {len(lines)}; an empty value needs an empty line")
    if len(filled) > len(_NAMES):
        raise code.error(f"{expected}, but there are {len(filled)}")
    blanks = [index for index, line in enumerate(lines) if not line.text]
    if blanks[-1] - blanks[0] >= len(blanks):
        raise lines[blanks[0]].error(
            f"{expected}, but there are {len(lines)}, and it is unclear which blank ones are empty values; "
            "remove the others"
        )
    return lines[: blanks[0]] + lines[blanks[0] + len(lines) - len(_NAMES) :]


def _number_lines(lines: list[Line], filled: list[int], code: int) -> tuple[list[Line], int]:
    count = len(_NUMBERS)
    run = next((n for n, index in enumerate(filled[1 : count + 1], 1) if not is_number(lines[index].text)), None)
    taken = filled[: min(count, run or count)]
    by_position = lines[code + 1 : code + 1 + count]
    if len(taken) == count:
        used = taken[-1] + 1
        numbers = [lines[index] for index in taken]
        after = free_text(lines[used:])
        if numbers != by_position and not _continues(numbers[-2], numbers[-1], len(after)):
            raise _unclear_blank(by_position)
        if after and _continues(numbers[-1], after[0], len(after) - 1):
            raise after[0].error(f"the header has more than the {count} numbers that belong after the profile code")
        return numbers, used
    if len(taken) == len(filled):
        raise lines[-1].error(f"the file ends inside its header, before the {_NUMBERS[len(taken)]}")
    if len(by_position) < count or taken[-1] > code + count:
        if all(line.text for line in by_position):
            raise lines[filled[len(taken)]].error(
                f"the {_NUMBERS[len(taken)]} must be a number, not {quoted(lines[filled[len(taken)]].text)}"
            )
        raise _unclear_blank(by_position)
    return by_position, code + 1 + count


def _continues(number: Line, following: Line, text_lines: int) -> bool:
    """Whether a line is one more of the header's numbers, rather than free text that happens to be a number."""
    places = decimals(number.text)
    return is_number(following.text) and decimals(following.text) == places and (places > 0 or text_lines >= TEXT_LINES)


def _unclear_blank(lines: list[Line]) -> InputError:
    blank = next(line for line in lines if not line.text)
    return blank.error("it is unclear whether this blank line in the header is an empty value; remove it or write 0")


def _lengths(line: Line) -> tuple[float, float | None]:
    """The length and the saw length. A comma may divide the two, or be a decimal comma."""
    if not line.text:
        raise line.error("the length is empty")
    texts = _split_lengths(line)
    length = line.value(texts[0], "the length")
    saw_length = line.value(texts[1], "the saw length") if texts[1:] else 0.0
    if length <= 0:
        raise line.error(f"the length must be above 0, not {quoted(texts[0])}")
    if saw_length < 0:
        raise line.error(f"the saw length must not be negative: {quoted(texts[1])}")
    return length, saw_length or None


def _split_lengths(line: Line) -> list[str]:
    fields = [field.strip() for field in line.text.split(",")]
    if len(fields) == 1 or fields[1:] == [""]:
        return fields[:1]
    if len(fields) == 4:
        return [",".join(fields[:2]), ",".join(fields[2:])]
    if len(fields) == 2 and not _THOUSANDS.fullmatch(line.text):
        if not re.fullmatch(r"[0-9]+,[0-9]+", line.text):
            return [line.text] if is_number(line.text) else fields
        left, right = fields
        may_be_pair = right[0] != "0" and int(left) <= 2 * int(right) <= 4 * int(left)
        if line.decimal_mark == ",":
            if len(right) <= 2 or (len(right) == 3 and left != right) or not may_be_pair:
                return [line.text]
        elif len(right) <= 2 and not may_be_pair:
            return [line.text]
        elif may_be_pair and (line.decimal_mark or len(right) > 2):
            return fields
    raise line.error(
        f"the length {quoted(line.text)} is ambiguous: a comma may mark decimals or thousands, or start the saw "
        "length; write it as 1234.50 or 1234.50,1240.00"
    )


def _size(line: Line, what: str, warnings: list[str]) -> float:
    if not line.text:
        if what not in _MAY_BE_EMPTY:
            raise line.error(f"the {what} is empty")
        warnings.append(f"line {line.number}: the {what} is empty; it is taken as 0")
        return 0.0
    size = line.value(line.text, f"the {what}")
    if size < 0:
        raise line.error(f"the {what} must not be negative: {quoted(line.text)}")
    return size


def _angle(line: Line, what: str) -> float:
    if not line.text:
        raise line.error(f"the {what} is empty, or a line before it is missing")
    angle = line.value(line.text, f"the {what}")
    if abs(angle) >= 90:
        raise line.error(f"the {what} must lie between -90 and 90 degrees (0 is square), not {figure(angle)}")
    return angle


def _quantity(line: Line) -> int:
    quantity = line.value(line.text, "the quantity", MAX_QUANTITY)
    if quantity < 1 or not quantity.is_integer():
        raise line.error(f"the quantity must be a whole number of at least 1, not {quoted(line.text)}")
    return int(quantity)


def _piece(piece: Line, drawing: Line, phase: Line, warnings: list[str]) -> str:
    if piece.text:
        return piece.text
    stand_ins = ((drawing.text, "drawing"), (phase.text, "phase"))
    name, source = next((pair for pair in stand_ins if pair[0]), (piece.path.stem, "file's name"))
    warnings.append(f"line {piece.number}: the piece has no mark; it is called {quoted(name)} after the {source}")
    return name


def _profile(code: str, name: str, section: list[float], lines: list[Line], warnings: list[str]) -> Profile:
    height, width, flange, web, radius = section
    if code in ("L", "M") and bool(flange) != bool(web):
        flange = web = flange or web
        warnings.append(f"line {lines[2].number}: only one thickness is given; both are taken as {figure(web)}")
    if code in BAR_CODES:
        for size, what, line in zip((height, width, flange, web), _SIZES, lines, strict=False):
            if size == 0:
                raise line.error(f"the {what} of a profile {code} must be above 0")
        if flange * (1 if code == "L" else 2) >= height:
            raise lines[2].error(f"a flange thickness of {figure(flange)} does not fit a height of {figure(height)}")
        if web * (2 if code == "M" else 1) >= width:
            raise lines[3].error(f"a web thickness of {figure(web)} does not fit a flange width of {figure(width)}")
    return Profile(code, name, height, width, flange, web, radius)
