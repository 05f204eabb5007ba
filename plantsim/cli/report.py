"""`plantsim report`."""

import json
from argparse import Namespace
from pathlib import Path

from cnc_bridge.errors import InputError
from plantsim.cli import console
from plantsim.recording.reader import open_recording
from plantsim.report.outcome import Outcome, checked
from plantsim.report.page import stored_notes, write_report
from plantsim.report.verdict import word
from plantsim.results.folder import REPORT_NAME


def execute(arguments: Namespace) -> int:
    with open_recording(arguments.recording) as recording:
        path = recording.path.with_name(REPORT_NAME) if arguments.html is None else Path(arguments.html)
        if path.suffix.lower() not in (".html", ".htm"):  # so that a slip overwrites no recording
            raise InputError("a report's name ends in .html", path)
        warnings = [recording.notice] if recording.notice else []
        outcome = None
        try:
            outcome = checked(Outcome, result, "result", recording.path) if (result := recording.result) else None
        except InputError as error:  # its signals are still worth seeing
            warnings.append(str(error))
        for warning in warnings:
            console.warn(warning)
        try:
            verdict = word(write_report(path, outcome, stored_notes(recording), recording))
        except (ArithmeticError, ValueError) as error:  # such as NaN, which no run stores
            raise InputError(f"it holds a number that cannot be drawn: {error}", recording.path) from None
    if arguments.json:
        print(json.dumps({"ok": True, "html": str(path), "verdict": verdict, "warnings": warnings}))
    else:
        console.line(f"Wrote {path}; its verdict is {verdict}")
    return 0
