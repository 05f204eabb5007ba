"""`plantsim import`."""

import json
from argparse import Namespace
from typing import Any

from cnc_bridge.wording import counted
from plantsim.cli import console
from plantsim.importers.importing import import_scene

_KEYWORDS = (
    "force",
    "units",
    "up",
    "density",
    "collision",
    "tolerance",
    "max_shapes",
    "chord",
    "reweigh",
    "keep_forces",
)
_MOST_JOINTS = 24


def execute(arguments: Namespace) -> int:
    given = {key: value for key in _KEYWORDS if (value := getattr(arguments, key)) is not None}
    with console.waiting("Reading the file and fitting collision shapes"):
        found = import_scene(arguments.file, arguments.out, packages=dict(arguments.package), **given)
    for warning in found["warnings"]:
        console.warn(warning)
    if arguments.json:
        print(json.dumps(found))
    else:
        show_model(found)
        console.line(f"Wrote {found['scene']} and {found['meshes']}. To look at it: plantsim view {found['scene']}")
    return 0


def show_model(found: dict[str, Any]) -> None:
    size = f", {' x '.join(f'{extent:.5g}' for extent in found['extents'])} mm" if found["extents"] else ""
    counts = (("node", len(found["nodes"])), ("joint", len(found["joints"])), ("triangle", found["triangles"]))
    listed = ", ".join(counted(count, what) for what, count in counts)
    console.line(f"{found['format']} model {found['name']}: {listed}{size}, {found['mass']:,.6g} kg")
    if fits := {name: node["fit"] for name, node in found["nodes"].items() if node.get("fit")}:
        worst = max(fits, key=lambda name: fits[name]["error"])
        shapes = sum(node["collision_shapes"] for node in found["nodes"].values())
        console.line(f"Collision shapes: {shapes:,}; the largest error is {fits[worst]['error']:.2f} mm, on {worst}")
    if found["joints"]:
        rows = [_joint_row(name, joint) for name, joint in found["joints"].items()]
        console.short_table(("Node", "Joint", "Axis", "Limits", "Gravity load", "Force"), rows, _MOST_JOINTS, left=3)
    if found["assumptions"]:
        console.line("Assumed:")
        console.lines(found["assumptions"])


def _joint_row(name: str, joint: dict[str, Any]) -> tuple[str, ...]:
    unit, force = (" mm", "N") if joint["type"] == "prismatic" else ("°", "N m")
    limits = "{:.5g} to {:.5g}".format(*joint["limits"]) + unit if joint["limits"] else "none"
    drive = joint["axis"] or (f"follows {joint['follows']}" if joint["follows"] else "none")
    load, most = (f"{joint[key]:,.12g} {force}" for key in ("gravity_load", "max_force"))
    return name, joint["type"], drive, limits, load, "assumed " * joint["force_assumed"] + most
