"""Forces and faults from a viewer of a server. Its own connection can change nothing, so each order takes another."""

from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

from cnc_bridge.operator import Operator
from cnc_bridge.plant import Value
from cnc_bridge.protocol import BridgeError
from plantsim.live.controls import packable
from plantsim.live.remote import Remote
from plantsim.snapshots.codec.faults import encode_fault
from plantsim.snapshots.faults import Fault
from plantsim.snapshots.source import Forcer

_PATIENCE = 5.0  # s


class ServerForcer(Forcer):
    def __init__(self, remote: Remote, host: str, port: int, token: str | None) -> None:
        self._remote, self._address, self._token = remote, (host, port), token
        self._orders: SimpleQueue[Callable[[Operator], object]] = SimpleQueue()
        Thread(target=self._run, name="plant forces", daemon=True).start()

    def force(self, signal: str, value: Value) -> None:
        self._orders.put(lambda plant: plant.force({signal: packable(value)}))

    def release(self, signal: str | None) -> None:
        self._orders.put(lambda plant: plant.release(None if signal is None else [signal]))

    def inject(self, fault: Fault) -> None:
        self._orders.put(lambda plant: plant.inject(encode_fault(fault)))

    def clear(self, fault: Fault | None) -> None:
        self._orders.put(lambda plant: plant.clear(None if fault is None else encode_fault(fault)))

    def _run(self) -> None:
        while True:
            order = self._orders.get()
            if self._remote.ended:  # another plant may have that port by now
                return
            try:
                with Operator(*self._address, token=self._token, timeout=_PATIENCE) as plant:
                    order(plant)
            except BridgeError as error:
                unsure = error.code in ("timeout", "connection_lost")
                self._remote.notify(f"{'Not confirmed' if unsure else 'Refused'}: {error.message}")
