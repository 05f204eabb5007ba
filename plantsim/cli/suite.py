"""`plantsim test`."""

import json
import os
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from cnc_bridge.errors import InputError
from plantsim.cli import BAD_INPUT, console, report_error
from plantsim.cli.invocation import overrides_of, stop_on_signal
from plantsim.devices.hooks.functions import given, load_hooks
from plantsim.results.folder import prepare_folder
from plantsim.scene.files import SCENE_SUFFIXES
from plantsim.suite.cases import Case, read_cases
from plantsim.suite.index import INDEX_NAME, INDEX_START, write_index
from plantsim.suite.junit import write_junit
from plantsim.suite.outcome import Outcome, summary, tally
from plantsim.suite.running import prepare_folders, run_cases
from plantsim.workers.pool import Workers

_LOOKS = {"passed": ("passed", "green"), "failed": ("FAILED", "bold red"), "error": ("ERROR", "bold red")}


def execute(arguments: Namespace) -> int:
    began, out = time.perf_counter(), None if arguments.out is None else Path(arguments.out)
    junit = None if arguments.junit is None else Path(arguments.junit)
    if arguments.list and (out or junit):
        raise InputError("--list runs nothing, so it takes neither --junit nor --out")
    if junit and (os.path.isdir(junit) or junit.suffix.lower() in SCENE_SUFFIXES):
        raise InputError("--junit takes the XML file to write, not a folder or a scenario", junit)
    if junit and not _begins(junit, "<"):
        raise InputError("--junit would replace this file, which is not XML", junit)
    if out and not _begins(out / INDEX_NAME, INDEX_START):
        raise InputError("--out would replace this page, which is not a test run's", out / INDEX_NAME)
    for folder in filter(None, (out, junit and junit.parent)):
        prepare_folder(folder)

    def publish(outcomes: Sequence[Outcome]) -> None:
        """Also before the runs, so that a test run that is killed leaves errors, and not an earlier one's passes."""
        if junit:
            write_junit(junit, outcomes, time.perf_counter() - began)
        if out:
            write_index(out, outcomes)

    publish([Outcome(Case(Path(arguments.paths[0]), "plantsim test", key="start"), error="no scenario has been run")])
    overrides, allowed = overrides_of(arguments), arguments.allow_commands
    if (hooks := arguments.hooks) is not None:
        console.warn(f"hooks take part in each run: {', '.join(given(load_hooks(hooks)))}")
    with stop_on_signal() as stop, Workers(arguments.workers) as workers:
        cases, left_out = read_cases(arguments.paths, overrides, arguments.only, arguments.skip, allowed, workers, stop)
        warnings = list(dict.fromkeys(warning for case in cases for warning in case.warnings))
        for warning in warnings:
            console.warn(warning)
        if any(case.fault for case in cases):
            publish([_not_run(case) for case in cases])
            return _refuse(cases, arguments.json)
        if arguments.list:
            return _list(cases, arguments.json)
        publish([Outcome(case) for case in cases])
        if out:
            prepare_folders(cases, out)
        outcomes, limit = [], arguments.wall_limit
        for outcome in run_cases(
            cases, overrides, workers, out=out, allow_commands=allowed, wall_limit=limit, stop=stop, hooks=hooks
        ):
            outcomes.append(outcome)
            if not arguments.json:
                _show(outcome)
        publish(outcomes)
    ok, wall_s = all(outcome.status == "passed" for outcome in outcomes), time.perf_counter() - began
    if arguments.json:
        listed = [outcome.as_json() for outcome in outcomes]
        counts = tally(outcomes) | {"left_out": left_out}
        print(
            json.dumps({"format": 1, "ok": ok, **counts, "wall_s": wall_s, "scenarios": listed, "warnings": warnings})
        )
    else:
        print()
        rest = f"; {left_out} left out by --only or --skip" * bool(left_out)
        console.line(f"{summary(outcomes)}, in {wall_s:.1f} s{rest}", "bold green" if ok else "bold red")
        console.lines([f"Reports: {out / INDEX_NAME}"] if out else [], indent="")
    return 0 if ok else 1


def _begins(path: Path, start: str) -> bool:
    """Or holds nothing to lose."""
    if not os.path.isfile(path):
        return True
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(len(start)) in (start, "")
    except OSError:
        return False


def _not_run(case: Case) -> Outcome:
    if case.fault:
        return Outcome(case, None, _error(case.path, case.fault.as_error()), "bad_input", case.fault.traceback)
    return Outcome(case, None, "it was not run, because another scenario has a mistake", "not_run")


def _error(path: Path, error: InputError) -> str:
    """A mistake in a scene or a job is told with the scenario that has met it."""
    return str(error) if error.path == str(path) else f"{path}: {error}"


def _refuse(cases: Sequence[Case], as_json: bool) -> int:
    errors = [(case.path, case.fault.as_error()) for case in cases if case.fault]
    for path, error in errors:
        report_error(InputError(_error(path, error)), False)
    if as_json:
        listed = [{"file": each.path or str(path), "line": each.line, "cause": each.cause} for path, each in errors]
        print(json.dumps({"ok": False, "error": listed[0], "errors": listed}))
    return BAD_INPUT


def _list(cases: Sequence[Case], as_json: bool) -> int:
    if as_json:
        listed = [{"name": case.title, "path": str(case.path), "time_limit": case.time_limit} for case in cases]
        print(json.dumps({"format": 1, "ok": True, "scenarios": listed}))
    for case in () if as_json else cases:
        console.line(f"{case.shown_path}: {case.title}")
    return 0


def _show(outcome: Outcome) -> None:
    word, style = _LOOKS[outcome.status]
    console.line(f"{word:<6}  {outcome.case.title} ({outcome.case.shown_path})", style)
    for problem in outcome.problems:
        console.line(f"        {problem}")
