"""`plantsim signals`: the I/O list of a scene, or of a running plant."""

import csv
import io
import json
import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from cnc_bridge import Welcome
from cnc_bridge.errors import InputError, printable, unknown_name
from cnc_bridge.protocol import VERSION
from cnc_bridge.spreadsheet import as_text, encoded
from plantsim.atomic import refuse_folder, write_whole
from plantsim.cli import warn
from plantsim.cli.served import has_address, operating, print_columns, worded

Entry = dict[str, Any]  # one signal, as `--json` has it

_UNBOUNDED = 1e9  # the limit of every number on the wire, which would only clutter the table


def execute(arguments: Namespace) -> int:
    if (arguments.scene is not None) == has_address(arguments):
        raise InputError("give one thing to list: a scene, or a running plant with --connect HOST:PORT")
    entries, warnings = _of_scene(arguments) if arguments.scene is not None else _of_plant(arguments)
    for warning in warnings:
        warn(warning)
    entries = _chosen(entries, arguments.signal, arguments.direction)
    if arguments.csv is not None:
        _write_csv(Path(arguments.csv), entries)
    if arguments.json:
        print(json.dumps({"ok": True, "signals": entries, "csv": arguments.csv, "warnings": warnings}))
    elif arguments.csv is not None:
        print(printable(f"Wrote {len(entries):,} signals to {arguments.csv}"))
    else:
        _show(entries)
    return 0


def _of_scene(arguments: Namespace) -> tuple[list[Entry], list[str]]:
    from plantsim.cli.invocation import overrides_of
    from plantsim.scene.loader import load_scene
    from plantsim.simulation import Simulation

    scene = load_scene(arguments.scene, overrides_of(arguments))
    if arguments.csv and os.path.exists(arguments.csv) and os.path.samefile(arguments.csv, scene.path):
        raise InputError("this is the scene itself", arguments.csv)
    with Simulation(scene, "kinematics") as plant:
        table = Welcome(VERSION, plant.cycle, tuple(plant.inputs), tuple(plant.outputs), plant.aliases)
        more = {name: {"start": value} for name, value in plant.values.items()}
        return _entries(table, more, plant.meanings), list(scene.warnings)


def _of_plant(arguments: Namespace) -> tuple[list[Entry], list[str]]:
    if arguments.set or arguments.plugin or arguments.seed is not None:
        raise InputError("--set, --seed and --plugin are for a scene, not for a running plant")
    with operating(arguments) as plant:
        table, values, status = plant.signals(), plant.values(), plant.ping().status
    warnings = [f"the plant has the fault {fault}" for fault in status.faults]
    more = {
        name: {
            "value": status.forced.get(name, value),
            "forced": name in status.forced,
            "owner": status.owners.get(name),
        }
        for name, value in values.items()
    }
    return _entries(table, more, {signal.name: signal.about for signal in (*table.inputs, *table.outputs)}), warnings


def _entries(table: Welcome, more: Mapping[str, Entry], meanings: Mapping[str, str]) -> list[Entry]:
    aliases: dict[str, list[str]] = {}
    for alias, name in table.aliases.items():
        aliases.setdefault(name, []).append(alias)
    return [
        {
            "name": signal.name,
            "aliases": aliases.get(signal.name, []),
            "direction": direction,
            "type": signal.type,
            "unit": signal.unit,
            "minimum": signal.minimum,
            "maximum": signal.maximum,
            **more[signal.name],
            "meaning": meanings[signal.name],
        }
        for direction, signals in (("input", table.inputs), ("output", table.outputs))
        for signal in signals
    ]


def _chosen(entries: list[Entry], patterns: Sequence[str], direction: str | None) -> list[Entry]:
    known = {name: entry["name"] for entry in entries for name in (entry["name"], *entry["aliases"])}
    wanted = set() if patterns else set(known.values())
    for pattern in patterns:
        if not (found := {signal for name, signal in known.items() if name == pattern or fnmatchcase(name, pattern)}):
            raise InputError(unknown_name("signal", pattern, known))
        wanted |= found
    if not (chosen := [each for each in entries if each["name"] in wanted and direction in (None, each["direction"])]):
        raise InputError(f"none of those signals is an {direction}")
    return chosen


def _write_csv(path: Path, entries: list[Entry]) -> None:
    refuse_folder(path)
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([entries[0], *(map(_cell, each.values()) for each in entries)])
    write_whole(path, encoded(table.getvalue()))


def _cell(content: object) -> object:
    if isinstance(content, list):
        content = " ".join(content)
    return as_text(content) if isinstance(content, str) else int(content) if isinstance(content, bool) else content


def _show(entries: list[Entry]) -> None:
    rows = [_row(entry) for entry in entries]
    used = [title for title in rows[0] if any(row[title] for row in rows)]
    print_columns([used, *([row[title] for title in used] for row in rows)])


def _row(entry: Entry) -> dict[str, str]:
    row = {
        "Signal": entry["name"],
        "Aliases": ", ".join(entry["aliases"]),
        "Direction": entry["direction"],
        "Type": entry["type"],
        "Unit": entry["unit"],
        "Range": _range(entry["minimum"], entry["maximum"]),
    }
    if "start" in entry:
        row["Start"] = worded(round(entry["start"], 6) if entry["type"] == "float" else entry["start"])
    else:
        row |= {"Value": worded(entry["value"]), "Forced": "FORCED" * entry["forced"], "Owner": entry["owner"] or ""}
    return row | {"Meaning": entry["meaning"]}


def _range(minimum: float | None, maximum: float | None) -> str:
    low, high = ("" if each is None or abs(each) >= _UNBOUNDED else f"{each:.10g}" for each in (minimum, maximum))
    return f"{low} to {high}" if low and high else f"from {low}" if low else f"up to {high}" if high else ""
