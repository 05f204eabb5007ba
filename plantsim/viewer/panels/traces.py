"""The plotted signals' values, as far as they have been fetched from the source."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from plantsim.geometry.transform import Array
from plantsim.snapshots.source import Source
from plantsim.viewer.panels import curves

AT_ONCE = 600.0  # s of a recording that are read for one frame; hours at once would freeze the window


@dataclass(frozen=True)
class Trace:
    asked: tuple[float, float, int]  # start, end and columns
    whole: bool  # or else a part of that is still to be read
    times: Array
    values: Array
    xs: Array  # of the line to draw
    ys: Array


class Traces:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.latest: dict[str, Trace] = {}
        self._read: dict[str, tuple[float, float]] = {}  # the stretch that the source has at hand

    @property
    def reading(self) -> bool:
        return not all(trace.whole for trace in self.latest.values())

    def keep(self, names: Collection[str]) -> None:
        self.latest = {name: trace for name, trace in self.latest.items() if name in names}

    def read(self, name: str, start: float, end: float, columns: int) -> Trace:
        source, asked, old = self._source, (start, end, columns), self.latest.get(name)
        if source.timeline:  # only its past is settled: a running plant's may arrive after its present
            if old and old.whole and old.asked == asked:
                return old
            low, high = self._read.get(name, (start, start))
            if high < start or low > end:
                low = high = start
            start, end = max(start, low - AT_ONCE), min(end, high + AT_ONCE)
            self._read[name] = min(low, start), max(high, end)
        times, values = source.history(name, start, end)
        if not len(times) or times[0] > start + source.layout.cycle * 1.5:  # from before the viewer came
            times, values = np.append(start, times), np.append(np.nan, values)
        line = curves.steps(times, values, start, end, columns)
        self.latest[name] = Trace(asked, (start, end) == asked[:2], times, values, *line)
        return self.latest[name]
