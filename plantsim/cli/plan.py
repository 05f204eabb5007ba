"""`plantsim plan`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.atomic import refuse_folder
from plantsim.cli import console
from plantsim.cli.invocation import scene_of
from plantsim.planning.exports import SUFFIXES
from plantsim.planning.planner import plan


def execute(arguments: Namespace) -> int:
    for file in arguments.export:
        if Path(file).suffix.lower() not in SUFFIXES:
            raise InputError(f"the suffix chooses the format of an export, and is one of {', '.join(SUFFIXES)}", file)
    files = [*filter(None, [arguments.out]), *arguments.export]
    for file in files:
        refuse_folder(Path(file))
    scene, origin = scene_of(arguments), arguments.origin
    planned = plan(
        scene,
        arguments.path,
        tip=arguments.tip,
        origin=_numbers(origin, "--origin") if origin and "," in origin and origin not in scene.nodes else origin,
        orientation=arguments.orientation and _numbers(arguments.orientation, "--orientation"),
        tolerance=arguments.tolerance,
    )
    warnings = [*scene.warnings, *planned.warnings]
    for warning in warnings:
        console.warn(warning)
    files = files if planned.ok else []
    if files:
        planned.write(*files)
    found = planned.as_json() | {"written": files, "warnings": warnings}
    if arguments.json:
        print(json.dumps(found))
    elif planned.ok:
        errors = f"{planned.path_error:.3f} mm and {planned.angle_error:.3f}°"
        console.line(f"{planned.tip} keeps within {errors} of the path; the tolerance is {planned.tolerance:g} mm")
        show_joint_program(found)
        console.lines([f"Wrote {file}" for file in files], indent="")
    else:
        for each in planned.findings:
            console.line(f"{planned.path}:{each.line}: {each.kind.replace('_', ' ')}: {each.message}", "red")
        console.line("The path cannot be run, and nothing was written")
    return 0 if planned.ok else 1


def _numbers(text: str, flag: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"{flag} takes numbers with commas between them, not {text[:60]!r}") from None


def show_joint_program(found: dict[str, Any]) -> None:
    time = f"{found['duration_s']:.2f} s" + " and its waits" * bool(found["signals"])
    console.line(f"A joint program of {time}: {found['motions']:,} motions in {found['rows']:,} rows")
    keys = ("low", "high", "speed", "acceleration")
    rows = [[name, axis["unit"], *(f"{axis[key]:.2f}" for key in keys)] for name, axis in found["axes"].items()]
    console.table(["Axis", "Unit", "From", "To", "Top speed", "Top acceleration"], rows, left=2)
    _show_signals(found)


def show_pose_table(found: dict[str, Any]) -> None:
    console.line(f"A tool path of {found['poses']:,} poses in {found['rows']:,} rows")
    console.table(
        ["Column", "From", "To"], [[name, *map("{:g}".format, ends)] for name, ends in found["bounds"].items()]
    )
    _show_signals(found)


def _show_signals(found: dict[str, Any]) -> None:
    if found["signals"]:
        console.line(f"Signals: {', '.join(found['signals'])}")
