"""Finds rows in a file: its programs and subroutines, its N numbers, and the ends of its loops and branches."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from cnc_bridge.emulator.gcode.reading.source import Page, Source
from cnc_bridge.emulator.gcode.reading.statements import O_WORDS, label_of

_START = r"\n(?:/[1-9]?)?(?:N[0-9.]++)?+/?"
_LABEL = r"(?:([0-9]{1,9}+)|<([^<>\n]++)>)"
_DEFINITION = re.compile(rf"{_START}(?:[O:]|(?=<)){_LABEL}(?:(SUB)|(?![A-Z]{{2}}))")
_O_WORD = re.compile(rf"{_START}O{_LABEL}({O_WORDS})")
_MACRO_END = re.compile(rf"{_START}END([0-9]{{1,3}})(?![^\n])")
_SEQUENCE = re.compile(r"\n(?:/[1-9]?)?N([0-9]{1,9})(?![0-9])")
_CODE = re.compile(r"\n[^\n%]")
# Apart, since a search is much faster for a pattern that starts with a fixed character.
_MACRO_B = (
    re.compile(rf"{_START}(?:IF\[|WHILE\[|GOTO|DO[0-9]|#300[06]=|#[0-9]++=(?:#?[0-9.]++|\[[^][\n]*+\])[-+*/])"),
    *map(re.compile, (r"G6[56](?![0-9.])", r"M97(?![0-9])", r"#0(?![0-9])")),
)
_CACHED = 4096


class Contents(NamedTuple):
    subroutines: dict[str, list[int]]  # by label, the rows that say `sub`
    programs: dict[str, list[int]]  # by label, the rows with the program's number
    starts: list[int]  # the rows of all those programs
    numbered: bool  # whether the file's first code is a program number
    macro_b: bool
    linuxcnc: bool


def _matches(page: Page, pattern: re.Pattern[str], row: int = 0) -> Iterator[tuple[int, re.Match[str]]]:
    """Those from `row` on, each with its row. The pattern starts with the line end before a row."""
    code = page.code
    at = 0 if row <= page.first else len(code) - len(code.split("\n", row - page.first + 1)[-1]) - 1
    row = max(row, page.first)
    for match in pattern.finditer(code, at):
        row += code.count("\n", at, match.start())
        at = match.start()
        yield row, match


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.o_word = lru_cache(_CACHED)(self._o_word)
        self.macro_end = lru_cache(_CACHED)(self._macro_end)
        self.sequence = lru_cache(_CACHED)(self._sequence)
        self._numbers: dict[int, tuple[int, int, int]] = {}  # by a page's first row: lowest N, highest N, its end

    @cached_property
    def contents(self) -> Contents:
        """Takes one quick pass through the file, which only a program with macros or calls needs."""
        subroutines: dict[str, list[int]] = {}
        programs: dict[str, list[int]] = {}
        starts = []
        macro_b = linuxcnc = False
        for page in self.source.pages():
            code = page.code
            if "O" in code or ":" in code or "<" in code:
                for row, match in _matches(page, _DEFINITION):
                    (subroutines if match[3] else programs).setdefault(label_of(match[1], match[2]), []).append(row)
                    starts += [] if match[3] else [row]
            if any(sign in code for sign in ("#", "O", "[", "G65", "G66", "M97")):
                macro_b = macro_b or any(sign.search(code) for sign in _MACRO_B)
                linuxcnc = linuxcnc or "#<" in code or "**" in code or ("O" in code and bool(_O_WORD.search(code)))
        numbered = bool(starts) and self.next_code(0) == starts[0]
        return Contents(subroutines, programs, starts, numbered, macro_b, linuxcnc)

    def next_code(self, row: int) -> int | None:
        return next((found for found, _ in self._search(_CODE, row)), None)

    def program_at(self, row: int) -> range:
        """The rows of the numbered program that holds the row."""
        starts = self.contents.starts
        index = bisect_right(starts, row)
        return range(starts[index - 1] if index else 0, starts[index] if index < len(starts) else self.source.rows_seen)

    def _search(self, pattern: re.Pattern[str], row: int) -> Iterator[tuple[int, re.Match[str]]]:
        for page in self.source.pages(row):
            yield from _matches(page, pattern, row)

    def _o_word(self, row: int, label: str, kinds: tuple[str, ...]) -> int | None:
        """The next row with one of these O-words, in the same subroutine."""
        inner = None
        for found, match in self._search(_O_WORD, row + 1):
            its_label, kind = label_of(match[1], match[2]), match[3].lower()
            if inner is not None:
                inner = None if (its_label, kind) == (inner, "endsub") else inner
            elif its_label == label and kind in kinds:
                return found
            elif kind == "endsub":
                break
            elif kind == "sub":
                inner = its_label
        return None

    def _macro_end(self, row: int, label: str) -> int | None:
        ends = (found for found, match in self._search(_MACRO_END, row + 1) if label_of(match[1], None) == label)
        end = next(ends, None)
        return end if end is not None and end in self.program_at(row) else None

    def _sequence(self, row: int, number: int) -> int | None:
        """The block with this N number, looked for as a control does: onwards, then from the program's start."""
        rows = self.program_at(row)
        found = self._numbered(range(row + 1, rows.stop), number)
        return self._numbered(range(rows.start, row + 1), number) if found is None else found

    def _numbered(self, rows: range, number: int) -> int | None:
        row = rows.start
        while row < rows.stop:
            low, high, end = self._numbers.get(row, (number, number, row))
            if low <= number <= high and (page := self.source.page(row)):
                end = page.end
                if page.first not in self._numbers:
                    numbers = [*map(int, _SEQUENCE.findall(page.code))] or [-1]
                    self._numbers[page.first] = min(numbers), max(numbers), end
                wanted = re.compile(rf"\n(?:/[1-9]?)?N0*{number}(?![0-9])")
                for found, _ in _matches(page, wanted, row):
                    return found if found < rows.stop else None
            row = max(end, row + 1)
        return None
