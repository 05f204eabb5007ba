"""The plant on its own clock."""

from collections import ChainMap
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from cnc_bridge.event_queue import EventQueue
from cnc_bridge.input_buffer import DELAY_CYCLES, InputBuffer
from cnc_bridge.plant import Event, Plant, Value, device_of
from cnc_bridge.timing import Timing
from cnc_bridge.watchdog import Notice, Watchdog
from cnc_bridge.wording import first_few

MAX_CATCH_UP_CYCLES = 10

_HOLD = 0.1  # of a cycle, for which a late plant waits before it looks for setpoints again
# A halt moves the setpoint of an axis at rest by less than this, in its unit. The rest are mm and degrees.
_AT_REST, _AT_REST_IN = 0.05, {"m": 5e-5, "inch": 0.002}


class Realtime:
    """Keeps the deadlines, buffers inputs and holds events for the next answer. Its owner calls `tick` when due.

    It uses a plant's `ease`, `alarm` and `unforced`, where the plant has them.
    """

    def __init__(
        self, plant: Plant, now: Callable[[], float], on_notice: Callable[[Notice], None] | None = None
    ) -> None:
        self._plant = plant
        self._now = now
        self._on_notice = on_notice
        self._setpoints = {
            signal.name: _AT_REST_IN.get(signal.unit, _AT_REST)
            for signal in plant.inputs
            if signal.setpoint and signal.type == "float"
        }
        self._events = EventQueue()
        self._origin = self._held_until = self._heard = self._cycle_ended = 0.0
        self._ticks = 0
        self._behind = False  # whether the latest cycle overran
        self._watchdog = Watchdog(0.0, plant.cycle)
        self._resuming: set[str] = set()  # setpoints whose next value may lie anywhere
        self._buffer = InputBuffer(plant.cycle, self._setpoints)
        self.timing = Timing()

    @property
    def overruns(self) -> int:
        return self.timing.overruns

    @property
    def deadline(self) -> float:
        """When the next `tick` is due."""
        return max(self._scheduled, self._held_until)

    @property
    def _scheduled(self) -> float:
        """Counting from one origin keeps lateness from adding up."""
        return self._origin + (self._ticks + 1) * self._plant.cycle

    @property
    def may_tick_ahead(self) -> bool:
        """Whether the controller cannot tell if the next `tick` comes now: it is due before the next message."""
        due, buffer = self._scheduled, self._buffer
        return not self._behind and due < self._heard + self._plant.cycle and buffer.is_settled(due)

    def start(self) -> None:
        self._origin, self._ticks, self._held_until, self._behind = self._now(), 0, 0.0, False

    def welcome(self, watchdog: float) -> None:
        """A controller has come, and may be silent for this long from its first cycle on. 0 is for ever."""
        self.forget()
        self._watchdog = Watchdog(watchdog, self._plant.cycle)
        self._resuming = set(self._setpoints) if self._plant.time else set()

    def tick(self) -> None:
        """Run at most one cycle, so that the owner can read its sockets between the cycles of a catch-up."""
        plant, now = self._plant, self._now()
        if self._waits_for_setpoints(now):
            self._held_until = now + _HOLD * plant.cycle
            return
        due = self._scheduled
        skipped = max(0, int((now - due) / plant.cycle) - MAX_CATCH_UP_CYCLES)
        self._ticks += skipped
        # What the controller sent before its silence takes effect first.
        stopped = self._watchdog.runs_out(now, wait=self._buffer.pending)
        if stopped:
            self._stop_for_silence()
        changes = self._buffer.pop(self._scheduled, self._written())
        if uneven := self._buffer.uneven:
            self._ease(uneven)
        self._events.add(plant.advance(changes))
        self._ticks += 1
        ended = self._cycle_ended = self._now()
        past = self.timing
        self._behind = ended > self._scheduled
        self.timing = Timing(
            past.cycles + skipped + 1,
            past.overruns + skipped + self._behind,
            past.skipped + skipped,
            max(past.worst_lateness_s, ended - due - plant.cycle),
            past.watchdog_stops + stopped,
        )

    def cycle(self, changes: Mapping[str, Value], stamp: float | None) -> Sequence[Event]:
        now = self._heard = self._now()
        self._watchdog.feed(now)
        if self._resuming and (resumed := self._resuming.intersection(changes)):
            self._resuming -= resumed
            self._ease(resumed)
        self._buffer.push(now, changes, stamp)
        return self._events.take(self._plant.time)

    def reset(self) -> Sequence[Event]:
        self._buffer, self._resuming = InputBuffer(self._plant.cycle, self._setpoints), set()
        self._watchdog = Watchdog(self._watchdog.limit, self._plant.cycle)
        events = self._events.take(self._plant.time)
        self._plant.reset()
        self.start()  # the time that a reset takes is not there to be caught up
        return events

    def forget(self) -> Sequence[Event]:
        """The controller has gone: drop the inputs that are still on their way, and give up the events held so far."""
        self._buffer = InputBuffer(self._plant.cycle, self._setpoints)
        self._watchdog = Watchdog(0.0, self._plant.cycle)
        return self._events.take(self._plant.time)

    def _waits_for_setpoints(self, now: float) -> bool:
        """A controller that waits for each answer has stalled with the plant. Catching up must not outrun it."""
        waited = now - max(self._cycle_ended, self._heard)
        patient = waited < DELAY_CYCLES * self._plant.cycle and not self._buffer.starved
        return self._behind and patient and self._buffer.runs_dry(self._scheduled)

    def _written(self) -> Mapping[str, Value]:
        behind: Any = getattr(self._plant, "unforced", None)
        values: Any = self._plant.values
        return ChainMap(behind, values) if behind else self._plant.values

    def _ease(self, setpoints: Collection[str]) -> None:
        if ease := getattr(self._plant, "ease", None):
            ease(setpoints)

    def _stop_for_silence(self) -> None:
        plant, buffer = self._plant, self._buffer
        self._buffer = InputBuffer(plant.cycle, self._setpoints)
        before = dict(self._written())
        plant.halt()
        after = self._written()
        cut_short = {
            name for name, value in before.items() if abs(after[name] - value) > self._setpoints.get(name, 0.0)
        }.union(buffer.moving)
        if cut_short or buffer.has_streamed:
            self._resuming = set(self._setpoints)
        what = f"stopped {_some(cut_short)}" if cut_short else "holds the drives, which were at rest"
        message = f"the controller has been silent for {self._watchdog.limit:g} s: the watchdog {what}"
        event = Event(plant.time, "watchdog", message)
        if cut_short and (alarm := getattr(plant, "alarm", None)):
            alarm(event.kind, event.message)  # it comes back among the events of this cycle
        else:
            self._events.add([event])
        if self._on_notice:
            self._on_notice(Notice(event, bool(cut_short)))


def _some(inputs: Collection[str], most: int = 5) -> str:
    return first_few(sorted(set(map(device_of, inputs))), most)
