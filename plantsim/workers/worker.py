"""One worker process, as its pool sees it."""

import os
import pickle
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

from plantsim.workers.process import send, start

Inbox = SimpleQueue[tuple["Worker", bytes | None]]  # None: the process has gone


class Worker:
    def __init__(self, inbox: Inbox, preload: Sequence[str]) -> None:
        lifeline = os.pipe() if sys.platform == "linux" else ()
        self._process = start("plantsim.workers.child", *preload, keep=lifeline[:1])
        self._held = lifeline[1:]
        for end in lifeline[:1]:
            _kill_when_closed(end, self._process.pid)
        Thread(target=self._listen, args=(inbox,), daemon=True).start()

    def give(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):  # the inbox then says that it has gone
            send(message, self._process.stdin)

    def end(self) -> int:
        """Kill it and all that it has started, and return its exit status."""
        assert self._process.stdin
        if sys.platform != "win32" and self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        for end in self._held:
            os.close(end)
        self._held = ()
        return self._process.wait()

    def _listen(self, inbox: Inbox) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put((self, pickle.load(pipe)))
        inbox.put((self, None))


def _kill_when_closed(reading_end: int, group: int) -> None:
    """By the kernel, as a worker that hangs in a library's code cannot notice that its parent was killed."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(reading_end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(reading_end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(reading_end, fcntl.F_SETFL, os.O_ASYNC)
    os.close(reading_end)
