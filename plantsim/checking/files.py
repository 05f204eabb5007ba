"""Reads any input file and says what it understood. Lengths are mm and masses kg.

A reader that few kinds of file need is imported for those alone.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from cnc_bridge.emulator.dstv import read_part
from cnc_bridge.errors import InputError
from plantsim.checking.kinds import kind_of
from plantsim.checking.scene import describe_scene
from plantsim.geometry.mesh import MeshData
from plantsim.geometry.mesh_file import read_mesh
from plantsim.machining.stock import MM
from plantsim.mill_order.files import find_job_file
from plantsim.modbus.map_file import read_map_file
from plantsim.recording.finding import is_recording
from plantsim.results.result import plain
from plantsim.work_order import FilePath


def check(file: FilePath, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """What `plantsim check --json` prints, for any kind of input file. Raises InputError."""
    path = Path(file)
    with suppress(InputError):  # a bundled name may as well be a scenario's
        path = find_job_file(file)
    kind = "recording" if is_recording(file) else kind_of(path)
    if kind == "scenario":
        from plantsim.scenarios.describing import describe

        return {"ok": True, "kind": kind, **describe(file, overrides)}
    if kind == "gcode":
        from plantsim.gcode_check import check_gcode

        return {"ok": True, "kind": kind, **check_gcode(path, overrides or {})}
    if kind == "model":
        from plantsim.importers.importing import describe_model

        return {"ok": True, "kind": kind, **describe_model(path, overrides or {})}
    if overrides and kind != "scene":
        raise InputError("only a scene, a scenario, a G-code program or a file to import has values to override", path)
    readers = {
        "dstv": _dstv,
        "mesh": _mesh,
        "recording": _recording,
        "modbus_map": _modbus_map,
        "trace": _trace,
        "setup": _setup,
        "joint_program": _joint_program,
        "tool_path": _tool_path,
    }
    found = describe_scene(file, overrides) if kind == "scene" else readers[kind](path)
    return {"ok": True, "kind": kind, **found}


def _dstv(path: Path) -> dict[str, Any]:
    part = read_part(path)
    return {
        "piece": part.piece,
        "profile": part.profile.name,
        "section": plain(part.profile),
        "grade": part.grade,
        "length": part.length,
        "quantity": part.quantity,
        "web_angles": list(part.web_angles),
        "flange_angles": list(part.flange_angles),
        "holes": plain(part.holes),
        "warnings": list(part.warnings),
    }


def _setup(path: Path) -> dict[str, Any]:
    from plantsim.mill_order.describing import describe_setup

    return describe_setup(path)


def _trace(path: Path) -> dict[str, Any]:
    from plantsim.traces.summary import summarise

    return summarise(path)


def _joint_program(path: Path) -> dict[str, Any]:
    from plantsim.planning.describing import describe_program

    return describe_program(path)


def _tool_path(path: Path) -> dict[str, Any]:
    from plantsim.planning.describing import describe_table

    return describe_table(path)


def _modbus_map(path: Path) -> dict[str, Any]:
    from plantsim.modbus.address_list import address_list

    read = read_map_file(path)
    unchecked = "its signals are not checked here; for that, run: plantsim modbus-map SCENE --map FILE"
    rows = plain(address_list(read.mapping, None))
    return {"unit": read.mapping.unit, "addresses": rows, "warnings": [*read.warnings, unchecked]}


def _mesh(path: Path) -> dict[str, Any]:
    mesh = read_mesh(path)
    closed = MeshData(mesh.vertices, mesh.triangles, None).enclosed is not None
    return {
        "triangles": len(mesh.triangles),
        "extents": plain((np.ptp(mesh.vertices, axis=0) * (MM if mesh.in_metres else 1)).tolist()),
        "unit": "mm" if mesh.in_metres else None,
        "closed": closed,
        "warnings": [] if closed else ["the mesh is not closed, so a scene weighs it by its convex hull"],
    }


def _recording(path: Path) -> dict[str, Any]:
    from plantsim.recording.reader import open_recording
    from plantsim.recording.summary import summarise

    with open_recording(path) as recording:
        return {"run_ok" if key == "ok" else key: value for key, value in summarise(recording).items()}
