"""An asyncio client for a peer."""

import asyncio
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Self

from cnc_bridge.channel import RECEIVE_BYTES, connecting, plant_at, talking
from cnc_bridge.link import Welcome, accepted, frame_of, names_of, read_welcome
from cnc_bridge.plant import Value
from cnc_bridge.protocol import DEFAULT_PORT, MAX_REPLY_BYTES, MAX_WAIT, BridgeError, FrameReader, FrameWriter, Message
from cnc_bridge.reports import Pong, Report, join_request, read_forced, read_pong, read_report


class AsyncPeer:
    """As `Peer`, made by `join`. Tasks may call it at the same time: a request ends the wait of a poll before it."""

    welcome: Welcome

    def __init__(
        self, streams: tuple[asyncio.StreamReader, asyncio.StreamWriter], plant: str, timeout: float | None
    ) -> None:
        self._incoming, self._outgoing = streams
        self._plant, self._timeout = plant, timeout
        self._writer = FrameWriter()
        self._waiting: deque[asyncio.Future[Message]] = deque()
        self._poll: asyncio.Future[Message] | None = None
        self._polling = asyncio.Lock()
        self._last_word: Message | None = None
        self._receiver = asyncio.create_task(self._receive())

    @classmethod
    async def join(
        cls,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        *,
        name: str,
        inputs: Iterable[str] | None = None,
        clock: bool = False,
        subscribe: Iterable[str] | None = None,
        token: str | None = None,
        watchdog: float | None = None,
        timeout: float | None = 30.0,
    ) -> Self:
        with connecting(host, port):
            async with asyncio.timeout(timeout):
                peer = cls(await asyncio.open_connection(host, port), plant_at(host, port), timeout)
        try:
            peer.welcome = read_welcome(await peer._ask(join_request(name, inputs, clock, subscribe, token, watchdog)))
        except BaseException:
            await peer.close()
            raise
        return peer

    async def write(self, changes: Mapping[str, Value]) -> None:
        await self._ask({"type": "write", "set": dict(changes)})

    async def poll(self, wait: float = 0.0) -> Report:
        """If this is cancelled, the next call gets its report, so that no change is lost."""
        async with self._polling:
            self._poll = self._poll or self._send({"type": "poll", "wait": wait})
            reply = await self._answer(self._poll, MAX_WAIT)
            self._poll = None
        return read_report(accepted(reply))

    async def run_clock(self, run: bool = True) -> None:
        await self._ask({"type": "clock", "run": run})

    async def halt(self, release: bool = False, inputs: Iterable[str] | None = None) -> None:
        await self._ask({"type": "halt", "release": release, "inputs": names_of(inputs)})

    async def force(self, values: Mapping[str, Value]) -> dict[str, Value]:
        return read_forced(await self._ask({"type": "force", "set": dict(values)}))

    async def release(self, names: Iterable[str] | None = None) -> dict[str, Value]:
        return read_forced(await self._ask({"type": "release", "names": names_of(names)}))

    async def ping(self) -> Pong:
        return read_pong(await self._ask({"type": "ping"}))

    async def close(self) -> None:
        self._end(BridgeError("connection_lost", f"the connection to {self._plant} is closed").as_message())
        await asyncio.wait([self._receiver])

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _ask(self, request: Message) -> Message:
        return accepted(await self._answer(self._send(request), 0.0))

    def _send(self, request: Message) -> asyncio.Future[Message]:
        frame, reply = frame_of(self._writer, request), asyncio.get_running_loop().create_future()
        if self._last_word is None:
            self._waiting.append(reply)
            self._outgoing.write(frame)
        else:
            reply.set_result(self._last_word)
        return reply

    async def _answer(self, reply: asyncio.Future[Message], wait: float) -> Message:
        await asyncio.wait([reply], timeout=None if self._timeout is None else self._timeout + wait)
        if not reply.done():
            self._end(BridgeError("timeout", f"no answer from {self._plant} within {self._timeout} s").as_message())
        return reply.result()

    async def _receive(self) -> None:
        reader = FrameReader(MAX_REPLY_BYTES)
        try:
            with talking(self._plant, self._timeout):
                while data := await self._incoming.read(RECEIVE_BYTES):
                    reader.feed(data)
                    while (reply := reader.read()) is not None:
                        if not self._waiting:  # the plant speaks unasked only to say why it hangs up
                            self._end(reply | {"type": "error"})
                            return
                        self._waiting.popleft().set_result(reply)
                raise ConnectionError("it closed the connection")
        except BridgeError as error:
            self._end(error.as_message())

    def _end(self, last_word: Message) -> None:
        self._last_word = self._last_word or last_word
        self._outgoing.transport.abort()
        while self._waiting:
            self._waiting.popleft().set_result(self._last_word)
