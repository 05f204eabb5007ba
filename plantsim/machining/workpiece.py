"""The exact shape of a part: a blank, less what tools have taken out of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import floor

import numpy as np

from plantsim.engines.bodies import Part
from plantsim.geometry import mass, solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.distance import Placed
from plantsim.geometry.plates import Layer, Plates
from plantsim.geometry.section import Bar
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import IDENTITY, Array, Vector, translation, vector
from plantsim.machining.packed import Packed
from plantsim.scene.model import Visual

DUST = 1e-12  # m³
_CELL = 0.05  # m along x
_CROWD = 6  # removals in one place, from which it pays to keep the material there as a solid
_MARGIN = 0.02  # m round that place
_LONGEST = 0.5  # m of it along x


@dataclass(frozen=True, eq=False)
class Removal:
    """The space that a tool has swept, in the part's frame."""

    shape: Box | Cylinder
    placed: Placed
    chips: mass.Inertial  # at density 1: what it took, which the removals before it had left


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
        self._shape: Solid | Packed = blank  # all of it is packed once the part has left the plant
        self.density = density
        self.origin = origin  # the bar or node that it was cut from, or its own name
        self.bar = bar  # the stock that it was cut from, whose frame it has, at its nominal size
        self.visuals: tuple[Visual, ...] = ()  # the material of its origin, before any cut
        self.sawn = False  # whether the blank is less than those
        self.removals: list[Removal] = []  # while it is in the plant
        self._cells: dict[int, list[Removal]] = {}
        self._patch: _Patch | None = None  # where a mill is at work, whose many removals overlap

    @property
    def blank(self) -> Solid:
        """In the part's frame, with the finished saw cuts."""
        return self._shape.blank() if isinstance(self._shape, Packed) else self._shape

    def packed(self) -> Packed:
        """The whole part as it is now."""
        if isinstance(self._shape, Packed):
            return self._shape
        return Packed.of(self._shape, [removal.shape for removal in self.removals])

    def shelve(self) -> None:
        """Keep only what inspection will need. No tool may meet the part after this."""
        self._shape = self.packed()
        self.removals, self._cells, self._patch = [], {}, None
        vars(self).pop("_plates", None)

    def record(self, shape: Box | Cylinder, chips: mass.Inertial | None = None) -> None:
        """`chips` spares the work, if `chips_in` has just been asked."""
        self._add(Removal(shape, Placed(shape, IDENTITY), chips or self.chips_in(shape)))

    def inherit(self, removals: Iterable[Removal], normal: Array, offset: float) -> None:
        """Take those of a whole's removals that reach into this piece, which lies where `normal . point >= offset`."""
        x, y, z = vector(normal)

        def furthest(placed: Placed, sign: int) -> float:
            a, b, c = placed.support(sign * x, sign * y, sign * z)
            return a * x + b * y + c * z

        for removal in removals:
            if furthest(removal.placed, 1) <= offset + 1e-9:
                continue
            if furthest(removal.placed, -1) >= offset:
                self._add(removal)
            else:
                self.record(removal.shape)

    def _add(self, removal: Removal) -> None:
        self.removals.append(removal)
        for cell in _cells(removal.placed.low[0], removal.placed.high[0]):
            self._cells.setdefault(cell, []).append(removal)
        if self._patch and self._patch.holds(removal.placed):
            self._patch.material -= removal.shape.solid()
            self._patch.material.volume()  # booleans are lazy, and would pile up
        else:
            self._patch = None

    def removals_near(self, low: Vector, high: Vector) -> list[Removal]:
        """Those that may reach into a box."""
        cells = _cells(low[0], high[0])
        found: Iterable[Removal] = self.removals
        if len(cells) < len(self.removals):
            found = dict.fromkeys(chain.from_iterable(self._cells.get(cell, ()) for cell in cells))
        (x0, y0, z0), (x1, y1, z1), near = low, high, []
        for removal in found:
            (a0, b0, c0), (a1, b1, c1) = removal.placed.low, removal.placed.high
            if a0 <= x1 and x0 <= a1 and b0 <= y1 and y0 <= b1 and c0 <= z1 and z0 <= c1:
                near.append(removal)
        return near

    def removals_in(self, shape: Box | Cylinder) -> list[Removal]:
        """Those that may reach into a shape. The upright box round a slanted kerf alone would hold them all."""
        placed = Placed(shape, IDENTITY)
        (a, b, c), (half, _, _) = vector(shape.pose[:3, 0]), shape.half
        middle = float(shape.pose[:3, 0] @ shape.pose[:3, 3])

        def is_level_with(other: Placed) -> bool:
            (x0, y0, z0), (x1, y1, z1) = other.low, other.high
            apart = abs((a * (x0 + x1) + b * (y0 + y1) + c * (z0 + z1)) / 2 - middle)
            return bool(apart <= half + (abs(a) * (x1 - x0) + abs(b) * (y1 - y0) + abs(c) * (z1 - z0)) / 2)

        return [removal for removal in self.removals_near(placed.low, placed.high) if is_level_with(removal.placed)]

    def layers_in(self, shape: Box | Cylinder, but: Sequence[Box | Cylinder] = ()) -> list[Layer] | None:
        """The quick form of `material_in`, less further shapes, for a tool that stands square on flat walls."""
        return self._plates.layers_in(shape, [*(removal.shape for removal in self.removals_in(shape)), *but])

    @cached_property
    def _plates(self) -> Plates:
        return Plates(self.blank)

    def chips_in(self, shape: Box | Cylinder) -> mass.Inertial:
        """Of `material_in`, at density 1."""
        if (layers := self.layers_in(shape)) is None:
            return solid.inertial(self.material_in(shape))
        each = [layer.inertial() for layer in layers]
        return (each[0] if len(each) == 1 else mass.combine(each)).moved(shape.pose)

    def volume_in(self, shape: Box | Cylinder, but: Sequence[Box | Cylinder] = ()) -> float:
        if (layers := self.layers_in(shape, but)) is None:
            return float(solid.subtract(self.material_in(shape), [each.solid() for each in but]).volume())
        return sum(layer.volume for layer in layers)

    def material_in(self, shape: Box | Cylinder) -> Solid:
        placed = Placed(shape, IDENTITY)
        if not (self._patch and self._patch.holds(placed)):
            near = self.removals_in(shape)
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
        return self.packed().solid()


def _cells(low: float, high: float) -> range:
    return range(floor(low / _CELL), floor(high / _CELL) + 1)
