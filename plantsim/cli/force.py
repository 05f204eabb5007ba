"""`plantsim force` and `plantsim release`."""

import json
import re
from argparse import Namespace
from collections.abc import Sequence
from math import isfinite

from cnc_bridge.errors import InputError, printable
from cnc_bridge.plant import Value
from cnc_bridge.reports import Pong
from plantsim.cli import warn
from plantsim.cli.served import operating, print_columns, worded

_WORDS = {"true": True, "on": True, "false": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
_LONGEST = 100  # characters of a value


def execute(arguments: Namespace) -> int:
    return _force(arguments) if arguments.command == "force" else _release(arguments)


def _force(arguments: Namespace) -> int:
    wanted = read_forces(arguments.forces)
    with operating(arguments) as plant:
        if wanted:
            plant.force(wanted)
        pong = plant.ping()
    if arguments.json:
        print(json.dumps({"ok": True, "forced": pong.status.forced, "unforced": pong.unforced}))
    else:
        _show(pong)
    return 0


def _release(arguments: Namespace) -> int:
    if arguments.all == bool(arguments.names):
        raise InputError("give the signals to release, or --all")
    with operating(arguments) as plant:
        aliases, before = plant.signals().aliases, plant.ping().status.forced
        forced = plant.release(None if arguments.all else arguments.names)
        pong = plant.ping()
    released = [name for name in before if name not in forced]
    warnings = [f"{name} was not forced" for name in arguments.names if aliases.get(name, name) not in before]
    for warning in warnings:
        warn(warning)
    if arguments.json:
        print(json.dumps({"ok": True, "released": released, "forced": forced, "warnings": warnings}))
        return 0
    if released:
        print(printable(f"Released {', '.join(released)}"))
    _show(pong)
    return 0


def read_forces(texts: Sequence[str]) -> dict[str, Value]:
    forces: dict[str, Value] = {}
    for text in texts:
        name, _, word = text.rpartition("=")  # a tag name may have one too, as in =A1+B2
        if not name:
            raise InputError(f"a force is NAME=VALUE, not {text[:80]!r}")
        value = _read_value(name, word)
        if forces.setdefault(name, value) != value:
            raise InputError(f"{name[:80]!r} is given two different values")
    return forces


def _read_value(name: str, given: str) -> Value:
    word = given.strip().lower()
    if word in _WORDS:
        return _WORDS[word]
    if len(word) > _LONGEST or not _NUMBER.fullmatch(word) or not isfinite(number := float(word)):
        raise InputError(f"{name[:80]!r} takes a finite number, true, false, on or off, not {given[:80]!r}")
    return int(word) if word.lstrip("+-").isdigit() and abs(number) < 2**63 else number


def _show(pong: Pong) -> None:
    forced = pong.status.forced
    print(f"{len(forced)} signal{' is' if len(forced) == 1 else 's are'} forced:" if forced else "Nothing is forced")
    print_columns(
        [(f"  {name}", worded(value), f"(else {worded(pong.unforced[name])})") for name, value in forced.items()]
    )
