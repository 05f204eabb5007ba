"""A viewer in a process of its own. Its standard input and output are the link, so nobody else can attach."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event as Flag
from threading import Thread
from typing import Any, Self

from cnc_bridge.children import child_environment, ending
from cnc_bridge.errors import InputError, printable
from cnc_bridge.protocol import BridgeError, Message
from plantsim.live.controls import describe_controls, obey
from plantsim.live.feed import Feed
from plantsim.live.forcing import FeedForcer
from plantsim.live.framing import MessageReader, frames
from plantsim.live.pacing import Pacer
from plantsim.live.sender import Sender
from plantsim.live.stream import Stream, greeting, layout_message
from plantsim.snapshots.codec import DecodeError, Fields
from plantsim.snapshots.source import Hand

PROGRAM = ("-m", "plantsim.viewer")
RATE = 60  # updates a second
START_WITHIN = 120.0  # s
_NICENESS = 10


class ViewerProcess:
    """Entering it starts the viewer and waits for its window. Enter it on the cycle's thread, or before there is one.

    When the viewer goes, for whatever reason, the pacer is released.
    """

    def __init__(
        self, feed: Feed, arguments: Sequence[str], stop: Flag, pacer: Pacer | None = None, hand: Hand | None = None
    ) -> None:
        self._feed, self._arguments, self._stop, self._pacer, self._hand = feed, arguments, stop, pacer, hand
        self._forcer = FeedForcer(feed, pacer)
        self.gone = Flag()
        self.failure = ""  # one line, if it has ended other than by its user's wish or by `close`
        self._ready = self._closing = False
        self._last_words = b""

    @property
    def pid(self) -> int:
        return self._process.pid

    def __enter__(self) -> Self:
        feed = self._feed
        opening = [*frames(greeting(feed) | describe_controls(self._pacer, self._hand)), *frames(layout_message(feed))]
        self._process = _start(self._arguments)
        self._sender = Sender(Stream(feed), opening, self._send, RATE)
        self._complaints = Thread(target=self._read_complaints, name="viewer errors", daemon=True)
        self._listener = Thread(target=self._listen, name="viewer link", daemon=True)
        self._complaints.start()
        self._listener.start()
        try:
            self._await_window()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self) -> None:
        """Until the user closes the window, or `stop` is set."""
        self._attend_until(lambda: False)

    def close(self) -> None:
        """The viewer has nothing to save, and one that is stopped or stuck would not go if it were asked."""
        self._closing = True
        self._process.kill()
        self._listener.join()
        self._sender.join()
        for pipe in (self._process.stdin, self._process.stdout, self._process.stderr):
            if pipe:
                pipe.close()

    def _await_window(self) -> None:
        deadline = time.monotonic() + START_WITHIN
        self._attend_until(lambda: self._ready or time.monotonic() > deadline)
        if self._stop.is_set():
            self.close()
        elif self.gone.is_set() and not self._ready:
            raise InputError(self.failure or "the viewer ended before its window was open")
        elif not self._ready:
            raise InputError(f"the viewer has not opened its window within {START_WITHIN:g} s")

    def _attend_until(self, done: Callable[[], bool]) -> None:
        while not (done() or self._stop.is_set() or self.gone.wait(0.02)):
            self._feed.attend()

    def _send(self, data: bytes) -> None:
        assert self._process.stdin
        while data:
            data = data[self._process.stdin.write(data) :]

    def _listen(self) -> None:
        assert self._process.stdout
        reader = MessageReader(limit=1 << 20)
        try:
            while data := self._process.stdout.read(1 << 16):
                reader.feed(data)
                while (message := reader.read()) is not None:
                    self._act(message)
        except (BridgeError, DecodeError) as error:
            self.failure = printable(f"the viewer was closed, because it could not be understood: {error}")
            self._process.kill()
        finally:
            if self._pacer:
                self._pacer.release()
            self._sender.close()
            self._bury()
            self.gone.set()

    def _act(self, message: Message) -> None:
        fields = Fields(message, "message")
        match fields.text("type"):
            case "next":
                self._sender.ask(fields.flag("contacts"))
            case "ready":
                self._ready = True
            case "failed":
                self.failure = printable(fields.text("message"))
            case _:
                obey(fields, self._pacer, self._hand, self._forcer)

    def _bury(self) -> None:
        try:
            status = self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            status = self._process.wait()
        self._complaints.join(1)
        if status and not (self._closing or self.failure):
            said = self._last_words.decode(errors="replace").strip().splitlines()
            self.failure = printable(f"the viewer {ending(status)}" + (f": {said[-1][:300]}" if said else ""))

    def _read_complaints(self) -> None:
        assert self._process.stderr
        with suppress(OSError, ValueError):
            while data := self._process.stderr.read(1 << 16):
                self._last_words = (self._last_words + data)[-4096:]


def _start(arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
    """In a process group of its own, which the terminal's Ctrl-C does not reach, and at a lower priority."""
    apart: dict[str, Any] = {"process_group": 0}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS}
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", *PROGRAM, *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=child_environment(),
            **apart,
        )
    except OSError as error:
        raise InputError(f"cannot start the viewer: {error.strerror or error}") from None
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
    return process
