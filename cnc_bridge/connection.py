"""One TCP connection to the server: framing, flow control and hanging up."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from cnc_bridge.access import is_loopback
from cnc_bridge.protocol import (
    MAX_REQUEST_BYTES,
    MAX_STRANGER_BYTES,
    MAX_WATCHER_BYTES,
    BridgeError,
    FrameReader,
    FrameWriter,
    Message,
)

_RECEIVE_BYTES = 1 << 16
_TURN = 0.002  # s of pipelined requests, before timers and other connections get theirs
_LINGER = 1.0  # s for the peer to read a last error
# A controller that reconnects at once can be here before its old connection's end has been read. Counting tries
# instead of time keeps a slow plant cycle from using the allowance up.
_HELLO_TRIES = 25
_HELLO_INTERVAL = 0.01  # s
_WATCHER_INTERVAL = 0.01  # s from one request of a watcher to the next, so that none can keep the plant busy
# A machine whose cable is pulled is given up after 5 + 5 x 2 s. One that is only in a debugger answers the probes.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 5, "TCP_KEEPALIVE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 5}


class Connection(asyncio.BufferedProtocol):
    """Reads only while it has nothing left to answer and the peer takes the answers, which bounds its memory."""

    def __init__(
        self,
        answer: Callable[[Message], Message | None],
        on_open: Callable[["Connection"], None],
        on_end: Callable[["Connection"], None],
        on_failure: Callable[[BaseException], None],
        on_refusal: Callable[["Connection", Message], None],
    ) -> None:
        self._answer = answer
        self._on_open = on_open
        self._on_end = on_end
        self._on_failure = on_failure
        self._on_refusal = on_refusal
        self._loop = asyncio.get_running_loop()
        self._received = memoryview(bytearray(_RECEIVE_BYTES))
        self._reader = FrameReader(MAX_REQUEST_BYTES)
        self._writer = FrameWriter()
        self._writable = True
        self._on_writable: Callable[[], None] | None = None
        self._throttled = False
        self._trusted = True
        self._postponed: Message | None = None  # a request to be tried again
        self._held: Callable[[], Message] | None = None  # makes the answer that is owed
        self._heard = self._loop.time()
        self._hello_tries = 0
        self._timer: asyncio.Handle | None = None
        self.host = ""  # the client's address
        self.is_local = False  # whether that is on this machine
        self.ended = False  # no more requests are answered, though the socket may linger
        self.closed: asyncio.Future[None] = self._loop.create_future()

    @property
    def silence(self) -> float:
        """Seconds since the last answer. A client that does not read gets none, and one that waits for one is heard."""
        return 0.0 if self._held else self._loop.time() - self._heard

    @property
    def stuck(self) -> bool:
        """Whether the client has left a frame unfinished, or its answers pile up."""
        return bool(self._reader.pending or self._transport.get_write_buffer_size())

    def hold(self, answer: Callable[[], Message]) -> None:
        """Owe the present request its answer, until `stop_holding` or the next request."""
        self._held = answer

    def stop_holding(self) -> None:
        answer, self._held = self._held, None
        if answer is not None and not self.ended:
            try:
                self._send(answer())
            except BaseException as error:
                self._on_failure(error)

    def put_off(self, request: Message) -> None:
        """Read no further, and bring the present request again at `resume`."""
        self._postponed = request

    def resume(self) -> None:
        if not self.ended:
            self._serve()

    def trust(self, trusted: bool) -> None:
        """A stranger's frames must be small, and its first bad one is its last."""
        self._trusted = trusted
        self._reader.limit = MAX_REQUEST_BYTES if trusted else MAX_STRANGER_BYTES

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
        self._send(error.as_message())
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
        own, other = ((transport.get_extra_info(end) or ("",))[0] for end in ("sockname", "peername"))
        self.host, self.is_local = other, bool(other) and (other == own or is_loopback(other))
        with suppress(OSError):  # the client may have gone already
            _tune(transport.get_extra_info("socket"))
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
        self.stop_holding()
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

    def _send(self, reply: Message) -> None:
        self._transport.write(self._writer.frame(reply))
        if reply["type"] == "error":
            self._on_refusal(self, reply)
        else:  # a client that sends only rubbish is as good as silent
            self._heard = self._loop.time()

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
            request, self._postponed = self._postponed, None
            try:
                request = self._reader.read() if request is None else request
            except BridgeError as error:
                self.stop_holding()
                if error.code == "frame_too_large" or not self._trusted:
                    self.hang_up(error)
                    return False
                reply: Message | None = error.as_message()
            else:
                if request is None:
                    return True
                if self._held:
                    self.stop_holding()
                reply = None if self.ended else self._answer(request)
                if self.ended or self._postponed is not None:
                    return False
                if reply and reply.get("code") == "busy" and self._hello_tries < _HELLO_TRIES:
                    self.put_off(request)
                    self._hello_tries += 1
                    self._timer = self._loop.call_later(_HELLO_INTERVAL, self._serve)
                    return False
                self._hello_tries = 0
            if reply:
                self._send(reply)
            if self._throttled:
                self._timer = self._loop.call_later(_WATCHER_INTERVAL, self._serve)
                return False
            if not self._reader.pending:
                return self._writable
            if self._loop.time() > turn_ends:
                self._timer = self._loop.call_soon(self._serve)
                return False
        return False


def _tune(connection: socket.socket) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE.items():
        if hasattr(socket, name):  # each system has its own few
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
