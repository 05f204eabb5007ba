"""A lockstep link to a plant in the same process."""

from collections.abc import Iterable, Mapping

from cnc_bridge.arrays import News
from cnc_bridge.link import FramedLink, State, state_of
from cnc_bridge.plant import Plant, Value
from cnc_bridge.protocol import (
    MAX_REPLY_BYTES,
    MAX_REQUEST_BYTES,
    BridgeError,
    FrameReader,
    FrameWriter,
    Message,
)
from cnc_bridge.session import Hello, Lockstep, Pace, Session, time_told
from cnc_bridge.signals import SignalTable

_PLAIN = (float, bool, int)


class LocalLink(FramedLink):
    """Passes the very frames that TCP would carry, so that results and refusals cannot differ between the two.

    Only what a frame would hand over unchanged goes without one: plain numbers, in a cycle that has no events.
    What the plant raises reaches the caller as it is, and closes the link.
    """

    def __init__(self, plant: Plant, subscribe: Iterable[str] | None = None) -> None:
        self._plant = plant
        self._signals = SignalTable(plant.inputs, plant.outputs, plant.aliases)
        self._session = Session(plant, self._signals, self._take_control)
        self._requests = FrameReader(MAX_REQUEST_BYTES)
        self._replies = FrameReader(MAX_REPLY_BYTES)
        self._plant_writer = FrameWriter()
        self._open = True
        self._in_control = False
        super().__init__("lockstep", subscribe)
        self._values: dict[str, Value] = dict.fromkeys(self._order or (), 0)
        self._news = News()
        self._subscribed: dict[str, list[str]] = {}  # the names under which each signal is asked for
        for name in self._values:
            self._subscribed.setdefault(self._signals.resolve(name).name, []).append(name)

    def cycle(self, changes: Mapping[str, Value] | None = None, *, time: float | None = None) -> State:
        changes = dict(changes) if changes else {}
        if not (time is None and self._open and self._order and self._signals.are_plain(changes)):
            return super().cycle(changes, time=time)
        self._seq += 1
        plant = self._plant
        try:
            events = plant.advance(changes)
            now = time_told(plant)
            if not events and type(now) is float and self._refresh():
                return state_of(self._seq, now, self._values.copy(), (), {}, 0)
            reply = self._session.state(self._seq, events)
        except Exception:
            self._give_up()
            raise
        return self._read_state(_through(self._replies, self._plant_writer.frame(reply)))

    def close(self) -> None:
        self._open = False
        if self._in_control:
            self._in_control = False
            self._plant.halt()

    def _refresh(self) -> bool:
        """Take over the few values that are new, and tell whether all are plain."""
        values, subscribed = self._plant.values, self._subscribed
        written = self._news.take(getattr(self._plant, "written", None))
        for signal in subscribed if written is None else written:
            if signal in subscribed:
                if type(value := values[signal]) not in _PLAIN:
                    self._news = News()
                    return False
                for name in subscribed[signal]:
                    self._values[name] = value
        return True

    def _give_up(self) -> None:
        self._open = self._in_control = False  # a plant that has failed is in no state to be halted

    def _take_control(self, hello: Hello) -> Pace:
        self._in_control = True
        return Lockstep(self._plant)

    def _exchange(self, frame: bytes) -> Message:
        if not self._open:
            raise BridgeError("connection_lost", "the link to the plant is closed")
        try:
            request = _through(self._requests, frame)
        except BridgeError as error:
            if error.code == "frame_too_large":
                self.close()
            raise
        try:
            reply = self._session.answer(request)
        except Exception:
            self._give_up()
            raise
        return _through(self._replies, self._plant_writer.frame(reply))


def _through(reader: FrameReader, frame: bytes) -> Message:
    reader.feed(frame)
    message = reader.read()
    assert message is not None
    return message
