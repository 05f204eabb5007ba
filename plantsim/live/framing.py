"""Messages of any size on a stream of the wire protocol's frames."""

import msgpack

from cnc_bridge.protocol import MAX_REQUEST_BYTES, BridgeError, FrameReader, FrameWriter, Message

PART_BYTES = 60_000  # fewer than the items that a frame may hold, and sent too quickly to make a cycle late
MAX_MESSAGE_BYTES = 1 << 30
_MAX_ITEMS = 1 << 21


def frames(message: Message) -> list[bytes]:
    """One frame, or for a big message several of the type `part`."""
    writer = FrameWriter()
    whole = writer.frame(message)
    if len(whole) <= PART_BYTES:
        return [whole]
    return [
        writer.frame({"type": "part", "data": whole[at : at + PART_BYTES], "last": at + PART_BYTES >= len(whole)})
        for at in range(4, len(whole), PART_BYTES)
    ]


class MessageReader:
    def __init__(self, limit: int = MAX_MESSAGE_BYTES) -> None:
        self._frames, self._limit = FrameReader(MAX_REQUEST_BYTES), limit
        self._parts = bytearray()

    def feed(self, data: bytes) -> None:
        self._frames.feed(data)

    def read(self) -> Message | None:
        """The next message, or None until all of it is here. After a BridgeError the stream is of no more use."""
        while (frame := self._frames.read()) is not None:
            if frame.get("type") != "part":
                return frame
            if not isinstance(data := frame.get("data"), bytes):
                raise BridgeError("bad_frame", "a part of a message has no data")
            if len(self._parts) + len(data) > self._limit:
                raise BridgeError("frame_too_large", f"a message is over the limit of {self._limit} bytes")
            self._parts += data
            if frame.get("last") is True:
                return self._join()
        return None

    def _join(self) -> Message:
        whole, self._parts = self._parts, bytearray()
        most = min(len(whole), _MAX_ITEMS)
        try:
            message = msgpack.unpackb(whole, max_array_len=most, max_map_len=most)
        except (ValueError, TypeError, OverflowError, RecursionError, MemoryError, msgpack.UnpackException):
            message = None
        if not isinstance(message, dict):
            raise BridgeError("bad_frame", "the parts of a message do not make one msgpack map")
        return message
