"""How long each unit of a plant is at work. Memory does not grow with the run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from plantsim.scene.model import Station


@dataclass(frozen=True)
class UnitUse:
    name: str
    devices: tuple[str, ...]
    seconds: float  # in which any of its devices was at work
    share: float  # of the cycle time


class _Clock:
    """Runs while at least one of its devices is at work."""

    def __init__(self) -> None:
        self.working = 0
        self.first: float | None = None
        self._changed = 0.0
        self._seconds = 0.0

    def note(self, busy: bool, time: float) -> None:
        self._seconds, self._changed = self.seconds(time), time
        self.working += 1 if busy else -1
        if self.first is None:
            self.first = time

    def seconds(self, now: float) -> float:
        return self._seconds + (now - self._changed if self.working else 0.0)

    def span(self, now: float) -> float:
        return 0.0 if self.first is None else (now if self.working else self._changed) - self.first


class Use:
    def __init__(self, stations: Iterable[Station] = ()) -> None:
        self._plant = _Clock()
        self._units = [(station, _Clock()) for station in stations]
        self._clocks_of: dict[str, list[_Clock]] = {}
        self.at_work: set[str] = set()  # devices
        self.observers: list[Callable[[str, bool, float], None]] = []  # they get what `note` gets
        for station, clock in self._units:
            for device in station.devices:
                self._clocks_of.setdefault(device, []).append(clock)

    def note(self, device: str, busy: bool, time: float) -> None:
        """For each device, `busy` must alternate, beginning with true."""
        if device not in self._clocks_of:  # it is in no station, and so is a unit of its own
            self._clocks_of[device] = [own := _Clock()]
            self._units.append((Station(device, (device,)), own))
        for clock in (self._plant, *self._clocks_of[device]):
            clock.note(busy, time)
        (self.at_work.add if busy else self.at_work.discard)(device)
        for observer in self.observers:
            observer(device, busy, time)

    def cycle_time(self, now: float) -> float:
        """From when the first device began to work to when the last one ended. Waiting for a controller is left out."""
        return self._plant.span(now)

    def units(self, now: float) -> tuple[UnitUse, ...]:
        """The scene's stations, and then the other devices in the order in which they began to work."""
        whole = self.cycle_time(now)
        return tuple(
            UnitUse(station.name, station.devices, clock.seconds(now), clock.seconds(now) / whole if whole else 0.0)
            for station, clock in self._units
        )
