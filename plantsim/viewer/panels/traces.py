"""The plotted signals' values, as far as they have been fetched from the source."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from plantsim.geometry.transform import Array
from plantsim.snapshots.source import Source
from plantsim.viewer.panels import curves


@dataclass(frozen=True)
class Trace:
    asked: tuple[float, float, int]  # start, end and columns
    share: float  # that has been read. Below 1 there is nothing to draw yet
    times: Array
    values: Array
    xs: Array  # of the line to draw
    ys: Array


class Traces:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.latest: dict[str, Trace] = {}
        self.patient = False  # whether to read hours of a recording at once, which would freeze a window

    @property
    def reading(self) -> bool:
        return any(trace.share < 1 for trace in self.latest.values())

    def keep(self, names: Collection[str]) -> None:
        self.latest = {name: trace for name, trace in self.latest.items() if name in names}

    def read(self, name: str, start: float, end: float, columns: int) -> Trace:
        source, asked, old = self._source, (start, end, columns), self.latest.get(name)
        if source.timeline and old and old.share == 1 and old.asked == asked:
            return old  # a running plant's past, though, may arrive after its present
        if not self.patient and (share := source.read_ahead(name, start, end)) < 1:
            self.latest[name] = Trace(asked, share, *(np.empty(0),) * 4)
            return self.latest[name]
        times, values = source.history(name, start, end)
        if not len(times) or times[0] > start + source.layout.cycle * 1.5:  # from before the viewer came
            times, values = np.append(start, times), np.append(np.nan, values)
        line = curves.steps(times, values, start, end, columns)
        self.latest[name] = Trace(asked, 1.0, times, values, *line)
        return self.latest[name]
