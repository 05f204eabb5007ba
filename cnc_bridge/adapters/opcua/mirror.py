"""Keeps the nodes' values as the plant's are, and marks them bad when it cannot."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress

from cnc_bridge.adapters.opcua.alarms import Alarm, alarm_of
from cnc_bridge.adapters.opcua.cell import FORCED, GOOD, LOST
from cnc_bridge.adapters.opcua.nodes import PlantNodes
from cnc_bridge.async_peer import AsyncPeer
from cnc_bridge.plant import Value
from cnc_bridge.reports import Report

SILENCE = 2.0  # s without an answer, after which the plant counts as lost
_WAIT = 0.1  # s between two answers while nothing changes but the time
_UNWATCHED = 1.0  # s between two answers while there is no client
_SLIP = 0.1  # s by which a timestamp may be off the wall clock


class Mirror:
    def __init__(self, peer: AsyncPeer, nodes: PlantNodes, warn: Callable[[str], None]) -> None:
        self._peer, self._nodes, self._warn = peer, nodes, warn
        self.alarm_listeners: dict[Callable[[Alarm], None], None] = {}
        self.lost = True
        self.accepted: dict[str, tuple[Value, int]] = {}  # writes not yet seen applied, and the poll that they follow
        self._polls = self._clients = 0
        self._wanted, self._fresh = asyncio.Event(), asyncio.Event()
        self._forced: Mapping[str, Value] = {}
        self._lost_cycles = 0
        self._origin = self._stamp = 0.0  # on the wall clock: the plant's time 0, and the latest timestamp

    async def follow(self) -> None:
        """Ends only with the BridgeError of a lost plant."""
        while True:
            if self._clients:
                self._fresh.set()
                await self.update(_WAIT)
                continue
            self._fresh.clear()  # with nobody there, the plant is spared a report in every cycle
            self._wanted.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_UNWATCHED):
                    await self._wanted.wait()
            await self.update(0.0)

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        """Within this, the values are either live or bad."""
        self._clients += 1
        self._wanted.set()
        try:
            await self._fresh.wait()
            yield
        finally:
            self._clients -= 1

    async def update(self, wait: float) -> None:
        self._polls += 1
        overdue = asyncio.get_running_loop().call_later(SILENCE, self._check_again, self._polls)
        try:
            report = await self._peer.poll(wait)
        finally:
            overdue.cancel()
        self._take(report)

    def expect(self, changes: Mapping[str, Value]) -> None:
        self.accepted |= {name: (value, self._polls) for name, value in changes.items()}

    def lose(self) -> None:
        self.lost, self._stamp = True, max(self._stamp, time.time())
        self.accepted.clear()
        self._fresh.set()
        for cell in (*self._nodes.signals.values(), *self._nodes.facts.values()):
            cell.put(None, LOST, self._stamp)

    def _check_again(self, poll: int) -> None:
        """If it is this process that was held up, the answer is there and wants only a moment to be read."""
        asyncio.get_running_loop().call_later(0.05, self._give_up, poll)

    def _give_up(self, poll: int) -> None:
        if self._polls == poll:
            self.lose()

    def _take(self, report: Report) -> None:
        now, cells, forced = time.time(), self._nodes.signals, report.status.forced
        # Timestamps are simulated time from a fixed origin, so that a pulse of one cycle is one cycle long in them.
        if abs(self._origin + report.time - now) > _SLIP:
            self._origin = now - report.time
        # A report does not say in which cycle a force came or went: it is taken to be that of the latest change.
        flipped = self._forced.keys() ^ forced.keys()
        flips = {name: change for change in report.changes for name in flipped if name in change.values}
        for change in report.changes:
            stamp = self._next_stamp(change.time, now)
            for name, value in change.values.items():
                held = name in (forced if flips.get(name) is change else self._forced)
                cells[name].put(value, FORCED if held else GOOD, stamp)
        if not report.changes or report.changes[-1].time != report.time:
            self._next_stamp(report.time, now)
        for name in report.values if self.lost or report.lost else flipped | forced.keys():
            cells[name].put(forced.get(name, report.values[name]), FORCED if name in forced else GOOD, self._stamp)
        self._forced = forced
        self._settle(report)
        self._show_facts(report)
        self.lost = False
        for event in report.events:
            alarm = alarm_of(event, min(self._origin + event.time, now))
            for listener in self.alarm_listeners:
                listener(alarm)

    def _next_stamp(self, plant_time: float, now: float) -> float:
        """Always later than the one before, also after a reset, and under a controller that outruns the wall clock."""
        self._stamp = max(self._stamp + 2e-6, min(self._origin + plant_time, now + _SLIP))
        return self._stamp

    def _settle(self, report: Report) -> None:
        for name, (value, poll) in list(self.accepted.items()):
            if poll < self._polls and (not report.pending or report.values[name] == value):
                del self.accepted[name]

    def _show_facts(self, report: Report) -> None:
        status, cells = report.status, self._nodes.facts
        lost = report.lost if self._fresh.is_set() else 0
        if lost and not self._lost_cycles:
            self._warn(
                "the server fell behind the plant, so subscribers have missed changes: see Simulation.LostCycles"
            )
        self._lost_cycles += lost
        facts = {
            "Time": float(report.time),
            "Cycle": self._peer.welcome.cycle,
            "Overruns": status.overruns,
            "Resets": status.resets,
            "Clock": "realtime" if status.running else status.clock or "stopped",
            "Controller": status.controller or "",
            "Forced": len(status.forced),
            "Faults": len(status.faults),
            "LostCycles": self._lost_cycles,
            "LastRefusal": cells["LastRefusal"].sample.value or "",
        }
        for name, value in facts.items():
            cells[name].put(value, GOOD, self._stamp)
