"""The plant as a PLC sees it: the newest whole cycle, and never an old one."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from cnc_bridge.adapters.modbus.points import AddressMap, Point, describe
from cnc_bridge.adapters.modbus.tables import DEVICE_BUSY, DEVICE_FAILURE, ILLEGAL_VALUE, NO_RESPONSE, RefusalError
from cnc_bridge.adapters.modbus.watchdog import PlcWatchdog
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.plant import SignalInfo, Value
from cnc_bridge.protocol import BridgeError
from cnc_bridge.reports import Report

FRESH = 0.1  # s; no older report is shown
PATIENCE = 1.0  # s that a request waits for a plant that does not report

_POLL = 0.05  # s between reports while nothing changes
_SETTLING = 0.1  # s that a read waits for a write to be applied, if the plant's own clock stands
_CODES = {
    "bad_value": ILLEGAL_VALUE,
    "out_of_range": ILLEGAL_VALUE,
    "not_owner": DEVICE_FAILURE,
    "backlog": DEVICE_BUSY,
}


class Image:
    def __init__(
        self,
        peer: AsyncPeer,
        mapping: AddressMap,
        signals: Mapping[str, SignalInfo],
        watchdog: PlcWatchdog,
        warn: Callable[[str], None],
    ) -> None:
        self._peer, self._signals, self._watchdog, self._warn = peer, signals, watchdog, warn
        self._numbers = [point for point in mapping.points if point.type != "bit" and point.source == "signal"]
        self._report: Report
        self._reported = -FRESH
        self._news = asyncio.Event()
        self._lost: str | None = None
        self._has_clock = False
        self._alarms = self._resets = 0
        self._writes = self._writes_reported = self._writes_settled = 0
        self._clipped: set[Point] = set()  # those that have been warned of

    async def follow(self) -> str:
        """Keep up with the plant until it is lost, and say how."""
        try:
            while True:
                writes = self._writes
                self._take(await self._peer.poll(_POLL))
                self._writes_reported = writes
                self._wake()
        except BridgeError as error:
            self._lost = error.message
            self._wake()
            return error.message

    async def freshen(self) -> None:
        """Wait for a report that is new, and that shows the writes so far if the plant is applying them."""
        await self._reach_plant()
        if self._writes_settled < (writes := self._writes):
            await self._until(lambda: self._writes_reported >= writes, PATIENCE)
            report, cycle = self._report, self._peer.welcome.cycle
            applied = report.time + (report.pending - 0.5) * cycle
            limit = PATIENCE if report.status.running else _SETTLING
            await self._until(lambda: not self._report.pending or self._report.time > applied, limit)
            self._writes_settled = max(writes, self._writes_settled)
            await self._reach_plant()

    async def _reach_plant(self) -> None:
        fresh = await self._until(lambda: time.monotonic() < self._reported + FRESH, PATIENCE)
        if self._lost or not fresh:
            raise RefusalError(NO_RESPONSE, self._lost or f"the plant has not answered for {PATIENCE:g} s")
        if not self._has_clock:  # the plant has waited for its first PLC
            self._has_clock = True
            self._writes += 1
            with suppress(BridgeError):  # `follow` hears of that too
                await self._peer.run_clock()

    async def write(self, changes: Mapping[str, Value]) -> None:
        """Once sent, a write waits for the plant's word without limit: it could be accepted after a refusal here."""
        await self._reach_plant()
        self._writes += 1
        try:
            await self._peer.write(changes)
        except BridgeError as error:
            raise RefusalError(_CODES.get(error.code, NO_RESPONSE), error.message) from None

    def registers(self, point: Point) -> tuple[int, ...]:
        value = self._value(point)
        registers, fits = point.encode(value)
        if not fits and point not in self._clipped:
            self._clipped.add(point)
            where = f"the {point.type} at {describe(point.table, point.address)}"
            self._warn(f"{point.name!r} is {value:.9g}, which does not fit {where}; the PLC reads the type's limit")
        return registers

    def _value(self, point: Point) -> Value:
        report, status = self._report, self._report.status
        if point.source == "signal":
            return report.values[self._signals[point.name].name]
        if point.source == "forced":
            return self._signals[point.name].name in status.forced
        if point.name == "clipped":
            return sum(not each.encode(self._value(each))[1] for each in self._numbers)
        cycles = round(report.time / self._peer.welcome.cycle)
        return {
            "cycles": cycles,
            "heartbeat": cycles,
            "time": report.time,
            "forced": len(status.forced),
            "alarms": self._alarms,
            "overruns": status.overruns,
            "resets": status.resets,
            "running": status.running,
            "controller": status.controller is not None,
            "watchdog": self._watchdog.tripped,
        }[point.name]

    def _take(self, report: Report) -> None:
        if report.status.resets != self._resets:
            self._alarms, self._resets = 0, report.status.resets
        self._alarms += sum(event.time <= report.time for event in report.events)  # later ones precede the reset
        self._report, self._reported = report, time.monotonic()

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def _until(self, condition: Callable[[], bool], limit: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(limit):
                while not (self._lost or condition()):
                    await self._news.wait()
        return condition()
