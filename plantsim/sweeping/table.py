"""The runs as CSV."""

import csv
import io
from typing import Any

from cnc_bridge.spreadsheet import as_text, encoded
from plantsim.sweeping.result import Sweep
from plantsim.sweeping.values import is_number, shown

_OWN = ("run", "status", "alarm_kinds", "reasons", "trace")


def as_csv(sweep: Sweep) -> bytes:
    table, measures = io.StringIO(), sweep.measures
    settings = [f"{name} (setting)" if name in _OWN else name for name in sweep.varied]
    measured = [f"{name} (measure)" if name in (*_OWN, *sweep.varied) else name for name in measures]
    rows: list[list[Any]] = [[_OWN[0], *settings, _OWN[1], *measured, *_OWN[2:]]]
    for number, run in enumerate(sweep.runs, 1):
        words = " ".join(run.alarms), " | ".join(run.reasons), run.trace
        rows.append([number, *run.settings.values(), run.status, *map(run.measures.get, measures), *words])
    csv.writer(table).writerows([_cell(value) for value in row] for row in rows)
    return encoded(table.getvalue().encode(errors="replace").decode())


def _cell(value: Any) -> Any:
    return value if value is None or is_number(value) else as_text(shown(value))
