"""A trace: named columns over a time that runs forwards from 0."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.textfile import read_text
from plantsim.traces import cells, clock
from plantsim.traces.table import Table, read_table
from plantsim.traces.units import factor, split_title

MAX_BYTES = 64 * 2**20
_MARKS = {"point": ".", "comma": ","}
_TIME = re.compile(
    r"t|(rel\w*|abs\w*|sample|date)?[ _./]*time[ _]?(stamp)?|zeit(stempel)?|uhrzeit|temps|tiempo|tempo|tijd|время|"
    r"elapsed([ _]time)?|seconds"
)

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    index: int
    title: str  # as in the file
    name: str  # without the unit
    unit: str


class Trace:
    """Cells become numbers when their column is asked for, so a column that nobody needs cannot be at fault."""

    def __init__(
        self, path: Path, time: str | None = None, units: Mapping[str, str] | None = None, decimal: str | None = None
    ) -> None:
        if decimal is not None and decimal not in _MARKS:
            raise InputError(unknown_name("decimal mark", decimal, _MARKS))
        text = read_text(path, MAX_BYTES)
        self.path, self._mark = path, _MARKS.get(decimal or "")
        self.table = read_table(text.content, path)
        self.warnings = [*text.warnings, *self.table.warnings]
        self.columns = _columns(self.table)
        for name, unit in (units or {}).items():
            column = self.column(name)
            self.columns[self.columns.index(column)] = replace(column, unit=unit)
        self.time_column = self.column(time) if time else self._find_time()
        self.times, self._rows = self._read_times()
        self.columns.remove(self.time_column)

    def column(self, name: str) -> Column:
        found = [each for each in self.columns if name == each.title] or [
            each for each in self.columns if name.lower() in (each.name.lower(), each.title.lower())
        ]
        if len(found) != 1:
            titles = [each.title for each in self.columns]
            cause = f"{len(found)} columns are called {name!r}" if found else unknown_name("column", name, titles)
            raise InputError(cause, self.path, self.table.title_line)
        return found[0]

    def values(self, column: Column) -> Array:
        """One for each of `times`, in the column's own unit. NaN is a missing value."""
        return self._numbers(column, self._rows)

    def texts(self, column: Column) -> list[str]:
        return [self.table.columns[column.index][row] for row in self._rows]

    def error(self, cause: str, column: Column, sample: int) -> InputError:
        return self._error(cause, column, self._rows[sample])

    def _error(self, cause: str, column: Column, row: int) -> InputError:
        return InputError(f"column {column.title!r}: {cause}", self.path, self.table.lines[row])

    def _numbers(self, column: Column, rows: list[int]) -> Array:
        texts = [self.table.columns[column.index][row] for row in rows]
        distinct = dict.fromkeys(texts)
        mark = self._mark or self._mark_of(column, cells.proven_marks(distinct))
        numbers = {text: cells.number(text, mark) for text in distinct}
        for text in (text for text, value in numbers.items() if value is None):
            why = f" with a decimal {'point' if mark == '.' else 'comma'}" if cells.marks_of(text) else ""
            cause = "is too large" if mark in cells.marks_of(text) else f"is not a number{why}"
            raise self._error(f"{text[:40]!r} {cause}", column, rows[texts.index(text)])
        return np.array([numbers[text] for text in texts], dtype=float)

    def _mark_of(self, column: Column, own: dict[str, str]) -> str:
        if proven := [marks for marks in own if len(marks) == 1]:
            return proven[0]
        if not own:
            return "."
        doubtful, others = own[".,"], self._marks_in_file
        written = "." if "." in doubtful else ","
        # 950 beside 1.050 looks like grouped thousands, whatever the other columns have.
        hundreds = any(re.fullmatch(r"-?[1-9]\d\d", cell) for cell in self.table.columns[column.index])
        if not hundreds and (others == {written} or (not others and written == "." and self.table.delimiter == ",")):
            return written
        whole = doubtful.replace(written, "")
        if len(others) == 1 and written not in others:
            self.warnings.append(f"column {column.title!r}: {doubtful} is read as {whole}, as other columns suggest")
            return next(iter(others))
        cause = f"{doubtful} may be {whole} or have decimals; give --decimal point or --decimal comma"
        raise self._error(cause, column, self.table.columns[column.index].index(doubtful))

    @cached_property
    def _marks_in_file(self) -> set[str]:
        texts = {text for column in self.table.columns for text in column}
        return set(cells.proven_marks(texts)) - {".,"}

    def _find_time(self) -> Column:
        def rank(column: Column) -> int:
            name = column.name.lower()
            first = next((cell for cell in self.table.columns[column.index] if cell), "")
            timed = bool(column.unit and factor(column.unit, "s"))
            if name == "elapsed":  # in an export, `time` starts anew at a reset
                return 6
            if _TIME.fullmatch(name) and cells.is_value(first):
                return 5 if timed else 4
            if name in ("s", "ms") and cells.is_value(first) and (timed or not column.unit):  # `s` is also a travel
                return 3
            return 2 if clock.is_clock(first) else int(timed and column.index < 2)

        best = max(self.columns, key=rank)
        if not rank(best):
            titles = ", ".join(repr(column.title[:30]) for column in self.columns[:8])
            cause = f"none of the columns {titles} is known as the time; name it with --time COLUMN"
            raise InputError(cause, self.path, self.table.title_line)
        self._refuse_several_times(best)
        return best

    def _refuse_several_times(self, time: Column) -> None:
        """A scope may write each channel beside its own time."""
        pairs = self.columns[::2] if len(self.columns) % 2 == 0 else []
        paired = time in pairs and bool(time.unit) and all(each.unit == time.unit for each in pairs)
        for other in (each for each in self.columns if each.title == time.title or (paired and each in pairs)):
            if self.table.columns[other.index] != self.table.columns[time.index]:
                cause = f"columns {time.index + 1} and {other.index + 1} are different times; export all with one"
                raise InputError(
                    f"{cause}, or name the one that holds for all with --time", self.path, self.table.title_line
                )

    def _read_times(self) -> tuple[Array, list[int]]:
        column = self.time_column
        texts = self.table.columns[column.index]
        rows = [row for row, text in enumerate(texts) if text.lower() not in cells.MISSING]
        if rows and not cells.is_value(texts[rows[-1]]):
            self.warnings.append(f"line {self.table.lines[rows.pop()]} has no time, and is left out")
        if len(rows) < 2:
            raise InputError("a trace needs at least two rows with a time", self.path)
        if empty := sum(text.lower() in cells.MISSING for text in texts):
            self.warnings.append(f"{empty} rows have no time, and are left out")
        times = self._seconds(rows)
        if times[-1] < times[0] and np.all(np.diff(times) <= 0):  # the newest row first
            times, rows = times[::-1], rows[::-1]
        steps = np.diff(times)
        for back in np.flatnonzero(steps < 0):
            before, after = texts[rows[back]], texts[rows[back + 1]]
            raise self._error(f"the time runs backwards, from {before} to {after}", column, rows[back + 1])
        if (repeats := np.flatnonzero(steps == 0)).size:
            if len(repeats) > max(1, len(rows) / 5) or len(rows) == 2:
                cause = f"{len(repeats)} rows repeat the time before them; was it saved without its decimals?"
                raise self._error(cause, column, rows[repeats[0] + 1])
            self.warnings.append(f"{len(repeats)} rows are left out, because the next has the same time")
            times, rows = np.delete(times, repeats), np.delete(rows, repeats).tolist()
        return np.round(times - times[0], 9), rows

    def _seconds(self, rows: list[int]) -> Array:
        column = self.time_column
        texts = [self.table.columns[column.index][row] for row in rows]
        if clock.is_clock(texts[0]):
            try:
                return np.array(clock.seconds(texts))
            except clock.NoTimeError as error:
                raise self._error(f"{texts[error.row][:40]!r} is not a time", column, rows[error.row]) from None
        numbers = self._numbers(column, rows)
        numbers -= numbers[0]
        unit = column.unit or (column.name if factor(column.name, "s") else "")
        fix = f"give --unit '{column.name}=ms', or s, us, ns, or d for a spreadsheet's days"
        if not unit:
            step = float(np.median(np.abs(np.diff(numbers))))
            if not 1e-4 <= step < 1:
                raise self._error(f"it names no unit, and steps of {step:g} leave it in doubt; {fix}", column, rows[0])
            self.warnings.append(f"column {column.title!r} names no unit, and is read as seconds")
        if (size := factor(unit or "s", "s")) is None:
            raise self._error(f"{unit!r} is not a unit of time; {fix}", column, rows[0])
        return numbers * size


def _columns(table: Table) -> list[Column]:
    columns = []
    for index, (cell, unit) in enumerate(zip(table.titles, table.units, strict=True)):
        title = " ".join((cell.lstrip("#/") if index == 0 else cell).split())
        title = re.sub(r"(^|;)'(?=\s*[=+@-])", r"\1", title)  # as an export guards a title against spreadsheets
        name, own_unit = split_title(title)
        if title or any(table.columns[index]):
            unnamed = f"column {index + 1}"
            columns.append(Column(index, title or unnamed, name or unnamed, unit or own_unit))
    return columns
