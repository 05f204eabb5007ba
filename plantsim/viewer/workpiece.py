"""A mill's stock and tool on the stage. The stock is cut on a thread of its own, so that the window stays alive."""

from dataclasses import replace
from functools import lru_cache, partial
from math import inf
from threading import Thread
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from plantsim.cutting.deviation.chart import Chart
from plantsim.cutting.grid import finest_pitch
from plantsim.geometry.transform import Array, Transform, apply
from plantsim.snapshots.layout import Layout, MillInfo
from plantsim.snapshots.snapshot import Snapshot
from plantsim.snapshots.sweeps import END, START, TOOL, Sweeps
from plantsim.viewer.surfaces.milling import blank_surface, chart_surface, tool_surface
from plantsim.viewer.surfaces.surface import Surface

if TYPE_CHECKING:
    from plantsim.viewer.surfaces.recutting import Recutting

FINE_RAYS, QUICK_RAYS = 600_000, 120_000  # of the drawn stock; the fewer are for moving pictures without a GPU
_ON_IT = 3e-4  # m from a cut's line, within which the unbent tip is taken to be on it
_LOOK_AHEAD = 100  # cuts
_NOTICED = 0.4  # s that the stock may lag before the user is told


class Workpiece:
    def __init__(self, layout: Layout, mill: MillInfo, rays: int) -> None:
        self._mill, self._outputs, setup = mill, layout.outputs, mill.setup
        self.pitch = finest_pitch(setup.blank, setup.grid, rays) if setup.blank else setup.grid
        self.chart: Chart | None = None  # while that is shown in the stock's place
        self.tool = 0  # the number of the one in the spindle
        self._blank = [blank_surface(setup.blank)] if setup.blank else []
        self._charted, self._tooled = lru_cache(1)(chart_surface), lru_cache(8)(tool_surface)
        self._recutting: Recutting | None = None
        self._wanted: Sweeps | None = None  # None for the blank
        self._made: tuple[Sweeps | None, list[Surface]] = None, self._blank
        self._shown: tuple[Sweeps | None, list[Surface]] = self._made
        self._worker: Thread | None = None
        self._cutting: Sweeps | None = None  # what the worker makes
        self._since = 0.0  # when the stock that is shown was last the wanted one
        self._outdated: float | None = None  # when the worker's was
        self._failure: Exception | None = None

    @property
    def behind(self) -> bool:
        return self.chart is None and self._shown[0] != self._wanted

    @property
    def lagging(self) -> bool:
        """Whether it is so far behind that one would see it."""
        return self.behind and monotonic() - self._since > _NOTICED

    def surfaces(
        self, snapshot: Snapshot, nose_to_stock: Transform, with_chart: bool, seconds: float
    ) -> dict[str, list[Surface]]:
        """Of the stock's node and the tool's, each in its frame. After `seconds`, it gives the stock as it last was."""
        mill, values = self._mill, snapshot.actual(self._outputs)
        self.tool = int(values.get(f"{mill.device}.loaded_tool", 0))
        self.chart = snapshot.deviation if with_chart else None
        tool, turning = mill.setup.tools.get(self.tool), bool(values.get(f"{mill.device}.actual_speed"))
        if self.chart is None:
            sweeps = snapshot.sweeps
            if sweeps and tool and values.get(f"{mill.device}.cutting"):
                sweeps = self._up_to(sweeps, apply(nose_to_stock, (0, 0, -tool.length)))
            stock = self._stock(sweeps, seconds)
        else:
            stock = [self._charted(self.chart)] if len(self.chart.triangles) else []
        return {mill.stock: stock, mill.tool: [self._tooled(tool, turning)] if tool else []}

    def _up_to(self, sweeps: Sweeps, tip: Array) -> Sweeps:
        """A plant tells a cut up to 0.1 s after its tool has passed. A recording has those that follow."""
        rows = sweeps.log.rows(sweeps.count, min(sweeps.count + _LOOK_AHEAD, sweeps.log.count))
        ways, outs = rows[:, END] - rows[:, START], tip - rows[:, START]
        shares = ((ways * outs).sum(axis=1) / np.maximum((ways * ways).sum(axis=1), 1e-18)).clip(0, 1)
        off = np.linalg.norm(outs - shares[:, None] * ways, axis=1)
        linked = np.ones(len(rows), bool)
        linked[1:] = np.abs(rows[1:, START] - rows[:-1, END]).max(axis=1) < _ON_IT
        on_it = np.logical_and.accumulate(linked & (rows[:, TOOL] == self.tool)) & (off < _ON_IT)
        if not on_it.any():
            return sweeps
        index = int(on_it.argmax())
        while index + 1 < len(rows) and on_it[index + 1] and off[index + 1] < off[index]:
            index += 1
        return replace(sweeps, count=sweeps.count + index, share=float(shares[index]))

    def _stock(self, sweeps: Sweeps | None, seconds: float) -> list[Surface]:
        self._wanted = wanted = sweeps if sweeps and (sweeps.count or sweeps.share) and self._blank else None
        if wanted is None:
            self._shown = None, self._blank
            return self._blank
        self._outdated = None if wanted == self._cutting else self._outdated or monotonic()
        while self._made[0] != wanted and self._failure is None:
            if not (self._worker and self._worker.is_alive()):
                self._since, self._outdated, self._cutting = self._outdated or monotonic(), None, wanted
                self._worker = Thread(target=partial(self._cut, wanted), name="stock", daemon=True)
                self._worker.start()
            self._worker.join(None if seconds == inf else seconds)
            if seconds < inf:
                break
        if self._failure:
            raise self._failure
        if self._is_before(self._made[0]) or not self._is_before(self._shown[0]):
            self._shown = self._made
        return self._shown[1]

    def _is_before(self, sweeps: Sweeps | None) -> bool:
        """Whether it lies on the way to what is wanted."""
        wanted = self._wanted
        return sweeps is None or bool(
            wanted and wanted.log is sweeps.log and (sweeps.count, sweeps.share) <= (wanted.count, wanted.share)
        )

    def _cut(self, sweeps: Sweeps) -> None:
        try:
            if self._recutting is None:
                from plantsim.viewer.surfaces import recutting  # it loads numba

                self._recutting = recutting.Recutting(self._mill.setup, self.pitch)
            if (surfaces := self._recutting.surfaces(sweeps, lambda: not self._is_before(sweeps))) is not None:
                self._made = sweeps, surfaces
        except Exception as error:  # it is raised on the thread that asks
            self._failure = error
