"""Rollers and chains, and what goes up and down or in and out."""

from collections.abc import Callable

from cnc_bridge.emulator.plc import Io, Sequence

_STOPPING_SECONDS = 10.0
_STROKE_SECONDS = 30.0
_STROKE_CAUSE = "it is slow or jammed, or its switch has failed"
SLIPPING = "the steel slips or is stuck, or the sensor has failed"


class Conveyor:
    """One or more that run together."""

    def __init__(self, io: Io, *names: str) -> None:
        self._io, self._names, self._speed = io, names, 0.0

    def start(self, speed: float) -> None:
        self._speed = speed
        for name in self._names:
            self._io[f"{name}.speed"], self._io[f"{name}.run"] = speed, True

    def until(self, arrived: Callable[[], object], distance: float, what: str, cause: str = SLIPPING) -> Sequence:
        """Keep going. `distance` is how far that should take at most."""
        return self._io.wait(arrived, 1.5 * distance / self._speed + 5, what, cause)

    def cover(self, distance: float) -> Sequence:
        """Keep going until the surface has run that far."""
        io, name, covered = self._io, self._names[0], 0.0

        def far_enough() -> bool:
            nonlocal covered
            covered += io[f"{name}.velocity"] * io.cycle
            return covered >= distance

        what = f"{name} to run {distance:.0f} mm ({name}.velocity)"
        return self.until(far_enough, max(distance, 0.0), what, "it is blocked, or its drive is too weak")

    def stop(self, hold: bool = False) -> Sequence:
        """With `hold` the drive stays on at no speed, so that rollers with a freewheel do not let a part roll on."""
        io, names = self._io, self._names
        for name in names:
            io[f"{name}.{'speed' if hold else 'run'}"] = 0.0 if hold else False
        running = [f"{name}.running" for name in names]
        what, cause = f"{', '.join(names)} to stop ({', '.join(running)})", "a drive runs on, or its signal is stuck"
        yield from io.wait(lambda: not any(io[name] for name in running), _STOPPING_SECONDS, what, cause)

    def run_until(self, signal: str, speed: float, distance: float, what: str, hold: bool = False) -> Sequence:
        self.start(speed)
        yield from self.until(lambda: self._io[signal], distance, f"{what} ({signal})")
        yield from self.stop(hold)


def lift(io: Io, transfer: str, up: bool) -> Sequence:
    io[f"{transfer}.lift"] = up
    yield from io.wait_for(
        f"{transfer}.{'up' if up else 'down'}", _STROKE_SECONDS, "the cross transfer's lift", _STROKE_CAUSE
    )


def stroke(io: Io, name: str, out: bool) -> Sequence:
    io[f"{name}.extend"] = out
    yield from io.wait_for(
        f"{name}.{'extended' if out else 'retracted'}", _STROKE_SECONDS, f"the stroke of {name}", _STROKE_CAUSE
    )
