"""Runs an emulated controller against a plant, through a link and nothing else."""

import time
from collections.abc import Callable

from cnc_bridge.emulator.control import Control
from cnc_bridge.emulator.link_watch import LinkWatch
from cnc_bridge.emulator.plc import Io, SequenceError
from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.link import Link, Welcome
from cnc_bridge.plant import Event, Plant
from cnc_bridge.realtime import MAX_CATCH_UP_CYCLES
from cnc_bridge.signals import by_every_name

Progress = Callable[[float, str], None]  # the share that is done, and what is going on


def check_signals(plant: Welcome | Plant, control: Control, where: str | None = None) -> None:
    """Refuse a plant that the controller cannot drive."""
    signals = by_every_name((*plant.inputs, *plant.outputs), plant.aliases)
    for name in (*control.reads, *control.writes):
        if name not in signals:
            lacking = unknown_name("signal", name, signals)
            raise InputError(f"the emulated {control.name} needs a signal that the plant lacks: {lacking}", where)
    if control.in_mm and (unit := signals[control.in_mm].unit) != "mm":
        raise InputError(f"the emulated {control.name} works in mm, and the plant in {unit}", where)


class Runner:
    def __init__(self, link: Link, realtime: bool = False, on_alarm: Callable[[Event], None] | None = None) -> None:
        """`on_alarm` is told of the controller's own alarms at once, before it brakes."""
        self._link, self._realtime, self._on_alarm = link, realtime, on_alarm
        self._io = Io(link.welcome.cycle)
        self._watch = LinkWatch(link.welcome.cycle, realtime)
        self._started = time.monotonic()
        self.time = 0.0  # the plant's
        self.alarms: list[Event] = []  # the controller's own
        self.plant_alarms: list[Event] = []

    def run(self, control: Control, should_stop: Callable[[], bool], progress: Progress | None = None) -> bool:
        """Returns whether the program ran to its end. An alarm, or `should_stop`, brings the machine to a halt."""
        io = self._io
        self._exchange()
        cnc = control.start(io)
        reported = None
        try:
            for _ in cnc.run():
                self._exchange()
                if io.link_fault:
                    raise SequenceError("link_fault", f"{io.link_fault}: the link loses cycles, or delays them")
                if (alarm := io.values["plant.alarm"]) and not self.plant_alarms:
                    cause = "an earlier one is not acknowledged, or the signal is stuck on"
                    raise SequenceError("plant_alarm", f"plant.alarm is true, and no alarm has come: {cause}")
                if (alarm and control.stops_on_alarm) or should_stop():
                    break
                if progress and reported != (reported := (cnc.steps_done, cnc.activity)):
                    progress(cnc.steps_done / cnc.steps, cnc.activity)
            else:
                self._exchange()
                return True
        except SequenceError as error:
            self._alarm(error, f"{control.name}, {cnc.activity}")
        try:
            for _ in cnc.stop():
                self._exchange()
        except SequenceError as error:
            self._alarm(error, f"{control.name}, stopping")
        return False

    def _alarm(self, error: SequenceError, source: str) -> None:
        self.alarms.append(Event(self.time, error.kind, f"{source}: {error}"))
        if self._on_alarm:
            self._on_alarm(self.alarms[-1])

    def _exchange(self) -> None:
        io, clock = self._io, None
        if self._realtime:
            clock = io.cycles * io.cycle
            self._wait_until(clock)
        changes, io.changes = io.changes, {}
        state = self._link.cycle(changes, time=clock)
        if changes:
            io.note_sent(changes)
        io.link_fault = io.link_fault or self._watch.look(state.time)
        io.stale_cycles += state.time == self.time
        io.values = state.values
        io.time = self.time = state.time
        io.cycles += 1
        if state.events:
            self.plant_alarms += state.events

    def _wait_until(self, clock: float) -> None:
        """What a late plant has skipped is not made up for, or the sequences' time limits would run out early."""
        late = time.monotonic() - self._started - clock
        if late < 0:
            time.sleep(-late)
        self._started += max(late - MAX_CATCH_UP_CYCLES * self._io.cycle, 0.0)
