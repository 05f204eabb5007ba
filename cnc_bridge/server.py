"""The TCP server that hands a plant to one controller at a time, and to its peers and watchers."""

import asyncio
import secrets
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from cnc_bridge.access import Access, require_protection
from cnc_bridge.control import Callbacks, Control
from cnc_bridge.gate import Gate
from cnc_bridge.listening import listen
from cnc_bridge.plant import Plant
from cnc_bridge.protocol import DEFAULT_PORT, BridgeError, Clock
from cnc_bridge.reception import MAX_CONNECTIONS, Reception
from cnc_bridge.shared import SharedPlant
from cnc_bridge.timing import Timing
from cnc_bridge.watchdog import DEFAULT_WATCHDOG, Notice
from cnc_bridge.watching import Audience, Watched

__all__ = ["MAX_CONNECTIONS", "Server", "ServerThread"]

_REMEDY = "give a token with --token-file, or the allowed clients with --allow, or waive this with --insecure"


class Server:
    """The plant and the callbacks are called on the event loop only. If one of them raises, the server stops.

    `on_connect` and `on_disconnect` tell of controllers, and `on_clock` whether the plant's own clock now runs.
    `on_cycle` is called as a controller's `cycle` is accepted, before it takes effect.
    `on_notice` gets a line for the user at each refusal, force and release, as fast as clients cause them.
    `owners` reserves inputs, by patterns, for the parties that it names. `watchdog` is for controllers that name none.
    `kept_names` are only for clients whose token is `key`. With `hold_clock`, no time passes before a controller's
    first cycle.
    """

    def __init__(
        self,
        plant: Plant,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        on_connect: Callable[[Clock], None] | None = None,
        on_disconnect: Callable[[], None] | None = None,
        watchers: Watched | None = None,
        *,
        access: Access | None = None,
        owners: Mapping[str, Iterable[str]] | None = None,
        kept_names: Iterable[str] = (),
        watchdog: float = DEFAULT_WATCHDOG,
        on_clock: Callable[[bool], None] | None = None,
        on_watchdog: Callable[[Notice], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
        on_cycle: Callable[[], None] | None = None,
        hold_clock: bool = False,
    ) -> None:
        self.address = (host, port)
        self.key = secrets.token_urlsafe(32)  # a token that always gets in from this machine
        self._access = access or Access()
        self._watched = watchers
        shared = SharedPlant(plant, owners or {})
        callbacks = Callbacks(on_connect, on_disconnect, on_clock, on_watchdog, on_notice, on_cycle)
        self._control = Control(shared, watchdog, callbacks, self._fail, hold_clock)
        self._reception = Reception(shared, self._control, Gate(self._access, self.key, kept_names), self._fail)
        self._listener: asyncio.Server | None = None
        self._failure: BaseException | None = None
        self._stopped = asyncio.Event()

    @property
    def local_address(self) -> tuple[str, int]:
        """Where a process on this machine reaches the server."""
        host, port = self.address
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port

    @property
    def overruns(self) -> int:
        """Realtime cycles that ended after the next one was due, or were skipped."""
        return self.timing.overruns

    @property
    def timing(self) -> Timing:
        return self._control.timing

    def call(self, function: Callable[[], None]) -> None:
        """Call a function that touches the plant, unless the server has let go of it."""
        try:
            if not self._reception.retired:
                function()
        except BaseException as error:
            self._fail(error)

    async def start(self) -> None:
        """Listen, and set `address` to what was bound."""
        protected = self._access.protected
        listening = listen(*self.address, lambda host: require_protection(host, protected, "the plant", _REMEDY))
        self.address = listening.getsockname()[:2]
        if self._watched is not None:
            self._reception.audience = Audience(self._watched, self._fail)
        self._listener = await asyncio.get_running_loop().create_server(self._reception.new_connection, sock=listening)

    async def wait(self) -> None:
        """Return when the server has stopped serving. `close` must still be called."""
        await self._stopped.wait()

    def stop(self) -> None:
        """Stop serving at once, and halt the plant if a controller has it."""
        self._stopped.set()
        self.retire()

    def retire(self) -> bool:
        """Let go of the plant as `stop` does, and keep only the watchers. Says whether all went well."""
        self._control.retire()
        self._reception.retire()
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
        if self._reception.audience is not None:
            await self._reception.audience.dismiss()
        while connections := self._reception.connections:
            await asyncio.wait([connection.closed for connection in connections])
        if self._failure is not None:
            raise self._failure

    def _fail(self, error: BaseException) -> None:
        if self._failure is None:
            self._failure = error
        cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        self._reception.tell_of_failure(BridgeError("plant_failed", f"the plant has failed: {cause}"))
        self.stop()


class ServerThread:
    """A context manager that runs a Server on a thread of its own. After the exit the plant is no longer touched."""

    def __init__(self, plant: Plant, *arguments: Any, **options: Any) -> None:
        """The arguments are those of a Server."""
        self._server = Server(plant, *arguments, **options)
        self.key = self._server.key
        self._thread = threading.Thread(target=self._run, name="bridge", daemon=True)
        self._ended = threading.Event()

    @property
    def address(self) -> tuple[str, int]:
        return self._server.address

    @property
    def local_address(self) -> tuple[str, int]:
        return self._server.local_address

    @property
    def overruns(self) -> int:
        return self._server.overruns

    @property
    def timing(self) -> Timing:
        return self._server.timing

    def call(self, function: Callable[[], None]) -> None:
        """Have a function called on the plant's thread, between two cycles. This does not wait for it."""
        self._loop.call_soon_threadsafe(self._server.call, function)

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
