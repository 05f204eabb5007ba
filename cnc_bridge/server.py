"""The TCP server that hands a plant to one controller at a time."""

import asyncio
import errno
import os
import socket
import threading
from collections.abc import Callable
from typing import Self

from cnc_bridge.connection import Connection
from cnc_bridge.errors import InputError
from cnc_bridge.plant import Plant
from cnc_bridge.protocol import DEFAULT_PORT, BridgeError, Clock, Message
from cnc_bridge.realtime import Realtime
from cnc_bridge.session import Lockstep, Pace, Session
from cnc_bridge.signals import SignalTable
from cnc_bridge.watching import Audience, Watched

MAX_CONNECTIONS = 32


class Server:
    """The plant and the callbacks are called on the event loop only. If one of them raises, the server stops."""

    def __init__(
        self,
        plant: Plant,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        on_connect: Callable[[Clock], None] | None = None,
        on_disconnect: Callable[[], None] | None = None,
        watchers: Watched | None = None,
    ) -> None:
        self.address = (host, port)
        self._watched = watchers
        self._audience: Audience | None = None
        self._plant = plant
        self._on_connect = on_connect
        self._on_disconnect = on_disconnect
        self._signals = SignalTable(plant.inputs, plant.outputs, plant.aliases)
        self._realtime = Realtime(plant, lambda: self._loop.time())
        self._next_tick: asyncio.TimerHandle | None = None
        self._listener: asyncio.Server | None = None
        self._connections: list[Connection] = []  # oldest first
        self._controller: Connection | None = None
        self._failure: BaseException | None = None
        self._retired = False
        self._stopped = asyncio.Event()

    @property
    def overruns(self) -> int:
        """Realtime cycles that ended after the next one was due, or were skipped."""
        return self._realtime.overruns

    async def start(self) -> None:
        """Listen, and set `address` to what was bound."""
        self._loop = asyncio.get_running_loop()
        listening = _listen(*self.address)
        self.address = listening.getsockname()[:2]
        if self._watched is not None:
            self._audience = Audience(self._watched, self._fail)
        self._listener = await self._loop.create_server(self._new_connection, sock=listening)

    async def wait(self) -> None:
        """Return when the server has stopped serving. `close` must still be called."""
        await self._stopped.wait()

    def stop(self) -> None:
        """Stop serving at once, and halt the plant if a controller has it."""
        self._stopped.set()
        self.retire()

    def retire(self) -> bool:
        """Let go of the plant as `stop` does, and keep only the watchers. Says whether all went well."""
        self._retired = True
        self._stop_clock()
        for connection in self._not_watching():
            connection.abort()
        if self._audience is not None:
            self._audience.freeze()
        return self._failure is None

    async def close(self) -> None:
        """Stop and free the port. If the plant or a callback failed, raise what it raised."""
        self.stop()
        if self._listener is not None:
            listener, self._listener = self._listener, None
            # asyncio takes a few turns to hand over a socket that it has accepted, and leaks it if the listener
            # closes in between.
            for _ in range(3):
                await asyncio.sleep(0)
            listener.close()
        if self._audience is not None:
            await self._audience.dismiss()
        while self._connections:
            await asyncio.wait([connection.closed for connection in self._connections])
        if self._failure is not None:
            raise self._failure

    def _new_connection(self) -> Connection:
        session = Session(self._plant, self._signals, lambda clock: self._take_control(connection, clock))

        def answer(request: Message) -> Message | None:
            if request.get("type") != "watch" or self._audience is None:
                return session.answer(request)
            if connection is self._controller:
                return BridgeError("repeated_hello", "a controller needs a second connection to watch").as_message()
            return self._audience.admit(connection, request)

        connection: Connection = Connection(answer, self._admit, self._release, self._fail)
        return connection

    def _not_watching(self) -> list[Connection]:
        return [each for each in self._connections if not each.ended and each not in (self._audience or ())]

    def _admit(self, connection: Connection) -> None:
        self._connections.append(connection)
        connection.closed.add_done_callback(lambda _: self._connections.remove(connection))
        if self._retired:
            connection.abort()
            return
        # The oldest gives way, so that silent connections cannot lock a controller out.
        waiting = [other for other in self._not_watching() if other is not self._controller]
        if len(waiting) > MAX_CONNECTIONS:
            message = f"over {MAX_CONNECTIONS} connections have not said hello, and this is the oldest"
            waiting[0].hang_up(BridgeError("too_many_connections", message))

    def _take_control(self, connection: Connection, clock: Clock) -> Pace | None:
        if self._controller is not None:
            return None
        self._controller = connection
        if self._on_connect is not None:
            self._on_connect(clock)
        if clock == "lockstep":
            self._stop_clock()
            return Lockstep(self._plant)
        self._realtime.forget()
        if self._next_tick is None:
            self._realtime.start()
            self._next_tick = self._loop.call_at(self._realtime.deadline, self._tick)
        return self._realtime

    def _release(self, connection: Connection) -> None:
        """A running clock is left to run, so that the axes come to rest."""
        if connection is not self._controller:
            return
        self._controller = None
        try:
            if self._failure is None:
                self._realtime.forget()
                self._plant.halt()
            if self._on_disconnect is not None:
                self._on_disconnect()
        except BaseException as error:
            self._fail(error)

    def _tick(self) -> None:
        try:
            # A reset moves the deadline under the timer that is already set.
            if self._next_tick is not None and self._next_tick.when() >= self._realtime.deadline:
                self._realtime.tick()
        except BaseException as error:
            self._fail(error)
        else:
            self._next_tick = self._loop.call_at(self._realtime.deadline, self._tick)

    def _stop_clock(self) -> None:
        if self._next_tick is not None:
            self._next_tick.cancel()
            self._next_tick = None

    def _fail(self, error: BaseException) -> None:
        if self._failure is None:
            self._failure = error
        cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        last_word = BridgeError("plant_failed", f"the plant has failed: {cause}")
        if self._audience is not None:
            self._audience.fail(last_word)
        if self._controller is not None:
            self._controller.hang_up(last_word)
        self.stop()


