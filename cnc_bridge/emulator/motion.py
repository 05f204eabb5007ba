"""The CNC's axes: a setpoint for every cycle, within a speed and an acceleration."""

from collections.abc import Callable, Generator, Iterator
from math import ceil, copysign, sqrt

from cnc_bridge.emulator.plc import Io, Sequence, SequenceError

_SETTLING = 2.0  # s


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


class Axis:
    def __init__(self, io: Io, name: str, speed: float, acceleration: float, window: float = 0.02) -> None:
        self._io, self.name, self._speed, self._acceleration, self._window = io, name, speed, acceleration, window
        self._setpoint, self._position = f"{name}.setpoint", f"{name}.position"
        self.command = self.home = float(io[self._position])

    def move(self, target: float, speed: float | None = None, settle: bool = True) -> Sequence:
        for command in trapezoid(self.command, target, speed or self._speed, self._acceleration, self._io.cycle):
            self._io[self._setpoint] = self.command = command
            yield
        if settle:
            yield from self._arrive(_SETTLING)

    def position_at(self, target: float, seconds: float = 30.0) -> Sequence:
        """For a drive in profile mode, which plans the move itself."""
        self._io[self._setpoint] = self.command = target
        yield from self._arrive(seconds)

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

    def _arrive(self, seconds: float) -> Sequence:
        def there() -> bool:
            return abs(self._io[self._position] - self.command) <= self._window

        if not there():
            yield from self._io.wait(there, seconds, f"axis {self.name} to reach {self.command:.2f}")
