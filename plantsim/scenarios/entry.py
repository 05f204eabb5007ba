"""One map of a scenario, read key by key, with errors that name their line."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Value
from plantsim.scenarios.whereabouts import Region
from plantsim.scene.document import Place, Seq
from plantsim.scene.fields import as_map, as_name, as_number, list_of, lower_keys

MAX_ENTRIES = 1000  # of `expect`, `faults` and `measure` each, as they all cost time in every cycle
SWITCH_WORDS = ("on", "off", "yes", "no")  # which were truths in older YAML


def as_value(given: Any) -> Value:
    """Of a signal."""
    if isinstance(given, str) and given.lower() in SWITCH_WORDS:
        raise ValueError(f"write true or false, not {given}")
    return given if isinstance(given, bool | int) else as_number(given)


class Entry:
    def __init__(self, value: Any, place: Place, what: str) -> None:
        self.map, self.place = lower_keys(as_map(value, place, what)), place

    def __contains__(self, key: str) -> bool:
        return key in self.map

    def __getitem__(self, key: str) -> Any:
        if key not in self.map:
            raise self.place.error(f"the key {key!r} is missing")
        return self.map[key]

    def place_of(self, key: str) -> Place:
        return self.map.places.get(key, self.place)

    def error(self, key: str, cause: str) -> InputError:
        return self.place_of(key).error(f"{key}: {cause}")

    @contextmanager
    def reading(self, key: str) -> Iterator[Any]:
        """Gives a ValueError, or an InputError that has none, the key's place."""
        value = self[key]
        try:
            yield value
        except ValueError as error:
            raise self.error(key, str(error)) from None
        except InputError as error:
            raise (error if error.path else self.error(key, error.cause)) from None

    def allow(self, *keys: str) -> None:
        for key in (key for key in self.map if key not in keys):
            cause = unknown_name("key", key, keys)
            if key.isdigit():
                cause = f"no key {key[:20]!r}; if this is the end of a number, write it with a decimal point"
            elif ")" in key:
                cause = f"no key {key[:60]!r}; within {{}}, put a condition that has a comma in quotes"
            raise self.place_of(key).error(cause)

    def one_of(self, keys: Collection[str]) -> str | None:
        given = [key for key in self.map if key in keys]
        if given[1:]:
            raise self.place_of(given[1]).error(f"{given[0]!r} and {given[1]!r} cannot stand in one entry")
        return given[0] if given else None

    def value(self, key: str) -> Value:
        with self.reading(key) as given:
            return as_value(given)

    def number(self, key: str) -> float:
        with self.reading(key) as value:
            return as_number(value)

    def positive(self, key: str, default: float | None = None) -> float:
        if key not in self and default is not None:
            return default
        if (number := self.number(key)) <= 0:
            raise self.error(key, f"must be above 0, not {number:g}")
        return number

    def seconds(self, key: str) -> float:
        """0 if it is left out."""
        if (number := self.number(key) if key in self else 0.0) < 0:
            raise self.error(key, f"must be 0 s or more, not {number:g}")
        return number

    def count(self, key: str, least: int = 0) -> int | None:
        if key not in self:
            return None
        if (number := self.number(key)) < least or not number.is_integer():
            raise self.error(key, f"must be a whole number from {least} on, not {number:g}")
        return int(number)

    def flag(self, key: str, default: bool) -> bool:
        if not isinstance(value := self.map.get(key, default), bool):
            raise self.error(key, "must be true or false")
        return value

    def name(self, key: str) -> str:
        with self.reading(key) as value:
            return as_name(value)

    def word(self, key: str, words: Collection[str]) -> str:
        if (word := self.name(key).lower().replace(" ", "_")) not in words:
            raise self.error(key, unknown_name("choice", word, words))
        return word

    def items(self, key: str, most: int = MAX_ENTRIES) -> list[tuple[Any, Place]]:
        """One value stands for a list of one."""
        value = self.map.get(key)
        if not isinstance(value, Seq):
            return [] if value is None else [(value, self.place_of(key))]
        if len(value) > most:
            raise self.error(key, f"takes at most {most:,} entries")
        return list(zip(value, value.places, strict=True))

    def names(self, key: str) -> list[str]:
        if key not in self:
            return []
        with self.reading(key):
            return [as_name(value) for value, _ in self.items(key)]

    def region(self) -> Region:
        self.allow("from", "to")
        corners = []
        for key in ("from", "to"):
            with self.reading(key) as value:
                corners.append([as_number(each) for each in list_of(3)(value)])
        (x0, x1), (y0, y1), (z0, z1) = (sorted(pair) for pair in zip(*corners, strict=True))
        if x0 == x1 or y0 == y1 or z0 == z1:
            raise self.error("to", "the box is flat; its corners must differ in x, y and z")
        return Region((x0, y0, z0), (x1, y1, z1))
