"""Hands tasks to worker processes, and replaces those that die or hang."""

import math
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from threading import Event as Flag
from typing import Any, Generic, Self, TypeVar

from cnc_bridge.children import ending
from cnc_bridge.errors import InputError
from plantsim.workers.messages import BEGUN, Failure, packed
from plantsim.workers.worker import Inbox, Worker

MAX_WORKERS = 1024
TRIES = 2  # of a task whose process dies
_START_LIMIT = 300.0  # s for a worker to import what its task needs
_LOOK_EVERY = 0.1  # s, at the stop flag and the clocks
_LONGEST_TICK = 1.0  # s; more has passed only if this process did not look, and an answer may be on its way

Task = TypeVar("Task")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Done(Generic[Value]):
    index: int  # of the task
    value: Value | None  # None with a failure
    failure: Failure | None
    tries: int


@dataclass
class _Attempt:
    index: int
    number: int = 1
    limit: float = _START_LIMIT
    waited: float = 0.0


def usable_cores() -> int:
    """Those that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


class Workers:
    """Up to `count` processes, by default one for each core. They start when needed, and serve call after call.

    Each has the plug-ins that this process has loaded, unless `plugins` is false.
    """

    def __init__(self, count: int | None = None, *, plugins: bool = True) -> None:
        self.count = usable_cores() if count is None else count
        if not (isinstance(self.count, int) and 1 <= self.count <= MAX_WORKERS):
            raise InputError(f"the number of workers must be from 1 to {MAX_WORKERS}, not {count}")
        self._with_plugins = plugins
        self._inbox = Inbox()
        self._idle: list[Worker] = []
        self._busy: dict[Worker, _Attempt] = {}

    def warm_up(self, *modules: str, most: int = MAX_WORKERS) -> None:
        """Start workers now, so that they import `modules` while the caller does other things."""
        while (started := len(self._idle) + len(self._busy)) < min(most, self.count):
            try:
                self._idle.append(Worker(self._inbox, modules))
            except OSError as error:
                raise InputError(f"cannot start worker {started + 1} of {self.count}: {error.strerror}") from None

    def as_finished(
        self,
        function: Callable[[Task], Value],
        tasks: Iterable[Task],
        *,
        wall_limit: float | Callable[[Task], float | None] | None = None,
        stop: Flag | None = None,
    ) -> Iterator[Done[Value]]:
        """`function(task)` for each task. The function must be importable, and tasks and values picklable.

        A task whose process dies is tried once more. One that takes over `wall_limit` seconds is killed. Setting
        `stop`, or leaving the loop, kills the tasks in progress: they and those not begun yield nothing.
        """
        listed = list(tasks)
        waiting = deque(_Attempt(index) for index in range(len(listed)))

        def limit_of(index: int) -> float:
            return (wall_limit(listed[index]) if callable(wall_limit) else wall_limit) or math.inf

        self._abandon()
        try:
            found: list[Done[Value]] = []
            while waiting or self._busy or found:
                if not (stopped := stop is not None and stop.is_set()):
                    self._hand_out(function, listed, waiting)  # first, so that nobody waits for the caller
                yield from found
                if stopped and self._inbox.empty():
                    return
                found = self._collect(waiting, limit_of) if self._busy or stopped else []
        finally:
            self._abandon()

    def close(self) -> None:
        self._abandon()
        while self._idle:
            self._idle.pop().end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _hand_out(self, function: Callable[[Task], Any], tasks: Sequence[Task], waiting: deque[_Attempt]) -> None:
        self.warm_up(most=len(self._busy) + len(waiting))
        catalogue = sys.modules.get("plantsim.devices.catalogue")  # without it, no plug-in has been loaded
        plugins = tuple(catalogue.PLUGINS) if catalogue and self._with_plugins else ()
        while waiting and self._idle:
            worker = self._idle.pop()
            attempt = self._busy[worker] = waiting.popleft()
            worker.give(packed((plugins, packed((function, tasks[attempt.index])))))

    def _collect(self, waiting: deque[_Attempt], limit_of: Callable[[int], float]) -> list[Done[Any]]:
        began, found = time.monotonic(), []
        try:
            worker, message = self._inbox.get(timeout=_LOOK_EVERY)
        except Empty:
            pass
        else:
            found = self._take(worker, message, waiting, limit_of)
        tick = min(time.monotonic() - began, _LONGEST_TICK)
        for worker, attempt in list(self._busy.items()):
            attempt.waited += tick
            if attempt.waited > attempt.limit and self._inbox.empty():
                del self._busy[worker]
                worker.end()
                failure = Failure("hung", f"it had not ended after {attempt.limit:g} s of wall time, and was killed")
                found.append(Done(attempt.index, None, failure, attempt.number))
        return found

    def _take(
        self, worker: Worker, message: bytes | None, waiting: deque[_Attempt], limit_of: Callable[[int], float]
    ) -> list[Done[Any]]:
        if worker in self._idle:  # it has died between two tasks
            self._idle.remove(worker)
            worker.end()
        if (attempt := self._busy.get(worker)) is None:
            return []
        if message == BEGUN:
            attempt.limit, attempt.waited = limit_of(attempt.index), 0.0
            return []
        del self._busy[worker]
        if message is not None:
            self._idle.append(worker)
            value, failure = pickle.loads(message)
            return [Done(attempt.index, value, failure, attempt.number)]
        how = ending(worker.end())
        if attempt.number < TRIES:
            waiting.appendleft(_Attempt(attempt.index, attempt.number + 1))
            return []
        return [Done(attempt.index, None, Failure("crashed", f"its process {how}, also on a second try"), TRIES)]

    def _abandon(self) -> None:
        while self._busy:
            self._busy.popitem()[0].end()
