"""A blocking client that looks at a plant and forces its signals, without controlling it."""

from collections.abc import Iterable, Mapping
from typing import Self

from cnc_bridge.channel import Channel
from cnc_bridge.link import Welcome, accepted, frame_of, names_of, read_welcome, reading
from cnc_bridge.plant import Value
from cnc_bridge.protocol import DEFAULT_PORT, VERSION, FrameWriter, Message
from cnc_bridge.reports import Pong, read_forced, read_pong


class Operator:
    """A wrong token shows at the first request. `timeout` is the longest silence to wait through, in seconds."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        *,
        token: str | None = None,
        timeout: float | None = 30.0,
    ) -> None:
        self._channel = Channel(host, port, timeout)
        self._writer = FrameWriter()
        self._opening: Message = {"version": VERSION, "token": token}

    def ping(self) -> Pong:
        return read_pong(self._ask({"type": "ping"}))

    def signals(self) -> Welcome:
        return read_welcome(self._ask({"type": "ping", "describe": True}))

    def values(self, names: Iterable[str] | None = None) -> dict[str, Value]:
        """The present values, by default of every input and output."""
        if names is None:
            table = self.signals()
            names = [signal.name for signal in (*table.inputs, *table.outputs)]
        reply = self._ask({"type": "ping", "read": names_of(names)})
        with reading("pong"):
            return dict(reply["values"].items())

    def force(self, values: Mapping[str, Value]) -> dict[str, Value]:
        """Hold inputs or outputs until they are released, even after this connection. Returns all that is forced."""
        return read_forced(self._ask({"type": "force", "set": dict(values)}))

    def release(self, names: Iterable[str] | None = None) -> dict[str, Value]:
        """Release these signals, by default all. Returns what is still forced."""
        return read_forced(self._ask({"type": "release", "names": names_of(names)}))

    def inject(self, fault: Mapping[str, object]) -> list[str]:
        """Make a fault act until it is cleared: `kind`, `target` and `settings`. Returns all that are active."""
        return self._faults(self._ask({"type": "inject", "fault": dict(fault)}))

    def clear(self, fault: Mapping[str, object] | None = None) -> list[str]:
        """End a fault, by default all. Returns those that are still active."""
        return self._faults(self._ask({"type": "clear", "fault": None if fault is None else dict(fault)}))

    @staticmethod
    def _faults(reply: Message) -> list[str]:
        with reading("faults"):
            return list(reply["faults"])

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: Message, wait: float = 0.0) -> Message:
        reply = accepted(self._channel.exchange(frame_of(self._writer, self._opening | request), wait))
        self._opening = {}
        return reply
