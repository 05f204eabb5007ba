"""A controller's view of a plant, whatever carries the frames."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol, Self

from cnc_bridge.plant import Event, SignalInfo, Value
from cnc_bridge.protocol import VERSION, BridgeError, Clock, FrameWriter, Message


@dataclass(frozen=True)
class Welcome:
    version: int
    cycle: float  # seconds
    inputs: tuple[SignalInfo, ...]  # each signal once, as `device.signal`
    outputs: tuple[SignalInfo, ...]
    aliases: Mapping[str, str]  # alias to `device.signal`


@dataclass(frozen=True)
class State:
    seq: int
    time: float  # simulated seconds
    values: dict[str, Value]
    events: tuple[Event, ...]


class Link(Protocol):
    @property
    def welcome(self) -> Welcome: ...

    def cycle(self, changes: Mapping[str, Value] | None = None, *, time: float | None = None) -> State: ...

    def reset(self) -> State: ...

    def close(self) -> None: ...


class FramedLink(ABC):
    """The controller's half of the conversation. A subclass carries a frame to the plant and its answer back."""

    def __init__(self, clock: Clock, subscribe: Iterable[str] | None) -> None:
        self._writer = FrameWriter()
        self._seq = 0
        hello: Message = {"type": "hello", "version": VERSION, "clock": clock}
        try:
            if subscribe is not None:
                # A lone string is left whole for the plant to refuse, not split into letters.
                hello["subscribe"] = subscribe if isinstance(subscribe, str) else list(subscribe)
            self.welcome = _read_welcome(self._ask(hello))
        except BaseException:
            self.close()
            raise

    def cycle(self, changes: Mapping[str, Value] | None = None, *, time: float | None = None) -> State:
        """Set inputs and get the plant's state. `time` is the controller's clock in seconds, for realtime mode."""
        self._seq += 1
        request: Message = {"type": "cycle", "seq": self._seq, "set": dict(changes) if changes else {}}
        if time is not None:
            request["time"] = time
        return _read_state(self._ask(request))

    def reset(self) -> State:
        """Put the plant back to its start."""
        self._seq += 1
        return _read_state(self._ask({"type": "reset", "seq": self._seq}))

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
        try:
            frame = self._writer.frame(request)
        except (TypeError, ValueError, OverflowError) as error:
            raise BridgeError("bad_value", f"cannot send the {request['type']}: {error}") from None
        reply = self._exchange(frame)
        if reply.get("type") == "error":
            raise BridgeError(reply.get("code", "bad_reply"), str(reply.get("message")))
        return reply


def _read_welcome(reply: Message) -> Welcome:
    def signals(entries: list[Message]) -> tuple[SignalInfo, ...]:
        return tuple(_read_signal(entry) for entry in entries if "alias_of" not in entry)

    try:
        inputs, outputs = reply["inputs"], reply["outputs"]
        aliases = {entry["name"]: entry["alias_of"] for entry in (*inputs, *outputs) if "alias_of" in entry}
        return Welcome(reply["version"], reply["cycle"], signals(inputs), signals(outputs), aliases)
    except (KeyError, TypeError, AttributeError) as error:
        raise BridgeError("bad_reply", f"the plant's answer is no valid welcome: {error!r}") from None


def _read_signal(entry: Message) -> SignalInfo:
    limits = entry.get("minimum"), entry.get("maximum")
    return SignalInfo(entry["name"], entry["type"], entry["unit"], entry.get("setpoint", False), *limits)


def _read_state(reply: Message) -> State:
    try:
        events = [Event(item["time"], item["kind"], item["message"], tuple(item["nodes"])) for item in reply["events"]]
        return State(reply["seq"], reply["time"], reply["values"], tuple(events))
    except (KeyError, TypeError, AttributeError) as error:
        raise BridgeError("bad_reply", f"the plant's answer is no valid state: {error!r}") from None
