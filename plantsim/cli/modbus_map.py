"""`plantsim modbus-map`."""

import json
import os
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.atomic import refuse_folder, write_whole
from plantsim.cli import console
from plantsim.cli.invocation import scene_of
from plantsim.cli.served import print_columns
from plantsim.modbus.adapter import address_map
from plantsim.modbus.address_list import address_list, as_csv, as_map_file
from plantsim.simulation import Simulation


def execute(arguments: Namespace) -> int:
    _check_targets(arguments)
    with Simulation(scene_of(arguments), "kinematics") as simulation:
        mapping, warnings = address_map(simulation, arguments.map)
        rows, warnings = address_list(mapping, simulation), (*simulation.scene.warnings, *warnings)
    for warning in warnings:
        console.warn(warning)
    if arguments.csv is not None:
        write_whole(Path(arguments.csv), as_csv(rows))
    if arguments.yaml is not None:
        write_whole(Path(arguments.yaml), as_map_file(mapping).encode())
    found = {"ok": True, "unit": mapping.unit, "addresses": [asdict(row) for row in rows], "warnings": warnings}
    if arguments.json:
        print(json.dumps(found))
    elif files := [file for file in (arguments.csv, arguments.yaml) if file]:
        console.line(f"Wrote {len(rows):,} entries to {' and '.join(files)}")
    else:
        show_addresses(found)
    return 0


def show_addresses(found: dict[str, Any]) -> None:
    """As plain lines, which stay whole for `grep`."""
    lines: list[Sequence[str]] = [("Table", "Address", "Number", "Name", "Type", "Access", "Unit", "Coding")]
    for row in found["addresses"]:
        bit = "" if row["bit"] is None else f".{row['bit']}"
        coding = [
            f"{key} {row[key]:g}" for key, plain in (("scale", 1), ("offset", 0)) if row[key] not in (None, plain)
        ]
        places = (f"{row['address']}{bit}", f"{row['number']}{bit}")
        facts = (row[key] for key in ("name", "type", "access", "unit"))
        lines.append((row["table"], *places, *facts, ", ".join(filter(None, (*coding, row["order"])))))
    print_columns(lines)
    print("The server answers to", "any unit id." if found["unit"] is None else f"unit id {found['unit']}.")


def _check_targets(arguments: Namespace) -> None:
    taken = {os.path.realpath(file): what for what in ("scene", "map") if (file := getattr(arguments, what))}
    for flag in ("csv", "yaml"):
        if (file := getattr(arguments, flag)) is None:
            continue
        refuse_folder(Path(file))
        if (what := taken.setdefault(os.path.realpath(file), flag)) != flag:
            raise InputError(f"--{flag} would replace the {what} file", file)
    if arguments.yaml and os.path.lexists(arguments.yaml):
        raise InputError(
            "this file exists, and may have been edited; remove it, or choose another name", arguments.yaml
        )
