"""Reads the values that several flags take, and refuses a flag that does not apply. Nothing heavy is imported here."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterable
from math import inf, nan

from cnc_bridge.errors import InputError


def number(text: str) -> float:
    """NaN for what is none, so that it fails any test of its range."""
    try:
        return float(text)
    except ValueError:
        return nan


def seconds(text: str) -> float:
    if not 0 <= (value := number(text)) < inf:
        raise ArgumentTypeError(f"a time is a number of seconds from 0 on, not {text[:40]!r}")
    return value


def whole_number(what: str, low: int, high: int, text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 20 and low <= int(text) <= high):
        raise ArgumentTypeError(f"{what} is a whole number from {low} to {high:,}, not {text[:40]!r}")
    return int(text)


def pairs(texts: Iterable[str], flag: str, form: str, may_be_empty: bool = False) -> dict[str, str]:
    """Of a flag that is repeated, as NAME=VALUE. The last `=` parts the two, since a PLC's tag may have one."""
    found: dict[str, str] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not (name and (value or may_be_empty)):
            raise InputError(f"{flag} takes {form}, not {text[:80]!r}")
        if name in found:
            raise InputError(f"{flag} names {name[:80]!r} twice")
        found[name] = value
    return found


def refuse(arguments: Namespace, flags: Iterable[str], why: str) -> None:
    """A flag that would do nothing is a mistake, and to ignore it would hide that."""
    for flag in flags:
        if (value := getattr(arguments, flag.removeprefix("--").replace("-", "_"))) is not None and value != []:
            raise InputError(f"{flag} {why}")
