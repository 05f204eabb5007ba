"""Writes out what a scene file abbreviates: its parameters and its repeated entries."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cnc_bridge.errors import unknown_name
from plantsim.geometry.transform import Array
from plantsim.scene.document import Map, Place
from plantsim.scene.expression import NAME, fill
from plantsim.scene.fields import validate
from plantsim.scene.model import Scope
from plantsim.scene.schema import RepeatEntry

MAX_ITEMS = 10_000  # nodes and devices
MAX_VALUES = 1_000_000
_ENTRY_COST = 10  # values that a file or an entry counts as, even if nothing comes of it

Variables = Mapping[str, Any]


class Expansion:
    """Counts all that it writes out, so that a few lines cannot ask for unbounded work."""

    def __init__(self) -> None:
        self._values = 0
        self._items = 0

    def fill(self, value: Any, place: Place, variables: Variables) -> Any:
        return fill(value, place, variables, self._spend)

    def parameters(self, defaults: Map, arguments: Map, overridden: Variables) -> Variables:
        """The variables of one use of a file. A default may use those before it."""
        self._spend(_ENTRY_COST + len(defaults), arguments.place)
        file = Path(defaults.place.path).name
        for name, place in arguments.places.items():
            if name not in defaults:
                raise place.error(f"{file}: {unknown_name('parameter', name, defaults)}")
        given = {**arguments, **overridden}
        variables: dict[str, Any] = {}
        for name, default in defaults.items():
            place = defaults.places[name]
            _check_name(name, place)
            if name not in given and default is None:
                raise arguments.place.error(f"{file} needs the parameter {name!r}")
            variables[name] = given[name] if name in given else self.fill(default, place, variables)
        return variables

    def copies(self, item: Map, variables: Variables, scope: Scope) -> Iterator[tuple[Map, Variables, Array]]:
        """Each copy of an entry, filled in, with its variables and the shift that `step` gives it."""
        self._spend(_ENTRY_COST + len(item), item.place)
        rest, place = item.without("repeat", "children"), item.place_of("repeat")
        if "repeat" not in item:
            self._count(1, place)
            yield self.fill(rest, place, variables), variables, np.zeros(3)
            return
        given = self.fill(item["repeat"], place, variables)
        if not isinstance(given, Map):
            count, given = given, Map(place)
            given.put("count", count, place)
        repeat = validate(RepeatEntry, given, scope, "repeat")
        _check_name(repeat.index, place)
        self._count(repeat.count, place)
        for index in range(repeat.count):
            inner = ChainMap({repeat.index: index}, variables)  # type: ignore[arg-type]  # it is never written to
            copy = self.fill(rest, place, inner)
            if isinstance(name := rest.get("name"), str) and "$" not in name:
                copy["name"] = f"{name}_{index}"
            yield copy, inner, index * np.array(repeat.step or (0.0, 0.0, 0.0))

    def copies_in_place(self, item: Map, variables: Variables, scope: Scope) -> Iterator[Map]:
        """Of a device or a loop, which has no position that a `step` could shift."""
        for copy, _, shift in self.copies(item, variables, scope):
            if shift.any():
                raise item.places["repeat"].error("only nodes repeat with a 'step'; use the index, as in $(i * 500)")
            yield copy

    def _spend(self, count: int, place: Place) -> None:
        self._values += count
        if self._values > MAX_VALUES:
            raise place.error(f"written out in full, the scene has over {MAX_VALUES:,} values")

    def _count(self, count: int, place: Place) -> None:
        self._items += count
        if self._items > MAX_ITEMS:
            raise place.error(f"the scene has over {MAX_ITEMS:,} nodes and devices")


def _check_name(name: str, place: Place) -> None:
    if not NAME.fullmatch(name):
        raise place.error(f"{name[:60]!r} cannot follow a $: use letters, digits and _, and begin with no digit")
