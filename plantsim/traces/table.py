"""Finds the table in a text: its delimiter, its titles and units, and its rows."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cnc_bridge.errors import InputError
from plantsim.traces.cells import MISSING, is_value
from plantsim.traces.units import unit_in

MAX_ROWS = 1_000_000
MAX_COLUMNS = 5000
MAX_CELLS = 20_000_000
MAX_TITLE = 300
_HEAD_ROWS = 400  # the titles must be among these
_HEAD_CELLS = 30_000
_DELIMITERS = "\t;,| "
_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_DECLARED = re.compile(r'\s*"?sep=(.)"?[;,\t]*\n', re.IGNORECASE)

_Row = tuple[int, list[str]]  # with its line


@dataclass(frozen=True)
class Table:
    delimiter: str
    title_line: int
    titles: list[str]
    units: list[str]  # from a row of their own
    lines: list[int]  # of each row
    columns: list[list[str]]
    warnings: list[str]


@dataclass(frozen=True)
class _Head:
    score: tuple[float, int]
    delimiter: str
    titles: _Row
    units: list[str]
    first_line: int


def read_table(text: str, path: Path) -> Table:
    if text.count("\n") > 2 * MAX_ROWS + _HEAD_ROWS:  # each row may have an empty line after it
        raise InputError(f"the file is past the limit of {MAX_ROWS:,} rows", path)
    declared = _DECLARED.match(text)
    heads = [head for each in (declared[1] if declared else _DELIMITERS) if (head := _head(text, each, path))]
    heads = [head for head in heads if head.delimiter != " "] or heads
    if not heads:
        cause = "no table found: a trace has a row of titles, then rows of a time and at least one value"
        raise InputError(cause if text.strip() else "the file is empty", path)
    head = max(heads, key=lambda each: each.score)
    line, titles = head.titles
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"there are more columns than the limit of {MAX_COLUMNS:,}", path, line)
    if any(len(title) > MAX_TITLE for title in titles):
        raise InputError(f"a title is longer than the limit of {MAX_TITLE} characters", path, line)
    units = [*head.units, *[""] * len(titles)][: len(titles)]
    table = Table(head.delimiter, line, titles, units, [], [[] for _ in titles], [])
    _fill(table, (row for row in _rows(text, head.delimiter, path) if row[0] >= head.first_line), path)
    if not text.endswith("\n") and table.lines[-1] == text.count("\n") + 1 and len(table.lines) > 2:
        _drop_if_cut_off(table)
    return table


def _rows(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str], int]]:
    """Those that are not empty: the line, the cells without the empty ones at the end, and the number with them."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num > line + 20 or (reader.line_num > line and row[-1].count(delimiter) > 1):
                raise InputError("a quote is opened and not closed", path, line)
            if cells:
                yield line, cells, len(row)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError("a cell is far too long; is a quote opened and not closed?", path, line) from None


def _head(text: str, delimiter: str, path: Path) -> _Head | None:
    """The titles are the row of texts above the longest run of rows with values."""
    runs: list[tuple[list[_Row], list[_Row]]] = [([], [])]
    seen = 0
    try:
        for row in (each[:2] for each in islice(_rows(text, delimiter, path), _HEAD_ROWS)):
            if _has_values(row[1]):
                runs[-1][1].append(row)
            elif len(row[1]) > 1 and not (runs[-1][1] and _is_remark(row[1])):
                if runs[-1][1]:
                    runs.append(([], []))
                runs[-1][0].append(row)
            if (seen := seen + len(row[1])) > _HEAD_CELLS and len(runs[-1][1]) > 2:
                break
    except InputError:
        pass  # this may be the wrong delimiter; with the right one, the rows are read again
    texts, rows = max(runs, key=lambda run: sum(len(cells) for _, cells in run[1]) * bool(run[0]))
    if not (texts and rows):
        return None
    # A text amid the rows must not make a table of what follows it alone.
    width = len(texts[-1][1])
    wide = (run for run in runs if run[0] and len(run[0][-1][1]) >= width and _share_of_values(run[1]) > 0.75)
    texts, rows = next(wide, (texts, rows))
    units: list[str] = []
    while len(texts) > 1 and (found := _units(texts[-1][1])) is not None and len(texts[-2][1]) >= len(found):
        units, texts = (found if any(found) else units), texts[:-1]
    fitting = sum(len(cells) <= len(texts[-1][1]) for _, cells in rows) / len(rows)
    return _Head((fitting + _share_of_values(rows), len(texts[-1][1])), delimiter, texts[-1], units, rows[0][0])


