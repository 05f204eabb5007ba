"""The signals of every cycle, until one viewer has been told of them."""

from array import array
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plantsim.snapshots.codec import Plain

BACKLOG_BYTES = 32 << 20
_UPDATE_BYTES = 2 << 20  # of rows that go into one update
_ROW_OVERHEAD = 200  # bytes


class Row(NamedTuple):
    """All signals after a cycle in which any has changed. Every viewer's backlog holds the same object."""

    number: int
    elapsed: float
    values: "array[float]"


class Backlog:
    """The cycle's thread appends to `rows`, and another takes from them. When they are too many, the oldest go."""

    def __init__(self, places: Sequence[int], cycle: float) -> None:
        """`places` has, for each of a row's values, its place among the layout's inputs and then outputs."""
        size = 8 * len(places) + _ROW_OVERHEAD
        self.rows: deque[Row] = deque(maxlen=max(BACKLOG_BYTES // size, 2))
        self._most = max(_UPDATE_BYTES // size, 1)
        self._places, self._cycle = np.array(places, "<u4"), cycle
        self._told = np.full(len(places), np.nan)
        self._number: int | None = None  # of the last row told
        self._known = 0.0  # the elapsed time up to which the viewer has all

    def take(self, elapsed: float) -> Plain | None:
        """The changes in the oldest rows. All rows up to `elapsed` must have been appended before the call."""
        times: list[float] = []
        table: list[bytes | array[float]] = []
        while self.rows and len(table) < self._most:
            row = self.rows.popleft()
            if self._number is not None and row.number > self._number + 1:
                times.append(min(self._known + self._cycle, row.elapsed))
                table.append(np.full(len(self._places), np.nan).tobytes())
            self._number, self._known = row.number, row.elapsed
            times.append(row.elapsed)
            table.append(row.values)
        if not self.rows:
            self._known = max(self._known, elapsed)
        if not table:
            return None
        values = np.frombuffer(b"".join((self._told.tobytes(), *table))).reshape(len(table) + 1, -1)
        self._told = values[-1].copy()
        rows, columns = np.nonzero(values[1:] != values[:-1])
        return {
            "signal": self._places[columns].tobytes(),
            "elapsed": np.array(times, "<f8")[rows].tobytes(),
            "value": values[rows + 1, columns].astype("<f8").tobytes(),
        }
