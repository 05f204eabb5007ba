"""Every signal of a recording, read in one pass and thinned so that no extreme and no pulse is lost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from plantsim.geometry.transform import Array
from plantsim.recording.format import Message, parse
from plantsim.recording.store import Store
from plantsim.snapshots.codec import DecodeError

MAX_POINTS = 6000  # of one signal
ALL_POINTS = 250_000  # that the signals share
_FEWEST = 1500
_BATCH = 2**22  # bytes of messages that are decoded together
_HUGE = 1e300  # so that a difference is still finite


@dataclass(frozen=True, eq=False)
class Curve:
    """Each value was recorded at its cycle, and holds until the next."""

    cycles: Array
    values: Array
    changes: int  # before thinning
    grain: int  # of each run of so many cycles, only the lowest, the highest and the last value are kept


class Thinner:
    def __init__(self) -> None:
        self._parts: list[Array] = []  # each of two rows: cycles, values
        self._held, self._grain, self._last = 0, 1, np.nan
        self.changes = -1

    def add(self, cycles: Array, values: Array) -> None:
        new = np.append(values[0] != self._last, values[1:] != values[:-1])
        if count := int(np.count_nonzero(new)):
            self._parts.append(np.array([cycles[new], values[new]]))
            self._last, self._held, self.changes = values[-1], self._held + count, self.changes + count
            if self._held > 2 * MAX_POINTS:
                self.curve(MAX_POINTS)

    def curve(self, most: int) -> Curve:
        points = _thinned(np.hstack(self._parts), self._grain)
        while points.shape[1] > most:
            self._grain *= 2
            points = _thinned(points, self._grain)
        self._parts, self._held = [points], points.shape[1]
        return Curve(points[0], points[1], self.changes, self._grain)


def _thinned(points: Array, grain: int) -> Array:
    if grain == 1:
        return points
    runs = points[0] // grain
    firsts = np.flatnonzero(np.append(True, runs[1:] != runs[:-1]))
    lasts = np.append(firsts[1:], len(runs)) - 1
    by_value = np.lexsort((points[1], runs))
    kept = np.zeros(len(runs), bool)
    kept[np.concatenate([[0], by_value[firsts], by_value[lasts], lasts])] = True
    points = points[:, kept]
    return points[:, np.append(True, points[1, 1:] != points[1, :-1])]


def read_curves(store: Store) -> dict[str, Curve]:
    """Memory does not grow with the run. Raises InputError."""
    thinners = {name: Thinner() for name in store.signals}
    waiting: dict[int, list[Message]] = {channel: [] for channel in store.topics}
    size, blocks = 0, len(store.lasts)
    for block in range(blocks):
        with store.reading(block):
            for message in store.messages(block):
                if message.channel in waiting:
                    waiting[message.channel].append(message)
                    size += len(message.data)
            if size > _BATCH or block == blocks - 1:
                for channel, messages in waiting.items():
                    _feed(store, messages, store.topics[channel], thinners)
                    messages.clear()
                size = 0
    changing = sum(thinner.changes > _FEWEST for thinner in thinners.values())
    most = min(max(ALL_POINTS // max(changing, 1), _FEWEST), MAX_POINTS)
    return {name: thinner.curve(most) for name, thinner in thinners.items() if thinner.changes >= 0}


def _feed(store: Store, messages: Sequence[Message], fields: Mapping[str, str], thinners: dict[str, Thinner]) -> None:
    if not (messages and fields):
        return
    contents = parse(b"[" + b",".join([each.data for each in messages]) + b"]")
    try:
        rows = np.array(list(map(itemgetter(*fields), contents)), float).reshape(len(messages), len(fields))
    except (KeyError, TypeError, ValueError, OverflowError):
        raise DecodeError("a device's message lacks a number for some of its signals") from None
    if not np.isfinite(rows).all():
        raise DecodeError("a signal is no finite number")
    cycles = np.rint(np.array([each.time for each in messages], float) / 1e9 / store.layout.cycle)
    for name, values in zip(fields.values(), rows.clip(-_HUGE, _HUGE).T, strict=True):
        thinners[name].add(cycles, values)
