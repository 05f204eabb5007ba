"""Tells the people at a served plant of its watchdog and its overruns, while it runs."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cnc_bridge.timing import Timing
from cnc_bridge.watchdog import Notice
from plantsim.session import Session


class Timekeeping:
    def __init__(self, session: Session, tell: Callable[[str], None]) -> None:
        self._session, self._tell, self._feed = session, tell, session.feed()
        self._status = ""
        self._timing = Timing()
        self._has_warned = False

    def set_status(self, text: str) -> None:
        """The viewers' status, which goes before what there is to say of the clock."""
        self._status = text
        self._show()

    def watchdog(self, notice: Notice) -> None:
        """On the cycle's thread. An alarm reaches the recording, the viewers and the result through the plant."""
        message = notice.event.message
        if notice.alarm:
            self._tell(f"alarm: {message}")
            return
        self._feed.notify(message[0].upper() + message[1:])
        if not self._has_warned:  # a program that sets and sleeps would repeat it for ever
            self._has_warned = True
            self._session.warn(f"at {notice.event.time:g} s, {message}")
            self._session.announce(notice.event)

    def update(self, timing: Timing) -> None:
        if timing.overruns and not self._timing.overruns:
            self._tell(f"a cycle has overrun by {timing.worst_lateness_s * 1000:.3g} ms; the result counts them all")
        self._timing = timing
        self._session.timing = timing if timing.cycles else None
        self._show()

    def _show(self) -> None:
        timing = self._timing
        clock = f"Real time: {timing.summary}" if timing.overruns or timing.watchdog_stops else ""
        self._feed.set_status(". ".join(filter(None, (self._status, clock))))


@contextmanager
def short_collections() -> Iterator[None]:
    """A full garbage collection takes several cycles, nearly all for the modules and the scene, so leave those out."""
    frozen_by_another = gc.get_freeze_count()
    gc.collect()
    gc.freeze()
    try:
        yield
    finally:
        if not frozen_by_another:
            gc.unfreeze()
