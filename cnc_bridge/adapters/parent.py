"""An adapter's view of the process that has started it."""

import asyncio
import os
import pickle
import threading
import time
from contextlib import suppress
from typing import IO

from cnc_bridge.adapters.adapter import Served, Verdict
from cnc_bridge.adapters.notices import Notices

GRACE = 3.0  # s that an adapter has for its farewells

_MOST_CHARACTERS = 2000
_NICENESS = 10
_LAG = 1.0  # s by which the news of the end may trail the loss of the plant


class Parent:
    """Made on the adapter's event loop. `ready`, `tell`, `warn` and `alarm` may be called from any thread."""

    def __init__(self, served: Served, orders: IO[bytes], reports: IO[bytes]) -> None:
        self.served = served
        self.stopping = asyncio.Event()  # set before the plant lets go of its peers, so that this is no surprise
        self._loop = asyncio.get_running_loop()
        self._reports = reports
        self._lock = threading.Lock()
        self._tell = Notices(lambda line: self.report("tell", line))  # limited here, where it costs the plant nothing
        self._warn = Notices(lambda line: self.report("warn", line))
        self._verdict: Verdict | None = None
        self._ended = asyncio.Event()
        threading.Thread(target=self._listen, args=(orders,), daemon=True).start()

    def ready(self, address: str | None = None) -> None:
        """Say so once, when clients can connect. `address` is what a server has bound: HOST:PORT, or a URL."""
        self._loop.call_soon_threadsafe(_step_back)
        self.report("ready", address)

    def tell(self, message: str) -> None:
        """A line on standard error, unless there have been too many of late."""
        self._tell(message[:_MOST_CHARACTERS])

    def warn(self, message: str) -> None:
        """As `tell`, and it is kept among the result's warnings."""
        self._warn(message[:_MOST_CHARACTERS])

    def alarm(self, kind: str, message: str) -> None:
        """Raise an alarm in the plant, which fails the run."""
        self.report("alarm", (kind, message[:_MOST_CHARACTERS]))

    async def is_ending(self) -> bool:
        """Whether the run's end explains a lost plant. A killed plant's socket may close before its pipe does."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAG):
                await self.stopping.wait()
        return self.stopping.is_set()

    async def verdict(self) -> Verdict | None:
        """Wait for the end of the run. None if it was killed or has failed. `run` then has GRACE to return."""
        await self._ended.wait()
        return self._verdict

    def report(self, kind: str, content: object) -> None:
        with self._lock, suppress(OSError):  # the parent has gone, and `_listen` deals with that
            self._reports.write(pickle.dumps((kind, content)))
            self._reports.flush()

    def _listen(self, orders: IO[bytes]) -> None:
        """On a thread, so that the process ends with its parent even if the event loop is stuck."""
        with suppress(EOFError, OSError, pickle.UnpicklingError, RuntimeError):  # the last, if the loop has closed
            while (order := pickle.load(orders)) == "stop":
                self._loop.call_soon_threadsafe(self._stop)
            self._verdict = order
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._stop)
            self._loop.call_soon_threadsafe(self._ended.set)
        time.sleep(GRACE)
        os._exit(1)

    def _stop(self) -> None:
        self.stopping.set()
        self._tell.close()
        self._warn.close()
        self.report("stopping", None)


def _step_back() -> None:
    """Not before it is ready, or a busy machine would make the start ten times as long. Linux does this by thread."""
    with suppress(AttributeError, OSError):  # Windows has no niceness
        os.nice(_NICENESS)
