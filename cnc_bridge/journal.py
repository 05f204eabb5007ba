"""What has happened since a peer last asked, in bounded memory."""

from collections.abc import Mapping, Sequence

from cnc_bridge.event_queue import EventQueue
from cnc_bridge.plant import Event, Value
from cnc_bridge.protocol import Message

MAX_VALUES = 5000  # of floats, and as many of the others; packing them is time that the cycle lacks


class Journal:
    """When it fills up, floats lose their history first, so that a moving axis does not cost a slow peer a pulse."""

    def __init__(self, subscription: Mapping[str, str], values: Mapping[str, Value]) -> None:
        self._all = list(subscription.items())
        self._discrete = [(asked, name) for asked, name in self._all if not isinstance(values[name], float)]
        self._seen: dict[str, Value] = {}
        self._changes: list[Message] = []
        self._events = EventQueue()
        self._held = self._lost = 0

    @property
    def has_news(self) -> bool:
        return bool(self._changes or self._events)

    def note(self, time: float, values: Mapping[str, Value]) -> None:
        changed = self._changed(self._all if self._held < MAX_VALUES else self._discrete, values)
        if not changed:
            return
        if self._held < 2 * MAX_VALUES:
            self._held += len(changed)
            self._changes.append({"time": time, "values": changed})
        else:
            self._lost += 1

    def add(self, events: Sequence[Event]) -> None:
        self._events.add(events)

    def take(self, time: float, values: Mapping[str, Value]) -> Message:
        """The keys of a report. Whatever was dropped, its changes end at the present values."""
        changed = self._changed(self._all, values)
        changes, lost = self._changes, self._lost
        if last := (dict(self._seen) if lost else changed):
            changes.append({"time": time, "values": last})
        self._changes = []
        self._held = self._lost = 0
        return {
            "time": time,
            "values": dict(self._seen),
            "changes": changes,
            "lost": lost,
            "events": [event.as_message() for event in self._events.take(time)],
        }

    def _changed(self, names: list[tuple[str, str]], values: Mapping[str, Value]) -> dict[str, Value]:
        seen = self._seen
        changed = {asked: value for asked, name in names if (value := values[name]) != seen.get(asked)}
        seen.update(changed)
        return changed
