"""The changes of signals on their way to the plots, in the three arrays of a watcher's `signals`."""

import numpy as np

from plantsim.live.history import read_changes
from plantsim.snapshots.codec import Fields, Plain

_ARRAYS = (("signal", "<u4"), ("elapsed", "<f8"), ("value", "<f8"))


class Curves:
    """Holds up to `most` changes until they are taken. Whatever is left out becomes a gap."""

    def __init__(self, signals: int, most: int) -> None:
        self._values = np.full(signals, np.nan)
        self._most = most
        self._waiting: list[Plain] = []
        self._count = 0
        self._taken = 0.0  # `known` at the last `take`
        self.known = 0.0  # the elapsed time up to which all changes have been added

    def add(self, changes: Fields) -> None:
        """Raises DecodeError, and has then added nothing."""
        places, times, values = read_changes(changes, len(self._values), self.known)
        if len(places):
            changed, last = np.unique(places[::-1], return_index=True)
            self._values[changed], self.known = values[::-1][last], float(times[-1])
            self._waiting.append({key: changes.binary(key) for key, _ in _ARRAYS})
            self._count += len(places)
        if self._count > max(self._most, 4 * len(self._values)):
            self._waiting, self._count = [self._gap(self._taken), self.present()], 0

    def reach(self, elapsed: float) -> None:
        """Nothing more has changed until then."""
        self.known = max(self.known, elapsed)

    def resume(self, present: Fields) -> None:
        """Go on from another's `present`, after a gap."""
        read_changes(present, len(self._values), self.known)
        self._waiting.append(self._gap(self.known))
        self.add(present)

    def present(self) -> Plain:
        """Every signal, as if it had just changed."""
        count = len(self._values)
        arrays = np.arange(count), np.full(count, self.known), self._values
        return {key: array.astype(kind).tobytes() for (key, kind), array in zip(_ARRAYS, arrays, strict=True)}

    def take(self) -> Plain | None:
        waiting, self._waiting, self._count, self._taken = self._waiting, [], 0, self.known
        return {key: b"".join(each[key] for each in waiting) for key, _ in _ARRAYS} if waiting else None

    def _gap(self, start: float) -> Plain:
        count = len(self._values)
        nothing = {"elapsed": np.full(count, start, "<f8"), "value": np.full(count, np.nan, "<f8")}
        return self.present() | {key: array.tobytes() for key, array in nothing.items()}
