"""Operation by hand. It acts on the plant only through its inputs, as a controller would."""

import math
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from cnc_bridge.errors import unknown_name
from cnc_bridge.plant import Value
from cnc_bridge.protocol import BridgeError
from cnc_bridge.signals import SignalTable
from plantsim.devices.drives.axis import Axis
from plantsim.live.jogging import Jogger
from plantsim.simulation import Simulation
from plantsim.snapshots.source import Clock, Hand

JOG_LASTS = 0.5  # s of the wall clock after the latest call
MAX_WAITING = 1000  # commands, as while the plant is paused


class Operator(Hand):
    """The calls of a `Hand` are for any one thread, and take effect in `next_inputs`, which is for the cycle's."""

    def __init__(self, simulation: Simulation, notify: Callable[[str], None], clock: Clock | None = None) -> None:
        self._simulation, self._notify, self._clock = simulation, notify, clock
        self._table = SignalTable(simulation.inputs, simulation.outputs, simulation.aliases)
        self._waiting: deque[tuple[str, Callable[[], None]]] = deque()  # what each is aimed at, and what it does
        self._held: dict[str, tuple[float, float]] = {}  # by device: the share, and until when
        self._jogging: set[str] = set()
        self._changes: dict[str, Value] = {}
        self.reset_due = False
        self._take_axes()
        self.axes = tuple(jogger.description for jogger in self._joggers.values())
        simulation.after_reset.append(self._take_axes)

    def write(self, signal: str, value: Value) -> None:
        try:
            ((name, checked),) = self._table.check_inputs({signal: value}).items()
        except BridgeError as refusal:
            self._notify(f"Refused: {refusal.message}")
        else:
            self._queue(name, partial(self._write, name, checked))
            if name in self._simulation.forced:
                self._notify(f"{name} is forced, and takes this value only when it is released")

    def jog(self, device: str, share: float) -> None:
        if self._accepts(device, share):
            self._held[device] = min(max(share, -1.0), 1.0), time.monotonic() + JOG_LASTS
            self._say_if_paused(device)

    def move(self, device: str, position: float, share: float) -> None:
        if self._accepts(device, position, share):
            self._queue(f"{device}.setpoint", partial(self._move, device, position, min(abs(share), 1.0)))

    def reset(self) -> None:
        self._waiting.clear()
        self._held.clear()
        self.reset_due = True

    def next_inputs(self) -> dict[str, Value]:
        """A second command for one signal waits for the next cycle, so that the shortest press of a button is seen."""
        self._changes, aimed_at = {}, set()
        while self._waiting:
            try:
                if self._waiting[0][0] in aimed_at:
                    break
                name, act = self._waiting.popleft()
            except IndexError:  # a reset has just come
                break
            aimed_at.add(name)
            act()
        self._jog_held()
        for jogger in self._joggers.values():
            self._changes |= jogger.plan()
        return self._changes

    def _take_axes(self) -> None:
        devices = self._simulation.rig.devices
        self._joggers = {name: Jogger(device) for name, device in devices.items() if isinstance(device, Axis)}
        self._jogging.clear()

    def _accepts(self, device: str, *numbers: object) -> bool:
        if device not in self._joggers:
            self._notify(f"Refused: {unknown_name('axis', device, self._joggers)}")
        elif not all(isinstance(number, int | float) and math.isfinite(number) for number in numbers):
            self._notify(f"Refused: {device} takes only finite numbers")
        else:
            return True
        return False

    def _queue(self, name: str, act: Callable[[], None]) -> None:
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append((name, act))
            self._say_if_paused(name)
        else:
            self._notify(f"Refused: {MAX_WAITING} commands are waiting for the next cycle")

    def _say_if_paused(self, name: str) -> None:
        if self._clock and self._clock.paused:
            self._notify(f"The plant is paused, so {name} follows only from the next cycle on")

    def _write(self, name: str, value: Value) -> None:
        device, _, signal = name.rpartition(".")
        jogger = self._joggers.get(device)
        if jogger and signal == "setpoint" and not jogger.plans_itself:
            self._move(device, value, 1.0)
            return
        if jogger and signal == "profile":
            if jogger.plans_itself and not value:  # the rest of its move would be a jump
                jogger.move(self._simulation.values[f"{device}.setpoint"], 1.0)
            if jogger.profile_after is not None:
                jogger.profile_after = bool(value)
                return
        self._changes[name] = value

    def _move(self, device: str, position: float, share: float) -> None:
        jogger = self._joggers[device]
        if self._obeys(jogger):
            low, high = jogger.limits
            if not low <= position <= high:
                self._notify(f"{device} stops at its limit of {min(max(position, low), high):.6g} {jogger.unit}")
            self._jogging.discard(device)
            jogger.move(position, share)

    def _jog_held(self) -> None:
        now = time.monotonic()
        for device, (share, until) in self._held.copy().items():
            jogger = self._joggers[device]
            if share and now < until and self._obeys(jogger):
                self._jogging.add(device)
                jogger.jog(share)
            elif device in self._jogging:
                self._jogging.remove(device)
                jogger.jog(0.0)

    def _obeys(self, jogger: Jogger) -> bool:
        if hindrance := jogger.hindrance:
            self._notify(f"Refused: {jogger.name} {hindrance}")
        return not hindrance
