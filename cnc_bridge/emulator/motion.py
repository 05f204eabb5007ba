"""The CNC's axes: a setpoint for every cycle, within a speed and an acceleration."""

from collections.abc import Callable, Generator, Iterator
from math import ceil, copysign, dist, sqrt

from cnc_bridge.emulator.plc import Io, Sequence, SequenceError

_SETTLING = 2.0  # s
_POSITIONING = 30.0  # s


def trapezoid(start: float, end: float, speed: float, acceleration: float, cycle: float) -> Iterator[float]:
    """The position at the end of each cycle of a move from rest to rest."""
    distance = abs(end - start)
    if distance == 0:
        return
    top = min(speed, sqrt(distance * acceleration))
    ramp, duration = top / acceleration, distance / top + top / acceleration
    for index in range(1, ceil(duration / cycle)):
        time = index * cycle
        if time < ramp:
            covered = acceleration * time * time / 2
        elif time < duration - ramp:
            covered = top * (time - ramp / 2)
        else:
            covered = distance - acceleration * (duration - time) ** 2 / 2
        yield start + copysign(covered, end - start)
    yield end


class _Drive:
    def __init__(self, io: Io, name: str, window: float = 0.02) -> None:
        self._io, self.name, self._window = io, name, window
        self._setpoint, self._position = f"{name}.setpoint", f"{name}.position"
        self.command = self.home = float(io[self._position])

    def _arrive(self, seconds: float) -> Sequence:
        def there() -> bool:
            return abs(self._io[self._position] - self.command) <= self._window

        if not there():
            what = f"axis {self.name} to reach {self.command:.2f} ({self._position})"
            yield from self._io.wait(there, seconds, what, "it is jammed or too weak, or its encoder has failed")


class Positioner(_Drive):
    """A drive in profile mode, which plans its moves itself."""

    def move(self, target: float) -> Sequence:
        self._io[self._setpoint] = self.command = target
        yield from self._arrive(_POSITIONING)


class Axis(_Drive):
    """A drive that the CNC interpolates."""

    def __init__(self, io: Io, name: str, speed: float, acceleration: float, window: float = 0.02) -> None:
        super().__init__(io, name, window)
        self._speed, self._acceleration = speed, acceleration

    @property
    def position(self) -> float:
        return float(self._io[self._position])

    def move(self, target: float, speed: float | None = None, settle: bool = True) -> Sequence:
        for command in trapezoid(self.command, target, speed or self._speed, self._acceleration, self._io.cycle):
            self._io[self._setpoint] = self.command = command
            yield
        if settle:
            yield from self._arrive(_SETTLING)

    def move_with(self, other: "Axis", targets: tuple[float, float], speed: float) -> Sequence:
        """Both in a straight line, at that speed along it."""
        axes, starts = (self, other), (self.command, other.command)
        length = dist(starts, targets)
        for covered in trapezoid(0.0, length, speed, self._acceleration, self._io.cycle):
            for axis, start, end in zip(axes, starts, targets, strict=True):
                self._io[axis._setpoint] = axis.command = start + (end - start) * covered / length
            yield
        for axis in axes:
            yield from axis._arrive(_SETTLING)

    def search(
        self, distance: float, speed: float, found: Callable[[], object], what: str
    ) -> Generator[None, None, float]:
        """Move until something is found, and brake. Returns the position at which it was, to half a cycle's travel."""
        io, start, step = self._io, self.command, 0.0
        before = position = float(io[self._position])
        moves = trapezoid(start, start + distance, speed, self._acceleration, io.cycle)
        while not found():
            if (command := next(moves, None)) is None:
                raise SequenceError("not_found", f"axis {self.name} searched {abs(distance):g} mm in vain for {what}")
            step, self.command = abs(command - self.command), command
            io[self._setpoint] = command
            yield
            before, position = position, float(io[self._position])
        while (step := step - self._acceleration * io.cycle**2) > 0:
            self.command += copysign(step, distance)
            io[self._setpoint] = self.command
            yield
        yield from self._arrive(_SETTLING)
        return (before + position) / 2

    def latch(self, distance: float, speed: float, sensor: str, what: str) -> Generator[None, None, float]:
        """Search for a sensor's rising edge, and return the position that the sensor has latched at it."""
        io, rises = self._io, self._io[f"{sensor}.rises"]
        yield from self.search(distance, speed, lambda: io[f"{sensor}.rises"] > rises, what)
        return float(io[f"{sensor}.rise_position"])
