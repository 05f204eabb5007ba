"""What one viewer is told, whatever carries it."""

from dataclasses import replace
from threading import Event as Flag

from cnc_bridge.protocol import VERSION, Message
from plantsim.live.alarms import encode_alarm, sendable
from plantsim.live.feed import Feed
from plantsim.snapshots.codec import encode_layout
from plantsim.snapshots.snapshot import Snapshot

_ALARMS_AT_ONCE = 500


def greeting(feed: Feed) -> Message:
    return {"type": "watching", "version": VERSION, "title": sendable(feed.title), "faults": feed.possible_faults}


def layout_message(feed: Feed) -> Message:
    return {"type": "layout", "layout": encode_layout(feed.layout)}


class Stream:
    """Each update builds on those before it. They are made on one thread, which is not the cycle's."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._backlog = feed.join()
        self._told: Snapshot | None = None
        self._alarms_told = 0
        self.closed = Flag()
        self.farewell = ""  # once set, this stream ends with it, though the feed may go on

    def update(self, contacts: bool) -> Message | None:
        """None if it was closed while it waited for the plant."""
        feed, ending = self._feed, self._feed.ended or bool(self.farewell)  # first, so that all before the end is told
        snapshot = feed.snapshot(contacts, self.closed)
        if self.closed.is_set():
            return None
        message: Message = {"type": "update"}
        if snapshot is not None:
            message |= self._changes(snapshot, contacts or ending)
        alarms, self._alarms_told = feed.alarms.after(self._alarms_told, _ALARMS_AT_ONCE)
        if alarms:
            message["alarms"] = [encode_alarm(alarm) for alarm in alarms]
        if status := (not feed.ended and self.farewell) or feed.status:
            message["status"] = sendable(status)
        if len(self._backlog.rows) > (0 if ending else 100) or self._alarms_told < feed.alarms.count:
            message["more"] = True
        elif ending:
            message["ended"] = True
            if feed.ok is not None:
                message["ok"] = feed.ok
        return message

    def _changes(self, snapshot: Snapshot, contacts: bool) -> Message:
        message: Message = {}
        if snapshot.contacts and not contacts:  # they were taken for another viewer
            snapshot = replace(snapshot, contacts=())
        told, self._told = self._told, snapshot
        if snapshot is not told:
            changes = self._feed.changes.between(told, snapshot)
            if not told or changes != {"elapsed": told.elapsed, "time": told.time}:
                message["changes"] = changes
        if signals := self._backlog.take(snapshot.elapsed):
            message["signals"] = signals
        return message

    def close(self) -> None:
        self.closed.set()
        self._feed.leave(self._backlog)
