"""Signals' values without their names, which are most of the cost of a message."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any


def named(order: dict[str, Any], values: Iterable[Any]) -> dict[str, Any]:
    """The keys of `order` with these values. A count that differs is a ValueError."""
    result = order.copy()  # quicker than a dict that has to grow
    result.update(zip(order, values, strict=True))
    return result


def picker(names: Sequence[str]) -> Callable[[Mapping[str, Any]], Sequence[Any]]:
    """Takes these names' values from a map, in their order."""
    return itemgetter(*names) if len(names) > 1 else lambda values: [values[name] for name in names]


class News:
    """One reader's place in a plant's log of the signals that it has written."""

    def __init__(self) -> None:
        self._log: Sequence[str] | None = None
        self._read = 0

    def take(self, log: Sequence[str] | None) -> Sequence[str] | None:
        """The names that were added since the last call. None says that any signal may have changed."""
        if log is None:
            self._log = None
            return None
        names = log[self._read :] if log is self._log else None
        self._log, self._read = log, len(log)
        return names
