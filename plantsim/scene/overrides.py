"""Values that replace those of a scene file for one run."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import numpy as np

from cnc_bridge.errors import InputError, unknown_name
from plantsim.scene.document import Map, Place, Seq
from plantsim.scene.fields import lower_keys
from plantsim.scene.gcode_section import with_value
from plantsim.scene.model import DeviceSpec

_TIMING = ("step", "cycle", "gravity", "seed", "shortcuts", "physics_engine")
_GROUPS = {"materials": "material", "nodes": "node", "loops": "loop"}
_STRUCTURE = ("name", "children", "repeat", "visual")  # read before a node's overrides apply


class Overrides:
    """Hands each value to the part of the scene that it names, and refuses those that nothing asked for."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        for name in (name for name, value in values.items() if value is None):
            raise _place(name).error("the value is empty")
        self.values = {name: located(value, _place(name)) for name, value in values.items()}
        self._unused = list(values)
        self._offered = [*_TIMING]
        self._members: dict[str, set[str]] = {group: set() for group in _GROUPS}

    def parameters(self, defaults: Map) -> dict[str, Any]:
        self._offered += defaults
        return {name: self._take(name) for name in defaults if name in self._unused}

    def timing(self, head: Map) -> Map:
        return self._applied(head, {name: name for name in _TIMING if name in self._unused})

    def device(self, spec: DeviceSpec) -> DeviceSpec:
        return replace(spec, settings=self._prefixed(spec.name, spec.settings))

    def controller(self, settings: Map | None) -> Map | None:
        return None if settings is None else self._prefixed("controller", settings)

    def section(self, key: str, section: Map | None) -> Map | None:
        """Every scene takes these, as one without the section has defaults. A key may lie deep: `axes.x.max_jerk`."""
        self._offered.append(prefix := f"{key}.")
        for name in [name for name in self._unused if name.startswith(prefix)]:
            section = with_value(section, name[len(prefix) :].lower().split("."), self._take(name), _place(name))
        return section

    def materials(self, head: Map) -> Map:
        defined = head.get("materials")
        if not isinstance(defined, Map):
            return head
        head, changed = head.without(), defined.without()
        for name, material in defined.items():
            changed[name] = self.member("materials", name, material)
        head["materials"] = changed
        return head

    def node(self, name: str, source: Map) -> Map:
        changed: Map = self.member("nodes", name, source.without())
        if "joint" in changed:
            changed["joint"] = self.member("nodes", f"{name}.joint", changed["joint"])
            if isinstance(joint := changed["joint"], Map) and "follows" in joint:
                changed["joint"] = joint = joint.without()
                joint["follows"] = self.member("nodes", f"{name}.joint.follows", joint["follows"])
        return changed

    def member(self, group: str, name: str, settings: Any) -> Any:
        """Several files may define one material, so a value is handed out as often as it is asked for."""
        if not (self.values and isinstance(settings, Map)):
            return settings
        self._members[group].add(name)
        named = [each for each in self.values if each.rpartition(".")[0] == f"{group}.{name}"]
        settings = lower_keys(settings) if named else settings
        for each in named:
            if (key := each.rpartition(".")[2].lower()) in _STRUCTURE:
                raise _place(each).error(f"{key!r} cannot be overridden")
            settings.put(key, self.values[each], _place(each))
        self._unused = [each for each in self._unused if each not in named]
        return settings

    def check_all_used(self) -> None:
        for name in self._unused:
            owner, dot, rest = name.partition(".")
            if owner in _GROUPS:
                member = rest.rpartition(".")[0]
                cause = unknown_name(_GROUPS[owner], member, self._members[owner])
                raise _place(name).error(cause if member else f"write {owner}.NAME.KEY")
            known = [each.rstrip(".") for each in self._offered if each.endswith(".") == bool(dot)]
            raise InputError(unknown_name("device" if dot else "parameter", owner, known), _place(name).path)

    def _prefixed(self, owner: str, settings: Map) -> Map:
        self._offered.append(prefix := f"{owner}.")
        return self._applied(settings, {name: name[len(prefix) :] for name in self._unused if name.startswith(prefix)})

    def _applied(self, settings: Map, keys: dict[str, str]) -> Map:
        result = settings.without()
        for name, key in keys.items():
            result.put(key.lower(), self._take(name), _place(name))
        return result

    def _take(self, name: str) -> Any:
        self._unused.remove(name)
        return self.values[name]


def _place(name: str) -> Place:
    return Place(f"override {name}")


def located(value: Any, place: Place) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, PathLike):
        value = fspath(value)
    if isinstance(value, Mapping):
        entries = Map(place)
        for key, item in value.items():
            entries.put(str(key), located(item, place), place)
        return entries
    if isinstance(value, list | tuple):
        items = Seq(place)
        for item in value:
            items.add(located(item, place), place)
        return items
    return value
