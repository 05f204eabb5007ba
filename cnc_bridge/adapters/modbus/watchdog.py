"""Notices a PLC that has fallen silent."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


class PlcWatchdog:
    """A host is watched from its first write on, so a display that only reads neither feeds nor trips it."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.tripped = False
        self._heard: dict[str, float] = {}
        self._waiting: Counter[str] = Counter()

    @contextmanager
    def serving(self, host: str) -> Iterator[None]:
        """A PLC that waits for its answer is not silent."""
        self._waiting += Counter([host])
        try:
            yield
        finally:
            self._waiting -= Counter([host])
            if host in self._heard:
                self._heard[host] = time.monotonic()

    def wrote(self, host: str) -> None:
        if self.limit:
            self._heard[host], self.tripped = time.monotonic(), False

    async def silence(self) -> str:
        """Wait until a host has been silent for too long, and name it."""
        assert self.limit
        while True:
            since = min(self._heard.values(), default=time.monotonic())
            await asyncio.sleep(since + self.limit - time.monotonic())
            await asyncio.sleep(0.01)  # if this process was held up, requests are waiting to be read
            for host, heard in self._heard.items():
                if heard <= since and host not in self._waiting:
                    self._heard, self.tripped = {}, True
                    return host
