"""Finds and reads scene files: the user's, and the ones that ship with the package."""

import os
from pathlib import Path

from cnc_bridge.errors import InputError, unknown_name
from plantsim.scene.document import MAX_BYTES, Map, Place, Warn, decode_document
from plantsim.scene.fields import as_map, lower_keys
from plantsim.scene.mirror import MIRROR, mirrored
from plantsim.scene.sources import Sources

FORMAT = 1
SCENE_SUFFIXES = (".yaml", ".yml")

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the scenes inside the package; a checkout has them beside it.
BUNDLED = (_PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent) / "scenes"
BUNDLED_MESHES = BUNDLED.parent / "meshes"
BUNDLED_SCENARIOS = BUNDLED / "scenarios"


def bundled_scenes() -> list[str]:
    scenes = (path for path in BUNDLED.rglob("*.yaml") if not {BUNDLED_SCENARIOS, BUNDLED / "jobs"} & {*path.parents})
    return sorted(path.relative_to(BUNDLED).with_suffix("").as_posix() for path in scenes)


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


def beside(owner: str, name: str) -> Path:
    """The file that `owner` calls `name`, which may have been written on Windows."""
    return Path(owner).parent / mirrored(MIRROR.get(), name)


def find_scene(path: Path, name: str) -> Path:
    """The file at `path`, or else the bundled scene called `name`."""
    if is_file(path):
        return path
    if name in bundled_scenes():
        return BUNDLED / f"{name}.yaml"
    if os.path.isdir(path):
        raise InputError("this is a folder, not a file", path)
    if path.suffix:
        raise InputError("no such file", path)
    cause = unknown_name("file or bundled scene", name, bundled_scenes())
    if cause.endswith("..."):  # this is how a user learns their names, so none is left out
        whole = ", ".join(scene for scene in sorted(bundled_scenes()) if "/" not in scene)
        cause = f"no file or bundled scene {name[:80]!r}; there are: {whole}"
    raise InputError(cause)


def other_use(path: Path) -> str | None:
    """What to do with a file that has failed to load as a scene, if its suffix tells."""
    suffix = path.suffix.lower()
    if suffix in (".step", ".stp", ".urdf", ".xacro", ".xml", ".dae", ".glb", ".gltf", ".stl", ".obj"):
        return "make a scene of it with `plantsim import`"
    if suffix == ".nc1":
        return "name a scene, such as drill-saw-line, and give this file with --job"
    if suffix in (".nc", ".ngc", ".gcode", ".tap"):
        return "name a scene, such as mill, and give G-code with --program, or DSTV with --job"
    return None


def find_mesh(owner: str, name: str) -> Path:
    """The file beside `owner`, or else `bundled/NAME`, by which a copy of a bundled scene finds its meshes."""
    if is_file(path := beside(owner, name)):
        return path
    folder, _, file = name.replace("\\", "/").partition("/")
    if folder != "bundled":
        raise ValueError(f"the mesh file {name!r} is missing: there is no {path}")
    if file not in (known := sorted(os.listdir(BUNDLED_MESHES))):
        raise ValueError(f"the mesh file {name!r} is missing: {unknown_name('bundled mesh', file, known)}")
    return BUNDLED_MESHES / file


class SceneFiles:
    """The files of one scene. Each is found and read once, however often it is included."""

    def __init__(self, warn: Warn, sources: Sources | None = None) -> None:
        self._warn, self._sources = warn, sources or Sources()
        self._documents: dict[Path, Map] = {}

    def find(self, name: str, place: Place) -> Path:
        try:
            return self._sources.find("include", place.path, name, lambda: find_named(place.path, name))
        except InputError as error:
            raise place.error(f"include: {error}") from None

    def read(self, path: Path) -> Map:
        if path not in self._documents:
            content, warnings = decode_document(self._sources.read(path, MAX_BYTES), path)
            for warning in warnings:
                self._warn(Place(str(path)), warning)
            document = checked_format(lower_keys(as_map(content, Place(str(path), 1), "a scene")))
            if "scene" in document and "time_limit" in document:
                raise document.place.error("this is a scenario, where a scene is due; 'plantsim run' runs it")
            self._documents[path] = document
        return self._documents[path]


def find_named(owner: str, name: str) -> Path:
    """The scene that a file names. The suffix may be left out, and the user's own file comes before a bundled one."""
    path = beside(owner, name)
    completed = (Path(f"{path}{suffix}") for suffix in SCENE_SUFFIXES)
    own = [each for each in completed if is_file(each) and each.resolve() != Path(owner).resolve()]
    return own[0] if own and not is_file(path) else find_scene(path, name.replace("\\", "/"))


def checked_format(document: Map, what: str = "scene", known: int = FORMAT) -> Map:
    """Before any other key, which a later format may have added."""
    if "format" not in document:
        raise document.place.error(f"the key 'format' is missing: a {what} starts with 'format: {known}'")
    if (version := document["format"]) not in (known, str(known)) or version is True:
        found = f"format {str(version)[:20]}" if isinstance(version, str | int | float) else "no format number"
        raise document.places["format"].error(f"the {what} has {found}; this version reads format {known}")
    return document
