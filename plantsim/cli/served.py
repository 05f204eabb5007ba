"""Reaching a plant that is being served, and printing what it says. Nothing heavy is imported."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cnc_bridge import DEFAULT_PORT, BridgeError
from cnc_bridge.access import find_token
from cnc_bridge.errors import InputError, printable
from cnc_bridge.listening import address_text
from cnc_bridge.operator import Operator
from cnc_bridge.plant import Value

_NO_PLANT = "what answers there is no plantsim plant"
_CAUSES = {
    "bad_frame": _NO_PLANT,
    "frame_too_large": _NO_PLANT,
    "bad_reply": _NO_PLANT,
    "unknown_type": "that plant needs `plantsim serve` of a newer version",
}


def has_address(arguments: Namespace) -> bool:
    return any(each is not None for each in (arguments.connect, arguments.host, arguments.port))


def address_of(arguments: Namespace) -> tuple[str, int]:
    if arguments.connect is None:
        return arguments.host or "127.0.0.1", DEFAULT_PORT if arguments.port is None else arguments.port
    if arguments.host is not None or arguments.port is not None:
        raise InputError("give the address once: as HOST:PORT, or with --host and --port")
    host, port = arguments.connect
    return host, port


def place_of(arguments: Namespace) -> str:
    return address_text(*address_of(arguments))


@contextmanager
def operating(arguments: Namespace) -> Iterator[Operator]:
    """Whatever the plant refuses, or the connection fails with, becomes an InputError."""
    address, token = address_of(arguments), find_token(arguments.token_file)
    try:
        with Operator(*address, token=token, timeout=arguments.timeout) as plant:
            yield plant
    except BridgeError as error:
        raise refusal(error, arguments, token) from None


def refusal(error: BridgeError, arguments: Namespace, token: str | None) -> InputError:
    cause, place = _CAUSES.get(error.code, error.message[:500]), place_of(arguments)
    if error.code == "denied" and token is None:
        cause += "; a token is given with --token-file or PLANTSIM_TOKEN"
    return InputError(cause if place in cause else f"{place}: {cause}")


def worded(value: Value) -> str:
    """As `plantsim force` takes it."""
    return str(value).lower().removesuffix(".0")


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """One line a row, however long, so that it can be searched."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
