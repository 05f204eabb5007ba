"""The controller's seat, and the clock that the plant runs on."""

import asyncio
import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from cnc_bridge.connection import Connection
from cnc_bridge.plant import Event
from cnc_bridge.protocol import BridgeError, Clock, Message
from cnc_bridge.realtime import Realtime
from cnc_bridge.session import Hello, Lockstep, Pace
from cnc_bridge.shared import SharedPlant
from cnc_bridge.timing import Timing
from cnc_bridge.watchdog import Notice

PATIENCE = 5.0  # s of silence after which a party gives way to one that wants its place
_EARLY = 0.001  # s; the loop's timers are late by up to this, which is a tenth of a usual cycle


@dataclass(frozen=True)
class Callbacks:
    on_connect: Callable[[Clock], None] | None = None
    on_disconnect: Callable[[], None] | None = None
    on_clock: Callable[[bool], None] | None = None
    on_watchdog: Callable[[Notice], None] | None = None
    on_notice: Callable[[str], None] | None = None
    on_cycle: Callable[[], None] | None = None


class Control:
    """Once started, the plant's own clock runs until a lockstep controller comes, so that the axes come to rest."""

    def __init__(
        self,
        plant: SharedPlant,
        watchdog: float,
        callbacks: Callbacks,
        fail: Callable[[BaseException], None],
        held: bool = False,
    ) -> None:
        self._plant, self._callbacks, self._fail = plant, callbacks, fail
        self._realtime = Realtime(plant, lambda: self._loop.time(), self._tell_of_watchdog)
        self._usual_watchdog = self._watchdog = watchdog
        self._next_tick: asyncio.TimerHandle | None = None
        self._hello: Hello | None = None
        self._has_cycled = False
        self._clock_wanted = False
        self._held = held  # the clock, until a controller's first cycle
        self._retired = False
        self.connection: Connection | None = None

    @property
    def timing(self) -> Timing:
        return self._realtime.timing

    @property
    def _loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_running_loop()

    def status(self) -> Message:
        """The keys that a report and a pong share."""
        plant, hello = self._plant, self._hello
        return {
            "running": self._next_tick is not None,
            "controller": hello and hello.name,
            "clock": hello and hello.clock,
            "peers": [party.name for party in plant.inboxes],
            "owners": plant.ownership.owners,
            "forced": dict(plant.forced),
            "faults": plant.faults,
            "overruns": self.timing.overruns,
            "resets": plant.resets,
        }

    def notices(self) -> Message:
        """The keys that a state has only while there is something to say."""
        notices: Message = {}
        if forced := self._plant.forced:
            notices["forced"] = dict(forced)
        if self._hello and self._hello.clock == "realtime":
            notices["overruns"] = self.timing.overruns
        return notices

    def terms(self) -> Message:
        """The same for a welcome."""
        terms: Message = {}
        if owners := self._plant.ownership.owners:
            terms["owners"] = owners
        if self._hello and self._hello.clock == "realtime":
            terms["watchdog"] = self._watchdog
        return terms

    def notify(self, text: str) -> None:
        """Tell the server's user."""
        if self._callbacks.on_notice is not None:
            self._callbacks.on_notice(text)

    def claim(self, names: Collection[str]) -> None:
        """The last check of each `cycle`."""
        assert self._plant.controller is not None
        self._plant.ownership.claim(self._plant.controller, names)
        self._has_cycled = True
        if self._held and self._hello:
            self._held = False
            self._run_clock(self._hello.clock == "realtime")
        if self._callbacks.on_cycle is not None:
            self._callbacks.on_cycle()
        if self._next_tick is not None and not self._plant.inboxes:  # peers may write until the last moment
            self._loop.call_soon(self._tick_ahead)

    def take(self, connection: Connection, hello: Hello) -> Pace | BridgeError:
        """A refusal is returned, so that it cannot be mistaken for what the plant or a callback raises."""
        plant = self._plant
        if any(party.name == hello.name for party in plant.inboxes):
            return BridgeError("busy", f"a peer has the name {hello.name!r} already")
        try:
            plant.ownership.check_entry(hello.name, hello.inputs, plant.controller)
        except BridgeError as refusal:
            return refusal
        if (holder := self.connection) is not None:
            silence = holder.silence
            if silence < self._patience(holder):
                quiet = f", and has paused for {silence:.0f} s" if silence > PATIENCE else ""
                return BridgeError("busy", f"another controller is connected{quiet}; the plant takes one at a time")
            text = f"the controller at {connection.host} took the plant after this one's {silence:.0f} s of silence"
            holder.hang_up(BridgeError("displaced", text))
        if self._retired:  # the plant failed as it was halted
            return BridgeError("plant_failed", "the plant has failed")
        plant.controller = plant.ownership.enter(hello.name, hello.inputs, controls=True)
        self.connection, self._hello, self._has_cycled = connection, hello, False
        if self._callbacks.on_connect is not None:
            self._callbacks.on_connect(hello.clock)
        self._watchdog = self._usual_watchdog if hello.watchdog is None else hello.watchdog
        self._realtime.welcome(self._watchdog if hello.clock == "realtime" else 0.0)
        self._run_clock(hello.clock == "realtime")
        plant.tell()
        return Lockstep(plant) if hello.clock == "lockstep" else self._realtime

    def vacate(self, plant_works: bool) -> None:
        plant, self.connection, self._hello = self._plant, None, None
        if plant_works:
            self._realtime.forget()
            plant.halt()
        if plant.controller is not None:
            plant.ownership.release(plant.controller)
            plant.controller = None
        if self._callbacks.on_disconnect is not None:
            self._callbacks.on_disconnect()
        if plant_works:
            self.want_clock(self._clock_wanted)

    def want_clock(self, wanted: bool) -> None:
        """Whether any peer asks for it."""
        self._clock_wanted = wanted
        if wanted and self._hello is None:
            self._run_clock(True)
        self._plant.tell()

    def raise_watchdog(self, event: Event) -> None:
        """A peer's silence is an alarm, or a run whose PLC hung could pass."""
        if alarm := self._plant.alarm:
            alarm(event.kind, event.message)
        self._tell_of_watchdog(Notice(event, alarm=True))

    def retire(self) -> None:
        self._retired = True
        self._cancel_tick()

    def _patience(self, holder: Connection) -> float:
        """A controller that is at work and may pause, as at a breakpoint, keeps its machine for as long as it likes."""
        assert self._hello is not None
        if self._hello.patience is not None:
            return self._hello.patience
        may_pause = self._hello.clock == "lockstep" or not self._watchdog
        return math.inf if may_pause and self._has_cycled and not holder.stuck else PATIENCE

    def _run_clock(self, run: bool) -> None:
        if self._retired or self._held or run == (self._next_tick is not None):
            return
        if self._callbacks.on_clock is not None:
            self._callbacks.on_clock(run)
        if run:
            self._realtime.start()
            self._set_timer()
        else:
            self._cancel_tick()

    def _cancel_tick(self) -> None:
        if self._next_tick is not None:
            self._next_tick.cancel()
            self._next_tick = None

    def _set_timer(self) -> None:
        deadline = self._realtime.deadline
        self._next_tick = self._loop.call_at(deadline - _EARLY, self._tick, deadline)

    def _tick(self, deadline: float, wait: bool = True) -> None:
        try:
            if deadline >= self._realtime.deadline:  # a reset moves the deadline under the timer that is already set
                if wait and (early := deadline - self._loop.time()) > 0:
                    time.sleep(early)
                self._realtime.tick()
        except BaseException as error:
            self._fail(error)
        else:
            self._set_timer()

    def _tick_ahead(self) -> None:
        """Just after an answer. That spares the plant a second waking, and leaves a dear cycle more time."""
        if self._next_tick is not None and self._realtime.may_tick_ahead:
            self._next_tick.cancel()
            self._tick(self._realtime.deadline, wait=False)

    def _tell_of_watchdog(self, notice: Notice) -> None:
        if not (notice.alarm and self._plant.alarm):  # an alarm comes to the peers with the cycle's events
            self._plant.announce(notice.event)
        if self._callbacks.on_watchdog is not None:
            self._callbacks.on_watchdog(notice)
