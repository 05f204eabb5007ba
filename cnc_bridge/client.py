"""A blocking TCP client for the wire protocol."""

import socket
from collections.abc import Iterable

from cnc_bridge.link import FramedLink
from cnc_bridge.protocol import DEFAULT_PORT, MAX_REPLY_BYTES, BridgeError, Clock, FrameReader, Message

_RECEIVE_BYTES = 1 << 16


class Client(FramedLink):
    """Connects to a plant and says hello. `timeout` is the longest silence to wait through, in seconds."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        *,
        clock: Clock = "lockstep",
        subscribe: Iterable[str] | None = None,
        timeout: float | None = 30.0,
    ) -> None:
        self._peer = f"the plant at {host}:{port}"
        self._timeout = timeout
        self._reader = FrameReader(MAX_REPLY_BYTES)
        if not 0 < port <= 0xFFFF:
            raise BridgeError("cannot_connect", f"cannot connect to {self._peer}: a port is from 1 to 65535")
        try:
            self._socket = socket.create_connection((host, port), timeout)
        except (OSError, UnicodeError) as error:
            raise BridgeError("cannot_connect", f"cannot connect to {self._peer}: {_reason(error)}") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        super().__init__(clock, subscribe)

    def close(self) -> None:
        self._socket.close()

    def _exchange(self, frame: bytes) -> Message:
        if self._socket.fileno() < 0:
            raise BridgeError("connection_lost", f"the connection to {self._peer} is closed")
        try:
            return self._round_trip(frame)
        except BaseException:
            # An answer that came later would be taken for the answer to the next request.
            self.close()
            raise

    def _round_trip(self, frame: bytes) -> Message:
        try:
            self._socket.sendall(frame)
            while (reply := self._reader.read()) is None:
                if not (data := self._socket.recv(_RECEIVE_BYTES)):
                    raise ConnectionError("it closed the connection")
                self._reader.feed(data)
        except TimeoutError as error:
            raise BridgeError("timeout", f"no answer from {self._peer} within {self._timeout} s") from error
        except OSError as error:
            raise BridgeError("connection_lost", f"lost {self._peer}: {_reason(error)}") from error
        except BridgeError as error:
            raise BridgeError("bad_reply", f"{self._peer} does not speak this protocol: {error}") from error
        return reply


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
