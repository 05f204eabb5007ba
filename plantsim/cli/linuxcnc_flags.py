"""The flags of `plantsim linuxcnc`."""

import re
from argparse import ArgumentParser, ArgumentTypeError

from plantsim.cli.values import seconds

_WATCHDOG = (0.3, 30.0)  # s


def add_linuxcnc_flags(sub: ArgumentParser) -> None:
    def repeated(flag: str, metavar: str, text: str) -> None:
        sub.add_argument(flag, nargs="+", action="extend", default=[], metavar=metavar, help=text)

    sub.add_argument("--out", required=True, metavar="DIR", help="the folder of the configuration")
    repeated("--axis", "LETTER=AXIS", "LinuxCNC's joints (default: as many axes as fit)")
    repeated("--spindle", "DEVICE", "its spindles, from $0 on (default: the first 8 spindles and saws)")
    repeated("--probe", "PATTERN", "the signals for G38 (default: every sensor that can find a part)")
    repeated("--io", "PATTERN", "signals that get the first numbers for M62 to M68; * is any text")
    repeated("--leave", "PATTERN", "inputs that LinuxCNC must not write, as those of a PLC")
    sub.add_argument(
        "--display", type=_program, default="axis", metavar="PROGRAM", help="the GUI, or none (default: %(default)s)"
    )
    sub.add_argument(
        "--watchdog",
        type=_watchdog,
        default=1.0,
        metavar="S",
        help="for how long the plant may be silent or behind (default: %(default)s)",
    )
    sub.add_argument("--overwrite", "--force", action="store_true", help="replace files even if they have been edited")


def _program(text: str) -> str:
    if not re.fullmatch(r"[\w./][\w./ -]{0,200}", text, re.ASCII):
        raise ArgumentTypeError(f"a display is a program and its arguments, in letters, digits and ./_-, not {text!r}")
    return text


def _watchdog(text: str) -> float:
    if not _WATCHDOG[0] <= (value := seconds(text)) <= _WATCHDOG[1]:
        raise ArgumentTypeError(f"the watchdog takes from {_WATCHDOG[0]:g} to {_WATCHDOG[1]:g} s, not {text}")
    return value
