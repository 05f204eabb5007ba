"""The terminal's side of screenshots and videos."""

from collections.abc import Iterator
from contextlib import contextmanager

from plantsim.cli import console
from plantsim.cli.invocation import stop_on_signal
from plantsim.viewer.pictures import Onlooker


@contextmanager
def onlooker() -> Iterator[Onlooker]:
    """It takes a Ctrl-C of its own, so that the one that has ended a run does not cost its pictures."""
    with stop_on_signal() as stop, console.progress_bar() as progress:
        yield Onlooker(stop, progress, console.tell, console.warn)
