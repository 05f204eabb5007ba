"""Reads a scenario, and finds all its mistakes before any run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cnc_bridge.emulator.runner import check_signals
from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.textfile import read_bytes
from plantsim.running import MAX_DURATION
from plantsim.scenarios.controllers import read_controller, read_job, read_outside, read_program, read_setup_source
from plantsim.scenarios.entry import Entry
from plantsim.scenarios.finding import scenario_path
from plantsim.scenarios.judge import Judge
from plantsim.scenarios.overriding import filled_in
from plantsim.scenarios.scenario import Scenario
from plantsim.scene.document import MAX_BYTES, Place, decode_document
from plantsim.scene.files import checked_format, find_named
from plantsim.scene.loader import load_scene
from plantsim.scene.model import Scene
from plantsim.scene.overrides import located
from plantsim.session import plant_for
from plantsim.work_order import FilePath, read_work_order

FORMAT = 1
KEYS = (
    *("format", "name", "description", "scene", "mode", "time_limit", "parameters", "set"),
    *("controller", "until", "run_on", "regions", "faults", "expect", "measure"),
)


def load_scenario(scenario: FilePath | Mapping[str, Any], overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Load a scenario from its file, or from a dict with the same keys, whose paths start at the working folder.

    `overrides` replaces one of its parameters, `time_limit`, `mode`, `faults.NAME.KEY`, or a value of its scene.
    """
    with examined(scenario, overrides) as (loaded, _):
        return loaded


def written_name(path: Path) -> str | None:
    """A scenario's name, without loading its plant. None if it takes a full load to tell."""
    try:
        entry = Entry(decode_document(read_bytes(path, MAX_BYTES), path)[0], Place(str(path), 1), "a scenario")
        name = entry.name("name") if "name" in entry else path.stem
    except InputError:
        return None
    return None if "$" in name else name


@contextmanager
def examined(
    source: FilePath | Mapping[str, Any], overrides: Mapping[str, Any] | None, owner: str = "scenario"
) -> Iterator[tuple[Scenario, Judge]]:
    """With a plant that does not run. `owner` stands for the file of a dict."""
    if isinstance(source, Mapping):
        content = located({"format": FORMAT, **source}, Place(owner))
        scenario = _read(content, Place(owner), overrides or {})
    else:
        path = scenario_path(source)
        content, warnings = decode_document(read_bytes(path, MAX_BYTES), path)
        scenario = _read(content, Place(str(path), 1), overrides or {})
        warnings = tuple(f"{path}: {warning}" for warning in warnings)
        scenario = replace(scenario, files=(path, *scenario.files), warnings=(*warnings, *scenario.warnings))
    entry, scene = scenario.entry, scenario.scene
    try:
        order = read_work_order(scene, scenario.job, scenario.stock, scenario.program, scenario.setup, scenario.path)
    except InputError as error:
        if error.line or error.path not in (None, scene.path, scenario.path):
            raise
        raise entry.error("controller", error.cause) from None
    with _blamed(entry), plant_for(scene, scenario.mode, order) as simulation:
        if scenario.controller == "emulated":
            if not order.control:
                raise entry.error(
                    "controller", "the scene has no emulated controller that works without a 'job' or a 'program'"
                )
            check_signals(simulation, order.control, scene.path)
        warnings = (*scenario.warnings, *scene.warnings, *order.warnings)
        files = tuple(dict.fromkeys((*scenario.files, *order.files)))
        yield replace(scenario, files=files, warnings=warnings), Judge(scenario, simulation, order)


def _read(content: Any, place: Place, overrides: Mapping[str, Any]) -> Scenario:
    written = Entry(content, place, "a scenario")
    checked_format(written.map, "scenario", FORMAT)
    if "scene" not in written and ("nodes" in written or "include" in written):
        raise place.error("this is a scene, not a scenario; a scenario names its scene with 'scene:'")
    written.allow(*KEYS)
    entry, parameters, rest = filled_in(written, overrides)
    if "time_limit" not in entry:
        raise place.error("the key 'time_limit' is missing: every scenario has one, in simulated seconds")
    if (time_limit := entry.positive("time_limit")) > MAX_DURATION:
        raise entry.error("time_limit", f"must be at most {MAX_DURATION:g} s")
    if (run_on := entry.seconds("run_on")) >= time_limit:
        raise entry.error("run_on", f"must be less than the time limit of {time_limit:g} s")
    if not isinstance(description := entry.map.get("description") or "", str):
        raise entry.error("description", "must be a text")
    scene = _scene(entry, rest, parameters)
    driver, controller = read_controller(entry, scene)
    job = read_job(controller)
    if driver in ("script", "none") and not job:
        for name in (name for name in scene.sources.overrides if name.startswith("controller.")):
            raise entry.error("controller", f"the emulated one does not run, so {name[:60]} would change nothing")
    mode = entry.word("mode", ("physics", "kinematics")) if "mode" in entry else "physics"
    idle = f"it runs in kinematics mode, which has no engine; for {scene.physics_engine}, give --set mode=physics"
    return Scenario(
        name=entry.name("name") if "name" in entry else Path(place.path).stem,
        description=description.strip(),
        path=place.path,
        scene=scene,
        mode="physics" if mode == "physics" else "kinematics",
        time_limit=time_limit,
        run_on=run_on,
        parameters=parameters,
        controller=driver,
        job=job,
        stock=tuple(str(bar) for bar, _ in controller.items("stock")),
        outside=read_outside(controller),
        files=tuple(dict.fromkeys((*scene.sources.files, *job))),
        warnings=(f"{place.path}: {idle}",) if mode == "kinematics" and "physics_engine" in overrides else (),
        entry=entry,
        program=read_program(controller),
        setup=read_setup_source(controller),
    )


def _scene(entry: Entry, overrides: Mapping[str, Any], parameters: Mapping[str, Any]) -> Scene:
    try:
        with entry.reading("scene") as name:
            path = find_named(entry.place.path, name if isinstance(name, str) else entry.name("scene"))
    except InputError as error:
        raise (error if error.path == entry.place.path else entry.error("scene", str(error))) from None

    try:
        with _blamed(entry):
            return load_scene(path, {**entry["set"], **overrides})
    except InputError as error:
        name = (error.path or "").removeprefix("override ")
        cause = unknown_name("parameter", name, [*parameters, "time_limit", "mode"])
        if name in overrides and error.cause.startswith("no parameter") and "did you mean" in cause:
            raise InputError(cause, error.path) from None
        raise


@contextmanager
def _blamed(entry: Entry) -> Iterator[None]:
    """A scene knows a value of `set` only as an override. This gives an error in one its line."""
    try:
        yield
    except InputError as error:
        own, name = entry["set"], (error.path or "").removeprefix("override ")
        if name in own:
            raise own.places[name].error(f"set: {name}: {error.cause}") from None
        raise
