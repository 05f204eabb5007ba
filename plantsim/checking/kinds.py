"""Tells the kind of an input file, by its name and its content."""

from contextlib import suppress
from pathlib import Path

from cnc_bridge.emulator.joints.text import is_joint_program
from cnc_bridge.errors import InputError
from cnc_bridge.textfile import decode_text, opened, read_text
from plantsim.geometry.mesh_file import MESH_SUFFIXES
from plantsim.importers.formats import is_importable
from plantsim.mill_order.files import is_setup
from plantsim.modbus.map_file import is_map_file
from plantsim.scenarios.finding import is_scenario
from plantsim.scene.document import MAX_BYTES
from plantsim.scene.files import SCENE_SUFFIXES, is_file

_DSTV_SUFFIXES = (".nc", ".nc1")
_HEAD_BYTES = 64
_TRACE_SUFFIXES = (".csv", ".tsv")


def kind_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in MESH_SUFFIXES:
        return "mesh"
    if is_importable(path):
        return "model"
    if suffix in _TRACE_SUFFIXES:
        from plantsim.planning.pose_table import is_pose_table

        return "tool_path" if is_pose_table(path) else "trace"
    if is_joint_program(path):
        return "joint_program"
    if is_setup(path):
        return "setup"
    if suffix not in SCENE_SUFFIXES and _is_gcode(path):
        return "gcode"
    if suffix in _DSTV_SUFFIXES:
        return "dstv"
    if is_scenario(path):
        return "scenario"
    if is_file(path) and is_map_file(path):
        return "modbus_map"
    if suffix in SCENE_SUFFIXES or not is_file(path):
        return "scene"
    lines = [line.strip().lower() for line in read_text(path, MAX_BYTES).content.split("\n")]
    if next((line for line in lines if line and not line.startswith("**")), "") == "st":
        return "dstv"
    if any(line.lstrip('{"').startswith("format") for line in lines):
        return "scene"
    if suffix == ".txt":
        from plantsim.traces.summary import summarise

        with suppress(InputError):
            summarise(path)
            return "trace"
    kinds = "scene (.yaml), G-code program (.ngc, .nc), DSTV file (.nc1, .nc), mesh (.stl, .obj, .glb)"
    raise InputError(f"this is no {kinds}, file to import (.urdf, .step, .xml) or recording", path)


def _is_gcode(path: Path) -> bool:
    """A bundled name, and a DSTV file that starts as nearly all do, need no G-code parser to tell."""
    if not path.suffix and not is_file(path):
        return False
    if path.suffix.lower() in _DSTV_SUFFIXES:
        with suppress(InputError), opened(path, MAX_BYTES) as file:
            if decode_text(file.read(_HEAD_BYTES), path).content.split()[:1] == ["ST"]:
                return False
    from plantsim.gcode_check import is_gcode

    return is_gcode(path)
