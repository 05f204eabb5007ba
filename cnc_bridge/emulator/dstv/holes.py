"""Reads a line of a BO block."""

import re

from cnc_bridge.emulator.dstv.faces import Letters
from cnc_bridge.emulator.dstv.lines import Line, figure
from cnc_bridge.emulator.dstv.part import Hole, Slot

_FORM = re.compile(r"([a-z]?)#([a-z]?)#([a-z]?)#(?:#?(l)###|#{0,4})")
_KINDS = {"": "plain", "g": "thread", "l": "left_thread", "m": "mark", "s": "countersink"}


def read_hole(line: Line, letters: Letters) -> Hole:
    form, numbers = line.items()
    match = _FORM.fullmatch(form)
    if not match:
        raise line.error("a hole needs a face, x, q and a diameter; then may come a depth, and l with three numbers")
    face, reference, kind, slotted = match.groups()
    letters.take(line, face, reference)
    if kind not in _KINDS:
        raise line.error(f"the hole type after q must be g, l, m or s, not {kind!r}")

    x, y, diameter, *rest = (line.value(number, "the value") for number in numbers)
    slot = None
    if slotted:
        *rest, width, height, angle = rest
        slot = Slot(width, height, angle) if width or height else None
    depth = rest[0] if rest else 0.0
    # A countersink's further numbers describe its cone.
    if any(rest[1:]) and kind != "s":
        raise line.error("the numbers after the depth mean nothing on this hole; a slot needs an l before them")
    for what, size in (("diameter", diameter), ("depth", depth)):
        if size < 0:
            raise line.error(f"a hole's {what} must not be negative: {figure(size)}")
    return Hole(letters.face, x, y, diameter, depth, _KINDS[kind], slot, letters.reference, line.number)
