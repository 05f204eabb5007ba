"""Frames and error codes of the wire protocol: a 4-byte big-endian length, then one msgpack map."""

from collections.abc import Callable, Sized
from typing import Any, Literal

import msgpack

VERSION = 1
DEFAULT_PORT = 9750
MAX_REQUEST_BYTES = 1 << 20
MAX_STRANGER_BYTES = 1 << 16  # until the token has been shown: decoding takes the cycle's time
MAX_WATCHER_BYTES = 1 << 12  # of a watcher's request
MAX_REPLY_BYTES = 64 << 20
MAX_ITEMS = 1 << 16  # in one array or map: msgpack reserves room for the count that a header claims
MAX_CONTAINERS = 1 << 12  # arrays, maps and extensions in one request, which are dear to decode
MAX_WAIT = 5.0  # s that the answer to a poll is held at most
HEADER_BYTES = 4

Clock = Literal["lockstep", "realtime"]
Message = dict[str, Any]
ErrorCode = Literal[
    # sent by the plant
    "bad_frame",
    "frame_too_large",
    "truncated_frame",
    "bad_message",
    "unknown_type",
    "bad_version",
    "hello_required",
    "repeated_hello",
    "join_required",
    "denied",
    "busy",
    "displaced",
    "not_owner",
    "backlog",
    "not_supported",
    "unknown_signal",
    "read_only",
    "bad_value",
    "out_of_range",
    "too_many_connections",
    "too_many_peers",
    "too_many_watchers",
    "watching_only",
    "plant_failed",
    # raised by the client
    "cannot_connect",
    "connection_lost",
    "timeout",
    "bad_reply",
]


class BridgeError(Exception):
    """A refused message or a failed connection. `code` is stable; `message` is for people."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code: str = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    def as_message(self) -> Message:
        return {"type": "error", "code": self.code, "message": self.message}


def plain_number(value: Any) -> Any:
    """Unwrap a NumPy scalar without importing NumPy. Anything else is a TypeError."""
    if getattr(value, "shape", None) == ():
        return value.item()
    raise TypeError(f"this {type(value).__name__} has no msgpack form")


class FrameWriter:
    """Encodes frames. One per connection: a packer is costly to make and cannot be shared between threads."""

    def __init__(self) -> None:
        self._packer = msgpack.Packer(default=plain_number)

    def frame(self, message: Message) -> bytes:
        payload: bytes = self._packer.pack(message)
        return len(payload).to_bytes(HEADER_BYTES, "big") + payload


class FrameReader:
    """Decodes a byte stream into messages, however it was split or joined on the way."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._buffer = bytearray()

    @property
    def pending(self) -> int:
        """Bytes fed and not yet read."""
        return len(self._buffer)

    def feed(self, data: bytes | memoryview) -> None:
        self._buffer += data

    def read(self) -> Message | None:
        """Take the next message, or None until all of it is here.

        A `bad_frame` is skipped, so reading can go on. After `frame_too_large` the stream has no next frame.
        """
        buffer = self._buffer
        if len(buffer) < HEADER_BYTES:
            return None
        length = int.from_bytes(buffer[:HEADER_BYTES], "big")
        if length > self.limit:
            raise BridgeError(
                "frame_too_large",
                f"a frame of {length} bytes is over the limit of {self.limit}; "
                "a frame starts with its length in 4 bytes, big-endian",
            )
        end = HEADER_BYTES + length
        if len(buffer) < end:
            return None
        payload = buffer[HEADER_BYTES:end]
        del buffer[:end]
        most = min(length, MAX_ITEMS)
        hooks = _rationing() if length > MAX_CONTAINERS and self.limit <= MAX_REQUEST_BYTES else {}
        try:
            message = msgpack.unpackb(payload, strict_map_key=False, max_array_len=most, max_map_len=most, **hooks)
        except (ValueError, TypeError, OverflowError, RecursionError, msgpack.UnpackException) as error:
            detail = str(error) or type(error).__name__
            raise BridgeError("bad_frame", f"the frame is not one msgpack value: {detail}") from None
        if not isinstance(message, dict):
            raise BridgeError("bad_frame", f"a frame must hold a map, not {type(message).__name__}")
        return message


def _rationing() -> dict[str, Callable[..., Any]]:
    """Hooks that end the decoding of a request which would cost the plant many cycles."""
    containers = items = 0

    def count(container: Sized) -> Sized:
        nonlocal containers, items
        containers, items = containers + 1, items + len(container)
        if containers > MAX_CONTAINERS or items > 2 * MAX_ITEMS:
            raise BridgeError(
                "bad_frame", f"a request holds at most {MAX_CONTAINERS} arrays and maps, with {2 * MAX_ITEMS} items"
            )
        return container

    return {"list_hook": count, "object_hook": count, "ext_hook": lambda *parts: count(msgpack.ExtType(*parts))}
