"""The flags of `plantsim test`."""

from argparse import ArgumentParser, ArgumentTypeError
from math import inf

from plantsim.cli.shared_flags import add_commands_flag
from plantsim.cli.values import number


def add_test_flags(sub: ArgumentParser) -> None:
    about = "scenario files, or folders to search; `bundled` stands for those that ship with plantsim"
    sub.add_argument("paths", nargs="+", metavar="PATH", help=about)
    for flag, verb in (("--only", "run only"), ("--skip", "leave out")):
        about = f"{verb} those with this in their name or path; * is any text; may be repeated"
        sub.add_argument(flag, action="append", default=[], metavar="TEXT", help=about)
    sub.add_argument("--list", action="store_true", help="check the scenarios and list them, and run none")
    sub.add_argument("--junit", metavar="FILE", help="write the verdicts as JUnit XML, for a CI server")
    sub.add_argument("--out", metavar="DIR", help="write a folder with its report for each scenario, and index.html")
    add_worker_flags(sub, "600, and 60 for each second of the scenario's time limit")


def add_worker_flags(sub: ArgumentParser, wall_limit: str = "none") -> None:
    sub.add_argument("--workers", type=int, metavar="N", help="how many runs at a time (default: one for each core)")
    about = f"kill a run after this much time on the clock (default: {wall_limit})"
    sub.add_argument("--wall-limit", type=_limit, metavar="S", help=about)
    add_commands_flag(sub)


def _limit(text: str) -> float:
    if not 0 < (value := number(text)) < inf:
        raise ArgumentTypeError(f"a wall limit is a number of seconds above 0, not {text[:40]!r}")
    return value
