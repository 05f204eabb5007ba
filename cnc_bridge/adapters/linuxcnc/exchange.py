"""The loop between HAL and the plant: one lockstep cycle for each cycle's worth of servo periods."""

import sys
import time
from collections.abc import Callable, Mapping
from typing import NoReturn

from cnc_bridge.adapters.linuxcnc.pins import RESET, Pins
from cnc_bridge.adapters.linuxcnc.sampling import Sampling
from cnc_bridge.errors import printable
from cnc_bridge.link import Link, State
from cnc_bridge.plant import Value
from cnc_bridge.protocol import BridgeError

_REFUSALS = ("bad_value", "out_of_range", "not_owner")
_SKIP_FROM = 0.2  # s behind, from which cycles with no change of any input are left out until it has caught up
_RETRY = 0.25  # s between attempts to connect

Connect = Callable[[], tuple[Link, Mapping[str, Value]]]  # with the plant's present values


def tell(text: str) -> None:
    print(f"plantsim: {printable(text)}", file=sys.stderr, flush=True)


class Exchange:
    def __init__(
        self,
        pins: Pins,
        sampling: Sampling,
        start: Mapping[str, Value],
        cycle: float,
        servo_period: float,
        max_lag: float,
    ) -> None:
        """`start` has the values that the pins were given before the HAL files were read."""
        self._pins, self._sampling = pins, sampling
        self._cycle, self._servo_period, self._max_lag = cycle, servo_period, max_lag
        self._own = set(sampling.wired) - {RESET}  # all that is ever written, so that a PLC can have the rest
        self._start = start
        self._faulted = False
        self._complaint = ""

    def run(self, connect: Connect) -> NoReturn:
        while True:
            try:
                link, present = connect()
                try:
                    self._serve(link, present)
                finally:
                    self._pins.ok.set(False)
                    self._pins.connected.set(False)
                    link.close()
            except BridgeError as error:
                self._fault(error.message)
            time.sleep(_RETRY)
            self._sampling.discard()

    def _serve(self, link: Link, present: Mapping[str, Value]) -> NoReturn:
        pins, sampling = self._pins, self._sampling
        pins.show(present)  # first, since the commands of a machine that is off follow the positions
        inputs = self._afresh()
        if self._complaint:
            tell("connected; reset the emergency stop to go on")
        self._complaint = ""
        self._step(link, inputs)
        pins.connected.set(True)
        resting = late = False
        while True:
            changes = sampling.next_cycle()
            if changes.pop(RESET, False):
                self._faulted, self._complaint = False, ""
                pins.alarm.set(False)
            lag = self._lag()
            late = lag >= self._cycle and (late or pins.catch_up.get() or lag > _SKIP_FROM + self._cycle)
            if late and resting and not changes:
                self._skip()
                continue
            self._own.update(changes)
            resting = not changes
            self._step(link, changes)

    def _afresh(self) -> dict[str, Value]:
        """Drop what is queued, and return the present values of all inputs that are LinuxCNC's."""
        self._sampling.discard()
        values = self._sampling.values
        self._own |= {name for name, value in values.items() if value != self._start.get(name, value)}
        return {name: values[name] for name in self._own}

    def _step(self, link: Link, changes: dict[str, Value]) -> None:
        pins = self._pins
        state, lag = self._send(link, changes), self._lag()
        events = state.events
        if lag > self._max_lag:  # before the pins show it, so that no switch is latched this late
            self._fault(f"the plant has fallen over {self._max_lag:g} s behind LinuxCNC")
            pins.skipped.set(pins.skipped.get() + lag)
            state = self._send(link, self._afresh())
            events += state.events
        for name in pins.too_large(state.values):
            self._fault(f"{name!r} is beyond the 32 bits of its pin")
        # A setpoint that is forced or refused differs from the command, which must show as a following error.
        commands = {name: self._sampling.values[name] for name in self._own.intersection(pins.setpoints)}
        edge = pins.show(state.values | commands)
        for event in events:
            tell(f"{event.kind} at {event.time:g} s: {event.message}")
        if events and state.values.get("plant.alarm"):
            pins.alarm.set(True)
        pins.time.set(state.time)
        pins.lag.set(lag)
        pins.worst_lag.set(max(lag, pins.worst_lag.get()))
        pins.ok.set(not self._faulted)
        pins.heartbeat.set(not pins.heartbeat.get())
        if edge:  # or a plant that is catching up would be further on by the time that LinuxCNC looks
            self._sampling.await_servo()

    def _send(self, link: Link, changes: dict[str, Value]) -> State:
        """A refused input stops the machine. The others still go, since they are what stops the plant."""
        while True:
            try:
                return link.cycle(changes)
            except BridgeError as error:
                refused = [name for name in changes if repr(name) in error.message]
                if error.code not in _REFUSALS or not refused:
                    raise
                self._fault(f"the plant refused an input: {error.message}")
                for name in refused:
                    del changes[name]

    def _lag(self) -> float:
        return self._sampling.backlog * self._servo_period

    def _skip(self) -> None:
        skipped = self._pins.skipped
        if not skipped.get():
            tell("the plant is behind; while LinuxCNC stands still, cycles are left out so that it catches up")
        skipped.set(skipped.get() + self._cycle)

    def _fault(self, cause: str) -> None:
        self._faulted = True
        self._pins.ok.set(False)
        if cause != self._complaint:
            self._complaint = cause
            tell(cause)
