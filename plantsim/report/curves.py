"""Every signal of a recording, read in one pass and thinned so that no extreme and no pulse is lost."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from plantsim.geometry.transform import Array
from plantsim.recording.format import Channel, Message, parse
from plantsim.recording.state import checked_values
from plantsim.recording.store import Store
from plantsim.snapshots.codec import DecodeError, Fields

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
        self._held, self._grain, self.last = 0, 1, np.nan
        self.changes = -1

    def add(self, cycles: Array, values: Array) -> None:
        new = np.append(values[0] != self.last, values[1:] != values[:-1])
        if count := int(np.count_nonzero(new)):
            self._parts.append(np.array([cycles[new], values[new]]))
            self.last, self._held, self.changes = values[-1], self._held + count, self.changes + count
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


class _AtDevice:
    """A signal as its device has it. Until a fault first falsifies it, that is the signal itself."""

    def __init__(self, signal: Thinner) -> None:
        self.thinner = deepcopy(signal)
        self.behind = [(0.0, np.nan)]  # cycle and value; NaN while the signal itself is true
        self._signal = np.array([[0.0], [signal.last]])  # its latest cycle and value

    def add(self, cycles: Array, values: Array) -> None:
        signal, behind = np.hstack([self._signal, [cycles, values]]), np.array(self.behind).T
        moments = np.union1d(signal[0], behind[0])
        moments = moments[moments >= max(behind[0, 0], self._signal[0, 0])]
        told, own = (each[1, np.searchsorted(each[0], moments, "right") - 1] for each in (signal, behind))
        self.thinner.add(moments, np.where(np.isnan(own), told, own))
        self._signal, self.behind = signal[:, -1:], [(moments[-1], self.behind[-1][1])]


def read_curves(store: Store) -> tuple[dict[str, Curve], dict[str, Curve]]:
    """All signals, and those that faults have falsified as their devices had them. Raises InputError."""
    reading = _Reading(store)
    for block in range(len(store.lasts)):
        with store.reading(block):
            reading.take(store.messages(block), is_last=block == len(store.lasts) - 1)
    groups = reading.thinners, {name: each.thinner for name, each in reading.at_device.items()}
    changing = sum(thinner.changes > _FEWEST for thinner in reading.thinners.values())
    most = min(max(ALL_POINTS // max(changing, 1), _FEWEST), MAX_POINTS)
    signals, at_device = ({name: t.curve(most) for name, t in group.items() if t.changes >= 0} for group in groups)
    return signals, at_device


class _Reading:
    """Its memory does not grow with the run."""

    def __init__(self, store: Store) -> None:
        self.thinners = {name: Thinner() for name in store.signals}
        self.at_device: dict[str, _AtDevice] = {}
        self._store, self._size = store, 0
        self._waiting: dict[int, list[Message]] = {channel: [] for channel in store.topics}

    def take(self, messages: Sequence[Message], is_last: bool) -> None:
        waiting = self._waiting
        for message in messages:
            if message.channel in waiting:
                waiting[message.channel].append(message)
                self._size += len(message.data)
            elif message.channel == Channel.MOTION and b'"at_device"' in message.data:
                self._note_falsified(message)
                self._size += len(message.data)
        if self._size > _BATCH or is_last:
            for channel, fields in self._store.topics.items():
                self._decode(waiting[channel], fields)
                waiting[channel].clear()
            self._size = 0

    def _note_falsified(self, message: Message) -> None:
        if "at_device" not in (motion := Fields(parse(message.data), "motion")):
            return
        given, cycle = motion.map("at_device"), self._store.pace.nearest(message.time / 1e9)
        values = checked_values({name: given.raw(name) for name in given.names()})
        for name in values:
            if name in self.thinners and name not in self.at_device:
                self.at_device[name] = _AtDevice(self.thinners[name])
        for name, each in self.at_device.items():
            each.behind.append((cycle, min(max(values[name], -_HUGE), _HUGE) if name in values else np.nan))

    def _decode(self, messages: Sequence[Message], fields: Mapping[str, str]) -> None:
        contents = parse(b"[" + b",".join([each.data for each in messages]) + b"]")
        try:
            rows = np.array(list(map(itemgetter(*fields), contents)), float).reshape(len(messages), len(fields))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise DecodeError("a device's message lacks a number for some of its signals") from None
        if not np.isfinite(rows).all():
            raise DecodeError("a signal is no finite number")
        cycles = np.rint(np.array([each.time for each in messages], float) / 1e9 / self._store.layout.cycle)
        for name, values in zip(fields.values(), rows.clip(-_HUGE, _HUGE).T, strict=True):
            if messages:
                self.thinners[name].add(cycles, values)
            if name in self.at_device:
                self.at_device[name].add(cycles, values)
