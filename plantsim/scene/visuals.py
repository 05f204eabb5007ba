"""Reads what a node draws in place of its shapes."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from plantsim.geometry.convex import Shape
from plantsim.geometry.transform import pose, translation
from plantsim.scene.document import Map
from plantsim.scene.expansion import Expansion, Variables
from plantsim.scene.expression import names_in
from plantsim.scene.fields import MAX_LENGTH, entries, lower_keys, validate
from plantsim.scene.model import Scope, Visual
from plantsim.scene.schema import AppearanceEntry, RowEntry, ShapeEntry, VisualEntry
from plantsim.scene.shapes import ShapeBuilder

MAX_VISUALS = 200_000


def own_colors(listed: Sequence[ShapeEntry], shapes: Sequence[Shape]) -> tuple[Visual, ...] | None:
    """The `visual` of a node that has none, if any of its shapes has a colour of its own."""
    if not any(entry.color for entry in listed):
        return None
    return tuple(Visual(shape, entry.color) for entry, shape in zip(listed, shapes, strict=True))


class VisualBuilder:
    """Counts the shapes of a whole scene, since repeats within repeats multiply."""

    def __init__(self, shapes: ShapeBuilder, expansion: Expansion) -> None:
        self._shapes, self._expansion = shapes, expansion
        self._count = 0
        # Both go by the identity of lists and maps, which they hold on to so that no other gets it.
        self._names: dict[int, tuple[list[str], Any]] = {}
        self._built: dict[Hashable, tuple[tuple[Visual, ...] | None, list[Any]]] = {}

    def _parameters(self, item: Map, variables: Variables) -> list[Any]:
        """The values that the `visual` of a node's entry depends on."""
        listed = item["visual"]
        if id(listed) not in self._names:
            self._names[id(listed)] = (sorted(names_in(listed)), listed)
        return [(name, variables[name]) for name in self._names[id(listed)][0] if name in variables]

    def build(self, item: Map, variables: Variables, scope: Scope, subject: str) -> tuple[Visual, ...] | None:
        """`item` is the node's entry, not filled in. Copies of it that look alike share the result."""
        used = self._parameters(item, variables)
        values = ((name, id(value) if isinstance(value, list | dict) else repr(value)) for name, value in used)
        key = (id(item["visual"]), item.place, scope.metres, *values)
        if key in self._built:
            self._spend(len(self._built[key][0] or ()), item)
        else:
            source, place = Map(item.place), item.places["visual"]
            source.put("visual", self._expansion.fill(item["visual"], place, variables), place)
            listed = validate(AppearanceEntry, source, scope, subject).visual
            visuals = None if listed is None else tuple(self._list(listed, source, "visual", scope.metres))
            self._built[key] = (visuals, used)
        return self._built[key][0]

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
