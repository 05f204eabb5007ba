"""Keeps a client that is refused a hundred times a second from flooding the terminal."""

import threading
import time
from collections.abc import Callable

BURST = 20  # lines
PER_SECOND = 1.0  # lines, once the burst is spent
REPEAT_AFTER = 10.0  # s, for the same line with no other in between


class Notices:
    """Passes lines on up to a rate, and counts the rest. Any thread may call it."""

    def __init__(self, say: Callable[[str], None], clock: Callable[[], float] = time.monotonic) -> None:
        self._say, self._clock = say, clock
        self._lock = threading.Lock()
        self._credit, self._credited = float(BURST), clock()
        self._last, self._said = "", 0.0
        self._left_out = 0

    def __call__(self, line: str) -> None:
        with self._lock:
            now = self._clock()
            self._credit, self._credited = min(BURST, self._credit + (now - self._credited) * PER_SECOND), now
            if self._credit < 1 or (line == self._last and now < self._said + REPEAT_AFTER):
                self._left_out += 1
                return
            self._credit -= 1
            self._last, self._said = line, now
            self._account()
            self._say(line)

    def close(self) -> None:
        with self._lock:
            self._account()

    def _account(self) -> None:
        if self._left_out:
            self._say(f"{self._left_out} more message{'s were' if self._left_out > 1 else ' was'} left out")
            self._left_out = 0
