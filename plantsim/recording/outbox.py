"""What waits for the disk, in order."""

import threading
from collections import deque
from collections.abc import Callable

_TICK = 0.2  # s


class Outbox:
    """Any thread may `drain` it. Its own does so when woken, and at short intervals, after a call of `tick`."""

    def __init__(self, tick: Callable[[], None]) -> None:
        self.failure: Exception | None = None  # once there is one, nothing more is written
        self._tick = tick
        self._jobs: deque[tuple[Callable[[], None], int]] = deque()
        self._given = self._done = 0  # bytes
        self._writing = threading.Lock()
        self._woken = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)

    @property
    def waiting(self) -> int:
        """In bytes."""
        return self._given - self._done

    def put(self, job: Callable[[], None], size: int = 0) -> None:
        """For one thread at a time. It never waits."""
        self._given += size
        self._jobs.append((job, size))

    def drain(self) -> None:
        with self._writing:
            while self._jobs:
                job, size = self._jobs.popleft()
                try:
                    if not self.failure:
                        job()
                except Exception as error:
                    self.failure = error
                self._done += size

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping:
            self._woken.wait(_TICK)
            self._woken.clear()
            self._tick()
            self.drain()
