"""Notices that a controller has gone silent. Every time is an argument: nothing here reads a clock."""

import reprlib
from dataclasses import dataclass

from cnc_bridge.plant import Event
from cnc_bridge.protocol import BridgeError

DEFAULT_WATCHDOG = 0.5  # s
MAX_WATCHDOG = 86_400.0  # s


@dataclass(frozen=True)
class Notice:
    """The watchdog has stopped the drives."""

    event: Event
    alarm: bool  # whether it cut a move short


def check_watchdog(given: object) -> float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 <= given <= MAX_WATCHDOG:
        raise BridgeError(
            "bad_message", f"'watchdog' must be from 0 (off) to {MAX_WATCHDOG:g} s, not {reprlib.repr(given)}"
        )
    return float(given)


class Watchdog:
    """Counts only the time in which the plant was listening, so that its own stall is not the controller's silence."""

    def __init__(self, limit: float, cycle: float) -> None:
        self.limit = limit
        self._cycle = cycle
        self._looked: float | None = None  # None before the first message, and after it has run out
        self._silence = 0.0

    def feed(self, now: float) -> None:
        self._looked, self._silence = now if self.limit else None, 0.0

    def runs_out(self, now: float, wait: bool) -> bool:
        """For the start of each cycle. True once for each silence, but not while it is told to wait."""
        if self._looked is None:
            return False
        self._silence += min(now - self._looked, self._cycle)
        self._looked = now if wait or self._silence < self.limit else None
        return self._looked is None
