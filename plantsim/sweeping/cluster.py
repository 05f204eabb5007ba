"""Hands a sweep's runs to a Dask cluster."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib import import_module
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event as Flag
from typing import Any, Self
from uuid import uuid4

from cnc_bridge.errors import InputError
from plantsim.sweeping.identity import difference
from plantsim.sweeping.inputs import pack
from plantsim.sweeping.result import Run
from plantsim.sweeping.trial import Mismatch, Trial

_CONNECT_LIMIT = 10.0  # s
_ANSWER_LIMIT = 60.0  # s for all workers to answer a question
_NO_WORKER_LIMIT = 600.0  # s; a cluster may have to start its machines first
_LOOK_EVERY = 0.1  # s
_SUBMITTED = 4096  # runs at one time


def _caller() -> Callable[..., Any]:
    """A local function travels by value. So the scheduler needs no plantsim, and a worker can say that it has none."""

    def call(name: str, *arguments: Any) -> Any:
        import pkgutil

        try:
            function = pkgutil.resolve_name(name)
        except (ImportError, AttributeError) as error:
            return f"a worker lacks this plantsim: {error}"
        return function(*arguments)

    return call


class Cluster:
    def __init__(self, address: str, warn: Callable[[str], None]) -> None:
        try:
            distributed = import_module("distributed")
        except ImportError:
            raise InputError("a cluster needs the extra 'dask' of plantsim; run: pip install distributed") from None
        self._address, self._warn, self._name = address, warn, f"plantsim-{uuid4().hex}"
        self._running: dict[Any, int] = {}  # the index of each future's trial
        self._killed = distributed.KilledWorker
        if not address.strip():  # Dask would start a cluster of its own
            raise InputError("the scheduler's address is empty")
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_LIMIT, set_as_default=False)
        except Exception as error:  # of many kinds, from the address, the network, TLS or the other side
            cause = str(error.__cause__ or error).rpartition(">: ")[2].partition("\n")[0] or type(error).__name__
            raise InputError(f"no Dask scheduler answers at {address}: {cause}") from None

    def check(self, identity: Mapping[str, str]) -> None:
        """Refuse the cluster if any of its workers would not give the same results."""
        try:
            answers = self._ask("plantsim.sweeping.identity:identity")
        except (OSError, TimeoutError) as error:
            raise InputError(f"the workers of {self._address} do not answer: {error}") from None
        for worker, theirs in answers.items():
            if isinstance(theirs, str):
                raise InputError(f"{theirs} ({worker})")
            if isinstance(theirs, dict) and (other := difference(identity, theirs)):
                raise InputError(f"the worker {worker} has {other}; install the same on every machine")

    def as_finished(self, trials: Sequence[Trial], stop: Flag) -> Generator[tuple[int, Run | Mismatch], None, None]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # A task and not scattered data, so that the scheduler can give it out again when workers die.
            parcel = self._client.submit(bytes, pickle.dumps(pack(trials)), key=f"files-{self._name}")
        finished: SimpleQueue[Any] = SimpleQueue()
        waiting, running, call = iter(enumerate(trials)), self._running, _caller()
        staffed = time.monotonic()
        while not (stop.is_set() and finished.empty()):
            for index, trial in islice(waiting, 0 if stop.is_set() else min(_SUBMITTED - len(running), 64)):
                task = "plantsim.sweeping.remote:run", self._name, dict(trial.identity), parcel, pickle.dumps(trial)
                future = self._client.submit(call, *task, key=f"{self._name}-{index}", priority=-index)
                running[future] = index
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                future = finished.get(timeout=_LOOK_EVERY)
            except Empty:
                staffed = self._watch(staffed)
                continue
            if found := self._fetch(future, trials[running[future]]):
                yield running.pop(future), found
            elif not stop.is_set():
                future.add_done_callback(finished.put)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Exception):  # workers also tidy up by themselves, only later
            if self._client.status == "running":
                self._client.cancel(list(self._running))
                self._ask("plantsim.sweeping.remote:end", self._name, limit=_CONNECT_LIMIT)
        log = logging.getLogger("distributed.client")  # a client that is closed while it reconnects logs a traceback
        was, log.disabled = log.disabled, True
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_LIMIT)
        log.disabled = was

    def _ask(self, function: str, *arguments: Any, limit: float = _ANSWER_LIMIT) -> dict[str, Any]:
        answers: dict[str, Any] = self._client.run(
            _caller(), function, *arguments, on_error="return", callback_timeout=limit
        )
        return answers

    def _fetch(self, future: Any, trial: Trial) -> Run | Mismatch | None:
        """None if the result went down with its worker. Dask then makes it again."""
        try:
            answer = future.result(timeout=_CONNECT_LIMIT)
        except TimeoutError:
            return None
        except self._killed as error:
            return Run(trial.settings, "crashed", (f"{error.allowed_failures + 1} workers died while they had it",))
        except CancelledError:
            raise self._lost() from None
        except Exception as error:
            if self._client.status != "running":
                raise self._lost() from None
            return Run(trial.settings, "crashed", (f"{type(error).__name__}: {error}",))
        return Mismatch(answer) if isinstance(answer, str) else pickle.loads(answer)

    def _watch(self, staffed: float) -> float:
        """Takes and returns the time at which the cluster was last known to have a worker."""
        now = time.monotonic()
        if self._client.status != "running":
            raise self._lost()
        if now < staffed + 2:
            return staffed
        try:
            if self._client.nthreads(callback_timeout=_ANSWER_LIMIT):
                return now
        except (OSError, TimeoutError):
            raise self._lost() from None
        if now > staffed + _NO_WORKER_LIMIT:
            raise InputError(f"the cluster at {self._address} has had no worker for {_NO_WORKER_LIMIT:g} s")
        self._warn(f"the cluster at {self._address} has no worker; waiting up to {_NO_WORKER_LIMIT:g} s for one")
        return staffed

    def _lost(self) -> InputError:
        return InputError(f"the scheduler at {self._address} has gone; a journal keeps the finished runs")
