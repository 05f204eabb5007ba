"""Reads values from plain data that may be damaged."""

from collections.abc import Collection, Iterator
from typing import Any, TypeVar

import numpy as np

from cnc_bridge.errors import printable
from plantsim.geometry.transform import Transform, Vector

MAX_ITEMS = 2_000_000  # of one list or map
MAX_TEXT = 100_000  # characters
MAX_NUMBER = 1e30  # so that a product of a few stays finite

Plain = dict[str, Any]
Choice = TypeVar("Choice", bound=str)


class DecodeError(Exception):
    """Its text is one line: the place within the data, and the cause."""


def encode_pose(transform: Transform) -> list[float]:
    """The upper three rows, one after another. A quaternion would be shorter, but would not come back exactly."""
    numbers: list[float] = transform[:3].ravel().tolist()
    return numbers


class Fields:
    """A map or a list, whose entries are checked as they are read. An entry that is None counts as left out."""

    def __init__(self, data: object, place: str, kind: type = dict) -> None:
        self._place = place
        if not isinstance(data, dict if kind is dict else list | tuple):
            raise self.error(f"must be a {'map' if kind is dict else 'list'}")
        self._data: Any = data
        if len(self._data) > MAX_ITEMS:
            raise self.error(f"has over {MAX_ITEMS:,} entries")

    def error(self, cause: str, key: str | int | None = None) -> DecodeError:
        return DecodeError(printable(f"{self._place if key is None else self._inner(key)} {cause}"))

    def _inner(self, key: str | int) -> str:
        return f"{self._place}.{key[:60]}" if isinstance(key, str) else f"{self._place}[{key}]"

    def __len__(self) -> int:
        return len(self._data)

    def __contains__(self, key: str) -> bool:
        return self._data.get(key) is not None

    def names(self) -> list[str]:
        """The keys of a map."""
        if not all(map(_is_text, self._data)):
            raise self.error("has a key that is not a name")
        return list(self._data)

    def raw(self, key: str | int) -> Any:
        value = self._data.get(key) if isinstance(key, str) else self._data[key]
        if value is None:
            raise self.error("is missing", key)
        return value

    def map(self, key: str | int) -> "Fields":
        return Fields(self.raw(key), self._inner(key))

    def optional_map(self, key: str) -> "Fields":
        return self.map(key) if key in self else Fields({}, self._inner(key))

    def _list(self, key: str) -> "Fields":
        return Fields(self._data[key] if key in self else (), self._inner(key), list)

    def maps(self, key: str) -> "Iterator[Fields]":
        """A list of maps, which may be left out if it is empty."""
        items = self._list(key)
        return map(items.map, range(len(items)))

    def texts(self, key: str) -> tuple[str, ...]:
        """Likewise a list of texts."""
        items = self._list(key)
        return tuple(map(items.text, range(len(items))))

    def text(self, key: str | int) -> str:
        if not _is_text(value := self.raw(key)):
            raise self.error(f"must be text of at most {MAX_TEXT:,} characters", key)
        return str(value)

    def optional_text(self, key: str) -> str | None:
        return self.text(key) if key in self else None

    def choice(self, key: str, known: Collection[Choice]) -> Choice:
        """A word of a fixed few, or a reference to something that came before."""
        value: Any = self.text(key)
        if value not in known:
            raise self.error(f"is {value[:60]!r}, which is not known", key)
        chosen: Choice = value
        return chosen

    def flag(self, key: str) -> bool:
        if key in self and not isinstance(self._data[key], bool):
            raise self.error("must be true or false", key)
        return bool(self._data.get(key))

    def binary(self, key: str) -> bytes:
        if not isinstance(value := self.raw(key), bytes):
            raise self.error("must be bytes", key)
        return value

    def count(self, key: str) -> int:
        if type(value := self.raw(key)) is not int or not 0 <= value < 2**64:
            raise self.error("must be a whole number, 0 or more", key)
        return value

    def number(self, key: str, least: float = -MAX_NUMBER, most: float = MAX_NUMBER) -> float:
        if not _is_number(value := self.raw(key)) or not least <= value <= most:
            raise self.error(f"must be a number from {least:g} to {most:g}", key)
        return float(value)

    def numbers(self, key: str, count: int) -> list[float]:
        values = self.raw(key)
        if not isinstance(values, list | tuple) or len(values) != count:
            raise self.error(f"must be a list of {count} numbers", key)
        if not all(_is_number(value) and -MAX_NUMBER <= value <= MAX_NUMBER for value in values):
            raise self.error(f"must hold only numbers within ±{MAX_NUMBER:g}", key)
        return [float(value) for value in values]

    def vector(self, key: str) -> Vector:
        x, y, z = self.numbers(key, 3)
        return x, y, z

    def pose(self, key: str) -> Transform:
        a, b, c, x, d, e, f, y, g, h, i, z = self.numbers(key, 12)
        # Two rows of length 1 at right angles, and the third their cross product.
        faults = (a * a + b * b + c * c - 1, d * d + e * e + f * f - 1, a * d + b * e + c * f)
        if max(map(abs, (*faults, b * f - c * e - g, c * d - a * f - h, a * e - b * d - i))) > 1e-4:
            raise self.error("is not a rotation and a translation", key)
        return np.array([[a, b, c, x], [d, e, f, y], [g, h, i, z], [0.0, 0.0, 0.0, 1.0]])


def _is_number(value: object) -> bool:
    return isinstance(value, float) or type(value) is int


def _is_text(value: object) -> bool:
    return isinstance(value, str) and len(value) <= MAX_TEXT
