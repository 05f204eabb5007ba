"""A cluster worker's side. Each run has a child process, as on the sweep's own machine.

So a crash or a hang spares Dask's worker, its threads share no engine, and no plug-in outlasts its sweep.
"""

import pickle
import sys
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from threading import Event as Flag
from threading import Lock, Timer

import plantsim
from cnc_bridge.errors import InputError
from plantsim.scene.mirror import MIRROR, mirrored
from plantsim.sweeping.identity import difference, identity
from plantsim.sweeping.parcel import Parcel
from plantsim.sweeping.result import Run
from plantsim.sweeping.trial import Mismatch, Trial, settled
from plantsim.workers.pool import Workers

_KEEP = 30.0  # s that an idle child waits for its sweep's next run

_lock = Lock()
_seats: list["_Seat"] = []


class _Seat:
    """A child process with the files of one sweep."""

    def __init__(self, sweep: str, parcel: Parcel, folder: str) -> None:
        self.sweep, self.stop = sweep, Flag()
        self.idle: Timer | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="plantsim-", dir=folder, ignore_cleanup_errors=True)
        self._root = Path(self._folder.name).resolve()
        self._contents = replace(parcel, files={})
        self._workers = Workers(1, plugins=False)
        parcel.unpack(self._root)
        self._workers.warm_up("plantsim.sweeping.execution")

    def run(self, trial: Trial) -> Run | Mismatch:
        task = self._root, self._contents, trial
        found = list(self._workers.as_finished(_in_child, [task], wall_limit=trial.wall_limit, stop=self.stop))
        run = settled(trial, found[0]) if found else Run(trial.settings, "not_run")
        if isinstance(run, Mismatch):
            return Mismatch(self._as_at_home(run.cause))
        reasons, warnings = (tuple(map(self._as_at_home, texts)) for texts in (run.reasons, run.warnings))
        return replace(run, reasons=reasons, warnings=warnings)

    def close(self) -> None:
        self._workers.close()
        self._folder.cleanup()

    def _as_at_home(self, text: str) -> str:
        return text.replace(str(self._root), "")


def _in_child(task: tuple[Path, Parcel, Trial]) -> Run | Mismatch:
    from plantsim.sweeping.execution import carry_out  # Dask's own process needs no engine

    root, parcel, trial = task
    MIRROR.set(root)
    sys.path += [path for folder in parcel.module_folders if (path := str(mirrored(root, folder))) not in sys.path]
    try:
        for plugin in parcel.plugins:
            plantsim.load_plugin(mirrored(root, plugin) if "/" in plugin else plugin)
    except InputError as error:
        return Mismatch(str(error))
    hooks = trial.hooks and str(mirrored(root, trial.hooks))
    return carry_out(replace(trial, path=str(mirrored(root, trial.path)), hooks=hooks))


def run(sweep: str, wanted: dict[str, str], parcel: bytes, trial: bytes) -> bytes | str:
    """The pickled run, or why this worker must not take part. It may have joined after the sweep's own check."""
    with _lock:
        if seat := next((seat for seat in _seats if seat.sweep == sweep and seat.idle), None):
            assert seat.idle
            seat.idle.cancel()
            seat.idle = None
    worker = import_module("distributed").get_worker()
    if seat is None:
        if other := difference(wanted, identity()):
            return f"the worker {worker.address} has {other}"
        seat = _Seat(sweep, pickle.loads(parcel), worker.local_directory)
        with _lock:
            _seats.append(seat)
    try:
        found = seat.run(pickle.loads(trial))
    finally:
        with _lock:
            seat.idle = Timer(0 if seat.stop.is_set() else _KEEP, _retire, [seat])
            seat.idle.daemon = True
            seat.idle.start()
    return f"on {worker.address}, {found.cause}" if isinstance(found, Mismatch) else pickle.dumps(found)


def end(sweep: str) -> None:
    """Kill the sweep's runs, and remove its files."""
    with _lock:
        seats = [seat for seat in _seats if seat.sweep == sweep]
        for seat in seats:
            seat.stop.set()
    for seat in seats:
        _retire(seat)


def _retire(seat: _Seat) -> None:
    with _lock:
        if not (seat.idle and seat in _seats):
            return
        _seats.remove(seat)
    seat.close()
