"""Lines, tables, warnings and the progress bar."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from cnc_bridge.emulator.runner import Progress as Report
from cnc_bridge.errors import printable
from plantsim.cli import tell as tell
from plantsim.cli import warn as warn

_MOST_LINES = 12  # of one list; `--json` has them all
_PLAIN_WIDTH = 120  # where the output is no terminal


def styled(text: str, style: str = "") -> Text:
    """Names come from users' files, and must not be taken for markup or terminal codes."""
    return Text(printable(text), style)


def _console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else _PLAIN_WIDTH)


def line(text: str, style: str = "") -> None:
    _console().print(styled(text, style), soft_wrap=True)


def lines(texts: Sequence[str], style: str = "", indent: str = "  ") -> None:
    for text in texts[:_MOST_LINES]:
        line(indent + text, style)
    if len(texts) > _MOST_LINES:
        line(f"{indent}... and {len(texts) - _MOST_LINES} more (see --json)", style)


def table(headings: Sequence[str | Text], rows: Iterable[Sequence[str | Text]], left: int = 1) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        grid.add_column(heading, justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        grid.add_row(*(styled(cell) if isinstance(cell, str) else cell for cell in row))
    _console().print(grid)
    print()


def short_table(headings: Sequence[str | Text], rows: Sequence[Sequence[str | Text]], most: int, left: int = 1) -> None:
    rest = [[f"... and {len(rows) - most} more (see --json)"]] if len(rows) > most else []
    table(headings, [*rows[:most], *rest], left)


@contextmanager
def waiting(activity: str) -> Iterator[None]:
    """A spinner on standard error, if that is a terminal, for work whose length is not known."""
    console = Console(stderr=True)
    with console.status(activity) if console.is_terminal else nullcontext():
        yield


@contextmanager
def progress_bar() -> Iterator[Report]:
    """On standard error, from the first report on. A log gets a line for each tenth in place of the bar."""
    console = Console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False)
    task, tenths = bar.add_task("", total=1.0), 0

    with ExitStack() as stack:

        def report(share: float, activity: str) -> None:
            nonlocal tenths
            if console.is_terminal:
                if not bar.live.is_started:
                    stack.enter_context(bar)
                bar.update(task, completed=share, description=activity)
            elif int(10 * share) > tenths:
                tenths = int(10 * share)
                print(f"[{'#' * tenths:<10}] {share:4.0%} {activity}", file=sys.stderr)

        yield report
