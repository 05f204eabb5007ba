"""What the user has chosen to see. The panels and the keys change it, and the window draws it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from operator import attrgetter

from cnc_bridge.errors import InputError
from plantsim.snapshots.source import SPEEDS, Alarm, Forcer, Source
from plantsim.viewer.listing import Line, alarm_line, present_line
from plantsim.viewer.opening import aim, named_views, opening
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.panels.pace import Pace
from plantsim.viewer.stage import Stage

MOST_PLOTS = 24
_COMPOSED = 16 / 9  # the shape of picture that a scene's views are taken to be made for
_when = attrgetter("elapsed")
_NOTE_TIME = 4.0  # s
_SLACK = 1e-9  # s, for times that are sums of cycles


class ViewState:
    def __init__(self, source: Source, stage: Stage, options: ViewOptions) -> None:
        self.source, self.stage, self.layout = source, stage, source.layout
        self.snapshot = source.snapshot("contacts" in options.overlays)
        self.camera, self.appearance = opening(stage, self.snapshot, options)
        self.signals = {signal.name: signal for signal in (*self.layout.inputs, *self.layout.outputs)}
        self.inputs = frozenset(signal.name for signal in self.layout.inputs)
        self.nodes = {node.name: node for node in self.layout.nodes}
        self.aliases: dict[str, list[str]] = {}
        for alias, name in self.layout.aliases.items():
            self.aliases.setdefault(name, []).append(alias)
        self.plots = list(dict.fromkeys(self.layout.aliases.get(name, name) for name in options.plots))
        if len(self.plots) > MOST_PLOTS:
            raise InputError(f"at most {MOST_PLOTS} signals can be plotted at once")
        self.pace = Pace()
        self.tab = "Operate" if source.hand else "Scene"
        self.side_open = bool(source.hand) or not (self.layout.mill and self.layout.program)  # the cut needs the room
        self.plots_open, self.help_open = bool(self.plots), False
        self.only_forced = False  # in the table of signals
        self.fault_targets: tuple[str, ...] = ()  # for which the menu of faults is to open
        self.screenshot_wanted = self.closing = False
        self.views = named_views(self.layout)
        self.view = options.camera or next(iter(self.views), "")  # the named one that was last chosen
        self.chosen_alarm: Alarm | None = None
        self.program_open = bool(self.layout.program or self.layout.mill)
        self.held_line: Line | None = None  # that the program's panel shows in place of the present one
        self.alarm_line: Line | None = None  # the chosen alarm's
        self.note = ""  # a passing word on what was just done
        self._now = self._note_until = 0.0
        self._options = options
        self._dismissed = (-inf, 0)  # the alarms before a time, and so many at it: a long list loses its middle

    def open_in(self, size: tuple[int, int]) -> None:
        """Aim the camera again, now that the panels have left the view this many pixels."""
        self.camera = opening(self.stage, self.snapshot, replace(self._options, size=size))[0]
        if self._options.camera or not self._options.follow:
            self._widen()

    def refresh(self, now: float) -> None:
        """Take the source's newest snapshot. `now` is the wall's time."""
        self._now, before, clock = now, self.snapshot, self.source.clock
        self.snapshot = self.source.snapshot("contacts" in self.appearance.overlays)
        self.pace.note(now, self.snapshot.elapsed, self.layout.cycle / clock.speed if clock else 0.0)
        if self.source.timeline and self.snapshot.elapsed + _SLACK < self._dismissed[0]:
            self.dismiss_alarms()
        if now > self._note_until:
            self.note = ""
        if self.snapshot is not before:
            self.stage.update(self.snapshot, 0.0)  # the renderer finds the time for new cuts
            self.appearance.admit(self.snapshot.parts.keys() - before.parts.keys() - self.nodes.keys())

    @property
    def outdated(self) -> bool:
        """Whether the snapshot is only the last that is known."""
        return self.source.stale or (self.source.ended and not self.source.timeline)

    @property
    def forcer(self) -> Forcer | None:
        """What takes forces and faults. None also where an order would be lost, or come much later."""
        return None if self.outdated else self.source.forcer

    def tell(self, note: str) -> None:
        self.note, self._note_until = note, self._now + _NOTE_TIME

    def select(self, name: str | None, others: Iterable[str] = ()) -> None:
        self.appearance.selected, self.appearance.marked = name, set(others)

    def fit(self, name: str | None) -> None:
        """A node with all below it, or everything that is shown."""
        corners = self.stage.corners([name]) if name is not None else self.stage.corners(hidden=self.appearance.hidden)
        if len(corners):
            self.camera.follow(name if name == self.camera.following else None)
            self.camera.fit(corners)
        elif name is not None and self.stage.has(name):
            aim(self.camera, self.stage, name)

    def look(self, view: str) -> None:
        self.view = view
        self.camera.follow(None)
        aim(self.camera, self.stage, view, self.appearance.hidden)
        self._widen()

    def set_hidden(self, name: str, *, hidden: bool) -> None:
        if hidden:
            self.appearance.hidden.update(self.stage.subtree(name))
        else:
            self.appearance.hidden.difference_update(self.stage.subtree(name))

    def isolate(self, name: str) -> None:
        self.show_all()
        self.appearance.hidden.update(set(self.stage.names) - set(self.stage.subtree(name)))
        self.appearance.hiding = ("*",)

    def show_all(self) -> None:
        self.appearance.hidden.clear()
        self.appearance.hiding = ()

    def names_of(self, signal: str) -> str:
        """With its aliases, for a filter to search."""
        return " ".join((signal, *self.aliases.get(signal, ())))

    def toggle_plot(self, signal: str) -> None:
        if signal in self.plots:
            self.plots.remove(signal)
            self.plots_open &= bool(self.plots)
        elif len(self.plots) < MOST_PLOTS:
            self.plots.append(signal)
            self.plots_open = True
        else:
            self.tell(f"At most {MOST_PLOTS} signals can be plotted at once")

    def toggle_pause(self) -> None:
        if clock := self.source.clock:
            if again := self.source.ended:
                self.seek(0.0)
            clock.set(paused=not (again or clock.paused), speed=clock.speed)
            self.pace.restart()
            self.held_line = self.held_line if clock.paused else None

    def set_speed(self, speed: float) -> None:
        if clock := self.source.clock:
            clock.set(paused=clock.paused, speed=speed)
            self.pace.restart()

    def shift_speed(self, *, faster: bool) -> None:
        if clock := self.source.clock:
            above = min((speed for speed in SPEEDS if speed > clock.speed), default=SPEEDS[-1])
            below = max((speed for speed in SPEEDS if speed < clock.speed), default=SPEEDS[0])
            self.set_speed(above if faster else below)

    def step(self, cycles: int) -> None:
        if clock := self.source.clock:
            clock.step(cycles)
            self.refresh(self._now)

    def seek(self, elapsed: float) -> None:
        if timeline := self.source.timeline:
            timeline.seek(min(max(elapsed, 0.0), timeline.end))
            self.refresh(self._now)
            self.pace.restart()
            self.held_line = None

    def jump(self, seconds: float) -> None:
        before = self.snapshot.elapsed
        self.seek(before + seconds)
        if seconds > 0 and self.snapshot.elapsed == before:  # a gap in the recording
            self.step(1)

    def raised(self) -> int:
        """How many alarms there have been so far. A recording also knows those to come."""
        alarms = self.source.alarms()
        if self.source.timeline is None:
            return len(alarms)
        return bisect_right(alarms, self.snapshot.elapsed + _SLACK, key=_when)

    def new_alarms(self) -> Sequence[Alarm]:
        alarms, (time, count) = self.source.alarms(), self._dismissed
        return alarms[bisect_left(alarms, time, key=_when) + count : self.raised()]

    def dismiss_alarms(self) -> None:
        raised = self.source.alarms()[: self.raised()]
        time = raised[-1].elapsed if raised else -inf
        self._dismissed = time, len(raised) - bisect_left(raised, time, key=_when)

    def visit(self, alarm: Alarm) -> None:
        """Select the alarm's nodes, show its line of the program, and in a replay stop at its time."""
        if self.source.timeline and (clock := self.source.clock):
            clock.set(paused=True, speed=clock.speed)
            self.seek(alarm.elapsed)
        self.chosen_alarm = alarm
        self.held_line = self.alarm_line = self._line_of(alarm)
        self.program_open |= self.alarm_line is not None
        names = [name for name in alarm.event.nodes if self.stage.has(name)]
        self.select(names[0] if names else None, names[1:])

    def visit_next(self, *, forward: bool) -> None:
        now, alarms = self.snapshot.elapsed, self.source.alarms()
        if forward:
            beyond = alarms[bisect_right(alarms, now + _SLACK, key=_when) :][:1]
        else:
            beyond = alarms[: bisect_left(alarms, now - _SLACK, key=_when)][-1:]
        if beyond:
            self.visit(beyond[0])
        else:
            self.tell("No later alarm" if forward else "No earlier alarm")

    def _line_of(self, alarm: Alarm) -> Line | None:
        if not (self.layout.program or self.layout.mill):
            return None
        then = present_line(self.layout, self.snapshot) if self.source.timeline else alarm.line
        return alarm_line(self.layout, alarm.event, then)

    def _widen(self) -> None:
        if self.view in self.layout.views:
            self.camera.distance *= max(_COMPOSED * self.camera.size[1] / self.camera.size[0], 1.0)
