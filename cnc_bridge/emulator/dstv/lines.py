"""Splits a file into lines, and a line into its numbers and letters."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from cnc_bridge.errors import InputError

MAX_NUMBER = 1e6
MAX_LINE = 2000

NUMBER = r"[+-]?(?:[0-9]++(?:[.,][0-9]*+)?+|[.,][0-9]++)(?:[eE][+-]?[0-9]++)?+"
_NUMBER = re.compile(NUMBER)
# Fixed-width writers leave no blank before a long negative number; any other two numbers need one.
_ITEM = re.compile(rf"\s*+(?:({NUMBER})(?:(?![.,+-])|(?<=[.,][0-9]{{2}})(?=-))|([A-Za-z])(?![A-Za-z]))")
_ONLY_DATA = re.compile(r"[-+0-9.,\svhouslgmtw]++", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1f]")
_DECIMALS = re.compile(r"[.,]([0-9]*)")


@dataclass(frozen=True, slots=True)
class Line:
    path: Path
    number: int
    text: str  # without the blanks around it
    indented: bool
    decimal_mark: str  # the file's habit: ".", "," or "" if it shows none

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.number)

    def value(self, text: str, what: str, limit: float = MAX_NUMBER) -> float:
        if not is_number(text):
            raise self.error(f"{what} must be a number, not {quoted(text)}")
        grouped = _MAYBE_THOUSANDS.fullmatch(text)
        if grouped and grouped[1] != (self.decimal_mark or "."):
            raise self.error(
                f"{what} {quoted(text)} is ambiguous: the {grouped[1]!r} may mark decimals or thousands; "
                "write it like the file's other numbers"
            )
        value = float(text.replace(",", "."))
        if not math.isfinite(value) or abs(value) > limit:
            raise self.error(f"{what} {quoted(text)} is beyond the limit of {limit:,.0f}")
        return value + 0.0  # -0.0 would print with its sign

    def items(self) -> tuple[str, list[str]]:
        """The line's form, with # for each number and its letters in lower case, and the numbers as written."""
        form, numbers, at = "", [], 0
        while at < len(self.text):
            item = _ITEM.match(self.text, at)
            if not item:
                word = next(word for word in re.finditer(r"\S+", self.text) if word.end() > at)
                raise self.error(f"{quoted(word[0])} is neither a number nor a single letter")
            if item[1]:
                numbers.append(item[1])
            form += "#" if item[1] else item[2].lower()
            at = item.end()
        return form, numbers


def split_lines(content: str, path: Path) -> list[Line]:
    """Every line but the comments. Blank lines stay, because in the header they are values."""
    # Files that were joined, or saved twice, have byte-order marks past their start.
    rows = content.replace("\ufeff", "").removesuffix("\n").split("\n")
    mark = _decimal_mark(rows)
    numbered = list(enumerate(rows, 1))
    first = next((index for index, row in enumerate(rows) if row.strip()), 0)
    if not any(row.strip() for row in rows[first + 1 :: 2]):
        numbered = numbered[first::2]  # every line end was doubled
    lines = []
    for number, row in numbered:
        text = row.strip()
        if text.startswith("**"):
            continue
        if control := _CONTROL.search(text):
            raise InputError(f"this is not plain text: it holds the control character {control[0]!r}", path, number)
        if len(text) > MAX_LINE:
            raise InputError(f"the line is longer than the limit of {MAX_LINE} characters", path, number)
        lines.append(Line(path, number, text, row[:1].isspace(), mark))
    return lines


def _decimal_mark(rows: list[str]) -> str:
    data = "".join(row for row in rows if _ONLY_DATA.fullmatch(row))
    points, commas = data.count("."), data.count(",")
    # One comma proves nothing: it may be the one between length and saw length.
    if commas > max(points, 1):
        return ","
    return "." if points else ""


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def decimals(number: str) -> int:
    fraction = _DECIMALS.search(number)
    return len(fraction[1]) if fraction else 0


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


def figure(value: float) -> str:
    """A number for a message: to two decimals, without trailing zeros."""
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")
