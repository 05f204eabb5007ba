"""Connections that only watch. The server admits them and carries their bytes; what they are told is the plant's."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from cnc_bridge.connection import Connection
from cnc_bridge.fields import check_version
from cnc_bridge.protocol import BridgeError, Message

MAX_WATCHERS = 8
GIVES_WAY_AFTER = 30.0  # s without a request, when its place is needed
_FAREWELL = 2.0  # s for watchers to fetch the last state


class Watcher(Protocol):
    def ask(self, contacts: bool) -> None:
        """It is ready for the next update."""

    def close(self) -> None: ...


class Watched(Protocol):
    """What a server needs to take watchers. It is called on the plant's thread, and must not wait."""

    def open(self, call_soon: Callable[[Callable[[], None]], None]) -> None:
        """From any thread, `call_soon` has a function called on the plant's, between two cycles."""

    def admit(self, send: Callable[[bytes], None]) -> Watcher:
        """`send` takes whole frames, on a thread of the watcher's own. It waits for the peer, or raises OSError."""

    def freeze(self) -> None:
        """This is the last chance to read the plant."""

    def leave(self) -> None:
        """The server is about to close."""


class Audience:
    """The watchers of one server."""

    def __init__(self, watched: Watched, on_failure: Callable[[BaseException], None]) -> None:
        self._watched, self._on_failure = watched, on_failure
        self._loop = asyncio.get_running_loop()
        self._heard: dict[Connection, float] = {}  # when each last asked
        self._frozen = False
        watched.open(self._call_soon)

    def __contains__(self, connection: Connection) -> bool:
        return connection in self._heard

    def admit(self, connection: Connection, request: Message) -> Message | None:
        """Answers `watch` with a refusal, or leaves the answer to the plant."""
        try:
            check_version(request)
            self._make_room()
        except BridgeError as refusal:
            return refusal.as_message()
        watcher = self._watched.admit(lambda data: self._send(connection, data))
        self._heard[connection] = self._loop.time()
        connection.demote(lambda request: self._answer(connection, watcher, request))

        def forget(_: object) -> None:
            del self._heard[connection]
            watcher.close()

        connection.closed.add_done_callback(forget)
        return None

    def freeze(self) -> None:
        if not self._frozen:
            self._frozen = True
            self._watched.freeze()

    def fail(self, error: BridgeError) -> None:
        self._frozen = True
        for connection in self._heard:
            connection.hang_up(error)

    async def dismiss(self) -> None:
        self._watched.leave()
        if self._heard:
            await asyncio.wait([connection.closed for connection in self._heard], timeout=_FAREWELL)
        for connection in self._heard:
            connection.abort()

    def _make_room(self) -> None:
        present = [connection for connection in self._heard if not connection.ended]
        refusal = f"the plant takes {MAX_WATCHERS} watchers at a time"
        if len(self._heard) >= 2 * MAX_WATCHERS:  # those that linger after a last error cost something too
            raise BridgeError("too_many_watchers", refusal)
        if len(present) < MAX_WATCHERS:
            return
        quietest = min(present, key=self._heard.__getitem__)
        if self._loop.time() - self._heard[quietest] < GIVES_WAY_AFTER:
            raise BridgeError("too_many_watchers", refusal)
        quietest.hang_up(BridgeError("too_many_watchers", f"{refusal}, and this one had gone quiet"))

    def _answer(self, connection: Connection, watcher: Watcher, request: Message) -> Message | None:
        if request.get("type") != "next":
            return BridgeError("watching_only", "a watcher can change nothing, and sends only 'next'").as_message()
        self._heard[connection] = self._loop.time()
        watcher.ask(request.get("contacts") is True)
        return None

    def _call_soon(self, function: Callable[[], None]) -> None:
        def call() -> None:
            try:
                if not self._frozen:
                    function()
            except BaseException as error:
                self._on_failure(error)

        with suppress(RuntimeError):  # the loop is closed
            self._loop.call_soon_threadsafe(call)

    def _send(self, connection: Connection, data: bytes) -> None:
        taken = threading.Event()
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(connection.push, data, taken.set)
        while not taken.wait(0.25):
            if connection.ended:
                raise ConnectionError("the watcher has gone")
