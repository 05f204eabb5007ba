"""Follows a run for its report. Nothing that goes wrong here may cost the result."""

from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.recording.format import parse, text
from plantsim.recording.reader import open_recording
from plantsim.report.notes import Notes
from plantsim.report.taking import take_notes
from plantsim.report.work_log import WorkLog
from plantsim.results.checks import Judgement
from plantsim.results.result import Result
from plantsim.simulation import Simulation
from plantsim.work_order import WorkOrder


class Reporter:
    def __init__(self, simulation: Simulation, order: WorkOrder, path: Path) -> None:
        self._simulation, self._order, self._path = simulation, order, path
        self._work = WorkLog(simulation)
        self._notes = Notes()
        self._failure: Exception | None = None

    def take_notes(self, result: Result, judgement: Judgement | None) -> dict[str, Any] | None:
        """Returns them as the recording keeps them."""
        try:
            self._notes = take_notes(self._simulation, self._order, result, self._work, judgement)
            stored: dict[str, Any] = parse(text(asdict(self._notes)))
        except Exception as error:
            self._failure = error
            return None
        return stored

    def write(self, result: Result, recorded: Path | None) -> str:
        """Returns why there is no report, if there is none."""
        try:
            if self._failure:
                raise self._failure
            self._write(parse(text(result.as_json())), recorded)
        except Exception as error:
            with suppress(OSError):  # an older run's
                self._path.unlink()
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            return f"there is no report: {cause}"
        return ""

    def _write(self, result: dict[str, Any], recorded: Path | None) -> None:
        from plantsim.report.outcome import Outcome, checked
        from plantsim.report.page import write_report

        with ExitStack() as exits:
            recording = None
            with suppress(InputError):  # the result has an alarm for that
                found = exits.enter_context(open_recording(recorded)) if recorded else None
                if found and found.belongs_to(result):
                    recording = found
            write_report(self._path, checked(Outcome, result, "result", None), self._notes, recording)
