"""`plantsim.calibrate`: from the files to the outcome."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil, isfinite
from os import PathLike
from pathlib import Path
from threading import Event as Flag
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.atomic import write_whole
from plantsim.calibrating import plots, replay
from plantsim.calibrating.channels import channel_of
from plantsim.calibrating.conclusion import conclude
from plantsim.calibrating.landscape import Landscape
from plantsim.calibrating.outcome import Calibration
from plantsim.calibrating.parameters import OFFSET, Parameter, parameters_of
from plantsim.calibrating.runs import Runs
from plantsim.calibrating.trial import Trial, build, has_fixed_port
from plantsim.calibrating.wiring import Wiring, wire
from plantsim.engines.engine import Mode
from plantsim.results.folder import prepare_folder
from plantsim.scenarios.finding import is_scenario
from plantsim.traces.trace import Trace
from plantsim.work_order import FilePath, several
from plantsim.workers.pool import Workers

MAX_VALUES = 2_000_000  # cycles times signals, of one run
RUNS_EACH = 300  # the default limit, for each parameter
_FILES = ("calibration.json", "fit.png", "parameters.png")


def calibrate(
    scene: FilePath,
    trace: FilePath,
    fit: Mapping[str, Sequence[float]],
    overrides: Mapping[str, Any] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    compare: Sequence[str] = (),
    units: Mapping[str, str] | None = None,
    time_column: str | None = None,
    decimal: str | None = None,
    offset: float | Sequence[float] | None = None,
    tolerance: float = 5.0,
    mode: Mode | None = None,
    job: FilePath | Sequence[FilePath] = (),
    stock: Sequence[str | float] = (),
    hooks: FilePath | None = None,
    allow_commands: bool = False,
    workers: int | None = None,
    max_runs: int | None = None,
    wall_limit: float | None = None,
    out: FilePath | None = None,
    stop: Flag | None = None,
    progress: Callable[[float, str], None] | None = None,
    warn: Callable[[str], None] | None = None,
) -> Calibration:
    """Fit the settings in `fit`, each between its two bounds, so that a scene or a scenario gives the trace.

    Raises RuntimeError if the search is stopped, or out of runs, before it has anything to say.
    """
    began, overrides = time.perf_counter(), dict(overrides or {})
    parameters, warn = parameters_of(fit), warn or (lambda _: None)
    jobs, stock, compare = several(job), several(stock), several(compare)
    trial = Trial(scene, is_scenario(Path(scene)), overrides, mode, jobs, stock, allow_commands, hooks)
    if not isinstance(hooks, str | PathLike | None):
        raise InputError("a calibration takes the file of its hooks, as each of its processes loads them anew")
    if trial.is_scenario and (jobs or stock):
        raise InputError("a scenario names its own job and stock", scene)
    if not 0 < tolerance <= 100:
        raise InputError(f"the tolerance must be above 0 and at most 100 percent, not {tolerance:g}")
    if max_runs is not None and max_runs < 1:
        raise InputError(f"the limit of runs must be 1 or more, not {max_runs}")
    given_offset = 0.0 if isinstance(offset, Sequence) else offset or 0.0
    if not isfinite(given_offset):
        raise InputError(f"the offset must be a number of seconds, not {offset}")
    with Workers(1 if has_fixed_port(trial) else workers) as pool:
        pool.warm_up("plantsim.calibrating.trial", most=8)
        read = Trace(Path(trace), time_column, units, decimal)
        with build(trial) as plant:
            wiring, cycle = wire(read, plant, columns or {}, compare, not trial.is_scenario), plant.cycle
        _check_bounds(trial, parameters, cycle)
        if isinstance(offset, Sequence):
            parameters += parameters_of({OFFSET: offset})
        earliest = parameters[-1].low if parameters[-1].name == OFFSET else given_offset
        trial = _covering(trial, wiring, read, float(read.times[-1]) - earliest, cycle)
        warnings = [*plant.scene.warnings, *read.warnings, *wiring.warnings, *replay.gap_warnings(wiring.inputs, cycle)]
        if plant.hooks_used:
            warnings.append(f"hooks take part in each run: {', '.join(plant.hooks_used)}")
        for warning in warnings:
            warn(warning)
        if out is not None:
            prepare_folder(Path(out))
            for name in _FILES:  # an earlier fit's would pass for this one's, should it come to nothing
                with suppress(OSError):
                    Path(out, name).unlink()

        doubt = replay.timing_doubt(wiring.inputs, cycle, aligned=offset is not None)
        most = RUNS_EACH * len(parameters) if max_runs is None else max_runs
        runs = Runs(trial, pool, len(parameters), most, wall_limit, stop or Flag(), progress)
        land = Landscape(parameters, [channel_of(each, cycle, doubt) for each in wiring.outputs], given_offset, runs)
        found, point, before = conclude(land, runs, overrides, tolerance / 100, trial.cycles, cycle)
    for warning in found.warnings:
        warn(warning)
    inputs = tuple(each.signal.name for each in wiring.inputs)
    found = replace(found, inputs=inputs, wall_s=time.perf_counter() - began, warnings=(*warnings, *found.warnings))
    if out is not None:
        summary, *files = (Path(out, name) for name in _FILES)
        found = replace(found, plots=tuple(map(str, files)))
        write_whole(summary, json.dumps(found.as_json(), indent=2).encode())
        plots.plot_fit(files[0], f"{Path(scene).stem} against {Path(trace).name}", land, point, before, cycle, found)
        plots.plot_parameters(files[1], land, [*found.parameters.values(), *filter(None, [found.offset])])
    return found


def _check_bounds(trial: Trial, parameters: Sequence[Parameter], cycle: float) -> None:
    """Each by itself, at its bounds and at a value that is no whole number."""
    for parameter in parameters:
        for value in map(parameter.value, (0.0, 1.0, 0.38197)):
            try:
                with build(replace(trial, overrides={**trial.overrides, parameter.name: value})) as plant:
                    if plant.cycle != cycle:
                        raise InputError("the cycle cannot be fitted")
            except InputError as error:
                raise InputError(f"with {parameter.name}={value:g}: {error.cause}", error.path, error.line) from None


def _covering(trial: Trial, wiring: Wiring, trace: Trace, duration: float, cycle: float) -> Trial:
    if duration <= 0:
        raise InputError("with this offset, the trace ends before the simulation begins", trace.path)
    if duration / cycle * (len(wiring.inputs) + len(wiring.outputs)) > MAX_VALUES:
        cause = f"{duration:g} s are past the limit of {MAX_VALUES:,} cycles times signals; is the time's unit right?"
        raise InputError(f"{cause} If so, cut the trace, or compare fewer signals", trace.path)
    cycles = ceil(duration / cycle - 1e-6)
    inputs = {each.signal.name: replay.by_cycle(each, cycle, cycles) for each in wiring.inputs}
    return replace(trial, cycles=cycles, inputs=inputs, outputs=tuple(each.signal.name for each in wiring.outputs))
