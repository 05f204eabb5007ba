"""A lockstep link to a plant in the same process."""

from collections.abc import Iterable

from cnc_bridge.link import FramedLink
from cnc_bridge.plant import Plant
from cnc_bridge.protocol import (
    MAX_REPLY_BYTES,
    MAX_REQUEST_BYTES,
    BridgeError,
    FrameReader,
    FrameWriter,
    Message,
)
from cnc_bridge.session import Hello, Lockstep, Pace, Session
from cnc_bridge.signals import SignalTable


class LocalLink(FramedLink):
    """Passes the very frames that TCP would carry, so that results and refusals cannot differ between the two.

    What the plant raises reaches the caller as it is, and closes the link.
    """

    def __init__(self, plant: Plant, subscribe: Iterable[str] | None = None) -> None:
        self._plant = plant
        self._session = Session(plant, SignalTable(plant.inputs, plant.outputs, plant.aliases), self._take_control)
        self._requests = FrameReader(MAX_REQUEST_BYTES)
        self._replies = FrameReader(MAX_REPLY_BYTES)
        self._plant_writer = FrameWriter()
        self._open = True
        self._in_control = False
        super().__init__("lockstep", subscribe)

    def close(self) -> None:
        self._open = False
        if self._in_control:
            self._in_control = False
            self._plant.halt()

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
            self._open = self._in_control = False  # a plant that has failed is in no state to be halted
            raise
        return _through(self._replies, self._plant_writer.frame(reply))


def _through(reader: FrameReader, frame: bytes) -> Message:
    reader.feed(frame)
    message = reader.read()
    assert message is not None
    return message