def _has_values(cells: list[str]) -> bool:
    """Titles may have `On` or `1` among them, and units a `1`."""
    values = [cell for cell in cells[:50] if is_value(cell) or _ERROR.fullmatch(cell)]
    numbers = sum(cell != "1" and not cell.isalpha() for cell in values)
    return not _is_remark(cells) and (numbers > 0 or len(values) == len([cell for cell in cells[:50] if cell]) > 0)


def _is_remark(cells: list[str]) -> bool:
    """Not a spreadsheet's `#DIV/0!`."""
    return cells[0].startswith(("#", "//")) and not (cells[0].lower() in MISSING or _ERROR.fullmatch(cells[0]))


def _share_of_values(rows: list[_Row]) -> float:
    cells = [cell for _, row in rows[:30] for cell in row[:50] if cell]
    return sum(map(is_value, cells)) / max(len(cells), 1)


def _units(cells: list[str]) -> list[str] | None:
    """A unit that is unknown here, such as a current's, does not make titles of its row."""
    units = [unit_in(cell) for cell in cells]
    known = sum(unit is not None for unit, cell in zip(units, cells, strict=True) if cell)
    if 2 * known < sum(map(bool, cells)) or any(len(c) > 8 for u, c in zip(units, cells, strict=True) if u is None):
        return None
    return [cell if unit is None else unit for unit, cell in zip(units, cells, strict=True)]


def _fill(table: Table, rows: Iterator[tuple[int, list[str], int]], path: Path) -> None:
    width = len(table.titles)
    texts: dict[str, str] = {}  # equal cells share their memory
    footer: _Row | None = None
    usual = 0
    for line, cells, written in rows:
        if cells == table.titles or _is_remark(cells):
            continue
        if not (cells[0][:1].isdigit() or _ERROR.fullmatch(cells[0]) or any(map(is_value, cells[:50]))):
            if footer or [unit_in(cell) for cell in cells] != table.units[: len(cells)]:
                footer = footer or (line, cells)
            continue
        if footer:
            raise InputError(f"a row amid the values has none, but {footer[1][0][:40]!r}", path, footer[0])
        usual = usual or written
        # A comma within a number pushes the rest into the next columns, even where the last of them is empty.
        split = table.delimiter == "," and written != usual and min(written, usual) >= width
        if len(cells) > width or split:
            hint = "; with decimal commas or grouped thousands, save it with semicolons" * (table.delimiter == ",")
            others = f"the first has {usual}" if split else f"there are {width} titles"
            raise InputError(f"the row has {written if split else len(cells)} cells, but {others}{hint}", path, line)
        if table.delimiter == " " and table.lines and len(cells) < width and table.columns[len(cells)][-1]:
            raise InputError("the row lacks a cell, and blanks do not tell which", path, line)
        if len(table.lines) >= min(MAX_ROWS, MAX_CELLS // width):
            raise InputError(f"the table is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells", path, line)
        table.lines.append(line)
        for column, cell in zip(table.columns, cells + [""] * (width - len(cells)), strict=True):
            column.append(texts.setdefault(cell, cell))
    if footer:
        table.warnings.append(f"the text from line {footer[0]} on is left out")


def _drop_if_cut_off(table: Table) -> None:
    """A last row with no line end and fewer cells was being written: its last number may lack digits."""
    filled = [column for column in table.columns if column[-2] and column[-3]]
    if filled and not filled[-1][-1]:
        table.warnings.append(f"line {table.lines.pop()} is cut off, and is left out")
        for column in table.columns:
            column.pop()
