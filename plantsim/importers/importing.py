"""What `plantsim import` does."""

from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, cast

from cnc_bridge.errors import InputError, unknown_name
from plantsim.fitting.cache import Bundle
from plantsim.importers.fit_ahead import fit_ahead
from plantsim.importers.formats import read_model
from plantsim.importers.model import Options
from plantsim.importers.revision import differences, flag_texts, places_in
from plantsim.importers.summary import summarise, try_scene
from plantsim.importers.writing.meshes import MM, MeshFolder
from plantsim.importers.writing.nodes import NO_COLLISION, Line
from plantsim.importers.writing.placing import Destination
from plantsim.importers.writing.scene_text import Choices, SceneText, sentences
from plantsim.importers.writing.sizes import checked
from plantsim.importers.writing.yaml_text import figure, flow
from plantsim.scene.model import STEEL
from plantsim.scene.schema.shapes import MAX_SHAPES

FilePath = str | PathLike[str]

_UNITS = {"mm": 0.001, "cm": 0.01, "m": 1.0, "inch": 0.0254, "in": 0.0254, "ft": 0.3048}
_READING = ("units", "up", "packages")
_COLLISION = {"auto": "auto", "hull": None, "none": NO_COLLISION}


def import_scene(
    file: FilePath,
    out: FilePath,
    *,
    force: bool = False,
    units: str | None = None,
    up: str | None = None,
    packages: Mapping[str, FilePath] | None = None,
    density: float = STEEL.density,
    collision: str = "auto",
    tolerance: float | None = None,
    max_shapes: int | None = None,
    chord: float | None = None,
    reweigh: bool = False,
    keep_forces: bool = False,
) -> dict[str, Any]:
    """Write a URDF, STEP, glTF, STL, OBJ, DAE or Simscape Multibody file as the scene `out`, with meshes beside it.

    The keywords are the flags of `plantsim import`: `tolerance` and `chord` in mm, `density` in kg/m³. Returns what
    `--json` prints. Raises InputError, and has then changed nothing.
    """
    source = Path(file)
    options = Options(
        None if units is None else _chosen("unit", units, _UNITS),
        None if up is None else cast(Literal["x", "y", "z"], _chosen("axis", up, {each: each for each in "xyz"})),
        tuple((name, fspath(folder)) for name, folder in (packages or {}).items()),
        None if chord is None else _within("--chord", chord, 0.001, 100, "mm") / MM,
    )
    choices = Choices(
        _within("--density", density, 1, 25_000, "kg/m³"), _fit(collision, tolerance, max_shapes), keep_forces
    )
    flags = flag_texts(
        {"units": units, "up": up, "density": density != STEEL.density and density, "reweigh": reweigh}
        | {"collision": collision.lower() != "auto" and collision, "tolerance": tolerance, "chord": chord}
        | {"max-shapes": max_shapes, "keep-forces": keep_forces}
    )
    destination = Destination(Path(out), source, force)
    model = checked(read_model(source, options), source)
    if reweigh:
        model = replace(model, links=tuple(replace(link, inertial=None) for link in model.links))
    fits = Bundle(destination.folder)
    with destination.staging() as staged, fits.gathering():
        meshes = MeshFolder(staged.with_name(destination.folder.name))
        text = SceneText(model, choices, meshes, destination.earlier)
        if not model.self_contact:
            text.exempt_parts("mated parts touch at their bearings")
        lines = _write(staged, text.lines(source, destination.out))
        if collision.lower() == "auto":
            fit_ahead(staged, fits)
        trial = try_scene(staged, lines, source)
        if trial.jammed:
            text.exempt_parts("the collision shapes of {!r} and {!r} overlap".format(*trial.jammed.nodes))
            trial = try_scene(staged, _write(staged, text.lines(source, destination.out)), source)
        record = replace(text.record, flags=flags, places=places_in(trial.scene))
        text.notes += [*trial.notes, *differences(destination.earlier, record)]
        summary = summarise(trial, text)
        _write(staged, text.lines(source, destination.out))  # only its comments have changed
        fits.write(meshes.folder)
        kept = destination.commit(staged, record)
    return {
        "ok": True,
        "scene": str(destination.out),
        "meshes": str(destination.folder),
        "format": model.format,
        "triangles": meshes.triangles,
        **summary,
        "assumptions": sentences(note for note in text.notes if not note.warning),
        "warnings": [*sentences(note for note in text.notes if note.warning), *kept],
    }


def describe_model(file: FilePath, options: Mapping[str, Any]) -> dict[str, Any]:
    """What an import would make of a file, short of fitting collision shapes, which may take minutes."""
    for name in options.keys() - set(_READING):
        raise InputError(unknown_name("option for such a file", name, _READING), file)
    with TemporaryDirectory() as folder:
        found = import_scene(file, Path(folder, "model.yaml"), collision="none", **options)
    for node in found["nodes"].values():
        del node["collision_shapes"], node["fit"]
    return {key: value for key, value in found.items() if key not in ("scene", "meshes")}


def _write(path: Path, lines: list[Line]) -> list[Line]:
    path.write_bytes("".join(f"{line}\n" for line, _ in lines).encode())
    return lines


def _fit(collision: str, tolerance: float | None, max_shapes: int | None) -> str | None:
    value: str | None = _chosen("kind of collision", collision, _COLLISION)
    if tolerance is None and max_shapes is None:
        return value
    if value != "auto":
        raise InputError("only --collision auto has a tolerance and a number of shapes")
    keys = {}
    if tolerance is not None:
        keys["tolerance"] = figure(_within("--tolerance", tolerance, 0.01, 1000, "mm"))
    if max_shapes is not None:
        keys["max_shapes"] = str(int(_within("--max-shapes", max_shapes, 1, MAX_SHAPES, "shapes")))
    return flow(keys)


def _chosen(what: str, word: str, known: Mapping[str, Any]) -> Any:
    if word.lower() not in known:
        raise InputError(unknown_name(what, word, known))
    return known[word.lower()]


def _within(flag: str, value: float, low: float, high: float, unit: str) -> float:
    if not (isfinite(value) and low <= value <= high):
        raise InputError(f"{flag} must be from {low:g} to {high:,g} {unit}, not {value:g}")
    return value
