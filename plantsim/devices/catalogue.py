"""The device types that a scene can name."""

from typing import Any

from cnc_bridge.errors import unknown_name
from plantsim.devices import drives, fluid, handling, panel, sensors, tools
from plantsim.devices.device import Device, Rig
from plantsim.scene.fields import validate
from plantsim.scene.model import DeviceSpec, Node

# Each is built from the spec, the rig and an instance of its own `settings_type`.
DEVICE_TYPES: dict[str, Any] = drives.TYPES | fluid.TYPES | handling.TYPES | sensors.TYPES | tools.TYPES | panel.TYPES
PLUGIN_TYPES: dict[str, Any] = {}  # those that `load_plugin` has added
PLUGINS: list[str] = []  # the absolute paths and module names that it has loaded, in order


def device_type(spec: DeviceSpec) -> Any:
    """The library's, or a plug-in's."""
    kind = DEVICE_TYPES.get(spec.type) or PLUGIN_TYPES.get(spec.type)
    if kind is None:
        cause = unknown_name("device type", spec.type, DEVICE_TYPES | PLUGIN_TYPES)
        raise spec.place.error(f"{cause} (a type of your own needs --plugin)")
    return kind


def settings_of(spec: DeviceSpec) -> Any:
    """Checked, as an instance of its type's `settings_type`."""
    return validate(device_type(spec).settings_type, spec.settings, spec.scope, f"device {spec.name!r}")


def build_device(spec: DeviceSpec, rig: Rig) -> Device:
    settings = settings_of(spec)
    device: Device = device_type(spec)(spec, rig, settings)
    for key, value in settings:
        named = () if key == "senses" else value if isinstance(value, tuple) else (value,)
        device.nodes |= {each.name: None for each in named if isinstance(each, Node)}
    return device
