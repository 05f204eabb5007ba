"""`plantsim calibrate`."""

import json
import re
import shlex
from argparse import Namespace

from cnc_bridge.errors import InputError
from plantsim.calibrating.calibration import calibrate
from plantsim.calibrating.outcome import Calibration
from plantsim.calibrating.runs import UnfinishedError
from plantsim.cli import console, report_error
from plantsim.cli.invocation import overrides_of, stop_on_signal
from plantsim.cli.values import pairs
from plantsim.traces.cells import marks_of, number


def execute(arguments: Namespace) -> int:
    fit = {
        name: _bounds(text, f"--fit {name}") for name, text in pairs(arguments.fit, "--fit", "NAME=LOW:HIGH").items()
    }
    offset = arguments.offset
    if offset is not None:
        offset = (_bounds if ":" in offset or ".." in offset else _number)(offset, "--offset")
    with stop_on_signal() as stop:
        try:
            with console.progress_bar() as progress:
                found = calibrate(
                    arguments.scene,
                    arguments.trace,
                    fit,
                    overrides_of(arguments),
                    columns=pairs(arguments.map, "--map", "COLUMN=SIGNAL"),
                    compare=arguments.compare,
                    units=pairs(arguments.unit, "--unit", "COLUMN=UNIT", may_be_empty=True),
                    time_column=arguments.time,
                    decimal=arguments.decimal,
                    offset=offset,
                    tolerance=arguments.tolerance,
                    mode=arguments.mode,
                    job=arguments.job,
                    stock=arguments.stock,
                    hooks=arguments.hooks,
                    allow_commands=arguments.allow_commands,
                    workers=arguments.workers,
                    max_runs=arguments.max_runs,
                    wall_limit=arguments.wall_limit,
                    out=arguments.out,
                    stop=stop,
                    progress=progress,
                    warn=console.warn,
                )
        except UnfinishedError as error:
            report_error(InputError(str(error)), arguments.json)
            return 1
        if arguments.json:
            print(json.dumps(found.as_json()))
        else:
            _show(found, aligned=offset is not None)
        return 0 if found.ok else 1


def _bounds(text: str, flag: str) -> tuple[float, float]:
    ends = re.split(r":|\.\.", text)
    if len(ends) != 2:
        raise InputError(f"{flag}: the bounds are LOW:HIGH, as in 0.05:0.6, not {text!r}")
    return _number(ends[0], flag), _number(ends[1], flag)


def _number(text: str, flag: str) -> float:
    text = text.strip()
    if "," in text or not marks_of(text) or (value := number(text, ".")) is None:
        raise InputError(f"{flag}: {text!r} is not a number with a decimal point")
    return value


def _show(found: Calibration, aligned: bool) -> None:
    signals = [
        (
            fit.name,
            *(
                "" if size is None else f"{size:.3g} {fit.unit}"
                for size in (fit.error_before, fit.error_after, fit.noise)
            ),
            "yes" if fit.explained else console.styled("NO", "bold red"),
        )
        for fit in sorted(found.signals, key=lambda fit: fit.explained)
    ]
    console.short_table(("Signal", "Error before", "Error after", "Noise", "Explained"), signals, 12)
    if not found.explained:
        console.line("The best fit does not explain the trace:", "bold red")
        console.lines([f"{fit.name} {fit.message}" for fit in found.signals if not fit.explained])
        console.line("Check the scene, the units and --offset; fit further parameters; or narrow it with --compare.")
    for each in (*found.parameters.values(), *filter(None, [found.offset])):
        if each.value is None:
            console.line(f"{each.name} is NOT determined: {each.message}", "yellow")
        else:
            console.line(f"{each.name} = {each.value:.12g}, {each.message}", "bold green")
    if found.explained and found.inputs and not aligned:
        console.line("The intervals allow for commands that act a cycle after their row; --offset settles that.")
    if found.overrides:
        flags = (f"--set {shlex.quote(f'{name}={value:.12g}')}" for name, value in found.overrides.items())
        console.line(f"Use: {' '.join(flags)}")
    plots = f"Plots: {', '.join(found.plots)}" if found.plots else "For plots, give --out DIR"
    console.line(f"{found.runs} runs in {found.wall_s:.1f} s. {plots}")
