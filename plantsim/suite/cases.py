"""Finds the scenarios of a test run, chooses among them, and has each chosen one read in full before any runs."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from threading import Event as Flag
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.scenarios import find_scenarios, load_scenario
from plantsim.scenarios.loading import written_name
from plantsim.scenarios.run import check_command_allowed
from plantsim.scene.files import BUNDLED
from plantsim.workers.messages import Failure
from plantsim.workers.pool import Workers

_READING_LIMIT = 600.0  # s of the wall clock


@dataclass(frozen=True)
class Case:
    path: Path
    name: str | None = None  # None if the file cannot be read
    fault: Failure | None = None  # why it cannot run
    time_limit: float = 0.0
    port: int | None = None
    patience: float = 0.0  # s of the wall clock that it waits for its controller
    warnings: tuple[str, ...] = ()
    key: str = ""  # fit for a folder's name, and no other case's

    @property
    def title(self) -> str:
        return self.name or self.path.stem

    @property
    def shown_path(self) -> str:
        """From the working folder if it lies below that; a bundled one as it lies in a checkout."""
        path = Path(os.path.abspath(self.path))
        return next(
            (path.relative_to(top) for top in (Path.cwd(), BUNDLED.parent) if top in path.parents), path
        ).as_posix()


def read_cases(
    paths: Sequence[str],
    overrides: Mapping[str, Any],
    only: Sequence[str],
    skip: Sequence[str],
    allow_commands: bool,
    workers: Workers,
    stop: Flag,
) -> tuple[list[Case], int]:
    """Also the number left out. A file that cannot be read has no name, so it stays unless `skip` names its path."""
    cases = {case.path.resolve(): case for path in paths for case in _found(path)}.values()
    waiting = [case for case in cases if not any(_matches(case, pattern) for pattern in skip)]
    if only:  # to load a scenario takes long, so those whose names rule them out are not
        waiting = [case if case.fault else replace(case, name=written_name(case.path)) for case in waiting]
    unread = [case for case in waiting if not case.fault and _may_be_chosen(case, only)]
    tasks = [(case.path, overrides, allow_commands) for case in unread]
    read = {
        unread[done.index].path: done.value or replace(unread[done.index], name=None, fault=done.failure)
        for done in workers.as_finished(_read, tasks, wall_limit=_READING_LIMIT, stop=stop)
    }
    if stop.is_set():
        raise KeyboardInterrupt
    known = _with_keys([read.get(case.path, case) for case in waiting])
    kept = [case for case in known if not any(_matches(case, pattern) for pattern in skip)]
    chosen = [case for case in kept if _may_be_chosen(case, only)]
    if not any(case.fault for case in chosen):
        for pattern in (each for each in only if not any(_matches(case, each) for case in known)):
            raise InputError(f"--only {pattern!r} matches none of the {len(known)} scenarios; see --list")
    if not chosen:
        raise InputError("--skip leaves no scenario to run")
    return chosen, len(cases) - len(chosen)


def _found(path: str) -> list[Case]:
    """Where there is no folder `scenes`, that word names the one inside the installed package."""
    bundled = Path(path).parts[:1] == ("scenes",) and not os.path.lexists("scenes")
    place = BUNDLED.parent / path if bundled else Path(path)
    try:
        files = find_scenarios([place])
    except InputError as error:
        return [Case(Path(path), fault=Failure("refused", error.cause, path if bundled else error.path))]
    nothing = Failure("refused", "there is no scenario in or below this folder", path)
    return [Case(file) for file in files] or [Case(place, fault=nothing)]


def _may_be_chosen(case: Case, only: Sequence[str]) -> bool:
    return not only or case.name is None or any(_matches(case, pattern) for pattern in only)


def _matches(case: Case, pattern: str) -> bool:
    texts = (text.lower() for text in (case.name or "", case.shown_path))
    return any(fnmatchcase(text, f"*{pattern.lower().replace('[', '[[]')}*") for text in texts)


def _read(task: tuple[Path, Mapping[str, Any], bool]) -> Case:
    path, overrides, allow_commands = task
    try:
        scenario = load_scenario(path, overrides)
        check_command_allowed(scenario, allow_commands)
    except InputError as error:
        name = load_scenario(path).name  # it may be one that is not chosen, and that the flags are not meant for
        own = error.path == str(path)
        fault = Failure("refused", error.cause if own else str(error), str(path), error.line if own else None)
        return Case(path, name, fault)
    patience = scenario.outside.wait + scenario.outside.silence if scenario.outside else 0.0
    return Case(path, scenario.name, None, scenario.time_limit, scenario.port, patience, scenario.warnings)


def _with_keys(cases: Sequence[Case]) -> list[Case]:
    keyed: dict[str, Case] = {}
    for case in cases:
        key = stem = re.sub(r"[^\w-]", "_", case.path.stem)[:50] or "_"
        number = 1
        while key.lower() in keyed:
            key = f"{stem}-{(number := number + 1)}"
        keyed[key.lower()] = replace(case, key=key)
    return list(keyed.values())
