"""Signals: SI values for devices on one side, wire units for controllers on the other."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import inf, pi

from cnc_bridge.plant import SignalInfo, SignalType, Value, device_of
from plantsim.scene.model import METRES_PER_UNIT, Joint


@dataclass(frozen=True)
class Unit:
    name: str
    si: float = 1.0  # what one of it is in SI

    def per_second(self) -> "Unit":
        return Unit(f"{self.name}/s", self.si)


NONE = Unit("")
DEGREES = Unit("deg", pi / 180)
_NO_FRACTION = 1.5 * 2.0**52  # a float of this size holds only whole numbers
_DRIVING = ("setpoint", "run", "on")  # the inputs that a halt rewrites


class Input:
    def __init__(self, board: "Board", name: str, unit: Unit, value: Value, on_write: Callable[[], None]) -> None:
        self._board, self._values, self._name, self._si = board, board.values, name, unit.si
        self.on_write = on_write
        self.on_jump: Callable[[], None] | None = None  # an override begins, changes or ends
        self.overridden = False
        self.by_hand = False  # whether it stands for a person, and not for a controller's output
        self._wire: Callable[[str, Value], bool] | None = None
        self.value = value  # SI
        self.put(value)

    def put(self, value: Value) -> None:
        """From the device itself, in SI."""
        if -inf < value < inf:
            shown = self._values[self._name] = value / self._si if isinstance(value, float) else value
            self._board.written.append(self._name)
            if (self._wire is None or self._wire(self._name, shown)) and not self.overridden:
                self.value = value
                if self._wire:
                    self._board.at_device[self._name] = shown
        else:
            self._board.refuse(self._name, value)

    def write(self, value: Value) -> None:
        """From a controller, in wire units."""
        if value != self._values[self._name]:
            self._values[self._name] = value
            self._board.written.append(self._name)
            if not (self.overridden or self._wire):
                self.value = value * self._si if isinstance(value, float) else value
                self.on_write()

    def divert(self, values: dict[str, Value], shown: Value) -> None:
        """Writes go to `values` from now on, and the device gets `shown`."""
        before = self._board.values[self._name]
        self._values, self.overridden = values, values is not self._board.values
        if self.on_jump:
            self.on_jump()
        if shown != before and not self._wire:
            self._take(shown)

    def lead_through(self, wire: Callable[[str, Value], bool] | None) -> None:
        """With a wire, the device gets only what `receive` brings. The wire hears of each `put`, and may refuse it."""
        board, self._wire = self._board, wire
        if wire:
            board.at_device.setdefault(self._name, board.values[self._name])
        elif board.at_device.pop(self._name) != board.values[self._name]:
            self._take(board.values[self._name])

    def receive(self, value: Value) -> None:
        self._board.at_device[self._name] = value
        self._take(value)

    def _take(self, value: Value) -> None:
        self.value = value * self._si if isinstance(value, float) else value
        self.on_write()


class Output:
    def __init__(self, board: "Board", name: str, unit: Unit, value: Value) -> None:
        self._board, self._values, self._name, self._si = board, board.values, name, unit.si
        self._is_float = isinstance(value, float)
        self._latest: Value | None = None  # in SI, while it is known to stand where it was put
        self.set(value)
        board.outputs[name] = self

    def set(self, value: Value) -> None:
        """In SI. A value that is not finite never reaches a controller: the last good one stays."""
        if value == self._latest:
            return
        sent = value
        if self._is_float:
            # Rounding far below any resolution drops the last-digit noise of the change of unit. `round` takes five
            # times as long, so it is left for where the answers could differ; adding 0 clears its -0.
            scaled = value / self._si * 1e9
            whole = scaled + _NO_FRACTION - _NO_FRACTION
            clear = -1e13 < scaled < 1e13 and -0.49 < scaled - whole < 0.49
            sent = whole / 1e9 if clear else round(value / self._si, 9) + 0.0
        if -inf < sent < inf:
            self._values[self._name], self._latest = sent, value
            self._board.written.append(self._name)
        else:
            self._board.refuse(self._name, sent)

    def divert(self, values: dict[str, Value], shown: Value) -> None:
        """The device's values go to `values` from now on, or whatever its wire makes of them."""
        self._latest = None
        if self._name not in self._board.at_device:
            self._values = values

    def detach(self, detached: bool) -> None:
        """While it is detached, the device's values stay in `at_device`, and somebody else passes them on."""
        board, name = self._board, self._name
        far = board.behind if name in board.behind else board.values
        if detached:
            board.at_device.setdefault(name, far[name])
        else:
            far[name] = board.at_device.pop(name)
        self._values, self._latest = board.at_device if detached else far, None
        board.written.append(name)


class Board:
    """All the signals of a plant."""

    def __init__(self, units: str, alarm: Callable[[str, str], None]) -> None:
        self._alarm = alarm
        self._refused: set[str] = set()
        self.length = Unit(units, METRES_PER_UNIT[units])
        self.values: dict[str, Value] = {}
        self.written: list[str] = []  # whoever changes one of those adds its name; see `Plant`
        self.behind: dict[str, Value] = {}  # of each overridden signal, what its device or its writer gave last
        self.at_device: dict[str, Value] = {}  # of each signal that passes a fault, what its device gives or gets
        self.misread: dict[str, Value] = {}  # what faulty wires make of outputs, where that is not the truth
        self.inputs: dict[str, Input] = {}
        self.outputs: dict[str, Output] = {}
        self.about: dict[str, tuple[str, str]] = {}  # of each signal: its quantity and meaning, for the reference
        self.input_list: list[SignalInfo] = []
        self.output_list: list[SignalInfo] = []

    def override(self, name: str, value: Value) -> None:
        """Hold a signal at a value, in wire units, whatever its device or its writer gives."""
        self.behind.setdefault(name, self.values[name])
        (self.inputs.get(name) or self.outputs[name]).divert(self.behind, value)
        self.values[name] = value
        self.written.append(name)

    def restore(self, name: str) -> None:
        value = self.behind.pop(name)
        (self.inputs.get(name) or self.outputs[name]).divert(self.values, value)
        self.values[name] = value
        self.written.append(name)

    def driven_by(self, inputs: Collection[str]) -> set[str]:
        """The devices that these inputs set going. For one with no such input of the usual names, any will do."""
        given = set(inputs)
        devices = {device_of(name) for name in given}
        return {
            device
            for device in devices
            if all(name in given for key in _DRIVING if (name := f"{device}.{key}") in self.inputs)
        }

    def refuse(self, name: str, value: float) -> None:
        """One alarm for each signal, which would otherwise come in every cycle."""
        self.values.setdefault(name, 0.0)
        self.written.append(name)
        if name not in self._refused:
            self._refused.add(name)
            self._alarm("unstable", f"the signal {name} would be {value}, and keeps its last value")

    def position_unit(self, joint: Joint) -> Unit:
        return self.length if joint.type == "prismatic" else DEGREES

    def force_unit(self, joint: Joint) -> Unit:
        return Unit("N" if joint.type == "prismatic" else "N m")


def type_of(value: Value) -> SignalType:
    return "bool" if isinstance(value, bool) else "int" if isinstance(value, int) else "float"
