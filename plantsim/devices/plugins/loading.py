"""Runs a plug-in's code, and takes its device types into the catalogue."""

import inspect
import os
import re
from types import ModuleType

from cnc_bridge.errors import InputError
from plantsim.devices.catalogue import DEVICE_TYPES, PLUGIN_TYPES, PLUGINS
from plantsim.devices.plugins import bases
from plantsim.devices.plugins.handles import Drive
from plantsim.devices.plugins.host import PluginType
from plantsim.devices.plugins.running import run_code, source_of
from plantsim.devices.plugins.settings import declared, key_of, settings_type_of
from plantsim.scene.closing import DRIVING_BY_TYPE

_SUBJECT = "the plug-in cannot be loaded"
_loaded: dict[str, tuple[str, ...]] = {}


def load_plugin(name: str | os.PathLike[str]) -> tuple[str, ...]:
    """Run a Python file, or import a module, and return the device types that it adds. A second call does nothing."""
    text, source = os.fspath(name), source_of(name)
    if source not in _loaded:
        module = run_code(name, _SUBJECT, f"plantsim_plugin_{len(PLUGINS)}")
        found = _types_in(module, getattr(module, "__file__", None) or text)
        PLUGIN_TYPES.update(found)
        for type_name, each in found.items():
            DRIVING_BY_TYPE[type_name] = tuple(key_of(key) for key, hint in each.attributes.items() if hint is Drive)
        PLUGINS.append(source)
        _loaded[source] = tuple(found)
    return _loaded[source]


def _types_in(module: ModuleType, path: str) -> dict[str, PluginType]:
    """All or nothing, so that a plug-in that was refused can be mended and loaded again."""
    found: dict[str, PluginType] = {}
    for kind in list(vars(module).values()):
        if isinstance(kind, type) and issubclass(kind, bases.Device) and "type" in vars(kind):
            place = _place_of(kind, path)
            try:
                _check_name(kind, PLUGIN_TYPES | found)
                found[kind.type] = PluginType(kind, settings_type_of(kind), declared(kind), *place)
            except Exception as error:
                raise InputError(f"class {kind.__name__}: {error}", *place) from error
    if not found:
        raise InputError("the plug-in has no device type: a subclass of plantsim.plugin.Device that sets `type`", path)
    return found


def _check_name(kind: type[bases.Device], others: dict[str, PluginType]) -> None:
    name = kind.type
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_.-]{0,99}", name)):
        raise ValueError(f"its type must be a name in lower case, such as 'acme.gauge', not {name!r}")
    if name in DEVICE_TYPES or name == "plant":
        raise ValueError(f"the library has a type {name!r}; choose a name with a dot, such as 'acme.{name}'")
    if name in others and (other := others[name]).kind is not kind:
        raise ValueError(f"there is a type {name!r} already, at {other.path}:{other.line}")
    if inspect.isabstract(kind):
        raise ValueError(f"it lacks the method {', '.join(sorted(vars(kind)['__abstractmethods__']))}")


def _place_of(kind: type[bases.Device], path: str) -> tuple[str, int | None]:
    try:
        return inspect.getfile(kind), inspect.getsourcelines(kind)[1]
    except (OSError, TypeError):
        return path, None
