"""Reads `loops`, with the changes that other files make to them."""

from dataclasses import dataclass
from typing import Any

from plantsim.geometry.transform import apply, inverse, vector
from plantsim.scene.changes import changes_of, removal
from plantsim.scene.document import Map, Place
from plantsim.scene.expansion import Expansion
from plantsim.scene.fields import as_map, lower_keys, validate
from plantsim.scene.model import Loop, Node, Scope
from plantsim.scene.overrides import Overrides
from plantsim.scene.schema import LoopKeys
from plantsim.scene.use import Use, named_twice

MAX_LOOPS = 2_000


@dataclass(frozen=True)
class _Given:
    keys: LoopKeys
    source: Map
    names: Scope  # of the file that gives `between`


class Loops:
    def __init__(self, expansion: Expansion, overrides: Overrides) -> None:
        self._expansion, self._overrides = expansion, overrides
        self._given: dict[str, _Given] = {}

    def add(self, item: Any, place: Place, use: Use, removed: bool) -> None:
        """`removed` says whether the node that its file hangs on is."""
        item = lower_keys(as_map(item, place, "a loop"))
        for source in self._expansion.copies_in_place(item, use.variables, use.scope):
            name = use.scope.prefix + validate(LoopKeys, source, use.scope, _subject(source)).name
            changes = changes_of("loop", name, use.changes)
            if removed or removal(changes):
                continue
            if first := self._given.get(name):
                raise source.place_of("name").error(named_twice("loop", name, first.source.place, source.place))
            if len(self._given) >= MAX_LOOPS:
                raise place.error(f"a scene has at most {MAX_LOOPS:,} loops")
            source, scopes = source.without(), {}
            for change in changes:
                for key, value in change.keys.items():
                    source.pop(key, None)
                    if value is not None:
                        source.put(key, value, change.keys.places[key])
                        scopes[key] = change.by.scope
            source = self._overrides.member("loops", name, source)
            values: dict[str, Any] = {}
            for scope in dict.fromkeys([use.scope, *scopes.values()]):  # each value keeps its own file's units
                own = source.without(*(key for key in source if key != "name" and scopes.get(key, use.scope) != scope))
                keys = validate(LoopKeys, own, scope, _subject(source))
                values |= {key: getattr(keys, key) for key in keys.model_fields_set}
            self._given[name] = _Given(LoopKeys.model_construct(**values), source, scopes.get("between", use.scope))

    def settle(self) -> list[Loop]:
        """Once all nodes are there. The loops may still be open."""
        return [_loop(name, given) for name, given in self._given.items()]


def _subject(source: Map) -> str:
    return f"loop {source['name'][:60]!r}" if isinstance(source.get("name"), str) else "loop"


def _loop(name: str, given: _Given) -> Loop:
    keys, source = given.keys, given.source
    if keys.type is None or keys.between is None:
        raise source.place.error(f"loop {name!r}: the key {'between' if keys.type else 'type'!r} is missing")
    if keys.type == "hinge" and keys.axis is None:
        raise source.place.error(f"loop {name!r}: a hinge needs an 'axis', such as [0, 1, 0]")
    try:
        first, second = map(given.names.node, keys.between)
        _check_ends(first, second)
    except ValueError as error:
        raise source.place_of("between").error(f"loop {name!r}: between: {error}") from None
    first_to_second = inverse(second.node_to_world) @ first.node_to_world
    to, axis = keys.to or vector(apply(first_to_second, keys.at)), keys.axis or (0.0, 0.0, 1.0)
    other_axis = keys.other_axis or vector(first_to_second[:3, :3] @ axis)
    return Loop(name, keys.type, first, second, keys.at, to, axis, other_axis, source.place)


def _check_ends(first: Node, second: Node) -> None:
    lines = [[node, *node.mounts()] for node in (first, second)]
    if len({line[-1] if line[-1].free else None for line in lines}) > 1:
        free = next(line[-1] for line in lines if line[-1].free)
        raise ValueError(f"{free.name!r} is free, and a loop cannot tie it to anything else; give it a joint instead")
    between = [node for node in set(lines[0]) ^ set(lines[1]) if node.joint]
    if belt := next((node for node in between if node.joint and node.joint.endless), None):
        raise ValueError(f"{belt.name!r} is endless, and cannot be part of a loop")
    if not between:
        raise ValueError(f"no joint lies between {first.name!r} and {second.name!r}; name the two links that meet here")
