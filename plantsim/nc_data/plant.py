"""What a plant offers to machine data: its devices and signals, looked up with errors that name their line."""

from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from cnc_bridge.errors import unknown_name
from cnc_bridge.plant import SignalInfo
from plantsim.devices.catalogue import build_device, settings_of
from plantsim.devices.device import Device, Rig
from plantsim.devices.monitor import Monitor
from plantsim.devices.names import Names
from plantsim.scene.document import Map, Place
from plantsim.scene.fields import as_map, as_name, lower_keys, validate
from plantsim.scene.model import METRES_PER_UNIT, Scene, Scope

Model = TypeVar("Model", bound=BaseModel)
Side = Literal["input", "output"]


class Offer:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        rig = self.rig = Rig(scene, "kinematics", ())
        rig.devices = {spec.name: build_device(spec, rig) for spec in scene.devices}
        for device in rig.devices.values():
            device.connect()
        Monitor(rig)
        self._aliases = Names(scene, rig.board).aliases
        self.signals: dict[Side, dict[str, SignalInfo]] = {
            "input": {signal.name: signal for signal in rig.board.input_list},
            "output": {signal.name: signal for signal in rig.board.output_list},
        }
        self.wire_mm = METRES_PER_UNIT[scene.units] * 1000

    def mm(self, place: Place) -> float:
        """Per length unit of the file that has this place; for an override, of the scene."""
        return METRES_PER_UNIT[self.scene.file_units.get(place.path, self.scene.units)] * 1000

    def to_wire(self, signal: SignalInfo, place: Place) -> float:
        """The factor for a value of that signal, where a scene builds on a file with other units."""
        is_length = signal.unit.partition("/")[0] == self.rig.board.length.name
        return self.mm(place) / self.wire_mm if is_length else 1.0

    def entry(self, model: type[Model], value: Any, place: Place, subject: str) -> tuple[Model, Map]:
        """Checked, and as given, for the places of its keys."""
        given = lower_keys(as_map(value, place, subject))
        return validate(model, given, Scope(1.0, self.scene.nodes), subject), given

    def device(self, name: str, place: Place, subject: str) -> Device:
        if name not in self.rig.devices:
            raise place.error(f"{subject}: {unknown_name('device', name, self.rig.devices)}")
        return self.rig.devices[name]

    def of_type(self, kind: str) -> list[str]:
        return [spec.name for spec in self.scene.devices if spec.type == kind]

    def settings(self, name: str) -> Any:
        spec = next(spec for spec in self.scene.devices if spec.name == name)
        return settings_of(spec)

    def own(self, device: str | None, side: Side, *keys: str) -> str | None:
        """The first of these signals that the device has."""
        return next((name for key in keys if device and (name := f"{device}.{key}") in self.signals[side]), None)

    def signal(self, given: Any, side: Side, place: Place, subject: str, binary: bool | None = None) -> SignalInfo:
        try:
            name = as_name(given)
        except ValueError as error:
            raise place.error(f"{subject}: {error}") from None
        name, signals = self._aliases.get(name, name), self.signals[side]
        if name in self.signals["output" if side == "input" else "input"]:
            verb = "set" if side == "input" else "read"
            raise place.error(f"{subject}: the CNC cannot {verb} {name!r}, which is no {side} of the plant")
        if name not in signals:
            raise place.error(f"{subject}: {unknown_name(side, name, signals)}")
        if binary is not None and binary != (signals[name].type == "bool"):
            wanted = "true or false" if binary else "a number"
            raise place.error(f"{subject}: this needs a signal that is {wanted}, and {name!r} is not")
        return signals[name]


def with_device(value: Any, place: Place) -> Any:
    """A plain name stands for `{device: NAME}`."""
    if not isinstance(value, str):
        return value
    entry = Map(place)
    entry.put("device", value, place)
    return entry
