"""One mode's run, in a process of its own so that its time and memory are its own."""

import pickle
from contextlib import suppress
from typing import Any, Self

from cnc_bridge.children import ending
from cnc_bridge.emulator.runner import Progress
from cnc_bridge.errors import InputError
from plantsim.comparing.messages import Activity, Cycle, End, Order, Refusal, Start
from plantsim.workers import process


class CrashError(RuntimeError):
    """A process has ended without a result."""


class Side:
    def __init__(self, order: Order, progress: Progress | None = None) -> None:
        self._mode, self._progress = order.mode, progress
        self.end: End | None = None
        self._process = process.start("plantsim.comparing.worker")
        assert self._process.stdin and self._process.stdout
        self._orders, self._messages = self._process.stdin, self._process.stdout
        with suppress(BrokenPipeError):  # the first read then says how it ended
            process.send(order, self._orders)

    def start(self) -> Start:
        """Wait until the plant is built."""
        start: Start = self._read()
        return start

    def next_cycle(self) -> Cycle | None:
        """None once the run has ended."""
        while self.end is None:
            message = self._read()
            if isinstance(message, End):
                self.end = message
            elif not isinstance(message, Activity):
                cycle: Cycle = message
                return cycle
            elif self._progress:
                self._progress(message.share, message.text)
        return None

    def stop(self) -> None:
        """Have it brake, inspect and report."""
        with suppress(BrokenPipeError):
            self._orders.close()

    def _read(self) -> Any:
        try:
            message = pickle.load(self._messages)
        except (EOFError, pickle.UnpicklingError):
            how = ending(self._process.wait())
            raise CrashError(f"the {self._mode} run {how}, and left no result") from None
        if isinstance(message, Refusal):
            raise InputError(message.cause, message.path, message.line)
        return message

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.end is None:
            self._process.kill()
        self.stop()
        self._messages.close()
        self._process.wait()
