"""`plantsim.analyze`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from math import inf
from os import PathLike
from pathlib import Path

from cnc_bridge.errors import InputError
from cnc_bridge.wording import first_few
from plantsim.analysis import motion as motions
from plantsim.analysis.control.outcome import AxisStudy
from plantsim.analysis.control.study import NEEDS_EXTRA, study_loops
from plantsim.analysis.machine import Machine
from plantsim.analysis.outcome import Analysis, Duty, Finding, Pose, figure
from plantsim.analysis.pose import at_pose, structure_of
from plantsim.analysis.sizing import along
from plantsim.analysis.table_motion import tabled
from plantsim.capture.recipe import Recipe, read_recipe
from plantsim.dynamics import Load, Payload
from plantsim.engines.engine import Mode
from plantsim.geometry.transform import Array
from plantsim.recording.finding import is_recording
from plantsim.recording.reader import Recording, open_recording
from plantsim.results.folder import prepare_folder
from plantsim.scene.loader import load_scene
from plantsim.scene.model import Scene
from plantsim.snapshots.codec import DecodeError
from plantsim.traces.trace import Trace
from plantsim.work_order import FilePath, SetupSource

_LONGEST_WINDOW = 10.0  # s
_MOST_NAMED = 6


def analyze(
    scene: Scene | FilePath,
    *,
    at: Mapping[str, float] | None = None,
    speeds: Mapping[str, float] | None = None,
    payloads: Sequence[Payload] = (),
    loads: Sequence[Load] = (),
    point_masses: bool = False,
    motion: FilePath | None = None,
    program: FilePath | None = None,
    job: FilePath | Sequence[FilePath] = (),
    stock: Sequence[str | float] = (),
    setup: SetupSource | None = None,
    duration: float | None = None,
    mode: Mode | None = None,
    start: float = 0.0,
    end: float = inf,
    smooth: float | None = None,
    axis: str | None = None,
    measure: bool = True,
    out: FilePath | None = None,
    _trace: Trace | None = None,
) -> Analysis:
    """A scene's equations of motion, what they ask of its drives, and its control loops. Raises InputError.

    `at` and `speeds` are in the scene's units and degrees; `payloads` and `loads` are SI. The `motion` is a recording
    or a CSV file; or else the keywords of `run` make one. A recording can also stand for the scene.
    """
    if not isinstance(scene, Scene):
        motion = scene if is_recording(scene) and motion is None else motion
        scene = recorded_scene(scene) if is_recording(scene) else load_scene(scene)
    runs = program is not None or bool(job) or duration is not None
    _check(motion is not None, runs, bool(mode or stock or setup), (start, end), smooth)
    folder = None if out is None else Path(out)
    if folder:
        prepare_folder(folder)
    said = dict.fromkeys(scene.warnings)
    warn = said.setdefault
    machine = Machine(scene, payloads, loads, point_masses)
    q = machine.row(at or {}, machine.mechanism.start, "position")
    pose, findings = at_pose(machine, q, machine.row(speeds or {}, 0 * q, "speed"))
    duty: Duty | None = None
    series: dict[str, Array] = {}
    if motion is not None or runs:
        if not machine.coordinates:
            raise InputError("this scene has no joint that a motion could move", scene.path)
        if motion is None:
            order = {"program": program, "job": job, "stock": stock, "setup": setup, "duration": duration}
            span = start, min(end, duration or inf)  # the stop that follows a cut is not the machine's own motion
            samples = motions.simulated(machine, order | {"mode": mode or "kinematics"}, span, warn)
        else:
            samples = _read(machine, motion, _trace, (start, end), warn)
        duty, series, found = along(machine, samples, smooth, warn)
        sized = set() if at or speeds else {each.name for each in duty.axes}  # they may never pass the start pose
        findings = [each for each in findings if each.name not in sized] + found
    control = _loops(machine, axis, folder, measure, warn) if axis is not None or not duty else {}
    findings += [_unstable(each) for each in control.values() if not each.stable]
    for warning in (
        *_doubts(machine, None if duty else pose),
        *(w for each in control.values() for w in each.warnings),
    ):
        warn(warning)
    left_out = tuple(_left_out(machine, bool(duty), bool(control) and bool(at or payloads or loads or point_masses)))
    result = Analysis(
        scene.name, structure_of(machine), pose, duty, control, tuple(findings), left_out, tuple(said), series
    )
    if folder:
        from plantsim.analysis.files import write_files

        result = replace(result, files=write_files(folder, result, machine, None if motion is None else Path(motion)))
    return result


def recorded_scene(path: FilePath, overrides: Mapping[str, object] | None = None) -> Scene:
    with open_recording(path) as recording:
        if recipe := _recipe(recording):
            return recipe.scene(None, overrides)
    raise InputError("this recording does not hold its scene; name that, and give the recording with --motion", path)


def _recipe(recording: Recording) -> Recipe | None:
    try:
        return None if (origin := recording.origin()) is None else read_recipe(origin)
    except DecodeError as error:
        raise InputError(f"its scene cannot be read: {error}", recording.path) from None


def _check(given: bool, runs: bool, of_run: bool, span: motions.Span, smooth: float | None) -> None:
    if given and runs:
        raise InputError("give one motion: a recording or a table, or else --program, --job or --duration")
    if of_run and not runs:
        raise InputError("--mode, --stock and --setup need --program, --job or --duration")
    if (span != (0, inf) or smooth is not None) and not (given or runs):
        raise InputError("--from, --to and --smooth need a motion")
    if not 0 <= span[0] < span[1]:
        raise InputError("--from must be 0 or more, and before --to")
    if smooth is not None and not 0 <= smooth <= _LONGEST_WINDOW:
        raise InputError(f"--smooth must be from 0 to {_LONGEST_WINDOW:g} s")


def _read(
    machine: Machine, path: str | PathLike[str], trace: Trace | None, span: motions.Span, warn: motions.Warn
) -> motions.Motion:
    if not is_recording(path):
        return tabled(machine, trace or Trace(Path(path)), span, warn)
    with open_recording(path) as recording:
        motion, recipe, sources = (
            motions.recorded(machine, recording, span, warn),
            _recipe(recording),
            machine.scene.sources,
        )
    same_files = recipe and set(recipe.sources.files.values()) == set(sources.files.values())
    if not (recipe and same_files and dict(recipe.overrides) == dict(sources.overrides)):
        warn("the recording was made with another scene or other settings; the solver takes this scene's")
    return motion


def _loops(
    machine: Machine, axis: str | None, out: Path | None, measure: bool, warn: motions.Warn
) -> dict[str, AxisStudy]:
    if axis is None and not any(each.has_loops for each in machine.drives.values()):
        return {}
    if axis is None and find_spec("control") is None:
        warn(NEEDS_EXTRA)
        return {}
    if not (studies := study_loops(machine.scene, axis, out, measure=measure)):
        raise InputError(
            f"the axis {axis!r} has no loop to analyse: give it a 'servo' or a 'transfer'", machine.scene.path
        )
    return studies


def _unstable(study: AxisStudy) -> Finding:
    loop = study.loops["position"]
    cause = f"{study.name}: its position loop is not stable with {loop.setting} = {loop.gain:.5g}"
    limit = f"; the critical gain is {loop.critical_gain:.4g}" if loop.critical_gain else ""
    return Finding("unstable", study.name, cause + limit)


def _doubts(machine: Machine, pose: Pose | None) -> Iterator[str]:
    if machine.surplus:
        yield f"loops tie {', '.join(machine.surplus)} to other drives, which are given all of the load"
    for each in pose.axes if pose else ():
        if not each.driven and abs(each.force.value) > machine.joint(each.joint).friction + 1e-6:
            size = f"{figure(each.force.value)} {each.force_unit}"
            yield f"the joint {each.joint} has no drive, and is taken as held, which needs {size}"


def _left_out(machine: Machine, moves: bool, loops_differ: bool) -> Iterator[str]:
    carried = ", ".join(f"{each.mass:g} kg on {each.node}" for each in machine.payloads)
    yield "contact, with parts and with end stops"
    yield "parts that are gripped or carried, and stock" + (f", but for {carried}" if carried else "; give a --payload")
    if loose := [name for name, node in machine.scene.nodes.items() if node.free]:
        yield f"the mass of free bodies, also where they lie on a moving node: {first_few(loose, _MOST_NAMED)}"
    pushed = ", ".join(each.node for each in machine.loads)
    yield "cutting and other process forces" + (f", but for the load on {pushed}" if pushed else "; give a --load")
    if machine.point_masses:
        yield "each node's inertia about its own centre"
    if machine.conveying:
        yield "belts and rollers, which are taken as standing"
    if moves and (others := [machine.name_of(name) for name, each in machine.drives.items() if not each.sized]):
        yield f"the sizing of {', '.join(others)}, which work against parts or end stops"
    if any(each.hydraulic for each in machine.drives.values()):
        yield "pressure lost in valves, and flow that cylinders share: a cylinder's limits are at stall and alone"
    if loops_differ:
        yield "in the control loops, the given pose, payloads and loads: they are those of the scene at its start"
