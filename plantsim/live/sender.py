"""The thread that answers one viewer over a stream of bytes."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event as Flag
from threading import Thread

from cnc_bridge.protocol import BridgeError
from plantsim.live.framing import frames
from plantsim.live.stream import Stream


class Sender:
    """It sends an update only when asked, so nothing stale piles up on the way to a slow viewer."""

    def __init__(self, stream: Stream, opening: Sequence[bytes], send: Callable[[bytes], None], rate: float) -> None:
        """`opening` are the frames that go first, `send` may wait for ever, and `rate` is in updates a second."""
        self.stream, self._opening, self._send, self._period = stream, opening, send, 1 / rate
        self._asked, self._contacts = Flag(), False
        self._thread = Thread(target=self._run, name="viewer feed", daemon=True)
        self._thread.start()

    def ask(self, contacts: bool) -> None:
        self._contacts = contacts
        self._asked.set()

    def close(self) -> None:
        self.stream.close()
        self._asked.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        try:
            for frame in self._opening:
                self._send(frame)
            self._answer()
        except OSError:  # the viewer has gone
            pass
        except Exception as error:
            with suppress(OSError):
                self._send(*frames(BridgeError("plant_failed", f"cannot show the plant: {error!r}").as_message()))
        finally:
            self.stream.close()

    def _answer(self) -> None:
        closed, due = self.stream.closed, 0.0
        while self._asked.wait() and not closed.wait(max(due - time.monotonic(), 0)):
            self._asked.clear()
            due = time.monotonic() + self._period
            if closed.is_set() or (update := self.stream.update(self._contacts)) is None:
                return
            for frame in frames(update):
                self._send(frame)
            if "ended" in update:
                return
