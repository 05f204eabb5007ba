"""Clients' writes, on their way to the plant.

To the plant this server is one party. Among its sessions an input belongs to the first that writes it, so that when a
PLC goes its drives stop, though a panel stays connected.
"""

import asyncio
import math
import struct
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from asyncua import ua
from asyncua.server.address_space import AddressSpace

from cnc_bridge.adapters.opcua.admission import Refused
from cnc_bridge.adapters.opcua.cell import GOOD, LOST
from cnc_bridge.adapters.opcua.mirror import Mirror
from cnc_bridge.adapters.opcua.nodes import PlantNodes
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.plant import SignalInfo, Value
from cnc_bridge.protocol import BridgeError
from cnc_bridge.signals import SignalTable

_Result = TypeVar("_Result")
_Codes, _Type = ua.StatusCodes, ua.VariantType
_STATUS = {
    "not_owner": _Codes.BadLocked,
    "out_of_range": _Codes.BadOutOfRange,
    "bad_value": _Codes.BadTypeMismatch,
    "backlog": _Codes.BadResourceUnavailable,
}
_NUMBERS = range(_Type.Boolean.value, _Type.Double.value + 1)


@dataclass(eq=False)
class Writer:
    """A session, as far as its writes go."""

    label: str
    may_write: bool = False


class Writing:
    def __init__(
        self, peer: AsyncPeer, space: AddressSpace, nodes: PlantNodes, mirror: Mirror, tell: Callable[[str], None]
    ) -> None:
        self._peer, self._space, self._nodes, self._mirror, self._tell = peer, space, nodes, mirror, tell
        self._table = SignalTable(peer.welcome.inputs, (), {})
        self._holders: dict[str, Writer] = {}
        self._present: set[Writer] = set()
        self._turn = asyncio.Lock()  # so that the plant hears of things in the order in which they were decided here
        self._tasks: set[asyncio.Task[Any]] = set()

    def arrive(self, writer: Writer) -> None:
        """The plant runs for anyone who may write: a PLC can well wait for a sensor before it sets anything."""
        self._present.add(writer)
        self._start(self._settle(None))

    def leave(self, writer: Writer) -> None:
        self._present.discard(writer)
        self._start(self._settle(writer))

    def silence(self, writer: Writer) -> bool:
        """Stops what it drives. False if that is nothing."""
        if driving := writer in self._holders.values():
            self._start(self._settle(writer))
        return driving

    async def write(self, writer: Writer, requests: Sequence[ua.WriteValue]) -> list[ua.StatusCode]:
        """If the plant hangs, the client is told that the outcome is open, and can go on to read the bad values."""
        if self._mirror.lost:
            return [ua.StatusCode(LOST)] * len(requests)
        task = self._start(self._write(writer, requests))
        while not (task.done() or self._mirror.lost):
            await asyncio.wait([task], timeout=0.1)
        return [ua.StatusCode(code) for code in (task.result() if task.done() else [_Codes.BadTimeout] * len(requests))]

    async def _write(self, writer: Writer, requests: Sequence[ua.WriteValue]) -> list[int]:
        codes: list[int] = [LOST] * len(requests)
        async with self._turn:
            if self._mirror.lost:
                return codes
            batches: list[dict[str, tuple[Value, int]]] = [{}]
            for index, request in enumerate(requests):
                try:
                    name, value = self._check(writer, request)
                except (Refused, BridgeError) as refusal:
                    codes[index] = self._refuse(writer, refusal)
                    continue
                if name in batches[-1]:  # set and cleared in one request, which is a pulse
                    batches.append({})
                batches[-1][name] = (value, index)
            for batch in filter(None, batches):
                await self._send(writer, batch, codes)
        return codes

    async def _send(self, writer: Writer, batch: dict[str, tuple[Value, int]], codes: list[int]) -> None:
        """The plant takes all or nothing, while OPC UA answers for each node."""
        changes = {name: value for name, (value, _) in batch.items()}
        try:
            await self._peer.write(changes)
        except BridgeError as refusal:
            if refusal.code == "not_owner" and len(batch) > 1:
                for name, entry in batch.items():
                    await self._send(writer, {name: entry}, codes)
                return
            code = self._refuse(writer, refusal)
        else:
            code = GOOD
            self._holders |= dict.fromkeys(changes, writer)
            self._mirror.expect(changes)
        for _, index in batch.values():
            codes[index] = code

    def _check(self, writer: Writer, request: ua.WriteValue) -> tuple[str, Value]:
        signal = self._nodes.inputs.get(request.NodeId)
        if signal is None or request.AttributeId != ua.AttributeIds.Value:
            node = request.NodeId.to_string()[:250]
            if request.NodeId not in self._space:
                raise Refused(_Codes.BadNodeIdUnknown, f"there is no node {node!r}")
            raise Refused(_Codes.BadNotWritable, f"{node!r} is read-only: only the values of inputs can be written")
        if not writer.may_write:
            raise Refused(_Codes.BadUserAccessDenied, f"{signal.name!r} cannot be set by a read-only user")
        status = request.Value.StatusCode
        if request.IndexRange or (status is not None and not status.is_good()):
            raise Refused(
                _Codes.BadWriteNotSupported, f"{signal.name!r} takes a value with no index range and no bad status"
            )
        value = self._table.check_inputs({signal.name: _converted(request.Value.Value, signal)})[signal.name]
        if (holder := self._holders.get(signal.name, writer)) is not writer:
            raise Refused(_Codes.BadLocked, f"{signal.name!r} belongs to another session, {holder.label}")
        return signal.name, value

    def _refuse(self, writer: Writer, refusal: Refused | BridgeError) -> int:
        if isinstance(refusal, BridgeError):
            refusal = Refused(_STATUS.get(refusal.code, LOST), refusal.message)
        if refusal.code != LOST and not self._mirror.lost:
            self._nodes.facts["LastRefusal"].put(refusal.reason, GOOD, time.time())
            self._tell(f"refused a write from {writer.label}: {refusal.reason}")
        return int(refusal.code)

    def _start(self, work: Coroutine[None, None, _Result]) -> asyncio.Task[_Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _settle(self, stopped: Writer | None) -> None:
        with suppress(BridgeError):  # the plant is lost, which the mirror finds too
            async with self._turn:
                if names := [name for name, holder in self._holders.items() if holder is stopped]:
                    for name in names:
                        del self._holders[name]
                        self._mirror.accepted.pop(name, None)
                    await self._peer.halt(release=True, inputs=names)
                await self._peer.run_clock(any(writer.may_write for writer in self._present))


def _converted(variant: ua.Variant | None, signal: SignalInfo) -> Value:
    """Any numeric type will do, if no value is lost. What is left unconverted, the signal table refuses."""
    if variant is None or variant.is_array or variant.VariantType.value not in _NUMBERS:
        kind = "nothing" if variant is None else variant.VariantType.name + (" array" if variant.is_array else "")
        raise Refused(_Codes.BadTypeMismatch, f"{signal.name!r} takes one {signal.type}, not {kind}")
    value: Value = variant.Value
    if isinstance(value, float) and signal.type != "bool":
        if not math.isfinite(value):
            raise Refused(_Codes.BadOutOfRange, f"{signal.name!r} takes a finite number, not {value}")
        if signal.type == "int" and value.is_integer():
            return int(value)
        if variant.VariantType == _Type.Float:  # a REAL of 0.1 is a little more than a limit of 0.1
            limits = (limit for limit in (signal.minimum, signal.maximum) if limit is not None and abs(limit) < 1e38)
            return next((limit for limit in limits if struct.pack("f", limit) == struct.pack("f", value)), value)
    return value
