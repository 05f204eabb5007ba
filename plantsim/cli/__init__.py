"""The `plantsim` command."""

import io
import json
import os
import sys
from collections.abc import Sequence

from cnc_bridge.errors import InputError, printable

BAD_INPUT = 2
_INTERRUPTED = 130  # before a run has begun; a run that is interrupted reports, and ends with 1


def tell(message: str) -> None:
    print(f"plantsim: {printable(message)}", file=sys.stderr)


def warn(message: str) -> None:
    tell(f"warning: {message}")


def report_error(error: InputError, as_json: bool) -> None:
    tell(f"error: {error}")
    if as_json:
        print(json.dumps({"ok": False, "error": {"file": error.path, "line": error.line, "cause": error.cause}}))


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # Every matrix here is tiny, and idle BLAS threads would only cost memory and steal time from the cycle.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        from plantsim.cli.arguments import build_parser

        arguments = build_parser().parse_args(argv)
        from plantsim.cli import commands

        status = commands.execute(arguments)
        sys.stdout.flush()
        return status
    except InputError as error:
        report_error(error, "--json" in argv)
        return BAD_INPUT
    except KeyboardInterrupt:
        tell("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:  # the reader has gone, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
