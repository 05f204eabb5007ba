"""YAML as plain maps and lists that remember their file and lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import decode_text

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 100
MAX_VALUES = 500_000  # counting every use of an alias in full

_REMEMBERED_BYTES = 2**16  # a sweep loads the same files again and again
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_PADDED = re.compile(r"0[0-9]+")  # kept as text, which reads as a number where one is due, and as 007 in a name
_FLOAT = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS_AND_LIMITS = _WORDS | {word: float(word.replace(".", "")) for word in (".nan", ".inf", "+.inf", "-.inf")}
_CORE_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}


@dataclass(frozen=True)
class Place:
    path: str
    line: int | None = None

    def __str__(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)


Warn = Callable[[Place, str], None]


class Map(dict[str, Any]):
    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place
        self.places: dict[str, Place] = {}

    def put(self, key: str, value: Any, place: Place) -> None:
        self[key] = value
        self.places[key] = place

    def place_of(self, key: str) -> Place:
        return self.places.get(key, self.place)

    def merge(self, other: "Map") -> None:
        """Take over the entries that this map lacks."""
        for key, value in other.items():
            if key not in self:
                self.put(key, value, other.places[key])

    def without(self, *keys: str) -> "Map":
        rest, dropped = Map(self.place), set(keys)
        for key, value in self.items():
            if key not in dropped:
                rest.put(key, value, self.places[key])
        return rest


class Seq(list[Any]):
    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place
        self.places: list[Place] = []

    def add(self, value: Any, place: Place) -> None:
        self.append(value)
        self.places.append(place)


def decode_document(data: bytes, path: Path) -> tuple[Any, tuple[str, ...]]:
    """A file's content, which is shared and must not be changed, and warnings about its encoding."""
    return (_decode if len(data) <= _REMEMBERED_BYTES else _decode.__wrapped__)(data, path)


@lru_cache(maxsize=32)
def _decode(data: bytes, path: Path) -> tuple[Any, tuple[str, ...]]:
    text = decode_text(data, path)
    return parse_document(text.content, str(path)), text.warnings


def parse_document(text: str, path: str) -> Any:
    try:
        return _Builder(text, path).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, path) from None
    except (yaml.YAMLError, UnicodeError):
        odd = re.search(r"[^\t\n -~\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", text)
        line = text.count("\n", 0, odd.start()) + 1 if odd else None
        raise InputError("YAML allows no control characters", path, line) from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, path: str) -> InputError:
    lines = text.rstrip("\n").split("\n")
    line = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    if re.match(r" *\t", lines[line]):
        return InputError(
            "this line is indented with a tab, whose width YAML does not define; use spaces", path, line + 1
        )
    for near in range(max(line - 1, 0), line + 1):
        if re.search(r"^[ -]*\xa0|:\xa0", lines[near]):
            return InputError("this line has a no-break space where YAML needs a plain one", path, near + 1)
    cause = f"not valid YAML: {error.problem}"
    if error.context and error.context_mark and error.context_mark.line != line:
        cause += f" ({error.context} from line {error.context_mark.line + 1})"
    return InputError(cause, path, line + 1)


class _Builder:
    """Builds from parser events, so that depth and size are refused before they are built."""

    def __init__(self, text: str, path: str) -> None:
        self._events = yaml.parse(text, Loader=_LOADER)
        self._path = path
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, its size and its depth
        self._size = 0
        self._deepest = 0

    def document(self) -> Any:
        content = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self._events), 0)
                if content is not None and value is not None:
                    raise self._place(event).error("a second YAML document starts here; a file holds only one")
                content = value if content is None else content
        return content

    def _place(self, event: Any) -> Place:
        return Place(self._path, event.start_mark.line + 1)

    def _count(self, size: int, depth: int, event: Any) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if self._size > MAX_VALUES:
            raise self._place(event).error(f"with its aliases written out, the file has over {MAX_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise self._place(event).error(f"the file is nested more than {MAX_DEPTH} levels deep")

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._place(event).error(f"the alias *{event.anchor} names no anchor that is complete before it")
            value, size, height = self._anchors[event.anchor]
            self._count(size, depth + height, event)
            return value
        if event.tag is not None and event.tag not in _CORE_TAGS:
            hint = "; in a condition, write 'not' for '!'" * event.tag.startswith("!")
            raise self._place(event).error(f"the tag {event.tag} is not allowed: the file is plain data{hint}")
        size_before, deepest_before, self._deepest = self._size, self._deepest, 0
        self._count(1, depth, event)
        if isinstance(event, yaml.ScalarEvent):
            is_text = event.style or (event.tag or "").endswith("str")
            value = event.value if is_text else _scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = Seq(self._place(event))
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                value.add(self._value(item, depth + 1), self._place(item))
        else:
            value = self._map(self._place(event), depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _map(self, start: Place, depth: int) -> Map:
        result = Map(start)
        merged: list[Map] = []
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            place = self._place(key)
            if not isinstance(key, yaml.ScalarEvent):
                raise place.error("a key must be a plain name")
            value = self._value(next(self._events), depth + 1)
            if key.value == "<<":
                others = value if isinstance(value, Seq) else [value]
                if not all(isinstance(other, Map) for other in others):
                    raise place.error("'<<' merges maps only")
                merged += others
            elif key.value in result:
                raise place.error(
                    f"the key {key.value[:60]!r} is given twice, first in line {result.places[key.value].line}"
                )
            else:
                result.put(key.value, value, place)
        for other in merged:
            result.merge(other)
        return result


def _scalar(text: str) -> Any:
    """By the rules of YAML 1.2, under which `1e-3` is a number and `y`, `no` and `on` are names."""
    if text.lower() in _WORDS_AND_LIMITS:
        return _WORDS_AND_LIMITS[text.lower()]
    if _INTEGER.fullmatch(text):
        return text if _PADDED.fullmatch(text) else int(text)
    return float(text) if _FLOAT.fullmatch(text) else text
