"""One TCP connection to the server: framing, flow control and hanging up."""

import asyncio
import socket
from collections.abc import Callable
from typing import cast

from cnc_bridge.protocol import MAX_REQUEST_BYTES, MAX_WATCHER_BYTES, BridgeError, FrameReader, FrameWriter, Message

_RECEIVE_BYTES = 1 << 16
_TURN = 0.002  # s of pipelined requests, before timers and other connections get theirs
_LINGER = 1.0  # s for the peer to read a last error
# A controller that reconnects at once can be here before its old connection's end has been read. Counting tries
# instead of time keeps a slow plant cycle from using the allowance up.
_HELLO_TRIES = 25
_HELLO_INTERVAL = 0.01  # s
_WATCHER_INTERVAL = 0.01  # s from one request of a watcher to the next, so that none can keep the plant busy


class Connection(asyncio.BufferedProtocol):
    """Reads only while it has nothing left to answer and the peer takes the answers, which bounds its memory."""

    def __init__(
        self,
        answer: Callable[[Message], Message | None],
        on_open: Callable[["Connection"], None],
        on_end: Callable[["Connection"], None],
        on_failure: Callable[[BaseException], None],
    ) -> None:
        self._answer = answer
        self._on_open = on_open
        self._on_end = on_end
        self._on_failure = on_failure
        self._loop = asyncio.get_running_loop()
        self._received = memoryview(bytearray(_RECEIVE_BYTES))
        self._reader = FrameReader(MAX_REQUEST_BYTES)
        self._writer = FrameWriter()
        self._writable = True
        self._on_writable: Callable[[], None] | None = None
        self._throttled = False
        self._waiting_hello: Message | None = None
        self._hello_tries = 0
        self._timer: asyncio.Handle | None = None
        self.ended = False  # no more requests are answered, though the socket may linger
        self.closed: asyncio.Future[None] = self._loop.create_future()

    def demote(self, answer: Callable[[Message], Message | None]) -> None:
        """From now on `answer` gets the requests, which must be small and are read slowly."""
        self._answer, self._throttled = answer, True
        self._reader.limit = MAX_WATCHER_BYTES

    def push(self, frames: bytes, then: Callable[[], None]) -> None:
        """Send whole frames out of turn. `then` is called when there is room for more, and never after the end."""
        if self.ended or self._transport.is_closing():
            return
        self._transport.write(frames)
        if self._writable:
            then()
        else:
            self._on_writable = then

    def hang_up(self, error: BridgeError) -> None:
        """Send a last error. Closing with input unread would reset the connection, and the error could be lost."""
        if self.ended:
            return
        self._end()
        self._timer = self._loop.call_later(_LINGER, self._transport.abort)
        self._transport.write(self._writer.frame(error.as_message()))
        self._transport.resume_reading()
        try:
            self._transport.write_eof()
        except OSError:  # the peer has gone already
            self._transport.abort()

    def abort(self) -> None:
        self._end()
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._on_open(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._end()
        self.closed.set_result(None)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._received

    def buffer_updated(self, nbytes: int) -> None:
        if not self.ended:
            self._reader.feed(self._received[:nbytes])
            self._serve()

    def eof_received(self) -> None:
        if self.ended:
            return
        if pending := self._reader.pending:
            self.hang_up(BridgeError("truncated_frame", f"the connection ended {pending} bytes into a frame"))
        else:
            self._end()
            self._timer = self._loop.call_later(_LINGER, self._transport.abort)

    def pause_writing(self) -> None:
        self._writable = False

    def resume_writing(self) -> None:
        self._writable = True
        if then := self._on_writable:
            self._on_writable = None
            then()
        if not self.ended and self._timer is None:
            self._timer = self._loop.call_soon(self._serve)

    def _end(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if not self.ended:
            self.ended = True
            self._on_end(self)

    def _serve(self) -> None:
        self._timer = None
        try:
            wants_input = self._answer_for_a_turn()
        except BaseException as error:  # asyncio would only log it, and the plant would go on half advanced
            self._on_failure(error)
            return
        if wants_input:
            self._transport.resume_reading()
        elif not self.ended:
            self._transport.pause_reading()

    def _answer_for_a_turn(self) -> bool:
        """Return True when every whole frame has been answered."""
        turn_ends = self._loop.time() + _TURN
        while self._writable and not self._transport.is_closing():
            try:
                request = self._reader.read() if self._waiting_hello is None else self._waiting_hello
            except BridgeError as error:
                if error.code == "frame_too_large":
                    self.hang_up(error)
                    return False
                reply: Message | None = error.as_message()
            else:
                if request is None:
                    return True
                reply = self._answer(request)
                if reply and reply.get("code") == "busy" and self._hello_tries < _HELLO_TRIES:
                    self._waiting_hello = request
                    self._hello_tries += 1
                    self._timer = self._loop.call_later(_HELLO_INTERVAL, self._serve)
                    return False
                self._waiting_hello, self._hello_tries = None, 0
            if reply:
                self._transport.write(self._writer.frame(reply))
            if self._throttled:
                self._timer = self._loop.call_later(_WATCHER_INTERVAL, self._serve)
                return False
            if not self._reader.pending:
                return self._writable
            if self._loop.time() > turn_ends:
                self._timer = self._loop.call_soon(self._serve)
                return False
        return False
