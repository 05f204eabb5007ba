"""Loads a scene file with everything that it includes and repeats."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cnc_bridge.errors import InputError, unknown_name
from plantsim.scene.document import Map, Place, read_document
from plantsim.scene.expression import fill
from plantsim.scene.fields import as_map, entries, lower_keys, patterns, validate
from plantsim.scene.files import beside, find_scene
from plantsim.scene.model import METRES_PER_UNIT, STEEL, Alias, DeviceSpec, Group, Material, Node, Scene, Scope
from plantsim.scene.nodes import NodeBuilder
from plantsim.scene.overrides import Overrides
from plantsim.scene.schema import FORMAT, MAX_STEPS_PER_CYCLE, DeviceEntry, NodeEntry, RepeatEntry, SceneEntry

MAX_ITEMS = 10_000  # nodes and devices
MAX_VALUES = 1_000_000
MAX_TREE_DEPTH = 64
MAX_INCLUDE_DEPTH = 16

# Filled in later, once for each copy of what they hold.
_DEFERRED = ("parameters", "nodes", "devices")


def load_scene(scene: str | PathLike[str], overrides: Mapping[str, Any] | None = None) -> Scene:
    """Load a scene by its path, or a bundled one by its name.

    `overrides` replaces values, in the units of the file: a parameter, `step`, `cycle` or `gravity` by its name,
    and `DEVICE.SETTING` or `controller.KEY`.
    """
    return _Loader(find_scene(Path(scene), str(scene)), Overrides(overrides or {})).scene


@dataclass(frozen=True)
class _Use:
    """One use of one file."""

    scope: Scope
    variables: Mapping[str, Any]
    materials: Mapping[str, Material]
    chain: tuple[Path, ...]  # the files being read, outermost first


class _Loader:
    def __init__(self, path: Path, overrides: Overrides) -> None:
        self.scene = Scene(path.stem, str(path), "mm", 0.001, 0.01, (0.0, 0.0, -9.81), {}, [], [], [], None, [])
        self._overrides = overrides
        self._documents: dict[Path, Map] = {}
        self._builder = NodeBuilder(self._warn)
        self._devices: dict[str, DeviceSpec] = {}
        self._pairs: list[tuple[Any, Place, Scope]] = []
        self._values = 0
        self._timing = Place(str(path))

        self._file(path, Map(self._timing), _Use(Scope(0.001, self.scene.nodes), {}, {}, ()))
        self.scene.devices = [overrides.device(spec) for spec in self._devices.values()]
        self.scene.controller = overrides.controller(self.scene.controller)
        overrides.check_all_used()
        self.scene.must_not_touch = [_pair(*pair) for pair in self._pairs]
        self._check()

    def _warn(self, place: Place, message: str) -> None:
        text = str(place.error(message))
        if text not in self.scene.warnings:
            self.scene.warnings.append(text)

    def _spend(self, count: int, place: Place) -> None:
        self._values += count
        if self._values > MAX_VALUES:
            raise place.error(f"written out in full, the scene has over {MAX_VALUES:,} values")

    def _fill(self, value: Any, place: Place, use: _Use) -> Any:
        return fill(value, place, use.variables, self._spend)

    def _document(self, path: Path) -> Map:
        if path not in self._documents:
            content, warnings = read_document(path)
            for warning in warnings:
                self._warn(Place(str(path)), warning)
            document = lower_keys(as_map(content, Place(str(path), 1), "a scene"))
            if "format" not in document:
                raise document.place.error(f"the key 'format' is missing: a scene starts with 'format: {FORMAT}'")
            if (version := document["format"]) not in (FORMAT, str(FORMAT)) or version is True:
                found = f"format {version}" if isinstance(version, int | float) else "no format number"
                raise document.places["format"].error(f"the scene has {found}; this version reads format {FORMAT}")
            self._documents[path] = document
        return self._documents[path]

    def _file(self, path: Path, arguments: Map, outer: _Use) -> None:
        document = self._document(path)
        is_main = outer.scope.root is None
        variables = self._parameters(document, arguments, is_main)
        use = replace(outer, variables=variables, chain=(*outer.chain, path.resolve()))
        head = self._fill(document.without(*_DEFERRED), document.place, use)
        head = self._overrides.timing(head) if is_main else head
        entry = validate(SceneEntry, head, use.scope)
        own = {name: Material(**dict(material)) for name, material in (entry.materials or {}).items()}
        use = replace(use, materials={**own, **outer.materials})
        if entry.include is not None:
            self._include(entry.include, head, use)
        elif entry.with_ is not None:
            raise head.place_of("with").error("'with' needs an 'include'")
        inherits_units = is_main and entry.include is not None
        units = entry.units or (self.scene.units if inherits_units else "mm")
        use = replace(use, scope=replace(use.scope, metres=METRES_PER_UNIT[units]))
        if is_main:
            self._settle(entry, head, path, units)
        for item, place in entries(document, "nodes"):
            self._node(item, place, use.scope.root, use)
        for item, place in entries(document, "devices"):
            self._device(item, place, use)
        self._pairs += [(pair, place, use.scope) for pair, place in entries(head, "must_not_touch")]
        aliases = as_map(entry.aliases, head.place_of("aliases"), "aliases")
        for name, signal in aliases.items():
            if not isinstance(signal, str):
                raise aliases.places[name].error(f"the alias {name!r} must name a signal, as in 'x.setpoint'")
            device, dot, key = signal.rpartition(".")
            signal = _device_name(device, use.scope) + dot + key
            self.scene.aliases.append(Alias(use.scope.prefixes[0] + name, signal, aliases.places[name]))

    def _settle(self, entry: SceneEntry, head: Map, path: Path, units: str) -> None:
        """What holds for the whole scene. A file has the last word over the one it builds on."""
        scene = self.scene
        scene.name, scene.units = entry.name or path.stem, units
        scene.step, scene.cycle = entry.step or scene.step, entry.cycle or scene.cycle
        scene.gravity = entry.gravity or scene.gravity
        if entry.step or entry.cycle:
            self._timing = head.place_of("cycle" if entry.cycle else "step")
        if entry.controller is not None:
            controller = lower_keys(as_map(entry.controller, head.place_of("controller"), "controller"))
            controller.merge(scene.controller or controller)
            scene.controller = controller

    def _parameters(self, document: Map, arguments: Map, is_main: bool) -> dict[str, Any]:
        defaults = as_map(document.get("parameters"), document.place_of("parameters"), "parameters")
        for name, place in arguments.places.items():
            if name not in defaults:
                raise place.error(f"{Path(document.place.path).name}: {unknown_name('parameter', name, defaults)}")
        given = {**arguments, **(self._overrides.parameters(defaults) if is_main else {})}
        variables: dict[str, Any] = {}
        for name, default in defaults.items():
            if name not in given and default is None:
                raise arguments.place.error(f"{Path(document.place.path).name} needs the parameter {name!r}")
            variables[name] = (
                given[name] if name in given else fill(default, defaults.places[name], variables, self._spend)
            )
        return variables

    def _include(self, name: str, source: Map, use: _Use) -> None:
        place = source.place_of("include")
        try:
            path = find_scene(beside(place.path, name), name)
        except InputError as error:
            raise place.error(f"include: {error}") from None
        if path.resolve() in use.chain:
            loop = [*use.chain[use.chain.index(path.resolve()) :], path]
            raise place.error(f"the includes form a loop: {' -> '.join(each.name for each in loop)}")
        if len(use.chain) > MAX_INCLUDE_DEPTH:
            raise place.error(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        self._file(path, as_map(source.get("with"), source.places.get("with", place), "with"), use)

    def _copies(self, item: Map, use: _Use) -> Iterator[tuple[Map, _Use, np.ndarray]]:
        """Each copy of an entry with its variables filled in, and the shift that `step` gives it."""
        rest, repeat, place = item.without("repeat", "children"), RepeatEntry.model_construct(count=1), item.place
        if repeated := "repeat" in item:
            place = item.places["repeat"]
            given = self._fill(item["repeat"], place, use)
            if not isinstance(given, Map):
                count, given = given, Map(place)
                given.put("count", count, place)
            repeat = validate(RepeatEntry, given, use.scope, "repeat")
        if len(self.scene.nodes) + len(self._devices) + repeat.count > MAX_ITEMS:
            raise place.error(f"the scene has over {MAX_ITEMS:,} nodes and devices")
        for index in range(repeat.count):
            inner = replace(use, variables={**use.variables, repeat.index: index}) if repeated else use
            copy = self._fill(rest, place, inner)
            if repeated and isinstance(name := rest.get("name"), str) and "$" not in name:
                copy["name"] = f"{name}_{index}"
            yield copy, inner, index * np.array(repeat.step or (0.0, 0.0, 0.0))

    def _node(self, item: Any, place: Place, parent: Node | None, use: _Use) -> None:
        item = lower_keys(as_map(item, place, "a node"))
        for source, inner, shift in self._copies(item, use):
            subject = f"node {source['name']!r}" if isinstance(source.get("name"), str) else "node"
            entry = validate(NodeEntry, source, inner.scope, subject)
            node = self._builder.build(entry, source, parent, inner.scope, {"steel": STEEL, **inner.materials}, shift)
            if first := self.scene.nodes.get(node.name):
                raise source.place_of("name").error(_named_twice("node", node.name, first.place, source.place))
            if _depth(node) > MAX_TREE_DEPTH:
                raise place.error(f"nodes are nested more than {MAX_TREE_DEPTH} deep")
            self.scene.nodes[node.name] = node
            if parent:
                parent.children.append(node)
            if entry.include is not None:
                scope = replace(inner.scope, prefixes=(f"{node.name}_", *inner.scope.prefixes), root=node)
                self._include(entry.include, source, replace(inner, scope=scope))
            for child, child_place in entries(item, "children"):
                self._node(child, child_place, node, inner)

    def _device(self, item: Any, place: Place, use: _Use) -> None:
        item = lower_keys(as_map(item, place, "a device"))
        if "children" in item:
            raise item.places["children"].error("a device has no children")
        for source, inner, shift in self._copies(item, use):
            if shift.any():
                raise item.places["repeat"].error("only nodes repeat with a 'step'; use the index, as in $(i * 500)")
            settings = source.without("name", "type")
            entry = validate(DeviceEntry, source.without(*settings), inner.scope, "device")
            name = _device_name(entry.name, inner.scope)
            if "." in name or name == "plant":
                raise source.place_of("name").error("a device's name has no dot in it, and is not 'plant'")
            if first := self._devices.get(name):
                raise source.place_of("name").error(_named_twice("device", name, first.place, source.place))
            self._devices[name] = DeviceSpec(name, entry.type, settings, inner.scope, source.place_of("type"))

    def _check(self) -> None:
        steps = self.scene.cycle / self.scene.step
        if abs(steps - round(steps)) > 1e-6 or not 1 <= round(steps) <= MAX_STEPS_PER_CYCLE:
            raise self._timing.error(
                f"the cycle ({self.scene.cycle:g} s) must be a whole number of steps ({self.scene.step:g} s), "
                f"from 1 to {MAX_STEPS_PER_CYCLE:,}"
            )
        for node in self.scene.nodes.values():
            if node.free and not any(each.inertial.mass > 0 for each in node.subtree()):
                raise node.place.error(f"the free node {node.name!r} needs 'shapes' or a 'mass'")


def _depth(node: Node) -> int:
    return 1 + _depth(node.parent) if node.parent else 1


def _device_name(name: str, scope: Scope) -> str:
    return scope.root.name if name == "self" and scope.root else scope.prefixes[0] + name


def _named_twice(what: str, name: str, first: Place, second: Place) -> str:
    if first == second:
        return f"every copy has a {what} {name!r}; put the index in its name, as in 'roller_$i'"
    return f"there is a {what} {name!r} already, at {first.path}:{first.line}"


def _pair(pair: Any, place: Place, scope: Scope) -> tuple[Group, Group]:
    def group(side: Any) -> Group:
        names = patterns(side)
        parts = "parts" in names and "parts" not in scope.nodes
        roots = [node for name in names if not (parts and name == "parts") for node in scope.matching(name)]
        nodes = tuple(dict.fromkeys(node for root in roots for node in root.subtree() if node.collision))
        if not nodes and not parts:
            raise ValueError(f"there is no collision shape in {', '.join(names) or 'an empty list'}")
        return Group(nodes, parts)

    try:
        if not isinstance(pair, list) or len(pair) != 2:
            raise ValueError("each entry is a pair, as in [head, table] or [[head, ram], parts]")
        first, second = group(pair[0]), group(pair[1])
        if first.parts and second.parts:
            raise ValueError("only one side of a pair can be 'parts'")
        return first, second
    except ValueError as error:
        raise place.error(f"must_not_touch: {error}") from None
