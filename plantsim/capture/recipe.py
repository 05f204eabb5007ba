"""All that it takes to build a plant again, as plain data. It is part of the format of recordings.

version      of this format
mode         physics or kinematics
engine       of physics mode. Only a recipe whose engine is not pybullet has it, and version 3
files        [{name, data}]: the scene's file, then its includes and meshes, as they were read. A name is a label
links        [{use, owner, name, file}]: the label of the file that `owner` means by `name`
overrides    JSON text, as given to `load_scene`
changed      seed (as text), step, cycle or gravity, where a program has set them after loading
shortcuts    whether physics mode took its shortcuts
poses        node: its pose in its parent, where `set_world_pose` has placed it
stock        the work order's bars
setup        of a mill: stock, tools and fixtures. A recipe that has one has version 2 or more
hooks        the names of those that the run had; their code is not kept
versions     of the programs on which the numbers depend
"""

import json
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from cnc_bridge.errors import printable, unknown_name
from plantsim.cutting.setup import MillSetup
from plantsim.engines.engine import Mode
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import Transform
from plantsim.scene.document import MAX_DEPTH, Place
from plantsim.scene.loader import load_scene, load_sources
from plantsim.scene.model import EngineName, Scene
from plantsim.scene.schema import MAX_STEPS_PER_CYCLE
from plantsim.scene.sources import Sources, Use
from plantsim.simulation import Simulation
from plantsim.snapshots.codec import Fields, Plain, Shapes, encode_pose
from plantsim.snapshots.codec.milling import decode_setup, encode_setup

VERSION = 3


def recipe(simulation: Simulation) -> Plain:
    """It holds no folder's name, unless a scene file or an override does."""
    scene, sources, setup = simulation.scene, simulation.scene.sources, simulation.rig.setup
    labels: dict[str, str] = {}
    for index, path in enumerate(sources.files):
        name = printable(path.name)
        labels[str(path)] = f"{index}/{name}" if name in labels.values() else name
    other_engine = simulation.engine not in (None, "pybullet")
    return {
        "version": 3 if other_engine else 2 if setup else 1,
        "mode": simulation.mode,
        **({"engine": simulation.engine} if other_engine else {}),
        "files": [{"name": labels[str(path)], "data": data} for path, data in sources.files.items()],
        "links": [
            {"use": use, "owner": labels.get(owner, owner), "name": name, "file": labels[str(path)]}
            for (use, owner, name), path in sources.links.items()
            if path in sources.files
        ],
        "overrides": json.dumps(sources.overrides, default=_plain),
        "changed": {
            key: [*map(float, value)] if key == "gravity" else str(value) if key == "seed" else float(value)
            for key, loaded in sources.loaded.items()
            if repr(value := getattr(scene, key)) != repr(loaded)
        },
        "shortcuts": scene.shortcuts,
        "poses": {name: encode_pose(scene.nodes[name].node_to_parent) for name in sorted(sources.placed)},
        "stock": Shapes().encode_all(simulation.stock),
        **({"setup": encode_setup(setup)} if setup else {}),
        **({"hooks": simulation.hooks_used} if simulation.hooks_used else {}),
        "versions": versions(bool(setup), simulation.engine),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Number):
        number: Any = value
        return int(number) if hasattr(number, "__index__") else float(number)
    return str(value)


def versions(milling: bool = False, engine: EngineName | None = None) -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    for package in ("plantsim", engine or "pybullet", "manifold3d", "numpy", *["numba"] * milling):
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            found[package] = "unknown"
    return found


@dataclass(frozen=True, eq=False)
class Recipe:
    mode: Mode
    sources: Sources
    overrides: Mapping[str, Any]
    changed: Mapping[str, Any]
    poses: Mapping[str, Transform]
    stock: tuple[Bar, ...]
    versions: Mapping[str, str]
    setup: MillSetup | None = None
    hooks: tuple[str, ...] = ()

    @property
    def engine(self) -> EngineName | None:
        return self.changed["physics_engine"] if self.mode == "physics" else None

    def scene(self, other: str | PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None) -> Scene:
        """The recorded scene, which is read from no disk, or another with the recorded overrides and poses."""
        given = {**self.overrides, **(overrides or {})}
        scene = load_sources(self.sources, given) if other is None else load_scene(other, given)
        for key, value in self.changed.items():
            if key not in (overrides or {}):
                setattr(scene, key, value)
        if not 1 <= round(scene.cycle / scene.step) <= MAX_STEPS_PER_CYCLE:
            raise scene.timing_place.error(f"a cycle must be from 1 to {MAX_STEPS_PER_CYCLE:,} steps")
        for name, node_to_parent in self.poses.items():
            if name not in scene.nodes:
                raise Place(scene.path).error(
                    f"the recorded run placed a node: {unknown_name('node', name, scene.nodes)}"
                )
            scene.nodes[name].node_to_parent = node_to_parent
        return scene


def read_recipe(data: object) -> Recipe:
    """Raises DecodeError."""
    fields = Fields(data, "recipe")
    if not 1 <= (version := fields.count("version")) <= VERSION:
        raise fields.error(f"has version {version}; this plantsim reads up to version {VERSION}")
    poses, made_with = fields.optional_map("poses"), fields.optional_map("versions")
    engine = fields.choice("engine", get_args(EngineName)) if "engine" in fields else "pybullet"
    return Recipe(
        fields.choice("mode", get_args(Mode)),
        _read_sources(fields),
        _read_overrides(fields),
        # A recipe that does not say was made before there were any.
        _read_changed(fields.optional_map("changed"))
        | {"shortcuts": fields.flag("shortcuts"), "physics_engine": engine},
        {name: poses.pose(name) for name in poses.names()},
        tuple(map(_read_bar, fields.maps("stock"))),
        {name: made_with.text(name) for name in made_with.names()},
        decode_setup(fields.map("setup")) if "setup" in fields else None,
        fields.texts("hooks"),
    )


def _read_sources(fields: Fields) -> Sources:
    files = {each.text("name"): each.binary("data") for each in fields.maps("files")}
    if not files:
        raise fields.error("is empty", "files")
    links = {
        (each.choice("use", get_args(Use)), each.text("owner"), each.text("name")): Path(each.choice("file", files))
        for each in fields.maps("links")
    }
    return Sources({Path(name): data for name, data in files.items()}, links, sealed=True)


def _read_overrides(fields: Fields) -> Plain:
    try:
        overrides = json.loads(fields.text("overrides"))
    except (ValueError, RecursionError):
        overrides = None
    level = [overrides]
    for _ in range(MAX_DEPTH):
        nested = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [item for items in nested for item in items]
    if level or not isinstance(overrides, dict):
        raise fields.error(f"must be a JSON object, nested at most {MAX_DEPTH} deep", "overrides")
    return overrides


def _read_changed(fields: Fields) -> Plain:
    changed: Plain = {key: fields.number(key, 1e-9, 1e3) for key in ("step", "cycle") if key in fields}
    if "seed" in fields:
        changed["seed"] = fields.text("seed")  # the plant uses only its text
    if "gravity" in fields:
        changed["gravity"] = fields.vector("gravity")
    return changed


def _read_bar(fields: Fields) -> Bar:
    if not isinstance(bar := Shapes().decode(fields), Bar) or bar.length < 1e-6:
        raise fields.error("must be a length of a section")
    return bar
