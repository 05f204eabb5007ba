"""Signals as a table."""

import csv
import io
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from math import ceil, inf
from os import PathLike
from pathlib import Path

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Value
from cnc_bridge.spreadsheet import as_text, encoded
from plantsim.atomic import refuse_folder, whole_file
from plantsim.recording.reader import Recording


def export_csv(
    recording: Recording,
    path: str | PathLike[str],
    signals: Sequence[str] = (),
    start: float = 0.0,
    end: float = inf,
    every: float | None = None,
) -> int:
    """Write one row for each cycle, or `every` so many seconds, and return how many.

    `signals` are names, aliases or patterns, and by default all. `start` and `end` are elapsed seconds.
    """
    path = Path(path)
    columns, cycles = _columns(recording, signals), _cycles(recording, start, end, every)
    refuse_folder(path)
    if os.path.exists(path) and path.samefile(recording.path):
        raise InputError("this is the recording itself", path)
    header = io.StringIO()
    titles = [_title(title, recording.store.signals[name].unit) for title, name in columns.items()]
    csv.writer(header, lineterminator="\n").writerow(["elapsed [s]", "time [s]", *titles, "event"])
    count = 0
    with whole_file(path) as file:
        file.write(encoded(header.getvalue()))
        for row in _rows(recording, list(columns.values()), cycles):
            file.write(row.encode())
            count += 1
    return count


def _columns(recording: Recording, wanted: Sequence[str]) -> dict[str, str]:
    """The signal under each title."""
    signals = {name: name for name in recording.store.signals}
    if not wanted:
        return signals
    known = signals | dict(recording.layout.aliases)
    columns: dict[str, str] = {}
    for pattern in wanted:
        found = [pattern] if pattern in known else [name for name in signals if fnmatchcase(name, pattern)]
        matched = {known[name] for name in found}
        found += [name for name in known if fnmatchcase(name, pattern) and known[name] not in matched]
        if not found:
            raise InputError(unknown_name("signal", pattern, known), recording.path)
        columns |= {name: known[name] for name in found}
    return columns


def _cycles(recording: Recording, start: float, end: float, every: float | None) -> range:
    pace, cycle = recording.store.pace, recording.layout.cycle
    if not 0 <= start <= end:
        raise InputError(f"the time range must run forwards from 0 or later, not from {start:g} to {end:g} s")
    if start > recording.end:
        raise InputError(f"the recording ends at {recording.end:.10g} s, before {start:g} s", recording.path)
    stride = 1
    if every is not None:
        stride = pace.at(every) if 0 < every < inf else 0
        if stride < 1 or abs(pace.seconds(stride) - every) > 1e-4 * cycle:
            raise InputError(f"rows must be a whole number of cycles of {cycle:g} s apart, not {every:g} s")
    if not (cycles := range(ceil(start / cycle - 1e-4), pace.at(min(end, recording.end)) + 1, stride)):
        raise InputError(f"no cycle ends from {start:g} to {end:g} s", recording.path)
    return cycles


def _title(name: str, unit: str) -> str:
    return as_text(f"{name} [{unit}]" if unit else name)


def _rows(recording: Recording, names: Sequence[str], cycles: range) -> Iterator[str]:
    store, cursor = recording.store, recording.cursor()
    gaps = iter([gap for gap in store.gaps if gap[1] > cycles.start])
    gap = next(gaps, None)
    cursor.go(max(cycles.start - 1, 0))
    reset_at, shown, cells = cursor.reset_at, None, ""
    texts: list[tuple[Value | None, str]] = [(None, "")] * len(names)
    for cycle in cycles:
        cursor.go(cycle)
        events = []
        while gap and gap[1] <= cycle:
            gap, events = next(gaps, None), ["after gap"]
        elapsed = store.pace.seconds(cycle)
        if cursor.cycle != cycle:
            yield f"{elapsed!r},,{',' * len(names)}gap\n"
            continue
        if (values := cursor.values()) is not shown:
            texts = [
                old if old[0] is (new := values[name]) else _cell(new) for name, old in zip(names, texts, strict=True)
            ]
            shown, cells = values, "".join([text for _, text in texts])
        if reset_at != (reset_at := cursor.reset_at):
            events.append("reset")
        if cursor.forced:
            events += [f"forced {name}" for name in sorted(cursor.forced)]
        events += [f"fault {fault}" for fault in cursor.faults]
        if cycle == cycles[-1] and cycle + cycles.step > store.lasts[-1] and recording.cut_off:
            events.append("cut off")
        yield f"{elapsed!r},{store.pace.seconds(cycle - reset_at)!r},{cells}{_events(events)}\n"


def _events(events: Sequence[str]) -> str:
    """Signals' names may have anything in them."""
    cell = as_text(" + ".join(events)) if events else ""
    return '"' + cell.replace('"', '""') + '"' if any(mark in cell for mark in ',"\r\n') else cell


def _cell(value: Value) -> tuple[Value | None, str]:
    return value, f"{value:d}," if isinstance(value, int) else f"{value!r},"
