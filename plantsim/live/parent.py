"""The viewer's end of the private link to the process that has started it."""

import os
import signal
from contextlib import suppress
from threading import Lock

from cnc_bridge.errors import InputError
from cnc_bridge.protocol import BridgeError, FrameWriter
from plantsim.live.alarms import sendable
from plantsim.live.remote import Remote
from plantsim.snapshots.codec import DecodeError


class Parent:
    """Make it before anything can print. From `remote` on, this process ends when its parent does."""

    def __init__(self) -> None:
        self._pipes = _Pipes()
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    def remote(self) -> Remote:
        try:
            return Remote(self._pipes)
        except (BridgeError, DecodeError, OSError) as error:
            raise InputError(f"the viewer cannot read the plant: {error}") from None

    def ready(self) -> None:
        """The window is up, and the run may start."""
        self._tell(type="ready")

    def fail(self, error: InputError) -> None:
        self._tell(type="failed", message=sendable(str(error)))

    def _tell(self, **message: str) -> None:
        with suppress(OSError):
            self._pipes.send(FrameWriter().frame(message))


class _Pipes:
    def __init__(self) -> None:
        self._in, self._out, self._sending = os.dup(0), os.dup(1), Lock()
        os.dup2(2, 1)  # what a library prints must not get among the messages

    def receive(self) -> bytes:
        with suppress(OSError):
            if data := os.read(self._in, 1 << 16):
                return data
        os._exit(0)

    def send(self, data: bytes) -> None:
        with self._sending:
            while data:
                data = data[os.write(self._out, data) :]

    def interrupt(self) -> None:
        """The threads that wait end with the process."""

    def finish(self) -> None:
        while True:
            self.receive()
