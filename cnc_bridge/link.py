"""A controller's view of a plant, whatever carries the frames."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from sys import intern
from typing import Protocol, Self

from cnc_bridge.arrays import named
from cnc_bridge.plant import Event, SignalInfo, Value
from cnc_bridge.protocol import VERSION, BridgeError, Clock, FrameWriter, Message


@dataclass(frozen=True)
class Welcome:
    version: int
    cycle: float  # seconds
    inputs: tuple[SignalInfo, ...]  # each signal once, as `device.signal`
    outputs: tuple[SignalInfo, ...]
    aliases: Mapping[str, str]  # alias to `device.signal`
    owners: Mapping[str, str] = field(default_factory=dict)  # of the inputs that had one at the time
    watchdog: float = 0.0  # seconds that a realtime controller may be silent; 0 is for ever


@dataclass(frozen=True)
class State:
    seq: int
    time: float  # simulated seconds
    values: dict[str, Value]
    events: tuple[Event, ...]
    forced: Mapping[str, Value] = field(default_factory=dict)  # by `device.signal`
    overruns: int = 0  # of the realtime clock, since the server started


def state_of(
    seq: int,
    time: float,
    values: dict[str, Value],
    events: tuple[Event, ...],
    forced: Mapping[str, Value],
    overruns: int,
) -> State:
    """The same as `State(...)` in a third of the time, since a frozen class sets each field by a detour."""
    state = object.__new__(State)
    state.__dict__.update(seq=seq, time=time, values=values, events=events, forced=forced, overruns=overruns)
    return state


class Link(Protocol):
    @property
    def welcome(self) -> Welcome: ...

    def cycle(self, changes: Mapping[str, Value] | None = None, *, time: float | None = None) -> State: ...

    def reset(self) -> State: ...

    def close(self) -> None: ...


class FramedLink(ABC):
    """The controller's half of the conversation. A subclass carries a frame to the plant and its answer back."""

    def __init__(self, clock: Clock, subscribe: Iterable[str] | None, more: Message | None = None) -> None:
        self._writer = FrameWriter()
        self._seq = 0
        self._named: tuple[str, ...] = ()  # the inputs that the plant takes an array's values for
        hello: Message = {"type": "hello", "version": VERSION, "clock": clock, "arrays": True, **(more or {})}
        try:
            if subscribe is not None:
                hello["subscribe"] = names_of(subscribe)
            reply = self._ask(hello)
            self.welcome = read_welcome(reply)
            with reading("welcome"):  # a plant that gives no order names every value
                self._order = None if reply.get("order") is None else dict.fromkeys(map(intern, reply["order"]))
        except BaseException:
            self.close()
            raise

    def cycle(self, changes: Mapping[str, Value] | None = None, *, time: float | None = None) -> State:
        """Set inputs and get the plant's state. `time` is the controller's clock in seconds, for realtime mode."""
        self._seq += 1
        changes = dict(changes) if changes else {}
        names = tuple(changes)
        repeated = names and names == self._named and self._order is not None
        request: Message = {"type": "cycle", "seq": self._seq, "set": [*changes.values()] if repeated else changes}
        if time is not None:
            request["time"] = time
        if names:
            self._named = ()  # unless an answer tells that the plant has taken them
        state = self._read_state(self._ask(request))
        self._named = names or self._named
        return state

    def reset(self) -> State:
        """Put the plant back to its start."""
        self._seq += 1
        return self._read_state(self._ask({"type": "reset", "seq": self._seq}))

    @abstractmethod
    def close(self) -> None:
        """Leave the plant, which stops its drives. Closing twice does no harm."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _exchange(self, frame: bytes) -> Message: ...

    def _ask(self, request: Message) -> Message:
        return accepted(self._exchange(frame_of(self._writer, request)))

    def _read_state(self, reply: Message) -> State:
        try:
            values = reply["values"] if self._order is None else named(self._order, reply["values"])
            events = () if reply["events"] == [] else read_events(reply)
            return state_of(
                reply["seq"], reply["time"], values, events, reply.get("forced", {}), reply.get("overruns", 0)
            )
        except Exception:  # a `with` around the whole would cost every cycle its time
            with reading("state"):
                raise


def names_of(names: Iterable[str] | None) -> object:
    """A lone string is left whole for the plant to refuse, not split into letters."""
    return names if names is None or isinstance(names, str) else list(names)


def frame_of(writer: FrameWriter, request: Message) -> bytes:
    try:
        return writer.frame(request)
    except (TypeError, ValueError, OverflowError) as error:
        raise BridgeError("bad_value", f"cannot send the {request['type']}: {error}") from None


def accepted(reply: Message) -> Message:
    if reply.get("type") == "error":
        raise BridgeError(reply.get("code", "bad_reply"), str(reply.get("message")))
    return reply


@contextmanager
def reading(what: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise BridgeError("bad_reply", f"the plant's answer is no valid {what}: {error!r}") from None


def read_events(reply: Message) -> tuple[Event, ...]:
    return tuple(Event(item["time"], item["kind"], item["message"], tuple(item["nodes"])) for item in reply["events"])


def read_welcome(reply: Message) -> Welcome:
    def signals(entries: list[Message]) -> tuple[SignalInfo, ...]:
        return tuple(_read_signal(entry) for entry in entries if "alias_of" not in entry)

    with reading("welcome"):
        inputs, outputs = reply["inputs"], reply["outputs"]
        aliases = {entry["name"]: entry["alias_of"] for entry in (*inputs, *outputs) if "alias_of" in entry}
        terms = reply.get("owners", {}), reply.get("watchdog", 0.0)
        return Welcome(reply["version"], reply["cycle"], signals(inputs), signals(outputs), aliases, *terms)


def _read_signal(entry: Message) -> SignalInfo:
    limits = entry.get("minimum"), entry.get("maximum")
    setpoint, about = entry.get("setpoint", False), entry.get("about", "")
    return SignalInfo(entry["name"], entry["type"], entry["unit"], setpoint, *limits, about)
