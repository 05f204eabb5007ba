"""The device types that a scene can name."""

from typing import Any

from cnc_bridge.errors import unknown_name
from plantsim.devices.axis import Axis
from plantsim.devices.clamp import Clamp
from plantsim.devices.device import Device, Rig
from plantsim.devices.gripper import Gripper
from plantsim.devices.light_barrier import LightBarrier
from plantsim.devices.limit_switch import LimitSwitch
from plantsim.devices.roller_way import RollerWay
from plantsim.devices.saw import Saw
from plantsim.devices.sink import Sink
from plantsim.devices.source import Source
from plantsim.devices.spindle import Spindle
from plantsim.scene.fields import validate
from plantsim.scene.model import DeviceSpec

# Each is built from the spec, the rig and an instance of its own `settings_type`.
DEVICE_TYPES: dict[str, Any] = {
    "axis": Axis,
    "clamp": Clamp,
    "gripper": Gripper,
    "light_barrier": LightBarrier,
    "limit_switch": LimitSwitch,
    "roller_way": RollerWay,
    "saw": Saw,
    "sink": Sink,
    "source": Source,
    "spindle": Spindle,
}


def build_device(spec: DeviceSpec, rig: Rig) -> Device:
    if spec.type not in DEVICE_TYPES:
        raise spec.place.error(unknown_name("device type", spec.type, DEVICE_TYPES))
    kind = DEVICE_TYPES[spec.type]
    device: Device = kind(spec, rig, validate(kind.settings_type, spec.settings, spec.scope, f"device {spec.name!r}"))
    return device
