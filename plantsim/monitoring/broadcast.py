"""What is published for viewers, none of whom can ask for anything.

Numbered updates each build on the one before. A retained key holds everything as of one of those numbers, for a viewer
that has just come or has missed an update.
"""

import time
from collections import deque

from cnc_bridge.adapters.mqtt.topics import Post, Topics
from plantsim.monitoring.curves import Curves
from plantsim.monitoring.packing import pack
from plantsim.snapshots.codec import Changes, Fields, Plain, encode_layout
from plantsim.snapshots.layout import Layout
from plantsim.snapshots.snapshot import Snapshot

CHANGES_A_SECOND = 20_000  # of signals, by the wall clock; beyond that the plots have gaps
ALARMS_KEPT = 100  # of the first, and as many of the latest

_BEAT = 0.5  # s between updates that say only that the plant is there
_KEY_EVERY = (2.0, 20.0)  # s, at least and at most
_KEY_RATE = 10_000  # bytes a second, to which big keys are slowed


class Broadcast:
    """An update is made when the broker can take it, from the last one told to the present, so none wait."""

    def __init__(
        self, topics: Topics, run: str, title: str, layout: Layout, changes: Changes, rate: float, snapshot: Snapshot
    ) -> None:
        self._topics, self._run, self._changes, self._period = topics, run, changes, min(1 / rate, 1.0)
        self._layout = pack({"run": run, "title": title, "layout": encode_layout(layout)})
        self.bulk = len(self._layout)
        self._curves = Curves(len(layout.inputs) + len(layout.outputs), CHANGES_A_SECOND)
        self._first: list[Plain] = []
        self._latest: deque[Plain] = deque(maxlen=ALARMS_KEPT)
        self._snapshot = self._told = snapshot
        self._status, self._ended = "", False
        self._number = self._alarms = self._alarms_told = 0
        self._keyed: tuple[int, str] | None = None
        self._sent = self._key_due = 0.0

    def take(self, update: Fields, snapshot: Snapshot) -> None:
        """One of the plant's updates to a watcher, and the snapshot that it leads to."""
        self._snapshot, self._status = snapshot, update.optional_text("status") or ""
        self._ended = update.flag("ended")
        if "signals" in update:
            self._curves.add(update.map("signals"))
        else:
            self._curves.reach(snapshot.elapsed)
        for alarm in update.raw("alarms") if "alarms" in update else ():
            self._alarms += 1
            (self._first if self._alarms <= ALARMS_KEPT else self._latest).append(alarm | {"number": self._alarms})

    def opening(self) -> list[Post]:
        update = self._update(time.monotonic(), always=True)
        return [Post(self._topics.layout, self._layout), *update, self._key()]

    def news(self, last: bool) -> list[Post]:
        now = time.monotonic()
        if now < self._sent + 0.9 * self._period and not last:
            return []
        posts = self._update(now, always=last or now > self._sent + _BEAT)
        if last or (now >= self._key_due and self._keyed != (self._number, self._status)):
            posts.append(self._key())
        return posts

    def _update(self, now: float, always: bool) -> list[Post]:
        content: Plain = {}
        if signals := self._curves.take():
            content["signals"] = signals
        if self._alarms > self._alarms_told:
            content["alarms"] = self._alarms_after(self._alarms_told)
        if content or self._snapshot is not self._told:
            content["changes"] = self._changes.between(self._told, self._snapshot)
            self._told, self._alarms_told, self._number = self._snapshot, self._alarms, self._number + 1
        elif not always:
            return []
        self._sent = now
        return [Post(self._topics.update, self._packed(content | {"sent": now}), retain=False)]

    def _key(self) -> Post:
        """It must follow `_update` at once, so that it is of that moment."""
        changes = self._changes.between(None, self._told)
        key = self._packed({"changes": changes, "signals": self._curves.present(), "alarms": self._alarms_after(0)})
        self._keyed = self._number, self._status
        self._key_due = time.monotonic() + min(max(len(key) / _KEY_RATE, _KEY_EVERY[0]), _KEY_EVERY[1])
        return Post(self._topics.key, key)

    def _alarms_after(self, number: int) -> list[Plain]:
        return [alarm for alarm in (*self._first, *self._latest) if alarm["number"] > number]

    def _packed(self, content: Plain) -> bytes:
        head = {"run": self._run, "number": self._number, "status": self._status, "ended": self._ended}
        return pack(head | {"known": self._curves.known} | content)
