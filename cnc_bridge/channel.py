"""A client's blocking TCP connection, and the wording of its failures."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from cnc_bridge.listening import address_text
from cnc_bridge.protocol import MAX_REPLY_BYTES, BridgeError, FrameReader, Message

RECEIVE_BYTES = 1 << 16


class Channel:
    """`timeout` is the longest silence to wait through, in seconds."""

    def __init__(self, host: str, port: int, timeout: float | None) -> None:
        self._plant, self._timeout = plant_at(host, port), timeout
        self._reader = FrameReader(MAX_REPLY_BYTES)
        self._wait = 0.0
        with connecting(host, port):
            self._socket = socket.create_connection((host, port), timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def close(self) -> None:
        self._socket.close()

    def exchange(self, frame: bytes, wait: float = 0.0) -> Message:
        """`wait` is how long the plant may rightly hold the answer back."""
        if self._socket.fileno() < 0:
            raise BridgeError("connection_lost", f"the connection to {self._plant} is closed")
        if wait != self._wait and self._timeout is not None:
            self._wait = wait
            self._socket.settimeout(self._timeout + wait)
        try:
            return self._round_trip(frame)
        except BaseException:
            # An answer that came later would be taken for the answer to the next request.
            self.close()
            with talking(self._plant, self._timeout):
                raise

    def _round_trip(self, frame: bytes) -> Message:
        self._socket.sendall(frame)
        while (reply := self._reader.read()) is None:
            if not (data := self._socket.recv(RECEIVE_BYTES)):
                raise ConnectionError("it closed the connection")
            self._reader.feed(data)
        return reply


def plant_at(host: str, port: int) -> str:
    return f"the plant at {address_text(host, port)}"


@contextmanager
def connecting(host: str, port: int) -> Iterator[None]:
    refusal = f"cannot connect to {plant_at(host, port)}"
    if not 0 < port <= 0xFFFF:
        raise BridgeError("cannot_connect", f"{refusal}: a port is from 1 to 65535")
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise BridgeError("cannot_connect", f"{refusal}: {_reason(error)}") from error


@contextmanager
def talking(plant: str, timeout: float | None) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise BridgeError("timeout", f"no answer from {plant} within {timeout} s") from error
    except OSError as error:
        raise BridgeError("connection_lost", f"lost {plant}: {_reason(error)}") from error
    except BridgeError as error:
        raise BridgeError("bad_reply", f"{plant} does not speak this protocol: {error}") from error


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or "no answer"
