"""What every binary sensor has besides its state: counts of its edges, and a latch."""

from typing import Protocol, runtime_checkable

from cnc_bridge.errors import unknown_name
from plantsim.devices.device import Device, Rig
from plantsim.devices.sensors.conditioning import BinarySettings, BinarySignal
from plantsim.devices.signals import Input, Output, Unit
from plantsim.scene.fields import Name, setting
from plantsim.scene.model import DeviceSpec


@runtime_checkable
class Encoder(Protocol):
    """A device whose position can be latched."""

    name: str
    position_unit: Unit

    def position_at(self, ago: float) -> float:
        """In SI, as the device counts it, a time of less than one step before now."""


class BinarySensorSettings(BinarySettings):
    latch: Name | None = setting("An axis or a measuring wheel, whose position is latched at each edge", None)


class BinarySensor(Device):
    """A device with one binary output. A subclass calls `self.signal.set` when it is actuated or released."""

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: BinarySensorSettings, key: str, about: str) -> None:
        super().__init__(spec, rig)
        self.signal = BinarySignal(self, key, settings, about=about)
        self.signal.on_edge.append(self._note)
        self._latch_name = settings.latch
        self._encoder: Encoder | None = None
        self._hold: Input | None = None
        self._edges = {True: _Edges(self, "rise", "true"), False: _Edges(self, "fall", "false")}

    def connect(self) -> None:
        if self._latch_name is None:
            return
        device = find_device(self, "latch", self._latch_name)
        if not isinstance(device, Encoder):
            raise self.error("latch", f"{device.name!r} has no position to latch; name an axis or a measuring wheel")
        self._encoder = device
        self._hold = self.add_input(
            "hold",
            False,
            about="With `latch`. While true, the first rise and the first fall stay latched; counts go on",
        )
        self._hold.on_write = self._arm
        for edges in self._edges.values():
            about = f"With `latch`: that device's position at `{edges.word}_time`"
            edges.position = self.add_output(
                f"{edges.word}_position", 0.0, device.position_unit, about=about, quantity="position"
            )

    def _arm(self) -> None:
        for edges in self._edges.values():
            edges.held = False

    def _note(self, level: bool, ago: float) -> None:
        edges = self._edges[level]
        edges.seen += 1
        edges.count.set(edges.seen)
        if not edges.held:
            edges.held = bool(self._hold and self._hold.value)
            edges.time.set(self.rig.time - ago)
            if self._encoder and edges.position:
                misread, encoder = self.rig.board.misread.get(f"{self._encoder.name}.position"), self._encoder
                edges.position.set(encoder.position_at(ago) if misread is None else misread * encoder.position_unit.si)


class _Edges:
    """Those of one direction."""

    def __init__(self, device: Device, word: str, level: str) -> None:
        self.word, self.seen, self.held = word, 0, False
        self.count = device.add_output(f"{word}s", 0, about=f"How often the signal has become {level}, however briefly")
        self.time = device.add_output(
            f"{word}_time", 0.0, Unit("s"), about=f"Of the latched {word}; 0 before the first"
        )
        self.position: Output | None = None


def find_device(asker: Device, key: str, name: str) -> Device:
    """The one that the asker's setting `key` names."""
    if (device := asker.device_named(name)) is None:
        raise asker.error(key, unknown_name("device", name, asker.rig.devices))
    return device
