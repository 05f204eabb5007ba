"""What must hold on a sorting conveyor while it runs."""

from collections.abc import Iterable

from cnc_bridge.emulator.plc import Io, SequenceError
from cnc_bridge.emulator.sorter_data import SorterData
from cnc_bridge.emulator.supervision import Rule, Supervisor, end_switches, travel

_STATION = ("present.blocked", "height.distance", "metal.near")
_LOWEST_BOX = 10.0  # mm; less is the belt itself, with the sensor's noise
_STALLED_FOR = 0.3  # s; boxes that the encoder no longer tracks must not get far


def supervisor_for(io: Io, strokes: Iterable[str]) -> Supervisor:
    moved = travel(io, "encoder.position")
    message = "the belt is told to run, and stands (encoder.position): it is blocked, or its encoder has failed"
    rules = [Rule("conveyor_stalled", message, lambda: not moved(), _STALLED_FOR)]
    sensors = ["present.blocked", "exit.blocked", "metal.near", "height.valid"]
    for name in strokes:
        ends = f"{name}.extended", f"{name}.retracted"
        rules += end_switches(io, f"{name}.extend", *ends)
        sensors += ends
    return Supervisor(io, rules, sensors)


class Gaps:
    """Each sensor of the station must see the gap before a box, or what it says of the box is worth nothing."""

    def __init__(self, io: Io, data: SorterData) -> None:
        self._io, self._sensor_height = io, data.sensor_height
        self._unproven = [*_STATION]

    @property
    def height(self) -> float:
        """Of the box under the distance sensor, or 0."""
        height = self._sensor_height - self._io["height.distance"]
        return height if self._io["height.valid"] and height >= _LOWEST_BOX else 0.0

    def look(self) -> None:
        """Once a cycle."""
        if self._unproven:
            io = self._io
            self._unproven = [
                name for name in self._unproven if (self.height if name == "height.distance" else io[name])
            ]

    def check(self, number: int) -> None:
        if self._unproven:
            seen = f"{self._unproven[0]} has shown no gap before box {number}"
            raise SequenceError("sensor_fault", f"{seen}: the sensor is stuck or dirty, or the boxes touch")
        self._unproven = [*_STATION]
