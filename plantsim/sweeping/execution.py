"""How a trial is checked beforehand, and how a worker carries it out."""

import math
from dataclasses import replace
from functools import cache

from cnc_bridge.errors import InputError
from plantsim.scenarios import Scenario, Verdict, load_scenario, run_scenario
from plantsim.scenarios.run import check_command_allowed
from plantsim.sweeping.identity import difference, identity
from plantsim.sweeping.inputs import digests_of
from plantsim.sweeping.result import Run
from plantsim.sweeping.trial import Mismatch, Trial, contents

_LEAST_WALL_LIMIT = 600.0  # s
_WALL_PER_SIMULATED = 30.0
_OF_THE_MODEL = ("unstable", "plugin", "hook")  # alarms that say nothing of the machine

_own_identity = cache(identity)  # in a worker, whose code is what it was at its start


def checked(trial: Trial) -> Trial:
    """With its files and its limit filled in. Raises what is wrong with its settings."""
    scenario = _load(trial)
    limit = trial.wall_limit or max(_LEAST_WALL_LIMIT, _WALL_PER_SIMULATED * scenario.time_limit)
    return replace(trial, files=_digests(trial, scenario), wall_limit=limit, starts_command=bool(scenario.command))


def carry_out(trial: Trial) -> Run | Mismatch:
    if other := difference(trial.identity, _own_identity()):
        return Mismatch(f"a worker has {other}")
    try:
        scenario = _load(trial)
    except InputError as error:
        return Mismatch(f"a worker cannot load the scenario as it was when the sweep began: {error}")
    if mismatch := _changed(trial, scenario):
        return mismatch
    verdict = run_scenario(scenario, hooks=trial.hooks, allow_commands=trial.allow_commands)
    return _changed(trial, scenario) or _run_of(trial, verdict)


def _load(trial: Trial) -> Scenario:
    scenario = load_scenario(trial.path, {**trial.overrides, **trial.settings})
    if scenario.outside and (scenario.port or not scenario.command):
        cause = "a sweep runs many at a time, so a controller on TCP needs a 'command' to start it, and no fixed 'port'"
        raise InputError(cause, trial.path)
    check_command_allowed(scenario, trial.allow_commands)
    return scenario


def _digests(trial: Trial, scenario: Scenario) -> dict[str, str]:
    return digests_of([*scenario.files, *filter(None, [trial.hooks])])


def _changed(trial: Trial, scenario: Scenario) -> Mismatch | None:
    try:
        wanted, found = contents(trial.files), contents(_digests(trial, scenario))
    except InputError as error:
        return Mismatch(str(error))
    names = sorted({name for name, _ in {*wanted} ^ {*found}})
    return Mismatch(f"{', '.join(names[:3])} has changed since the sweep began") if names else None


def _run_of(trial: Trial, verdict: Verdict) -> Run:
    alarms = verdict.result.alarms
    if broken := next((alarm for alarm in alarms if alarm.kind in _OF_THE_MODEL), None):
        return Run(trial.settings, "crashed", (broken.message,))
    return Run(
        trial.settings,
        "passed" if verdict.passed else "failed",
        tuple(str(check) for check in verdict.failures),
        {name: None if x is None or not math.isfinite(x) else float(x) for name, x in verdict.measures.items()},
        tuple(dict.fromkeys(alarm.kind for alarm in alarms)),
        verdict.result.trace,
        verdict.result.warnings,
        tuple(check.text for check in verdict.failures),
    )
