"""What the bridge needs of a plant, and the plain data that crosses it."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

Value = bool | int | float
SignalType = Literal["bool", "int", "float"]


@dataclass(frozen=True)
class SignalInfo:
    name: str
    type: SignalType
    unit: str = ""
    setpoint: bool = False  # a sample of a continuous path, which realtime mode interpolates
    minimum: float | None = None
    maximum: float | None = None
    about: str = field(default="", compare=False)  # its meaning, as peers and operators are told

    def __post_init__(self) -> None:
        # msgpack interns the keys that it reads, which is quicker for a name that stays interned between frames.
        if type(self.name) is str:
            object.__setattr__(self, "name", sys.intern(self.name))


@dataclass(frozen=True)
class Event:
    time: float  # simulated seconds
    kind: str
    message: str
    nodes: tuple[str, ...] = ()

    def as_message(self) -> dict[str, Any]:
        return {"time": self.time, "kind": self.kind, "message": self.message, "nodes": self.nodes}


class Plant(Protocol):
    """It may also have `written`: a list to which it adds the name of each signal that it changes, and which it
    replaces now and then. Whoever follows its values is then spared a look at all of them."""

    @property
    def cycle(self) -> float:
        """Seconds that one `advance` simulates."""

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""

    @property
    def inputs(self) -> Sequence[SignalInfo]: ...

    @property
    def outputs(self) -> Sequence[SignalInfo]: ...

    @property
    def aliases(self) -> Mapping[str, str]:
        """Further names of signals: alias to `device.signal`."""

    @property
    def values(self) -> Mapping[str, Value]:
        """The present value of every input and output, in wire units, by `device.signal`."""

    def advance(self, changes: Mapping[str, Value]) -> Sequence[Event]:
        """Set inputs that have been checked already, simulate one cycle, and return its events."""

    def halt(self) -> None:
        """Tell the drives to stop, because the controller has gone. This takes no time and may rewrite inputs.

        If it takes the keyword `spare`, that is a set of inputs whose drives go on, as they are another party's.
        """

    def reset(self) -> None:
        """Go back to the start."""


@runtime_checkable
class Forcible(Protocol):
    """A plant whose signals can be held by hand. Names are `device.signal`, and values have been checked."""

    @property
    def forced(self) -> Mapping[str, Value]: ...

    def force(self, name: str, value: Value) -> None: ...

    def release(self, name: str) -> None: ...


@runtime_checkable
class Fallible(Protocol):
    """A plant that takes faults. `str` of each is its text."""

    @property
    def faults(self) -> Sequence[object]: ...

    def order_fault(self, order: Mapping[str, object]) -> None:
        """Carry out an `inject` or a `clear`, or raise InputError."""


def device_of(signal: str) -> str:
    """Of a name as `device.signal`."""
    return signal.rpartition(".")[0]
