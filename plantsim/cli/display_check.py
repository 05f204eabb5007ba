"""What `plantsim check` prints of each kind of file."""

from collections import Counter
from typing import Any

from cnc_bridge.wording import counted
from plantsim.cli.console import line, short_table, table
from plantsim.cli.display_gcode import show_gcode


def show_check(found: dict[str, Any]) -> None:
    """A kind that has a command of its own is shown by that, which is imported only then."""
    match found["kind"]:
        case "modbus_map":
            from plantsim.cli.modbus_map import show_addresses

            show_addresses(found)
        case "model":
            from plantsim.cli.import_scene import show_model

            show_model(found)
        case "setup":
            from plantsim.cli.display_milling import show_setup

            show_setup(found)
        case "joint_program" | "tool_path":
            from plantsim.cli.plan import show_joint_program, show_pose_table

            (show_pose_table if found["kind"] == "tool_path" else show_joint_program)(found)
        case "scenario":
            from plantsim.cli.run_scenario import show_scenario

            show_scenario(found)
        case "gcode":
            show_gcode(found)
        case "trace":
            _show_trace(found)
        case "mesh":
            _show_mesh(found)
        case "dstv":
            _show_part(found)
        case "recording":
            _show_recording(found)
        case _:
            _show_scene(found)


def _show_mesh(found: dict[str, Any]) -> None:
    size = " x ".join(f"{extent:g}" for extent in found["extents"])
    state = "closed" if found["closed"] else "open"
    line(f"Mesh of {found['triangles']:,} triangles, {state}, {size} {found['unit'] or '(the file names no unit)'}")


def _show_trace(found: dict[str, Any]) -> None:
    gaps = f"; {found['gaps']} gaps, the longest of {found['longest_step_s']:g} s" if found["gaps"] else ""
    line(
        f"Trace of {found['rows']:,} rows over {found['duration_s']:g} s, by the column {found['time_column']!r}; "
        f"mostly {found['step_s']:g} s apart{gaps}"
    )
    rows = [
        (
            *(column[key] for key in ("name", "unit", "type")),
            *("" if column[key] is None else f"{column[key]:.7g}" for key in ("values", "min", "max")),
        )
        for column in found["columns"]
    ]
    short_table(("Column", "Unit", "Type", "Values", "Least", "Most"), rows, 60, left=3)


def _show_recording(found: dict[str, Any]) -> None:
    state = "complete" if found["complete"] and not found["gaps"] else "NOT complete"
    line(
        f"Recording of {found['scene']}: {found['elapsed_s']:.2f} s of {found['mode']}, {state}; "
        f"{len(found['signals'])} signals in {found['bytes'] / 1e6:.2f} MB, written by plantsim {found['plantsim']}"
    )
    alarms = ", ".join(f"{count} {kind}" for kind, count in found["alarms"].items()) or "none"
    verdict = {True: "ended OK", False: "FAILED", None: "has left no result"}[found["run_ok"]]
    line(f"The run {verdict}. Alarms: {alarms}. Resets: {found['resets']}")


def _show_part(found: dict[str, Any]) -> None:
    section = found["section"]
    line(
        f"DSTV piece {found['piece']}: {found['quantity']} x {found['profile']} (code {section['code']}, "
        f"{section['height']:g} x {section['width']:g} mm), {found['length']:.2f} mm long, "
        f"{counted(len(found['holes']), 'hole')}"
    )
    if found["holes"]:
        rows = (
            (
                hole["face"],
                "slot" if hole["slot"] else hole["kind"],
                *(f"{hole[key]:.2f}" for key in ("x", "y", "diameter")),
            )
            for hole in found["holes"]
        )
        table(("Face", "Kind", "x", "y", "Diameter"), rows, left=2)


def _fit_row(named: tuple[str, dict[str, Any]]) -> tuple[str, ...]:
    name, fit = named
    kinds = ", ".join(
        f"{count} {kind}{('es' if kind == 'box' else 's') * (count > 1)}" for kind, count in fit["kinds"].items()
    )
    tolerance = f"{fit['tolerance']:g}" if fit["met"] else f"missed: {fit['tolerance']:g}"
    return name, kinds, f"{fit['excess']:.2f}", f"{fit['uncovered']:.2f}", tolerance


def _show_scene(found: dict[str, Any]) -> None:
    nodes, joints = found["nodes"], Counter(joint["type"] for joint in found["joints"].values())
    line(
        f"Scene {found['name']}: {counted(len(nodes), 'node')}, "
        f"{sum(node['free'] for node in nodes.values())} of them free; "
        f"{joints['prismatic']} prismatic and {joints['revolute']} revolute joints; "
        f"lengths in {found['units']}; step {found['step'] * 1000:g} ms, cycle {found['cycle'] * 1000:g} ms"
    )
    for name, loop in found["loops"].items():
        line(
            f"Loop {name}: a {loop['type']} between {' and '.join(loop['between'])}; "
            f"its linkage has {counted(loop['freedoms'], 'freedom')}"
        )
    keys: dict[tuple[str, str], list[str]] = {}
    for name, signal in found["signals"].items():
        if "alias_of" not in signal:
            device, _, key = name.rpartition(".")
            keys.setdefault((device, signal["direction"]), []).append(key)
    devices = {**found["devices"], "plant": {"type": ""}}
    rows = (
        (name, device["type"], *(" ".join(keys.get((name, side), ())) for side in ("input", "output")))
        for name, device in devices.items()
    )
    table(("Device", "Type", "Inputs", "Outputs"), rows, left=4)
    if fits := {name: node["collision"] for name, node in nodes.items() if "collision" in node}:
        table(
            ("Fitted node", "Shapes", "Stand out, mm", "Fall short, mm", "Tolerance, mm"),
            map(_fit_row, fits.items()),
            left=2,
        )
    count = len(found["findings"])
    line(
        f"The model doctor has {counted(count, 'finding')}; see the warnings"
        if count
        else "The model doctor finds nothing"
    )
