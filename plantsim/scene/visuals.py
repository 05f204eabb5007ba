"""Reads what a node draws in place of its shapes."""

from collections.abc import Sequence

import numpy as np

from plantsim.geometry.convex import Shape
from plantsim.geometry.transform import pose, translation
from plantsim.scene.document import Map
from plantsim.scene.fields import MAX_LENGTH, entries, lower_keys
from plantsim.scene.model import Visual
from plantsim.scene.schema import RowEntry, ShapeEntry, VisualEntry
from plantsim.scene.shapes import ShapeBuilder

MAX_VISUALS = 200_000


def own_colors(listed: Sequence[ShapeEntry], shapes: Sequence[Shape]) -> tuple[Visual, ...] | None:
    """The `visual` of a node that has none, if any of its shapes has a colour of its own."""
    if not any(entry.color for entry in listed):
        return None
    return tuple(Visual(shape, entry.color) for entry, shape in zip(listed, shapes, strict=True))


class VisualBuilder:
    """Counts the shapes of a whole scene, since repeats within repeats multiply."""

    def __init__(self, shapes: ShapeBuilder) -> None:
        self._shapes = shapes
        self._count = 0

    def build(self, listed: list[VisualEntry], source: Map, metres: float) -> tuple[Visual, ...]:
        """`source` is the node's map."""
        return tuple(self._list(listed, source, "visual", metres))

    def _list(self, listed: list[VisualEntry], source: Map, key: str, metres: float) -> list[Visual]:
        pairs = zip(listed, entries(source, key), strict=True)
        return [visual for entry, (item, _) in pairs for visual in self._entry(entry, item, metres)]

    def _entry(self, entry: VisualEntry, source: Map, metres: float) -> list[Visual]:
        if entry.group is None:
            visuals = self._shapes.drawn(entry, source, metres)
            self._spend(len(visuals), source)
        else:
            visuals = self._list(entry.group, lower_keys(source), "group", metres)
            group_to_owner = pose(entry.position, entry.rotation)
            visuals = [Visual(each.shape.moved(group_to_owner), each.color) for each in visuals]
        if not entry.shown:
            return []
        if entry.color:
            visuals = [Visual(each.shape, each.color or entry.color) for each in visuals]
        return self._row(visuals, entry.repeat, source) if entry.repeat and visuals else visuals

    def _row(self, visuals: list[Visual], row: RowEntry, source: Map) -> list[Visual]:
        if row.count == 0:
            return []
        self._spend((row.count - 1) * len(visuals), source)
        step = np.array(row.step)
        if (row.count - 1) * np.abs(step).max() > MAX_LENGTH:
            raise source.place.error(f"the copies of this shape reach beyond {MAX_LENGTH:g} m")
        shifts = [translation(index * step) for index in range(1, row.count)]
        return visuals + [Visual(each.shape.moved(shift), each.color) for shift in shifts for each in visuals]

    def _spend(self, count: int, source: Map) -> None:
        self._count += count
        if self._count > MAX_VISUALS:
            raise source.place.error(f"with its repeats written out, the scene draws over {MAX_VISUALS:,} shapes")
