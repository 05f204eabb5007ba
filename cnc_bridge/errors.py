"""The one error that bad input raises, on either side of the bridge."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class InputError(Exception):
    """A file or an option that cannot be used. Its text is `FILE:LINE: cause`, as far as those are known."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        self.cause = cause
        self.path = None if path is None else str(path)
        self.line = line
        place = ":".join(str(part) for part in (self.path, line) if part is not None)
        super().__init__(f"{place}: {cause}" if place else cause)


def unknown_name(what: str, name: str, known: Iterable[str]) -> str:
    """Word a failed look-up: the nearest valid name if there is one, else the first few of them."""
    names = sorted(known)
    name = name[:80]
    if nearest := get_close_matches(name, names, n=1):
        return f"no {what} {name!r}; did you mean {nearest[0]!r}?"
    if not names:
        return f"no {what} {name!r}; there are none"
    return f"no {what} {name!r}; there are: {', '.join(names[:12])}{' ...' if len(names) > 12 else ''}"


def printable(text: str) -> str:
    """Text from a user's file, with nothing left in it that a terminal would act on."""
    return "".join(character if character.isprintable() else "?" for character in text)
