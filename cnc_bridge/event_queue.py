"""Events that wait for a client to ask, in bounded memory."""

from collections.abc import Sequence

from cnc_bridge.plant import Event

MAX_EVENTS = 1000


class EventQueue:
    """The oldest are kept, because the first alarm is the cause of the rest."""

    def __init__(self) -> None:
        self._events: list[Event] = []
        self._lost = 0

    def __bool__(self) -> bool:
        return bool(self._events)

    def add(self, events: Sequence[Event]) -> None:
        kept = events[: MAX_EVENTS - len(self._events)]
        self._events += kept
        self._lost += len(events) - len(kept)

    def take(self, time: float) -> list[Event]:
        """A last event, at `time`, counts those that were dropped."""
        events, self._events = self._events, []
        if self._lost:
            message = f"{self._lost} further events were dropped; the plant holds {MAX_EVENTS} between answers"
            events.append(Event(time, "events_lost", message))
            self._lost = 0
        return events
