"""The Modbus server's process: it joins the plant, and answers PLCs until the run has ended."""

import asyncio
from contextlib import suppress
from functools import partial

from cnc_bridge.access import AllowList, require_protection
from cnc_bridge.adapters.modbus.connections import Connections
from cnc_bridge.adapters.modbus.image import Image
from cnc_bridge.adapters.modbus.requests import WRITES, answer
from cnc_bridge.adapters.modbus.settings import ModbusSettings
from cnc_bridge.adapters.modbus.tables import NO_RESPONSE, RefusalError, Tables
from cnc_bridge.adapters.modbus.watchdog import PlcWatchdog
from cnc_bridge.adapters.parent import Parent
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.listening import listen
from cnc_bridge.protocol import BridgeError

_LEEWAY = 2.0  # s
_REMEDY = "Modbus has no passwords, so name its clients with --allow, or give --insecure"


async def run(settings: ModbusSettings, parent: Parent) -> None:
    served = parent.served
    allow = AllowList(served.allow)
    protected = bool(allow) or served.insecure
    vet = partial(require_protection, protected=protected, server="the Modbus server", remedy=_REMEDY)
    listening = listen(settings.host, settings.port, vet, "Modbus")
    used = {settings.signals[point.name].name for point in settings.mapping.points if point.source == "signal"}
    tables = Tables(settings.mapping, settings.signals)  # before it joins, or a large map would count as silence
    joining = AsyncPeer.join(
        served.host,
        served.port,
        name=settings.name,
        subscribe=sorted(used),
        token=served.token,
        watchdog=settings.watchdog + _LEEWAY if settings.watchdog else None,  # in case this process hangs
        timeout=None,
    )
    async with await joining as peer, asyncio.TaskGroup() as group:
        device = _Device(settings, tables, peer, parent)
        tasks = [group.create_task(device.follow()), group.create_task(device.guard())]
        connections = Connections(device.answer, allow, parent.tell)
        await connections.start(listening)
        for warning in settings.warnings:
            parent.warn(warning)
        parent.ready("{}:{}".format(*listening.getsockname()[:2]))
        await parent.verdict()
        connections.close()
        for task in tasks:
            task.cancel()


class _Device:
    def __init__(self, settings: ModbusSettings, tables: Tables, peer: AsyncPeer, parent: Parent) -> None:
        self._peer, self._parent, self._unit = peer, parent, settings.mapping.unit
        self._watchdog = PlcWatchdog(settings.watchdog)
        self._tables = tables
        self._image = Image(peer, settings.mapping, settings.signals, self._watchdog, parent.warn)

    async def follow(self) -> None:
        cause = await self._image.follow()
        if not await self._parent.is_ending():
            self._parent.alarm("adapter", f"the Modbus server has lost the plant: {cause}")

    async def guard(self) -> None:
        while limit := self._watchdog.limit:
            host = await self._watchdog.silence()
            with suppress(BridgeError):
                await self._peer.halt()
                message = f"the Modbus client at {host} was silent for {limit:g} s, so its drives are stopped"
                self._parent.alarm("watchdog", message)

    async def answer(self, host: str, unit: int, request: bytes) -> bytes:
        function = request[0]
        try:
            if self._unit not in (None, unit):
                raise RefusalError(NO_RESPONSE, f"the mapping is for unit id {self._unit}, not {unit}")
            with self._watchdog.serving(host):
                response = await answer(request, self._tables, self._image)
        except RefusalError as refusal:
            self._parent.tell(f"exception {refusal.code} for function {function} from {host}: {refusal}")
            return bytes([function | 0x80, refusal.code])
        if function in WRITES:
            self._watchdog.wrote(host)
        return response
