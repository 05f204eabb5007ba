"""A running plant, seen from the viewer's process."""

import time
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Event as Flag
from threading import Thread
from typing import Protocol

from cnc_bridge.errors import printable
from cnc_bridge.protocol import VERSION, BridgeError, FrameWriter, Message
from plantsim.geometry.transform import Array
from plantsim.live.alarms import AlarmLog, decode_alarm
from plantsim.live.controls import RemoteClock, RemoteForcer, RemoteHand
from plantsim.live.framing import MessageReader
from plantsim.live.history import History
from plantsim.snapshots.codec import Changes, DecodeError, Fields, decode_layout
from plantsim.snapshots.snapshot import Snapshot
from plantsim.snapshots.source import Alarm, Source

SILENT_AFTER = 2.0  # s
_IDLE_INTERVAL = 0.1  # s between updates while nothing changes, or the window draws nothing
_NOTICE_LASTS = 6.0  # s
_MAX_WAITING = 1000  # jog commands for a plant that does not read them


class Channel(Protocol):
    """A stream of bytes each way. `receive` and `send` may wait, and raise OSError."""

    def receive(self) -> bytes:
        """Empty at the end."""

    def send(self, data: bytes) -> None: ...

    def interrupt(self) -> None:
        """From any thread: make the other two return."""

    def finish(self) -> None:
        """From the thread that receives, when it has read its last message."""


class Remote(Source):
    """Making one waits for the first snapshot, and raises BridgeError, DecodeError or OSError. Nothing later does."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._reader = channel, MessageReader()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._wanted, self._closed = Flag(), Flag()
        self._contacts = self._lost = False
        self._status, self._notice = "", ("", 0.0)
        self._log = AlarmLog()
        self._alarms: tuple[Sequence[Alarm], int] = ((), 0)
        self._snapshot: Snapshot | None = None
        self._heard = self._moved = time.monotonic()
        self._greet(self._expect("watching"))
        self.layout = decode_layout(self._expect("layout").raw("layout"))
        self._changes, self._history = Changes(self.layout), History(self.layout)
        channel.send(FrameWriter().frame({"type": "next"}))
        self._apply(self._expect("update"))
        if self._snapshot is None:
            raise BridgeError("plant_failed", self._status or "its first update shows nothing")
        Thread(target=self._write, name="plant commands", daemon=True).start()
        Thread(target=self._follow, name="plant updates", daemon=True).start()

    @property
    def stale(self) -> bool:  # type: ignore[override]
        return self._lost or (not self.ended and time.monotonic() - self._heard > SILENT_AFTER)

    @property
    def status(self) -> str:  # type: ignore[override]
        now = time.monotonic()
        if self.ended:
            return self._status
        if self.stale:
            return f"No word from the plant for {now - self._heard:.0f} s. This is its last known state"
        if now < self._notice[1]:
            return self._notice[0]
        if not (self._status or self.clock) and self._heard - self._moved > SILENT_AFTER:
            return "The plant's time stands still: its controller sends no cycles"
        return self._status

    def notify(self, text: str) -> None:
        """Put something in the place of the status for a few seconds."""
        self._notice = printable(text), time.monotonic() + _NOTICE_LASTS

    def snapshot(self, contacts: bool = False) -> Snapshot:
        assert self._snapshot
        self._contacts = contacts
        self._wanted.set()
        return self._snapshot

    def alarms(self) -> Sequence[Alarm]:
        if self._alarms[1] != self._log.count:
            self._alarms = self._log.after(0)
        return self._alarms[0]

    def history(self, signal: str, start: float, end: float) -> tuple[Array, Array]:
        return self._history.between(signal, start, end)

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self._channel.interrupt()

    def _greet(self, greeting: Fields) -> None:
        if (version := greeting.count("version")) != VERSION:
            raise BridgeError("bad_version", f"it speaks protocol version {version}, not {VERSION}")
        self.title = printable(greeting.text("title"))
        possible = greeting.optional_map("faults")
        self.possible_faults = {target: possible.texts(target) for target in possible.names()}
        if "clock" in greeting:
            self.clock = RemoteClock(greeting.map("clock"), self._post)
        if "hand" in greeting:
            self.hand = RemoteHand(greeting.map("hand"), self._post)
        if greeting.flag("forcing"):
            self.forcer = RemoteForcer(self._post)

    def _expect(self, kind: str) -> Fields:
        while (message := self._reader.read()) is None:
            if not (data := self._channel.receive()):
                raise ConnectionError("it closed the connection")
            self._reader.feed(data)
        fields = Fields(message, kind)
        if message.get("type") == "error":
            raise BridgeError(fields.text("code"), fields.text("message")[:500])  # type: ignore[arg-type]
        if message.get("type") != kind:
            raise fields.error("was expected, and something else came")
        return fields

    def _apply(self, update: Fields) -> None:
        before = self._snapshot
        snapshot = self._changes.apply(before, update.raw("changes")) if "changes" in update else before
        if before and snapshot and snapshot.elapsed < before.elapsed:
            raise update.error("goes back in time")
        if "signals" in update:
            self._history.add(update.map("signals"))
        for each in update.maps("alarms"):
            self._log.add(decode_alarm(each))
        self._status = printable(update.optional_text("status") or "")
        self._heard = time.monotonic()
        if not (before and snapshot) or snapshot.elapsed > before.elapsed or self._status:
            self._moved = self._heard
        self._snapshot = snapshot
        self.ended = update.flag("ended")

    def _follow(self) -> None:
        try:
            while not (self.ended or self._closed.is_set()):
                self._post({"type": "next", "contacts": bool(self._contacts)})
                update = self._expect("update")
                self._wanted.clear()
                self._apply(update)
                if "changes" not in update and not update.flag("more"):
                    self._closed.wait(_IDLE_INTERVAL / 4)
                elif not update.flag("more"):
                    self._wanted.wait(_IDLE_INTERVAL)
        except Exception as error:  # whatever it is, the picture must not go on looking live
            damaged = isinstance(error, DecodeError)
            reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
            self._status = printable(f"The plant {'sent what cannot be read' if damaged else 'is lost'}: {reason}")
            self._lost = True
        finally:
            self.ended = True
            self._outbox.put(None)
            self._channel.finish()

    def _post(self, message: Message) -> None:
        if not self.ended and (message["type"] != "jog" or self._outbox.qsize() < _MAX_WAITING):
            self._outbox.put(FrameWriter().frame(message))

    def _write(self) -> None:
        with suppress(OSError):  # the other thread finds out too
            while data := self._outbox.get():
                self._channel.send(data)
