"""The workpiece as three families of rays, each of which knows exactly where it enters and leaves material."""

from copy import copy
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnc_bridge.errors import InputError
from plantsim.cutting import removal
from plantsim.cutting.blank import Blank
from plantsim.cutting.filling import fill
from plantsim.cutting.form import Form, cutter_form
from plantsim.cutting.grid import grid_for
from plantsim.cutting.moments import moments
from plantsim.cutting.rays import COUNT, ROOM, START, UNIT, Model
from plantsim.cutting.sweep import Sweep
from plantsim.geometry import mass
from plantsim.geometry.transform import Array, Vector, vector

MAX_ENDS = 50_000_000  # 18 bytes each


class Stock:
    """Everything is in the stock's own frame. `Grid` says where the rays lie, and how they are numbered.

    `rays` has a row for each: where its ends start in the pool, how many it has, and how many it has room for. The pool
    is `ends`, `normals` (out of the material, of length `UNIT`) and `cuts`, which are replaced when they grow.
    """

    def __init__(self, blank: Blank, pitch: float) -> None:
        self.grid = grid = grid_for(blank, pitch)
        self.rays = np.zeros((grid.rays, 3), np.int32)
        self.ends: Array = np.zeros(0)
        self.normals = np.zeros((0, 3), np.int16)
        self.cuts = np.zeros(0, np.int32)  # of each end, its index in `origins`
        self.origins = [(0, 0)]  # the program line and the tool's number; the first stands for the blank
        self._layout = np.array([grid.low, grid.pitch, grid.cells, [grid.first_ray(k) for k in range(3)]], np.float64)
        self._used = 0
        self._changed: list[float] = []
        self._grow(2 * grid.rays + grid.rays // 4)
        for axis in range(3):
            self._add(axis, *fill(blank, grid, axis))
        self.blank_volume = self.volume = moments(self.model, np.zeros((4, 4)))

    def _add(self, axis: int, counts: NDArray[np.integer], ends: Array, normals: NDArray[np.int16]) -> None:
        rays, first, last = self._family(axis), self._used, self._used + len(ends)
        if last > len(self.ends):
            self._grow(last)
        rays[:, START] = first + np.cumsum(counts) - counts
        rays[:, COUNT] = rays[:, ROOM] = counts
        self.ends[first:last], self.normals[first:last], self._used = ends, normals, last

    def _grow(self, size: int) -> None:
        if size > MAX_ENDS:
            raise InputError(f"the stock's surface has outgrown the limit of {MAX_ENDS:,} points; use a coarser grid")
        self.ends = _longer(self.ends, size, self._used)
        self.normals = _longer(self.normals, size, self._used)
        self.cuts = _longer(self.cuts, size, self._used)

    def _family(self, axis: int) -> NDArray[np.int32]:
        return self.rays[self.grid.first_ray(axis) : self.grid.first_ray(axis + 1)]

    @property
    def model(self) -> Model:
        """For kernels. It holds until the next cut."""
        return self.rays, self.ends, self.normals, self.cuts, self._layout

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.model)

    def copy(self) -> "Stock":
        twin = copy(self)
        twin.rays, twin.ends, twin.normals = self.rays.copy(), self.ends.copy(), self.normals.copy()
        twin.cuts, twin.origins, twin._changed = self.cuts.copy(), self.origins.copy(), self._changed.copy()
        return twin

    def cut(self, sweep: Sweep) -> float | None:
        """The volume removed, or None if the tool met nothing. For a cut of a few cells it may be off by one."""
        origin, form = (sweep.line, sweep.number), cutter_form(sweep.tool)
        known = len(self.origins) > 1 and origin == self.origins[-1]
        start, end, axis = vector(sweep.start), vector(sweep.end), vector(sweep.axis)
        before, met = self.volume, False
        while True:
            self._used, meets, removed, done = removal.sweep(
                self.model, self._used, form, start, end, axis, len(self.origins) - known
            )
            self.volume, met = self.volume - removed, met or meets
            if done:
                break
            self._grow(max(min(len(self.ends) * 5 // 4, MAX_ENDS), len(self.ends) + 1024))
        if not met:
            return None
        if not known:
            self.origins.append(origin)
        self._note_change(sweep)
        return before - self.volume

    def touches(self, form: Form, start: Vector, end: Vector, axis: Vector) -> bool:
        """Whether a form meets material as the tool's tip moves from one point to another."""
        return removal.sweep(self.model, self._used, form, start, end, axis, removal.LOOK)[1]

    def _note_change(self, sweep: Sweep) -> None:
        box = self._changed = self._changed or [*self.grid.high, *self.grid.low]
        radius, length = sweep.tool.radius, sweep.tool.flute_length
        for k, (start, end, up) in enumerate(zip(sweep.start, sweep.end, sweep.axis, strict=True)):
            side, rise = radius * sqrt(max(1 - up * up, 0.0)), length * up
            box[k] = min(box[k], min(start, end) + min(rise, 0.0) - side)
            box[k + 3] = max(box[k + 3], max(start, end) + max(rise, 0.0) + side)

    def take_changed(self) -> tuple[Vector, Vector] | None:
        """A box round all that was cut since the last call."""
        box, self._changed = self._changed, []
        if not box:
            return None
        return vector(np.maximum(box[:3], self.grid.low)), vector(np.minimum(box[3:], self.grid.high))

    def inertial(self, density: float) -> mass.Inertial:
        sums = np.zeros((4, 4))
        moments(self.model, sums)
        if sums[3, 3] <= 0 or self.volume <= 0:
            return mass.NOTHING
        centre = sums[3, :3] / sums[3, 3]
        second = sums[:3, :3] / sums[3, 3] - np.outer(centre, centre)
        weight = self.volume * density
        return mass.Inertial(weight, centre + self.grid.low, weight * (np.trace(second) * np.eye(3) - second))

    def intervals(self, axis: int, i: int, j: int) -> Array:
        """A row for each stretch of material on one ray."""
        start, count, _ = self._family(axis).reshape(*self.grid.shape(axis), 3)[i, j]
        return self.ends[start : start + count].reshape(-1, 2).copy()

    def places(self, axis: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Offsets, and indices into the pool: those of a family's ray k are `indices[offsets[k] : offsets[k + 1]]`."""
        rays = self._family(axis)
        offsets = np.concatenate(([0], np.cumsum(rays[:, COUNT], dtype=np.int64)))
        return offsets, np.arange(offsets[-1]) + np.repeat(rays[:, START] - offsets[:-1], rays[:, COUNT])

    def unit_normals(self, indices: NDArray[np.int64]) -> Array:
        return self.normals[indices] / np.float64(UNIT)


def _longer(array: NDArray[Any], size: int, used: int) -> NDArray[Any]:
    longer = np.zeros((size, *array.shape[1:]), array.dtype)
    longer[:used] = array[:used]
    return longer
