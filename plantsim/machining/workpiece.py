"""The exact shape of a part: a blank, less what tools have taken out of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import floor

import numpy as np

from plantsim.engines.bodies import Part
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.distance import Placed
from plantsim.geometry.section import Bar
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import IDENTITY, Vector, translation, vector
from plantsim.scene.model import Visual

_CELL = 0.05  # m along x
_CROWD = 6  # removals in one place, from which it pays to keep the material there as a solid
_MARGIN = 0.02  # m round that place
_LONGEST = 0.5  # m of it along x


@dataclass(frozen=True, eq=False)
class Removal:
    """The space that a tool has swept, in the part's frame."""

    shape: Box | Cylinder
    placed: Placed


@dataclass
class _Patch:
    """The material within an upright box."""

    box: Placed
    material: Solid

    def holds(self, placed: Placed) -> bool:
        return all(self.box.low[k] <= placed.low[k] and placed.high[k] <= self.box.high[k] for k in range(3))


class Workpiece:
    """Holes stay a list, sorted into cells along the bar, so that the thousandth costs no more than the first."""

    def __init__(self, part: Part, blank: Solid, density: float, origin: str, bar: Bar | None = None) -> None:
        self.part = part
        self.blank = blank  # in the part's frame, with the finished saw cuts
        self.density = density
        self.origin = origin  # the bar or node that it was cut from, or its own name
        self.bar = bar  # the stock that it was cut from, whose frame it has, at its nominal size
        self.visuals: tuple[Visual, ...] = ()  # the material of its origin, before any cut
        self.sawn = False  # whether the blank is less than those
        self.removals: list[Removal] = []
        self._cells: dict[int, list[Removal]] = {}
        self._patch: _Patch | None = None  # where a mill is at work, whose many removals overlap

    def record(self, shape: Box | Cylinder) -> None:
        removal = Removal(shape, Placed(shape, IDENTITY))
        self.removals.append(removal)
        for cell in _cells(removal.placed.low[0], removal.placed.high[0]):
            self._cells.setdefault(cell, []).append(removal)
        if self._patch and self._patch.holds(removal.placed):
            self._patch.material -= shape.solid()
            self._patch.material.volume()  # booleans are lazy, and would pile up
        else:
            self._patch = None

    def removals_near(self, low: Vector, high: Vector) -> list[Removal]:
        """Those that may reach into a box."""
        cells = _cells(low[0], high[0])
        found: Iterable[Removal] = self.removals
        if len(cells) < len(self.removals):
            found = dict.fromkeys(removal for cell in cells for removal in self._cells.get(cell, ()))
        return [
            removal
            for removal in found
            if all(removal.placed.low[k] <= high[k] and low[k] <= removal.placed.high[k] for k in range(3))
        ]

    def material_in(self, shape: Box | Cylinder) -> Solid:
        placed = Placed(shape, IDENTITY)
        if not (self._patch and self._patch.holds(placed)):
            near = self.removals_near(placed.low, placed.high)
            if len(near) < _CROWD or placed.high[0] - placed.low[0] > _LONGEST:
                return self._less(shape, near)
            low, high = np.array(placed.low), np.array(placed.high)
            box = Box(vector(high - low + 2 * _MARGIN), pose=translation((low + high) / 2))
            around = Placed(box, IDENTITY)
            self._patch = _Patch(around, self._less(box, self.removals_near(around.low, around.high)))
        return self._patch.material ^ shape.solid()

    def _less(self, shape: Box | Cylinder, near: list[Removal]) -> Solid:
        return solid.subtract(self.blank ^ shape.solid(), [removal.shape.solid() for removal in near])

    def solid(self) -> Solid:
        """The whole part as it is now. This costs time for every hole, so it is not for use in each cycle."""
        return solid.subtract(self.blank, [removal.shape.solid() for removal in self.removals])


def _cells(low: float, high: float) -> range:
    return range(floor(low / _CELL), floor(high / _CELL) + 1)