class ServerThread:
    """A context manager that runs a Server on a thread of its own. After the exit the plant is no longer touched."""

    def __init__(
        self,
        plant: Plant,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        on_connect: Callable[[Clock], None] | None = None,
        on_disconnect: Callable[[], None] | None = None,
        watchers: Watched | None = None,
    ) -> None:
        self._server = Server(plant, host, port, on_connect, on_disconnect, watchers)
        self._thread = threading.Thread(target=self._run, name="bridge", daemon=True)
        self._ended = threading.Event()

    @property
    def address(self) -> tuple[str, int]:
        return self._server.address

    @property
    def overruns(self) -> int:
        return self._server.overruns

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the server to end by itself, and tell whether it has."""
        return self._ended.wait(timeout)

    def retire(self) -> None:
        """Keep only the watchers. After this the plant is no longer touched; if it has failed, this raises."""
        retired = threading.Event()
        self._loop.call_soon_threadsafe(lambda: retired.set() if self._server.retire() else None)
        while not retired.wait(0.02):
            if self._ended.is_set():
                if self._failure is not None:
                    raise self._failure
                return

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._failure: BaseException | None = None
        self._started = threading.Event()
        self._thread.start()
        try:
            self._started.wait()
        except KeyboardInterrupt:
            self.__exit__()
            raise
        if self._ended.is_set():
            self.__exit__()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._server.stop)
        interrupt: KeyboardInterrupt | None = None
        while not self._ended.is_set():
            try:
                self._ended.wait()
            except KeyboardInterrupt as error:
                # The cycle under way gets to finish, or the caller would read a plant that is still moving. A second
                # Ctrl-C gets out of a plant that hangs.
                if interrupt is not None:
                    raise
                interrupt = error
        self._thread.join()
        self._loop.close()
        if (failure := self._failure or interrupt) is not None:
            raise failure

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._serve())
        except BaseException as error:
            self._failure = error
        finally:
            self._ended.set()
            self._started.set()

    async def _serve(self) -> None:
        await self._server.start()
        self._started.set()
        await self._server.wait()
        await self._server.close()


def _listen(host: str, port: int) -> socket.socket:
    """Bind one address, IPv4 if the host has one: with port 0, several would each get a different port."""
    refusal = f"cannot listen on {host}:{port}"
    if not 0 <= port <= 0xFFFF:
        raise InputError(f"{refusal}: a port is from 0 to 65535")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        raise InputError(f"{refusal}: {host!r} is no known host name or address") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        reasons = {
            errno.EADDRINUSE: "the port is in use; choose another, or 0 for any free one",
            errno.EADDRNOTAVAIL: "that is not an address of this machine",
        }
        code = error.errno or 0
        raise InputError(f"{refusal}: {reasons.get(code) or os.strerror(code)}") from None
