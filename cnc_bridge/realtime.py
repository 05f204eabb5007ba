"""The plant on its own clock."""

from collections.abc import Callable, Mapping, Sequence

from cnc_bridge.input_buffer import InputBuffer
from cnc_bridge.plant import Event, Plant, Value

MAX_CATCH_UP_CYCLES = 10
MAX_EVENTS = 1000


class Realtime:
    """Keeps the deadlines, buffers inputs and holds events for the next answer. Its owner calls `tick` when due."""

    def __init__(self, plant: Plant, now: Callable[[], float]) -> None:
        self._plant = plant
        self._now = now
        self._setpoints = [signal.name for signal in plant.inputs if signal.setpoint and signal.type == "float"]
        self._buffer = InputBuffer(plant.cycle, self._setpoints)
        self._events: list[Event] = []
        self._events_lost = 0
        self._origin = 0.0
        self._ticks = 0
        self.overruns = 0  # cycles that ended after the next one was due, or were skipped

    @property
    def deadline(self) -> float:
        """When the next `tick` is due. Counting from one origin keeps lateness from adding up."""
        return self._origin + (self._ticks + 1) * self._plant.cycle

    def start(self) -> None:
        self._origin, self._ticks = self._now(), 0

    def tick(self) -> None:
        """Run one cycle, so that the owner can read its sockets between the cycles of a catch-up."""
        plant = self._plant
        skipped = max(0, int((self._now() - self.deadline) / plant.cycle) - MAX_CATCH_UP_CYCLES)
        self._ticks += skipped
        events = plant.advance(self._buffer.pop(self.deadline, plant.values))
        self._ticks += 1
        self.overruns += skipped + (self._now() > self.deadline)
        # The oldest are kept, because the first alarm is the cause of the rest.
        kept = events[: MAX_EVENTS - len(self._events)]
        self._events += kept
        self._events_lost += len(events) - len(kept)

    def cycle(self, changes: Mapping[str, Value], stamp: float | None) -> Sequence[Event]:
        self._buffer.push(self._now(), changes, stamp)
        return self._take_events()

    def reset(self) -> Sequence[Event]:
        events = self.forget()
        self._plant.reset()
        self.start()  # the time that a reset takes is not there to be caught up
        return events

    def forget(self) -> Sequence[Event]:
        """Drop the inputs that are still on their way, and give up the events held so far."""
        self._buffer = InputBuffer(self._plant.cycle, self._setpoints)
        return self._take_events()

    def _take_events(self) -> Sequence[Event]:
        events, self._events = self._events, []
        if self._events_lost:
            message = f"{self._events_lost} further events were dropped; the plant holds {MAX_EVENTS} between answers"
            events.append(Event(self._plant.time, "events_lost", message))
            self._events_lost = 0
        return events
