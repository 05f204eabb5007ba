"""Builds the recorded plant, and takes it through the recorded cycles."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from math import inf
from threading import Event as Flag
from typing import Any, get_args

from cnc_bridge.errors import InputError
from cnc_bridge.plant import Value
from plantsim.capture.capture import Capture
from plantsim.capture.recipe import Recipe, read_recipe, versions
from plantsim.devices.hooks.functions import HookSource, load_hooks
from plantsim.engines.engine import Mode
from plantsim.recording.reader import Action, Recording, open_recording
from plantsim.rerunning.differences import Differences
from plantsim.rerunning.outcome import Difference, Kind, Rerun
from plantsim.simulation import Simulation
from plantsim.snapshots.actions import Clear, Ease, Force, Inject, OutsideAlarm, PartialHalt, Release
from plantsim.snapshots.codec import DecodeError
from plantsim.snapshots.layout import Layout
from plantsim.work_order import FilePath


def rerun(
    recording: FilePath,
    *,
    scene: FilePath | None = None,
    overrides: Mapping[str, Any] | None = None,
    mode: Mode | None = None,
    tolerance: float = 0.0,
    hooks: HookSource | None = None,
    stop: Flag | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> Rerun:
    """Feed the recorded inputs to the recorded plant, or to one with another `scene`, `overrides` or `mode`.

    `tolerance` is absolute, in each quantity's own unit. Setting `stop` ends the rerun early, as incomplete.
    A recording holds no code, so a run that had `hooks` needs them again.
    """
    if not 0 <= tolerance < inf:
        raise InputError(f"the tolerance must be a finite number, 0 or more, not {tolerance:g}")
    with open_recording(recording) as opened:
        try:
            recipe = read_recipe(opened.origin())
        except DecodeError as error:
            raise InputError(f"its plant cannot be built again: {error}", opened.path) from None
        with _build(opened, recipe, scene, overrides, mode, hooks) as simulation:
            capture = Capture(simulation)
            start = Rerun(0, 0.0, 0.0, opened.end, simulation.mode, tolerance, cut_off=not opened.complete)
            start = replace(
                start, missing_hooks=tuple(each for each in recipe.hooks if each not in simulation.hooks_used)
            )
            _check_fit(opened, capture.layout)
            result = _run(opened, simulation, capture, start, stop, progress)
            warnings = (*_warnings(recipe, opened.layout, capture.layout), *simulation.force_warnings)
            if simulation.mode == "kinematics" and "physics_engine" in (overrides or {}):
                warnings += ("it ran in kinematics mode, which has no engine; for an engine, add --mode physics",)
            warnings += tuple(f"fault {span}" for span in simulation.fault_spans)
            return replace(result, warnings=warnings)


def _build(
    recording: Recording,
    recipe: Recipe,
    scene: FilePath | None,
    overrides: Mapping[str, Any] | None,
    mode: Mode | None,
    hooks: HookSource | None,
) -> Simulation:
    hooks = None if hooks is None else load_hooks(hooks)  # first, since a mistake in them is none of the recording's
    try:
        return Simulation(
            recipe.scene(scene, overrides), mode or recipe.mode, hooks=hooks, setup=recipe.setup, _stock=recipe.stock
        )
    except InputError as error:
        if scene is not None or (error.path or "override ").startswith("override "):
            raise
        raise InputError(f"in the recorded scene, {error}", recording.path) from None


def _check_fit(recording: Recording, new: Layout) -> None:
    old = recording.layout
    if abs(new.cycle - old.cycle) > 1e-9 * old.cycle:
        raise InputError(f"its inputs are for a cycle of {old.cycle:g} s, not of {new.cycle:g} s", recording.path)
    if new.units != old.units:
        raise InputError(f"its inputs are in {old.units}, but the scene has {new.units}", recording.path)


def _warnings(recipe: Recipe, old: Layout, new: Layout) -> Iterator[str]:
    for name, version in versions(bool(recipe.setup), recipe.engine).items():
        if recipe.versions.get(name, version) != version:
            yield f"it was recorded with {name} {recipe.versions[name][:60]}, and this is {version}; numbers may differ"
    known = {signal.name for signal in (*old.inputs, *old.outputs)}
    if added := [signal.name for signal in (*new.inputs, *new.outputs) if signal.name not in known]:
        yield f"{len(added)} signals are not in the recording, and are not compared; the first is {added[0]}"


def _run(
    recording: Recording,
    simulation: Simulation,
    capture: Capture,
    result: Rerun,
    stop: Flag | None,
    progress: Callable[[float, str], None] | None,
) -> Rerun:
    differences, largest, reported = Differences(recording.layout), None, -1
    for count, cycle in enumerate(recording.cycles()):
        if cycle.after_gap or (stop and stop.is_set()):
            result = replace(result, ended_by="gap" if cycle.after_gap else "stop")
            break
        try:
            if count:
                simulation.advance(_act(simulation, cycle.actions))
        except InputError as error:
            result = replace(
                result, differences=(Difference("input", "of the next cycle", "taken", f"refused: {error}"),)
            )
            break
        snapshot = capture.snapshot()
        found = [
            *differences.of_alarms(cycle.alarms, simulation.latest_alarms, exactly=not result.tolerance),
            *differences.of_snapshots(cycle.snapshot, snapshot),
            *(() if result.tolerance else differences.of_sweeps(cycle.snapshot.sweeps, snapshot.sweeps)),
        ]
        if beyond := [
            each for each in found if each.size is None or each.size > result.tolerance or not result.tolerance
        ]:
            result = replace(result, differences=tuple(sorted(beyond, key=_rank)))
            break
        for each in found:
            if largest is None or (each.size or 0.0) > (largest.size or 0.0):
                largest = each
        share = cycle.snapshot.elapsed / (result.recorded_s or 1.0)
        if progress and reported != (reported := int(1000 * share)):
            progress(share, "running again")
    elapsed = simulation.elapsed
    return replace(
        result, cycles=round(elapsed / simulation.cycle), elapsed=elapsed, time=simulation.time, largest=largest
    )


def _act(simulation: Simulation, actions: Iterable[Action]) -> Mapping[str, Value]:
    """Returns the inputs, which a plant takes only with a cycle, and so always last."""
    inputs: Mapping[str, Value] = {}
    for action in actions:
        match action:
            case "halt":
                simulation.halt()
            case "reset":
                simulation.reset()
            case Force(signal, value):
                simulation.force(signal, value)
            case Release(signal):
                simulation.release(signal)
            case PartialHalt(spare):
                simulation.halt(spare)
            case OutsideAlarm(kind, message):
                simulation.alarm(kind, message)
            case Ease(setpoints):
                simulation.ease(setpoints)
            case Inject(fault):
                simulation.inject(fault)
            case Clear(fault):
                simulation.clear(fault)
            case _:
                inputs = action
    return inputs


def _rank(difference: Difference) -> tuple[int, bool]:
    """Within a kind, what has switched says more than what has drifted."""
    return get_args(Kind).index(difference.kind), difference.size is not None
