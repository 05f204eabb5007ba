"""The sorting conveyor's panel: the PLC's start-stop logic, and the operator who presses the buttons."""

from collections.abc import Iterable

from cnc_bridge.emulator.plc import Io
from cnc_bridge.emulator.sorter_data import Press

_BUTTONS = ("start", "stop", "reset", "estop")
_LAST_WORD = 1.0  # s that a button's contact may take


class Panel:
    """A latch that an edge of the start button sets. The stop button and the safety relay, both closed at rest, win."""

    READS = ("start.closed", "stop.closed", "reset.closed", "estop.ok", "estop.closed")
    WRITES = ("estop.reset", "run_lamp.on", "run_lamp.blink", "fault_lamp.on", "fault_lamp.blink")

    def __init__(self, io: Io) -> None:
        self._io = io
        self.running = False
        self._was_start = bool(io["start.closed"])  # a button that is stuck must not start the machine
        self._sent: dict[str, bool] = {}

    def scan(self) -> bool:
        """Returns whether `running` has changed."""
        io, was_running = self._io, self.running
        start, safe = bool(io["start.closed"]), bool(io["estop.ok"])
        self.running = (self.running or (start and not self._was_start)) and safe and bool(io["stop.closed"])
        self._was_start = start
        self._lamp("run_lamp", on=safe, blink=not self.running)
        self._lamp("fault_lamp", on=not safe, blink=bool(io["estop.closed"]))
        self._send("estop.reset", bool(io["reset.closed"]))
        return self.running != was_running

    def hindrance(self) -> str:
        """Why the machine does not run."""
        if not self._io["estop.ok"]:
            return "the emergency stop has not been reset (estop.ok)"
        if not self._io["stop.closed"]:
            return "the stop button is down, or its wire is broken (stop.closed)"
        return "the start button has given no new edge (start.closed)"

    def show_end(self, fault: bool) -> None:
        self._lamp("run_lamp", on=False, blink=False)
        self._lamp("fault_lamp", on=fault, blink=False)

    def _lamp(self, name: str, on: bool, blink: bool) -> None:
        self._send(f"{name}.on", on)
        self._send(f"{name}.blink", blink)

    def _send(self, name: str, value: bool) -> None:
        if self._sent.get(name) != value:
            self._io[name] = self._sent[name] = value


class Operator:
    """No part of the PLC: it works the buttons, of which the PLC sees only the contacts."""

    WRITES = tuple(f"{button}.press" for button in _BUTTONS)

    def __init__(self, presses: Iterable[Press], io: Io) -> None:
        self._io, self._first = io, io.cycles
        self._spans = []  # the button, and the cycles from and up to which it is down
        for press in presses:
            start = round(press.at / io.cycle)
            self._spans.append((press.press, start, start + max(round(press.hold / io.cycle), 1)))
        self._changes = {cycle for _, *span in self._spans for cycle in span} | {0}
        self._last = max(self._changes) + _LAST_WORD / io.cycle + 2

    @property
    def gone(self) -> bool:
        return self._io.cycles - self._first > self._last

    def scan(self) -> None:
        if (now := self._io.cycles - self._first) in self._changes:
            for button in _BUTTONS:
                down = any(name == button and start <= now < end for name, start, end in self._spans)
                self._io[f"{button}.press"] = down
