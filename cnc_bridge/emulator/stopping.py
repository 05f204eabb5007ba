"""How a machine comes to rest after an alarm or an interruption."""

from collections.abc import Callable, Iterable

from cnc_bridge.emulator.plc import Io, Sequence, SequenceError
from cnc_bridge.emulator.supervision import travel
from cnc_bridge.emulator.wiring import TOOLS, Wiring, signals
from cnc_bridge.plant import Value

_TRIP_AFTER, _LONGEST = 3.0, 10.0  # s
_LEAST = 1.0  # s for which the line's tools run on
_LIFTING = 3.0  # s that a lift may take to its end; it has no position to show that it stands
_GLANCE = 0.1  # s between two looks at a position; in realtime, two answers in a row may be the same
_STANDING = 0.2  # mm/s


class Stop:
    """Orders that go out in every cycle, with a way out for when they have no effect.

    That is the controller's own contact in the emergency-stop circuit, which is wired past the link. It opens at once
    if the link has failed, and otherwise when a drive runs on.
    """

    def __init__(self, io: Io, contact: str | None) -> None:
        self._io, self._contact, self._began = io, contact, io.cycles
        self._orders: dict[str, Value] = {}
        self._defiant: list[str] = []

    @property
    def seconds(self) -> float:
        return (self._io.cycles - self._began) * self._io.cycle + 1e-9

    def switch_off(self, inputs: Iterable[str], running: Callable[[], list[str]], every: float = 0.0) -> Sequence:
        """`running` names the signals that show a drive at work. It is asked `every` so many seconds."""
        self._orders |= dict.fromkeys(inputs, False)
        began = self.seconds
        while True:
            yield from self._send(every)
            left, taken = running(), self.seconds - began
            if left and taken >= (_TRIP_AFTER if self._contact else _LONGEST) and not self._io.link_fault:
                self._defiant = self._defiant or left
            if not left or taken >= (2 * _TRIP_AFTER if self._contact else _LONGEST):
                return

    def linger(self, busy: Callable[[], object], every: float = 0.0) -> Sequence:
        """Wait for what ends by itself, and is no alarm if it does not."""
        while self.seconds < _LONGEST and busy():
            yield from self._send(every)

    def _send(self, seconds: float) -> Sequence:
        io = self._io
        for _ in range(max(round(seconds / io.cycle), 1)):
            if self._contact and (io.link_fault or self._defiant):
                self._orders[self._contact] = True
            io.changes |= self._orders
            yield

    def report(self) -> None:
        if self._defiant:
            outcome = "the emergency stop has been tripped" if self._contact else "switch the machine off"
            raise SequenceError("stop_failed", f"a drive seems not to stop ({', '.join(self._defiant)}): {outcome}")


def stop_line(io: Io, wiring: Wiring) -> Sequence:
    """The drives brake on their own ramps. The tools run until those stand, since one that is fed must turn.

    Clamps keep their orders, so none lets go. So do lifts and pushers, which end their strokes.
    """
    stop, conveyors = Stop(io, wiring.contact), signals(wiring.conveyors, "running")
    axes = _motion(io, signals(wiring.axes, "position"))
    ends = [signals((lift,), "up", "down") for lift in wiring.lifts]

    def lifting() -> bool:
        return stop.seconds < _LIFTING and not all(io[up] or io[down] for up, down in ends)

    brakes = (*signals(wiring.axes, "enable"), *signals(wiring.conveyors, "run"), *wiring.requests)
    yield from stop.switch_off(brakes, lambda: axes() + true_of(io, conveyors), _GLANCE)
    yield from stop.linger(lambda: stop.seconds < _LEAST)
    others = _motion(io, signals(wiring.measured, "position"))
    tools = (*signals(TOOLS, "run"), *signals(wiring.probes, "deploy"))
    yield from stop.switch_off(tools, lambda: true_of(io, signals(TOOLS, "at_speed")))
    yield from stop.linger(lambda: others() or lifting(), _GLANCE)
    stop.report()


def true_of(io: Io, names: Iterable[str]) -> list[str]:
    return [name for name in names if io[name]]


def _motion(io: Io, positions: list[str]) -> Callable[[], list[str]]:
    """A function that names the positions that have moved since its last call."""
    travels, then = {name: travel(io, name) for name in positions}, io.cycles

    def moving() -> list[str]:
        nonlocal then
        seconds, then = (io.cycles - then) * io.cycle, io.cycles
        return [name for name, moved in travels.items() if moved() > _STANDING * seconds]

    return moving
