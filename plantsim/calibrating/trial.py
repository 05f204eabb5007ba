"""One run of the plant with one set of values. This is what a worker does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from threading import Event as Flag
from typing import Any

import numpy as np

from cnc_bridge.errors import InputError
from cnc_bridge.plant import Event, Value
from plantsim.engines.engine import Mode
from plantsim.scenarios import Scenario, load_scenario, run_scenario
from plantsim.scenarios.run import check_command_allowed
from plantsim.scene.loader import load_scene
from plantsim.simulation import Simulation
from plantsim.traces.trace import Array
from plantsim.work_order import FilePath, read_work_order

_TYPES: dict[str, Callable[[float], Value]] = {"bool": bool, "int": round, "float": float}


@dataclass(frozen=True)
class Trial:
    file: FilePath
    is_scenario: bool
    overrides: Mapping[str, Any]
    mode: Mode | None
    job: tuple[FilePath, ...]
    stock: tuple[str | float, ...]
    allow_commands: bool
    hooks: FilePath | None = None
    cycles: int = 0
    inputs: Mapping[str, Array] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Course:
    values: Array  # a row for each output, from the start and after each cycle
    alarms: tuple[Event, ...]


def build(trial: Trial) -> Simulation:
    if trial.is_scenario:
        scenario = _scenario(trial)
        check_command_allowed(scenario, trial.allow_commands)
        return Simulation(scenario.scene, scenario.mode, hooks=trial.hooks)
    scene = load_scene(trial.file, trial.overrides)
    order = read_work_order(scene, trial.job, trial.stock)
    if order.mill:  # its tools and material would be guesses, and the fit would make up for them
        raise InputError("to calibrate a mill while it cuts, give a scenario that has the 'setup'", scene.path)
    return Simulation(scene, trial.mode or "physics", hooks=trial.hooks, _stock=order.stock)


def has_fixed_port(trial: Trial) -> bool:
    """Then only one run can listen at a time."""
    return trial.is_scenario and _scenario(trial).port is not None


def run_trial(trial: Trial) -> Course:
    rows: list[list[float]] = []
    plants: list[Simulation] = []
    enough = Flag()

    def watch(plant: Simulation) -> None:
        def note() -> None:
            if not enough.is_set():
                values = plant.values
                rows.append([values[name] for name in trial.outputs])
            if len(rows) > trial.cycles or plant.unstable:
                enough.set()

        note()
        plant.observers.append(note)
        plants.append(plant)

    if trial.is_scenario:
        run_scenario(
            _scenario(trial), hooks=trial.hooks, stop=enough, allow_commands=trial.allow_commands, _observe=watch
        )
    else:
        with build(trial) as simulation:
            watch(simulation)
            _replay(simulation, trial, enough)
    if plants[0].unstable:
        failed = next((alarm.message for alarm in plants[0].alarms if alarm.kind in ("hook", "plugin")), None)
        raise InputError(failed or f"the plant became unstable at {plants[0].time:g} s")
    return Course(np.array(rows, dtype=float).T, tuple(plants[0].alarms[:3]))


def _scenario(trial: Trial) -> Scenario:
    return load_scenario(trial.file, {**trial.overrides, **({"mode": trial.mode} if trial.mode else {})})


def _replay(plant: Simulation, trial: Trial, enough: Flag) -> None:
    changes: list[dict[str, Any]] = [{} for _ in range(trial.cycles)]
    for signal in (each for each in plant.inputs if each.name in trial.inputs):
        values, convert = trial.inputs[signal.name], _TYPES[signal.type]
        for cycle in np.flatnonzero(np.diff(values, prepend=np.nan) != 0):
            changes[cycle][signal.name] = convert(float(values[cycle]))
    for written in changes:
        if not enough.is_set():
            plant.advance(written)
