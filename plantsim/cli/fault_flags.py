"""`--fault`."""

import re
from argparse import ArgumentParser
from collections.abc import Sequence
from math import inf
from typing import TYPE_CHECKING

from cnc_bridge.errors import InputError, printable

if TYPE_CHECKING:
    from plantsim.simulation import Simulation
    from plantsim.snapshots.faults import Fault

_FORM = "KIND [TARGET] [SETTING=VALUE ...] [at=S] [for=S]"


def add_fault_flag(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--fault",
        action="append",
        default=[],
        metavar="FAULT",
        help=f"inject one, written as '{_FORM}', such as 'stuck entry value=false at=3'; may be repeated",
    )


def schedule_faults(simulation: "Simulation", texts: Sequence[str]) -> None:
    for text in texts:
        simulation.schedule(*read_fault(text))


def read_fault(text: str) -> "tuple[Fault, float, float]":
    """With its time and its duration. The second word is the target, unless it is a setting: a tag may hold a `=`."""
    from plantsim.cli.force import read_forces
    from plantsim.snapshots.faults import Fault

    kind, *words = text.split() or [""]
    target = words.pop(0) if words and not re.match(r"[A-Za-z_]+=", words[0]) else ""
    pairs = [word.partition("=") for word in words]
    if not kind or not all(key and value for key, _, value in pairs):
        raise InputError(f"--fault is written as '{_FORM}', not as {printable(text[:200])!r}")
    try:
        settings = read_forces([f"{key.lower()}={value}" for key, _, value in pairs])
    except InputError as error:
        raise InputError(f"--fault {printable(text[:200])!r}: {error}") from None
    at, duration = settings.pop("at", 0.0), settings.pop("for", inf)
    if isinstance(at, bool) or isinstance(duration, bool):
        raise InputError(f"--fault {printable(text[:200])!r}: at and for are seconds")
    return Fault(kind, target, settings), at, duration
