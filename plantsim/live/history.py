"""What a viewer keeps of a running plant's signals."""

from array import array
from bisect import bisect_right
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnc_bridge.errors import InputError, unknown_name
from plantsim.geometry.transform import Array
from plantsim.snapshots.codec import Fields
from plantsim.snapshots.layout import Layout

MAX_POINTS = 4_000_000  # of all signals together, at 16 bytes each


def read_changes(changes: Fields, signals: int, latest: float) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Places, times and values. Raises DecodeError."""
    places, times, values = (changes.binary(key) for key in ("signal", "elapsed", "value"))
    if len(places) % 4 or not len(times) == len(values) == 2 * len(places):
        raise changes.error("has arrays of different lengths")
    place, time, value = np.frombuffer(places, "<u4"), np.frombuffer(times, "<f8"), np.frombuffer(values, "<f8")
    if (place >= signals).any():
        raise changes.error("names a signal that the layout does not have")
    if not np.isfinite(time).all() or (time[:1] < latest).any() or (time[1:] < time[:-1]).any():
        raise changes.error("must have times that never go back")
    if np.isinf(value).any():
        raise changes.error("has a value that is not finite")
    return place, time, value


class History:
    """Each change of each signal. When it is full, the signals that change most lose their oldest. Thread-safe."""

    def __init__(self, layout: Layout, most: int = MAX_POINTS) -> None:
        names = [signal.name for signal in (*layout.inputs, *layout.outputs)]
        self._places = {name: place for place, name in enumerate(names)}
        self._places |= {alias: self._places[name] for alias, name in layout.aliases.items()}
        self._times = [array("d") for _ in names]
        self._values = [array("d") for _ in names]
        self._points, self._most, self._latest = 0, most, 0.0
        self._lock = Lock()

    def add(self, changes: Fields) -> None:
        """Raises DecodeError, and has then added nothing."""
        place, time, value = read_changes(changes, len(self._times), self._latest)
        if not len(place):
            return
        self._latest = float(time[-1])
        order = np.argsort(place, kind="stable")
        changed, starts = np.unique(place[order], return_index=True)
        times, values = time[order].astype(float).tobytes(), value[order].astype(float).tobytes()
        bounds = (8 * starts).tolist()
        with self._lock:
            for each, start, end in zip(changed.tolist(), bounds, [*bounds[1:], len(times)], strict=True):
                self._times[each].frombytes(times[start:end])
                self._values[each].frombytes(values[start:end])
            self._points += len(place)
            if self._points > self._most:
                self._forget()

    def _forget(self) -> None:
        lengths = np.array([len(times) for times in self._times])
        keep = int(lengths.max())
        while keep > 1 and np.minimum(lengths, keep).sum() > 0.75 * self._most:
            keep = keep * 7 // 8
        for series in (*self._times, *self._values):
            del series[:-keep]
        self._points = int(np.minimum(lengths, keep).sum())

    def between(self, signal: str, start: float, end: float) -> tuple[Array, Array]:
        """With the last change before `start`, whose value holds then."""
        if (place := self._places.get(signal)) is None:
            raise InputError(unknown_name("signal", signal, self._places))
        with self._lock:
            times = self._times[place]
            span = slice(max(bisect_right(times, start) - 1, 0), bisect_right(times, end))
            return np.array(times[span], float), np.array(self._values[place][span], float)
