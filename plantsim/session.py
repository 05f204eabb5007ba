"""A plant with its work order, from when it is built to its result, and those who must hear of what happens to it."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cnc_bridge import Event
from cnc_bridge.errors import InputError
from cnc_bridge.timing import Timing
from cnc_bridge.wording import counted
from plantsim.devices.drives.axis import Axis
from plantsim.devices.hooks.functions import HookSource
from plantsim.engines.engine import Mode
from plantsim.results.checks import Judgement
from plantsim.results.folder import (
    OUTCOME_NAMES,
    PART_NAME,
    REPORT_NAME,
    check_inputs_spared,
    prepare_folder,
    write_folder,
)
from plantsim.results.problems import problem_counts
from plantsim.results.program import AlarmLines, with_program
from plantsim.results.result import Result, Trace, inspect
from plantsim.scene.loader import load_scene
from plantsim.scene.model import Scene
from plantsim.simulation import Simulation
from plantsim.work_order import FilePath, SetupSource, WorkOrder, read_work_order

if TYPE_CHECKING:
    from plantsim.capture.program import WatchedProgram
    from plantsim.live.feed import Feed
    from plantsim.recording.recorder import Recorder
    from plantsim.report.reporter import Reporter

MAX_WARNINGS = 1000

Warn = Callable[[str], None]


class Session:
    def __init__(
        self,
        scene: Scene | FilePath,
        job: FilePath | Sequence[FilePath],
        stock: Sequence[str | float],
        mode: Mode,
        out: FilePath | None,
        warn: Warn | None,
        hooks: HookSource | None = None,
        *,
        program: FilePath | None = None,
        setup: SetupSource | None = None,
        owner: str | None = None,
        served: bool = False,
    ) -> None:
        """A `served` plant's program only tells its set-up. `owner` is the file that names the set-up."""
        self.warnings: list[str] = []
        self._warn = warn
        self._alarms: list[Event] = []  # those that are not the plant's
        self._started: float | None = None
        self._out = None if out is None else Path(out)
        self.recording: Path | None = None
        self.recorder: Recorder | None = None
        self.timing: Timing | None = None  # of the plant's own clock, if that has run
        self.judge: Callable[[Result], Judgement] | None = None  # a scenario's; it is asked before any file is written
        self.judgement: Judgement | None = None
        self.report_later = False  # whether the caller will ask for the report, once it has shown the result
        self._reporter: Reporter | None = None
        self._feed: Feed | None = None
        scene = scene if isinstance(scene, Scene) else load_scene(scene)
        order = read_work_order(scene, job, stock, program, setup, owner)
        self.order = replace(order, program=None) if served else order
        with ExitStack() as self._exits:
            self.simulation = self._exits.enter_context(plant_for(scene, mode, self.order, hooks))
            if self._out:
                from plantsim.report import reporter

                check_inputs_spared(self._out, self.order.files)
                prepare_folder(self._out)
                self.record(self._out)
                self._reporter = reporter.Reporter(self.simulation, self.order, self._out / REPORT_NAME)
            for warning in (*scene.warnings, *self.order.warnings):
                self.warn(warning)
            if scene.amended and mode == "physics":  # parts from CAD lie in each other, which shows once they can move
                from plantsim.doctor.examination import overlaps

                for finding in overlaps(self.simulation.rig):
                    self.warn(str(finding))
            if used := self.simulation.hooks_used:
                self.warn(f"hooks take part in this run: {', '.join(used)}")
            axes = [each for each in self.simulation.rig.devices.values() if isinstance(each, Axis)]
            if ideal := [axis.name for axis in axes if axis.servo and not axis.servo.loop]:
                self.warn(f"kinematics mode ignores 'servo', so these axes have no lag or play: {', '.join(ideal)}")
            if ideal := [axis.name for axis in axes if axis.transfer and not axis.transfer.loop]:
                self.warn(f"kinematics mode ignores 'transfer', so these axes have no lag: {', '.join(ideal)}")
            self._trace = Trace(self.simulation)
            self._lines = AlarmLines(self.simulation, self.order)
            self.simulation.before_reset.append(self._note_reset)
            self._exits = self._exits.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def record(self, folder: Path) -> None:
        from plantsim.recording.format import FILE_NAME
        from plantsim.recording.recorder import Recorder

        self.recording = folder / FILE_NAME
        outdated = [folder / name for name in OUTCOME_NAMES]
        self.recorder = Recorder(self.simulation, self.recording, outdated, self._watched)
        self._exits.callback(self._abandon_recording)

    def feed(self) -> "Feed":
        """For viewers. It is made at the first call, so that a run that nobody can watch pays nothing."""
        from plantsim.live.feed import Feed

        if self._feed is None:
            self._feed = self._exits.enter_context(Feed(self.simulation, self.simulation.scene.name, self._watched))
        return self._feed

    @cached_property
    def _watched(self) -> "WatchedProgram | None":
        if self.order.program_path is None:
            return None
        from plantsim.capture.program import WatchedProgram

        return WatchedProgram(self.simulation, self.order.program_path, self.order.program)

    @property
    def alarmed(self) -> bool:
        return bool(self._alarms or self.simulation.alarms)

    def alarm(self, event: Event) -> None:
        """One that is not the plant's own. The plant must be between two cycles."""
        self._alarms.append(event)
        self.announce(event)

    def warn(self, warning: str) -> None:
        self.warnings.append(warning)
        if self._warn:
            self._warn(warning)

    def start_clock(self) -> None:
        self._started = self._started or time.perf_counter()

    def finish(self) -> Result:
        """Inspect what was made, and write the files."""
        self.start_clock()
        if self._feed:
            self._feed.freeze("Inspecting")
        if self.order.sorter:
            self._count_sorted(self.order.sorter.batch)
        if self.recorder and self.recorder.gaps:
            self.warn(f"the recording has {self.recorder.gaps} gaps, where the disk did not keep up with real time")
        for warning in self.simulation.force_warnings:
            self.warn(warning)
        if self.timing and self.timing.overruns:
            self.warn(f"{self.timing.overruns} realtime cycles were late")
        result = inspect(self.simulation, self.order, self._trace, self._alarms)
        result = with_program(result, self.simulation, self.order, self._lines)
        for warning in result.warnings:
            self.warn(warning)
        wall_s = time.perf_counter() - (self._started or 0.0)
        result = replace(result, wall_s=wall_s, warnings=tuple(self.warnings), realtime=self.timing)
        for event in result.alarms:
            if event.kind == "mass_balance":
                self.announce(event)
        if self._feed and result.milling:
            self._feed.show_part(result.milling.chart)
        self.judgement = self.judge(result) if self.judge else None
        result = self._write(result)
        if self._feed and self.judgement:
            passed = self.judgement.passed
            self._feed.end(f"The scenario has {'passed' if passed else 'FAILED'}", passed)
        elif self._feed:
            self._feed.end(f"The run has ended: {verdict(result)}", result.ok)
        if not self.report_later and (failure := self.write_report(result)):
            result = replace(result, warnings=(*result.warnings, failure))
        return result

    def write_report(self, result: Result) -> str:
        """It comes after all else, and changes no verdict. Returns the warning if it has failed."""
        failure = self._reporter.write(result, self.recording) if self._reporter else ""
        if failure:
            self.warn(failure)
        return failure

    def announce(self, event: Event) -> None:
        """To the recording and the viewers."""
        for listener in (self.recorder, self._feed):
            if listener:
                listener.note(event)

    def _write(self, result: Result) -> Result:
        """A full disk must not cost the result too. `result.json` comes last, to tell of a recording that failed."""
        if self._out and result.milling:
            result = replace(result, milling=replace(result.milling, file=str(self._out / PART_NAME)))
        notes = self._reporter.take_notes(result, self.judgement) if self._reporter else None
        if self.recorder:
            try:
                self.recorder.close(result.as_json(), notes, result.milling.chart if result.milling else None)
            except InputError as error:
                result = self._not_written(result, error)
        if self._out:
            try:
                write_folder(self._out, result, self.judgement)
            except InputError as error:
                result = self._not_written(result, error)
        return result

    def _not_written(self, result: Result, error: InputError) -> Result:
        failure = Event(result.simulated_s, "output", str(error))
        if self._feed:
            self._feed.note(failure)
        return replace(result, ok=False, alarms=(*result.alarms, failure))

    def _abandon_recording(self) -> None:
        """If it is still open, an error is on its way to the user, and that is the one to report."""
        assert self.recorder
        with suppress(InputError):
            self.recorder.close(None)

    def _note_reset(self) -> None:
        """The result covers the time since the last reset, so what that throws away must not go unsaid."""
        simulation = self.simulation
        alarms, parts = len(simulation.alarms), len(simulation.rig.workshop.workpieces)
        if (alarms or parts) and len(self.warnings) < MAX_WARNINGS:
            lost = f"{counted(alarms, 'alarm')} and {parts} {'bar or piece' if parts == 1 else 'bars or pieces'}"
            self.warn(f"a reset at {simulation.time:g} s discarded {lost}")
        self._started = time.perf_counter()

    def _count_sorted(self, batch: int) -> None:
        """By the plant's own count, whatever its controller believes. The bins have judged the boxes that they took."""
        simulation = self.simulation
        parts = simulation.parts
        arrived = sum(part.taken_by is not None for part in parts)
        left = tuple(part.name for part in parts if part.taken_by is None and part.name not in simulation.scene.nodes)
        if arrived < batch or left:
            where = f"; {len(left)} lie in the plant, {left[0]} first" if left else ""
            message = f"{arrived} of {batch} boxes have reached a bin{where}"
            self.alarm(Event(simulation.time, "unsorted", message, left[:100]))


def plant_for(scene: Scene, mode: Mode, order: WorkOrder, hooks: HookSource | None = None) -> Simulation:
    if order.mill:
        return Simulation(scene, mode, hooks=hooks, _stock=order.stock, setup=order.mill.plant)
    return Simulation(scene, mode, hooks=hooks, _stock=order.stock)


def verdict(result: Result) -> str:
    counts = (
        *problem_counts(result.alarms, result.pieces, result.missing),
        (int(bool(result.milling and result.milling.deviation and not result.milling.deviation.ok)), "wrong part"),
    )
    word = "OK" if result.ok else ", ".join(["FAILED", *(counted(n, what) for n, what in counts if n)])
    struck = sum(fault.start is not None for fault in result.faults)
    return f"{word}, with {counted(struck, 'fault')}" if struck else word
