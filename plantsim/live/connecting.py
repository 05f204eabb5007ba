"""Watching a plant on its server's port."""

import socket
import time
from contextlib import suppress

from cnc_bridge.errors import InputError, printable
from cnc_bridge.listening import address_text
from cnc_bridge.protocol import VERSION, BridgeError, FrameWriter
from plantsim.live.remote import Remote
from plantsim.live.remote_forcing import ServerForcer
from plantsim.snapshots.codec import DecodeError

PATIENCE = 10.0  # s of silence before the first snapshot
_LEAST_RATE = 10_000  # bytes a second; a slower peer uses the patience up


def connect(
    host: str, port: int, patience: float = PATIENCE, *, token: str | None = None, forcing: bool = False
) -> Remote:
    place = printable(address_text(host, port))
    if not 0 < port <= 0xFFFF:
        raise InputError(f"cannot connect to {place}: a port is from 1 to 65535")
    try:
        channel = _Socket(socket.create_connection((host, port), patience), patience)
    except ConnectionRefusedError:
        raise InputError(f"nothing listens at {place}; `plantsim serve` prints the address to connect to") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot connect to {place}: {getattr(error, 'strerror', None) or error}") from None
    try:
        channel.send(FrameWriter().frame({"type": "watch", "version": VERSION, "token": token}))
        remote = Remote(channel)
    except (BridgeError, DecodeError, OSError) as error:
        channel.finish()
        raise InputError(printable(f"cannot watch {place}: {_reason(error, patience)}")) from None
    channel.settled = True
    remote.title += f" at {place}"
    remote.forcer = ServerForcer(remote, host, port, token) if forcing else None
    return remote


def _reason(error: Exception, patience: float) -> str:
    code = error.code if isinstance(error, BridgeError) else None
    if code == "unknown_type":
        return "that plant takes no watchers; it needs `plantsim serve` of a newer version"
    if code in ("bad_frame", "frame_too_large"):
        return "what answers there is no plantsim plant"
    if isinstance(error, TimeoutError):
        return f"no answer within {patience:g} s; it is no plantsim plant, or one that is stopped"
    if isinstance(error, DecodeError):
        return f"it is no plantsim plant, or a newer one: {error}"
    if isinstance(error, OSError):
        return f"{error.strerror or error}; it is no plantsim plant, or one that is ending"
    return str(error)


class _Socket:
    def __init__(self, connection: socket.socket, patience: float) -> None:
        self._socket, self._patience = connection, patience
        self._deadline = time.monotonic() + patience
        self.settled = False
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def receive(self) -> bytes:
        """Once the first snapshot is there, a silent plant is waited for: it may only be stopped in a debugger."""
        while self.settled or time.monotonic() < self._deadline:
            with suppress(TimeoutError):
                data = self._socket.recv(1 << 18)
                self._deadline = min(self._deadline + len(data) / _LEAST_RATE, time.monotonic() + self._patience)
                return data
        raise TimeoutError

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def interrupt(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def finish(self) -> None:
        self._socket.close()
