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
