"""A whole sweep: plan, check, run what the journal lacks, and put the answer together."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event as Flag
from typing import Any

from cnc_bridge.emulator.runner import Progress
from cnc_bridge.errors import InputError
from plantsim.devices.hooks.functions import load_hooks
from plantsim.scenarios import find_scenarios, load_scenario
from plantsim.sweeping import folder
from plantsim.sweeping.cluster import Cluster
from plantsim.sweeping.execution import carry_out
from plantsim.sweeping.identity import identity
from plantsim.sweeping.journal import Journal
from plantsim.sweeping.limits import find_limits, without_effect
from plantsim.sweeping.planning import check_all, check_some
from plantsim.sweeping.points import DEFAULT_MAX_RUNS, points
from plantsim.sweeping.result import STATUSES, Run, Sweep
from plantsim.sweeping.trial import Mismatch, Trial, settled
from plantsim.sweeping.values import plain_value, read_values
from plantsim.workers.pool import Workers

_MOST_WARNINGS = 20

Finished = Generator[tuple[int, Run | Mismatch], None, None]


def sweep(
    scenario: str | os.PathLike[str],
    vary: Mapping[str, str | Iterable[Any]],
    overrides: Mapping[str, Any] | None = None,
    *,
    draws: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    hooks: str | os.PathLike[str] | None = None,
    allow_commands: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    wall_limit: float | None = None,
    max_runs: int = DEFAULT_MAX_RUNS,
    stop: Flag | None = None,
    progress: Progress | None = None,
    warn: Callable[[str], None] | None = None,
) -> Sweep:
    """Run a scenario for each combination of the values in `vary`, or for `draws` random ones.

    With `out`, each finished run is kept in that folder, and no run that is kept there is made again.
    """
    began, stop = time.perf_counter(), stop or Flag()
    warnings: list[str] = []

    def note(warning: str) -> None:
        if warning not in warnings and len(warnings) < _MOST_WARNINGS:
            warnings.append(warning)
            if warn:
                warn(warning)

    _check_options(scenario, workers, scheduler, wall_limit)
    if not os.path.isdir(scenario):
        find_scenarios(scenario)  # so that a wrong name is not blamed on a run's settings
    hooks_file = None if hooks is None else _hooks_file(hooks)
    fixed = _fixed(vary, overrides or {}, seed)
    planned = points({name: read_values(name, given) for name, given in vary.items()}, draws, seed or 0, max_runs)
    if out is not None:
        folder.check(Path(out))
    with ExitStack() as stack:
        pool = stack.enter_context(Workers(workers))
        if scheduler is None:
            pool.warm_up(carry_out.__module__, most=len(planned))
        first = Trial(
            os.fspath(scenario), fixed, planned[0], identity(), {}, wall_limit or 0.0, hooks_file, allow_commands
        )
        check_some([first])  # by the path as it was given, for the message
        loaded = load_scenario(first.path, {**fixed, **first.settings})
        first = replace(first, path=str(Path(loaded.path).absolute()))
        if loaded.scene.physics_engine != "mujoco" and "physics_engine" not in vary:  # a worker may do without it
            first = replace(first, identity={name: each for name, each in first.identity.items() if name != "mujoco"})
        runs, reused, journal = [Run(point, "not_run") for point in planned], 0, None
        if trials := check_all([replace(first, settings=point) for point in planned], pool, stop):
            if scheduler is not None and any(trial.starts_command for trial in trials):
                raise InputError("a cluster cannot start a scenario's command, as its files are not sent", loaded.path)
            if cluster := None if scheduler is None else stack.enter_context(Cluster(scheduler, note)):
                pool.close()
                cluster.check(first.identity)
            if journal := None if out is None else stack.enter_context(Journal(Path(out))):
                runs = _kept(trials, journal, note)
            reused = sum(run.judged for run in runs)
            as_finished = cluster.as_finished if cluster else partial(_locally, pool)
            _complete(runs, trials, lambda rest: as_finished(rest, stop), journal, progress)
        pool.close()
        for name in without_effect(runs, drawn=draws is not None):  # first, as only so many warnings are kept
            note(f"{name} has no effect: the runs are the same for all of its values, to the last digit")
        for warning in (warning for run in runs for warning in run.warnings):
            note(warning)
        counts = Counter(run.status for run in runs)
        found = Sweep(
            ok=all(run.judged for run in runs),
            scenario=loaded.name,
            varied=tuple(vary),
            overrides=fixed,
            draws=draws,
            seed=None if draws is None else seed or 0,
            counts={status: counts[status] for status in STATUSES},
            runs=tuple(runs),
            limits=find_limits(runs) if draws is None else (),
            interrupted=counts["not_run"] > 0,
            reused=reused,
            wall_s=time.perf_counter() - began,
            warnings=tuple(warnings),
        )
        return (
            found if journal is None else folder.write(journal.path.parent, found, lambda: time.perf_counter() - began)
        )


def _check_options(scenario: object, workers: int | None, scheduler: str | None, wall_limit: float | None) -> None:
    if not isinstance(scenario, str | os.PathLike):
        raise InputError("a sweep takes a scenario's file, as each of its processes loads the scenario anew")
    if workers is not None and scheduler is not None:
        raise InputError("--workers is for local processes; a cluster has its own")
    if wall_limit is not None and not 0 < wall_limit < math.inf:
        raise InputError(f"the wall limit must be a number of seconds above 0, not {wall_limit:g}")


def _hooks_file(hooks: object) -> str:
    if not isinstance(hooks, str | os.PathLike):
        raise InputError("a sweep takes the file of its hooks, as each of its processes loads them anew")
    load_hooks(Path(hooks))
    return str(Path(hooks).absolute())


def _fixed(vary: Mapping[str, Any], overrides: Mapping[str, Any], seed: int | None) -> dict[str, Any]:
    varied = Counter(map(_as_read, vary))
    if twice := [name for name, count in varied.items() if count > 1]:
        raise InputError(f"{twice[0]} is varied twice")
    if both := [name for name in overrides if _as_read(name) in varied]:
        raise InputError(f"{both[0]} is both set and varied")
    seeded = {} if seed is None or "seed" in vary else {"seed": seed}
    try:
        return {name: plain_value(value) for name, value in {**seeded, **overrides}.items()}
    except ValueError as error:
        raise InputError(str(error)) from None


def _as_read(name: str) -> str:
    """The key of a device, a controller or a fault may be in any letter case."""
    owner, dot, key = name.rpartition(".")
    return f"{owner}.{key.lower()}" if dot else name


def _kept(trials: Sequence[Trial], journal: Journal, warn: Callable[[str], None]) -> list[Run]:
    """The run of each trial as the journal has it, or else one that is not run."""
    folder.clear(journal.path.parent)
    if journal.damaged:
        warn(f"{journal.path}: passed over {journal.damaged} lines that are cut off or damaged")
    kept = [(None if trial.starts_command else journal.runs.get(trial.key)) or Run({}, "not_run") for trial in trials]
    return [replace(run, settings=trial.settings) for run, trial in zip(kept, trials, strict=True)]


def _complete(
    runs: list[Run],
    trials: Sequence[Trial],
    as_finished: Callable[[list[Trial]], Finished],
    journal: Journal | None,
    progress: Progress | None,
) -> None:
    """A run without a verdict is not kept, as what ended it may not come again."""
    missing = [index for index, run in enumerate(runs) if not run.judged]
    with closing(as_finished([trials[index] for index in missing])) as finished:
        for count, (index, run) in enumerate(finished, len(runs) - len(missing) + 1):
            if isinstance(run, Mismatch):
                raise InputError(f"the sweep has stopped: {run.cause}")
            if journal and run.judged:
                journal.add(trials[missing[index]].key, run)
            runs[missing[index]] = run
            if progress:
                progress(count / len(runs), f"{count:,} of {len(runs):,} runs")


def _locally(pool: Workers, trials: Sequence[Trial], stop: Flag) -> Finished:
    for done in pool.as_finished(carry_out, trials, wall_limit=lambda trial: trial.wall_limit, stop=stop):
        yield done.index, settled(trials[done.index], done)
