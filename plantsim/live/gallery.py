"""A feed for the watchers on a server's port."""

from collections.abc import Callable

from plantsim.live.feed import Feed
from plantsim.live.framing import frames
from plantsim.live.sender import Sender
from plantsim.live.stream import Stream, greeting, layout_message

RATE = 30  # updates a second, for each watcher


class Gallery:
    """For a server's `watchers`."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        # Now, because another thread that did it later would hold the interpreter while cycles are due.
        self._opening = [*frames(greeting(feed)), *frames(layout_message(feed))]
        self._streams: list[Stream] = []

    def open(self, call_soon: Callable[[Callable[[], None]], None]) -> None:
        self._feed.wake = lambda: call_soon(self._feed.between_cycles)

    def admit(self, send: Callable[[bytes], None]) -> Sender:
        stream = Stream(self._feed)
        self._streams = [*(each for each in self._streams if not each.closed.is_set()), stream]
        return Sender(stream, self._opening, send, RATE)

    def freeze(self) -> None:
        self._feed.freeze()

    def leave(self) -> None:
        for stream in self._streams:
            stream.farewell = "The plant has stopped serving"
