"""The plant's half of the conversation with a controller: a message in, its answer out, with no sockets."""

import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, get_args

from cnc_bridge import fields
from cnc_bridge.arrays import named, picker
from cnc_bridge.ownership import CONTROLLER, check_name
from cnc_bridge.plant import Event, Plant, Value
from cnc_bridge.protocol import VERSION, BridgeError, Clock, Message
from cnc_bridge.signals import SignalTable
from cnc_bridge.watchdog import check_watchdog

CONTROLLER_REQUESTS = ("hello", "cycle", "reset")


@dataclass(frozen=True)
class Hello:
    clock: Clock
    name: str
    inputs: Sequence[str]  # declared as its own
    patience: float | None  # s
    watchdog: float | None  # s


class Sharing(Protocol):
    """What a controller meets where others have the plant too."""

    def claim(self, names: Collection[str]) -> None:
        """Make these inputs the controller's, or refuse them all."""

    def terms(self) -> Message:
        """Further keys for the welcome."""

    def notices(self) -> Message:
        """Further keys for a state."""


class Pace(Protocol):
    """What a checked request does to the plant under one of the clocks. Both return the events to report."""

    def cycle(self, changes: Mapping[str, Value], stamp: float | None) -> Sequence[Event]: ...

    def reset(self) -> Sequence[Event]: ...


class Lockstep:
    def __init__(self, plant: Plant) -> None:
        self._plant = plant

    def cycle(self, changes: Mapping[str, Value], stamp: float | None) -> Sequence[Event]:
        return self._plant.advance(changes)

    def reset(self) -> Sequence[Event]:
        self._plant.reset()
        return ()


class Session:
    """Answers `CONTROLLER_REQUESTS`. `take_control` is called for a valid hello, and may return its refusal."""

    def __init__(
        self,
        plant: Plant,
        signals: SignalTable,
        take_control: Callable[[Hello], Pace | BridgeError],
        sharing: Sharing | None = None,
    ) -> None:
        self._plant = plant
        self._signals = signals
        self._take_control = take_control
        self._sharing = sharing
        self._pace: Pace | None = None
        self._subscription: dict[str, str] = {}
        self._arrays = False  # whether values may travel without their names
        self._pick = picker(())
        self._latest: dict[str, object] = {}  # `set` that was not empty, whose names an array goes by

    def answer(self, request: Message) -> Message:
        """A refusal is answered with an `error`. Whatever the plant raises passes through."""
        if refusal := fields.unechoable_seq(request):
            return refusal
        try:
            act = self.check(request)
        except BridgeError as error:
            return fields.refusal_of(request, error)
        return act()

    def check(self, request: Message) -> Callable[[], Message]:
        """Check all of a request before anything is done, and return what carries it out."""
        kind, seq, pace = request["type"], request.get("seq"), self._pace
        if kind == "hello":
            if pace is not None:
                raise BridgeError("repeated_hello", "this connection has said hello already")
            hello = self._check_hello(request)
            subscription = self._signals.subscription(request.get("subscribe"))
            arrays = fields.flag(request, "arrays", False)
            return lambda: self._welcome(request, hello, subscription, arrays)
        if pace is None:
            raise BridgeError("hello_required", f"say hello before the first {kind}")
        if kind == "reset":
            return lambda: self.state(seq, pace.reset())
        changes, stamp = self._changes(request), fields.seconds(request, "time")
        checked = self._signals.check_inputs(changes)
        if self._sharing is not None:
            self._sharing.claim(checked)  # last, because nothing may be refused after it
        self._latest = changes or self._latest
        return lambda: self.state(seq, pace.cycle(checked, stamp))

    def _changes(self, request: Message) -> dict[str, object]:
        given = request.get("set")
        if not (self._arrays and isinstance(given, list)):
            if given:  # if it is refused, arrays that were sent ahead must not go to the earlier names
                self._latest = {}
            return fields.changes(request)
        if len(given) != len(self._latest):
            message = f"'set' has {len(given)} values for the {len(self._latest)} names that an accepted map has given"
            raise BridgeError("bad_message", message)
        return named(self._latest, given)

    def _check_hello(self, request: Message) -> Hello:
        fields.check_version(request)
        clock: Clock = request.get("clock")  # type: ignore[assignment]
        if clock not in get_args(Clock):
            raise BridgeError("bad_message", f"'clock' must be 'lockstep' or 'realtime', not {reprlib.repr(clock)}")
        name = CONTROLLER if request.get("name") is None else check_name(request["name"])
        inputs = self._signals.matching_inputs(request.get("inputs"))
        watchdog = None if request.get("watchdog") is None else check_watchdog(request["watchdog"])
        return Hello(clock, name, inputs, fields.seconds(request, "patience", 0.0), watchdog)

    def _welcome(self, request: Message, hello: Hello, subscription: dict[str, str], arrays: bool) -> Message:
        pace = self._take_control(hello)
        if isinstance(pace, BridgeError):
            return fields.refusal_of(request, pace)
        self._pace, self._subscription, self._arrays = pace, subscription, arrays
        self._pick = picker([*subscription.values()])
        terms = self._sharing.terms() if self._sharing else {}
        return welcome(self._plant, self._signals.describe()) | terms | ({"order": [*subscription]} if arrays else {})

    def state(self, seq: object, events: Sequence[Event]) -> Message:
        values = self._pick(self._plant.values)
        state = {
            "type": "state",
            "seq": seq,
            "time": time_told(self._plant),
            "values": values if self._arrays else named(self._subscription, values),
            "events": [event.as_message() for event in events] if events else [],
        }
        if self._sharing and (notices := self._sharing.notices()):
            state |= notices
        return state


def time_told(plant: Plant) -> float:
    """Behind a faulty link, it is as old as the values that come with it."""
    time: float | None = getattr(plant, "answer_time", None)
    return plant.time if time is None else time


def welcome(plant: Plant, signals: Message) -> Message:
    return {"type": "welcome", "version": VERSION, "cycle": plant.cycle, **signals}
