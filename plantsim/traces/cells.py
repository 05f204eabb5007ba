"""Numbers and truth values in any of their spellings."""

import re
from collections.abc import Iterable
from math import isfinite, nan

TRUTH = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar", "истина", "on", "ein", "high", "yes"), 1.0),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "ложь", "off", "aus", "low", "no"), 0.0),
}
MISSING = {"", "-", "--", "nan", "na", "n/a", "#n/a", "#nv", "null", "none"}
LARGEST = 1e30  # so that squares stay finite

_BLANK_GROUPS = re.compile(r"(?<=\d)[ '\u2019\u00a0\u202f\u2009](?=\d{3}(?!\d))")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII
    )
    for mark, group in (".,", ",.")
}
_MOMENT = re.compile(r"(?:\w+#)?\d[\d./-]*[ T_-]*\d*:\d\d|l?t(?:ime)?#\d", re.IGNORECASE)


def _plain(cell: str) -> str:
    return _BLANK_GROUPS.sub("", cell.removeprefix("'").replace("\u2212", "-"))


def is_value(cell: str) -> bool:
    if len(cell) > 64:
        return False
    return cell.lower() in TRUTH or bool(marks_of(cell) or _MOMENT.match(cell))


def marks_of(cell: str) -> str:
    """The decimal marks with which it is a number: both for `12` and for `1.234`, and none for a text."""
    plain = _plain(cell)
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(plain))


def proven_marks(cells: Iterable[str]) -> dict[str, str]:
    """For each decimal mark, the first cell that can be read with no other; under `.,` the first that is in doubt."""
    found: dict[str, str] = {}
    for cell in cells:
        if ("." in cell or "," in cell) and (marks := marks_of(cell)):
            found.setdefault(marks, cell)
    return found


def number(cell: str, mark: str) -> float | None:
    """NaN where the value is missing, and None where the cell is something else."""
    if _NUMBER[mark].fullmatch(cell) or _NUMBER[mark].fullmatch(cell := _plain(cell)):
        value = float(cell.replace("," if mark == "." else ".", "").replace(",", "."))
        return value if isfinite(value) and abs(value) <= LARGEST else None
    return nan if cell.lower() in MISSING else TRUTH.get(cell.lower())
