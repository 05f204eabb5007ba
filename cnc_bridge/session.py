"""The plant's half of one conversation: a message in, its answer out, with no sockets."""

import math
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, get_args

from cnc_bridge.errors import unknown_name
from cnc_bridge.plant import Event, Plant, Value
from cnc_bridge.protocol import VERSION, BridgeError, Clock, FrameWriter, Message
from cnc_bridge.signals import SignalTable

_REQUESTS = ("hello", "cycle", "reset")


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
    """`take_control` is called for a valid hello, and returns None while another controller has the plant."""

    def __init__(self, plant: Plant, signals: SignalTable, take_control: Callable[[Clock], Pace | None]) -> None:
        self._plant = plant
        self._signals = signals
        self._take_control = take_control
        self._pace: Pace | None = None
        self._subscription: dict[str, str] = {}

    def answer(self, request: Message) -> Message:
        """A refusal is answered with an `error`. Whatever the plant raises passes through."""
        seq = request.get("seq")
        if isinstance(seq, list | dict) and not _can_echo(seq):
            return BridgeError("bad_message", "'seq' is nested too deeply to be echoed").as_message()
        try:
            act = self._check(request)
        except BridgeError as refusal:
            return refusal.as_message() | ({} if seq is None else {"seq": seq})
        return act()

    def _check(self, request: Message) -> Callable[[], Message]:
        """Check all of a request before anything is done, and return what carries it out."""
        kind, seq, pace = request.get("type"), request.get("seq"), self._pace
        if not isinstance(kind, str):
            raise BridgeError("bad_message", f"a message needs a 'type', one of: {', '.join(_REQUESTS)}")
        if kind not in _REQUESTS:
            raise BridgeError("unknown_type", unknown_name("message type", kind, _REQUESTS))
        if kind == "hello":
            if pace is not None:
                raise BridgeError("repeated_hello", "this connection has said hello already")
            clock = _check_hello(request)
            subscription = self._signals.subscription(request.get("subscribe"))
            return lambda: self._welcome(clock, subscription)
        if pace is None:
            raise BridgeError("hello_required", f"say hello before the first {kind}")
        if kind == "reset":
            return lambda: self._state(seq, pace.reset())
        changes, stamp = request.get("set"), request.get("time")
        if changes is not None and not isinstance(changes, dict):
            raise BridgeError("bad_message", f"'set' must be a map of names to values, not {reprlib.repr(changes)}")
        if stamp is not None and not (type(stamp) in (int, float) and math.isfinite(stamp)):
            raise BridgeError("bad_message", f"'time' must be a finite number of seconds, not {reprlib.repr(stamp)}")
        checked = self._signals.check_inputs(changes or {})
        return lambda: self._state(seq, pace.cycle(checked, stamp))

    def _welcome(self, clock: Clock, subscription: dict[str, str]) -> Message:
        self._pace = self._take_control(clock)
        if self._pace is None:
            return BridgeError("busy", "another controller is connected; the plant takes one at a time").as_message()
        self._subscription = subscription
        return {"type": "welcome", "version": VERSION, "cycle": self._plant.cycle, **self._signals.describe()}

    def _state(self, seq: object, events: Sequence[Event]) -> Message:
        values = self._plant.values
        return {
            "type": "state",
            "seq": seq,
            "time": self._plant.time,
            "values": {asked: values[name] for asked, name in self._subscription.items()},
            "events": [
                {"time": event.time, "kind": event.kind, "message": event.message, "nodes": event.nodes}
                for event in events
            ],
        }


def check_version(request: Message) -> None:
    version = request.get("version")
    if type(version) is not int or version != VERSION:
        raise BridgeError("bad_version", f"this plant speaks protocol version {VERSION}, not {reprlib.repr(version)}")


def _check_hello(request: Message) -> Clock:
    check_version(request)
    clock: Clock = request.get("clock")  # type: ignore[assignment]
    if clock not in get_args(Clock):
        raise BridgeError("bad_message", f"'clock' must be 'lockstep' or 'realtime', not {reprlib.repr(clock)}")
    return clock


def _can_echo(seq: object) -> bool:
    """Some msgpack versions read deeper nesting than they write."""
    try:
        FrameWriter().frame({"seq": seq})
    except (ValueError, RecursionError):
        return False
    return True
