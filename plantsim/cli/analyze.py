"""`plantsim analyze`."""

import json
from argparse import Namespace
from math import isfinite
from pathlib import Path

from cnc_bridge.errors import InputError
from plantsim.analysis.outcome import Analysis
from plantsim.analysis.tables import summary, tables
from plantsim.analysis.whole import analyze, recorded_scene
from plantsim.cli import console
from plantsim.cli.analyze_loops import show_loops
from plantsim.cli.invocation import overrides_of, scene_of
from plantsim.cli.values import pairs
from plantsim.dynamics import Load, Payload
from plantsim.recording.finding import is_recording
from plantsim.scene.model import METRES_PER_UNIT
from plantsim.traces.trace import Trace

_MOST_ROWS = 40


def execute(arguments: Namespace) -> int:
    motion = arguments.motion
    if is_recording(arguments.scene):
        scene, motion = recorded_scene(arguments.scene, overrides_of(arguments)), motion or arguments.scene
    else:
        scene = scene_of(arguments)
    if arguments.engine and not arguments.mode and (arguments.program or arguments.job or arguments.duration):
        console.warn(f"the run is in kinematics mode; add --mode physics to have {arguments.engine} move it")
    metres = METRES_PER_UNIT[scene.units]
    masses = [_placed(text, "--payload takes NODE=KG[@X,Y,Z]", 1, metres) for text in arguments.payload]
    forces = [_placed(text, "--load takes NODE=FX,FY,FZ[@X,Y,Z]", 3, metres) for text in arguments.load]
    passed = ("point_masses", "program", "job", "stock", "setup", "duration", "mode", "start", "end", "smooth", "axis")
    with console.waiting("analysing"):
        result = analyze(
            scene,
            at=_by_name(arguments.at, "--at", "AXIS=POSITION"),
            speeds=_by_name(arguments.speed, "--speed", "AXIS=SPEED"),
            payloads=[Payload(node, mass, at) for node, (mass,), at in masses],
            loads=[Load(node, force, at=at) for node, force, at in forces],
            motion=motion,
            measure=not arguments.no_measure,
            out=arguments.out,
            _trace=_trace(arguments, motion),
            **{name: getattr(arguments, name) for name in passed},
        )
    for warning in result.warnings:
        console.warn(warning)
    if arguments.json:
        print(json.dumps(result.as_json()))
    else:
        _show(result, with_pose=bool(not result.motion or arguments.at or arguments.speed))
    return 0 if result.ok else 1


def _numbers(text: str, count: int, refusal: str) -> list[float]:
    try:
        values = [float(each) for each in text.split(",")]
    except ValueError:
        values = []
    if len(values) != count or not all(map(isfinite, values)):
        raise InputError(refusal)
    return values


def _placed(text: str, form: str, count: int, metres: float) -> tuple[str, list[float], list[float]]:
    name, _, rest = text.rpartition("=")
    values, placed, point = rest.partition("@")
    refusal = f"{form}, not {text!r}"
    at = _numbers(point, 3, refusal) if placed else [0.0] * 3
    return name.strip(), _numbers(values if name else "", count, refusal), [each * metres for each in at]


def _by_name(texts: list[str], flag: str, form: str) -> dict[str, float]:
    given = pairs(texts, flag, form).items()
    return {name: _numbers(value, 1, f"{flag} takes {form}, not {f'{name}={value}'!r}")[0] for name, value in given}


def _trace(arguments: Namespace, motion: str | None) -> Trace | None:
    if not (arguments.time or arguments.unit or arguments.decimal):
        return None
    if motion is None or is_recording(motion):
        raise InputError("--time, --unit and --decimal need a CSV file as --motion")
    units = pairs(arguments.unit, "--unit", "COLUMN=UNIT", may_be_empty=True)
    return Trace(Path(motion), arguments.time, units, arguments.decimal)


def _show(result: Analysis, with_pose: bool) -> None:
    console.line(f"{result.scene}: {summary(result.mechanism)}", "bold")
    print()
    for table in tables(result, with_pose):
        console.line(table.title, "bold")
        console.line(table.note)
        console.short_table(table.headings, table.rows, _MOST_ROWS, table.left)
    for study in result.control.values():
        show_loops(study)
        print()
    console.line("The solver does not see:")
    console.lines(result.left_out)
    if result.files:
        console.line(f"Page: {result.files[0]}")
    console.line(result.verdict, "bold green" if result.ok else "bold red")
    console.lines([each.message for each in result.findings], "red")
