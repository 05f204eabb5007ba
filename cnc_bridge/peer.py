"""A blocking client for a peer: a party beside the controller, with inputs of its own."""

from collections.abc import Iterable, Mapping

from cnc_bridge.link import names_of, read_welcome
from cnc_bridge.operator import Operator
from cnc_bridge.plant import Value
from cnc_bridge.protocol import DEFAULT_PORT, MAX_WAIT
from cnc_bridge.reports import Report, join_request, read_report


class Peer(Operator):
    """Joins a plant. Closing stops what the peer owns.

    `inputs` are patterns for the inputs that are its own from the start. With `clock`, the plant runs in real time
    while no lockstep controller is there. After `watchdog` seconds without a request, the plant stops what it owns.
    """

    def __init__(
        self,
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
    ) -> None:
        super().__init__(host, port, timeout=timeout)
        try:
            self.welcome = read_welcome(self._ask(join_request(name, inputs, clock, subscribe, token, watchdog)))
        except BaseException:
            self.close()
            raise

    def write(self, changes: Mapping[str, Value]) -> None:
        """Set inputs at the next cycle: all of them, or none and a BridgeError."""
        self._ask({"type": "write", "set": dict(changes)})

    def poll(self, wait: float = 0.0) -> Report:
        """The state, and what has happened since the last report. Waits up to `wait` seconds for something to."""
        return read_report(self._ask({"type": "poll", "wait": wait}, MAX_WAIT if wait else 0.0))

    def run_clock(self, run: bool = True) -> None:
        """Ask for the plant's own clock, or no longer. A clock that runs stops only for a lockstep controller."""
        self._ask({"type": "clock", "run": run})

    def halt(self, release: bool = False, inputs: Iterable[str] | None = None) -> None:
        """Stop what this peer owns, or only these of its inputs. `release` also gives up those it has not declared."""
        self._ask({"type": "halt", "release": release, "inputs": names_of(inputs)})
