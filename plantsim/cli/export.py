"""`plantsim export`."""

import json
from argparse import Namespace
from math import inf
from pathlib import Path

from plantsim.cli import console
from plantsim.recording.export import export_csv
from plantsim.recording.reader import open_recording


def execute(arguments: Namespace) -> int:
    start, end = getattr(arguments, "from") or 0.0, inf if arguments.to is None else arguments.to
    with open_recording(arguments.recording) as recording:
        warnings = [recording.notice] if recording.notice else []
        for warning in warnings:
            console.warn(warning)
        rows = export_csv(recording, Path(arguments.csv), tuple(arguments.signal), start, end, arguments.every)
    if arguments.json:
        print(json.dumps({"ok": True, "csv": arguments.csv, "rows": rows, "warnings": warnings}))
    else:
        console.line(f"Wrote {rows:,} rows to {arguments.csv}")
    return 0
