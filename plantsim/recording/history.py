"""The course of single signals, for plots whose window moves."""

from collections import OrderedDict
from dataclasses import dataclass
from math import nan

import numpy as np

from cnc_bridge.errors import InputError, unknown_name
from plantsim.geometry.transform import Array
from plantsim.recording.cursor import Cursor
from plantsim.recording.format import parse
from plantsim.recording.store import Store
from plantsim.snapshots.codec import DecodeError

_PAGE = 4  # blocks that are read together
_HELPING = 128  # blocks in one call of `read_ahead`: about two minutes of a run, and 50 ms of work
_MAX_BYTES = 2**27  # of all that is kept


@dataclass(frozen=True)
class _Course:
    """Of a row of blocks. It begins with the value at the last cycle before them."""

    start: int
    stop: int
    points: Array  # two rows: times, values


class History:
    """Keeps one stretch of each signal, and reads only what a window adds to it at either end."""

    def __init__(self, store: Store, cursor: Cursor) -> None:
        self._store, self._cursor = store, cursor
        self._places = {name: (number, field) for number, each in store.topics.items() for field, name in each.items()}
        self._courses: OrderedDict[str, _Course] = OrderedDict()

    def between(self, signal: str, start: float, end: float) -> tuple[Array, Array]:
        """The value at `start`, every change, and the value at `end`, as far as those times are recorded."""
        signal, start, end = self._signal(signal), max(start, 0.0), min(end, self._time_before(len(self._store.lasts)))
        if not start <= end:
            return np.empty(0), np.empty(0)
        times, values = self._course(signal, *self._blocks(start, end)).points
        low, high = np.searchsorted(times, (start, end), "right")
        times, values = times[low - 1 : high].copy(), values[low - 1 : high].copy()
        times[0] = start
        return (times, values) if times[-1] == end else (np.append(times, end), np.append(values, values[-1]))

    def read_ahead(self, signal: str, start: float, end: float) -> float:
        """Reads a little more of what `between` would, and returns the share that has been read."""
        if not start <= end:
            return 1.0
        signal, (first, stop) = self._signal(signal), self._blocks(start, end)
        low = high = first
        if (old := self._courses.get(signal)) and old.start <= stop and first <= old.stop:
            low, high = max(old.start, first), min(old.stop, stop)
        earlier = min(low - first, _HELPING)
        low, high = low - earlier, min(stop, high + _HELPING - earlier)
        self._course(signal, low, high)
        return (high - low) / (stop - first)

    def _signal(self, name: str) -> str:
        if (signal := self._store.layout.aliases.get(name, name)) not in self._places:
            raise InputError(unknown_name("signal", name, self._places), self._store.scan.path)
        return signal

    def _blocks(self, start: float, end: float) -> tuple[int, int]:
        store = self._store
        first, last = (store.block_of(min(store.pace.at(time), store.lasts[-1])) for time in (start, end))
        return first, last + 1

    def _course(self, signal: str, start: int, stop: int) -> _Course:
        course = self._courses.pop(signal, None)
        if course is None or not (course.start <= start and stop <= course.stop):
            start, stop = start - start % _PAGE, min(stop + -stop % _PAGE, len(self._store.lasts))
            if course is None or stop < course.start or course.stop < start:
                course = _Course(start, stop, self._read(signal, start, stop, seed=True))
            else:
                course = self._moved(signal, course, start, stop)
        self._courses[signal] = course
        while len(self._courses) > 1 and sum(each.points.nbytes for each in self._courses.values()) > _MAX_BYTES:
            self._courses.popitem(last=False)
        return course

    def _moved(self, signal: str, old: _Course, start: int, stop: int) -> _Course:
        """What lies more than the window's own length outside it is dropped."""
        points, width = old.points, stop - start
        first, last = min(start, max(old.start, start - width)), max(stop, min(old.stop, stop + width))
        if last < old.stop:
            points = points[:, : np.searchsorted(points[0], self._time_before(last), "right")]
        if first > old.start:
            points = points[:, np.searchsorted(points[0], self._time_before(first), "right") - 1 :]
        if first < old.start:
            points = np.hstack((self._read(signal, first, old.start, seed=True), points[:, 1:]))
        if last > old.stop:
            points = np.hstack((points, self._read(signal, old.stop, last, seed=False)))
        return _Course(first, last, _changes(points))

    def _time_before(self, block: int) -> float:
        return self._store.pace.seconds(self._store.lasts[block - 1] if block else 0)

    def _read(self, signal: str, start: int, stop: int, seed: bool) -> Array:
        store = self._store
        pieces = [np.empty((2, 0))]
        if seed:
            self._cursor.go(store.lasts[start - 1] if start else 0)
            pieces.append(np.array([[self._time_before(start)], [float(self._cursor.values()[signal])]]))
        for block in range(start, stop):
            if block and store.firsts[block] > store.lasts[block - 1] + 1:
                pieces.append(np.array([[store.pace.seconds(store.lasts[block - 1] + 1)], [nan]]))
            with store.reading(block):
                if (points := self._block(signal, block)) is not None:
                    pieces.append(points)
        return _changes(np.hstack(pieces))

    def _block(self, signal: str, block: int) -> Array | None:
        channel, field = self._places[signal]
        if not (messages := self._store.messages(block, channel)):
            return None
        contents = parse(b"[" + b",".join(each.data for each in messages) + b"]")
        try:
            points = np.array([[each.time / 1e9 for each in messages], [each[field] for each in contents]], np.float64)
            if points.ndim == 2 and np.isfinite(points).all():
                return _changes(points)
        except (KeyError, TypeError, ValueError, OverflowError):
            pass
        raise DecodeError(f"a message has no number for the signal {signal[:60]!r}")


def _changes(points: Array) -> Array:
    kept = np.ones(points.shape[1], bool)
    kept[1:] = points[1, 1:] != points[1, :-1]
    return points[:, kept]
