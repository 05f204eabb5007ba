"""The flags of `signals`, `force`, `release` and `ping`."""

from argparse import ArgumentParser, ArgumentTypeError
from functools import partial

from plantsim.cli.addresses import add_address_flags, host_and_port
from plantsim.cli.shared_flags import add_signal_flag, add_token_flag
from plantsim.cli.values import number, whole_number

MAX_PINGS = 1_000_000
_count = partial(whole_number, "a count", 1, MAX_PINGS)


def add_signals_flags(sub: ArgumentParser, scene_help: str) -> None:
    sub.add_argument("scene", nargs="?", metavar="SCENE", help=f"{scene_help}; or give the address of a running plant")
    add_signal_flag(sub)
    sub.add_argument("--direction", choices=("input", "output"), help="only the plant's inputs, or its outputs")
    sub.add_argument("--csv", metavar="FILE", help="write the list to this file")
    _plant(sub)


def add_force_flags(sub: ArgumentParser) -> None:
    sub.add_argument("forces", nargs="*", metavar="NAME=VALUE", help="a signal or alias, and a number, true or false")
    _plant(sub)


def add_release_flags(sub: ArgumentParser) -> None:
    sub.add_argument("names", nargs="*", metavar="NAME", help="a signal or alias")
    sub.add_argument("--all", action="store_true", help="release all that is forced")
    _plant(sub)


def add_ping_flags(sub: ArgumentParser) -> None:
    sub.add_argument("address", nargs="?", type=host_and_port, metavar="HOST:PORT", help="the same as --connect")
    sub.add_argument("--count", type=_count, default=200, metavar="N", help="requests to time (default: %(default)s)")
    sub.add_argument("--within", type=_positive, metavar="MS", help="fail if the 99th percentile is longer than this")
    _plant(sub)


def _plant(sub: ArgumentParser) -> None:
    plant = sub.add_argument_group("the running plant")
    add_address_flags(plant.add_argument)
    plant.add_argument(
        "--timeout", type=_positive, default=5.0, metavar="S", help="to wait for an answer (default: %(default)g)"
    )
    add_token_flag(sub)


def _positive(text: str) -> float:
    if not 0 < (value := number(text)) <= 1e6:
        raise ArgumentTypeError(f"must be a number above 0 and up to 1,000,000, not {text[:80]!r}")
    return value
