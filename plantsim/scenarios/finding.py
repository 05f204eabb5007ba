"""Finds the scenarios among other files. One with a mistake in it is found too, so that it fails in the open."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.textfile import decode_text
from plantsim.scene.document import MAX_BYTES, parse_document
from plantsim.scene.files import BUNDLED_SCENARIOS, SCENE_SUFFIXES, bundled_scenes, is_file

_OWN_KEYS = ("scene", "time_limit", "expect", "faults", "measure", "until", "run_on")  # no scene has these
_SCENE_KEYS = {"nodes", "devices", "include"}
_MOST_KEYS = 1000
_PASSED_OVER = ("node_modules", "site-packages", "__pycache__")
_KEY = re.compile(r"""^([ \t\xa0{-]{0,40})["']?(\w[\w -]{0,20}?)["']?[ \t]*[:=]""", re.MULTILINE)


def find_scenarios(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each file that is named, and the scenarios in and below each folder. `bundled` names those that ship."""
    found: dict[str, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not os.path.lexists(path := scenario_path(path)):
            if path.as_posix() in bundled_scenes():
                raise InputError("this is a bundled scene; name a scenario, which says what must hold", path)
            raise InputError("no such file or folder", path)
        for file in _below(path) if os.path.isdir(path) else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def scenario_path(name: str | os.PathLike[str]) -> Path:
    """The user's own file or folder, or else what `bundled` or `bundled/NAME` stands for."""
    path = Path(name)
    if os.path.lexists(path) or path.parts[:1] != ("bundled",):
        return path
    shipped = BUNDLED_SCENARIOS.joinpath(*path.parts[1:])
    for found in (shipped, Path(f"{shipped}.yaml")):
        if os.path.lexists(found):
            return found
    names = (each.relative_to(BUNDLED_SCENARIOS).with_suffix("").as_posix() for each in _below(BUNDLED_SCENARIOS))
    raise InputError(unknown_name("bundled scenario", path.as_posix(), (f"bundled/{each}" for each in names)))


def _below(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read this folder: {error.strerror}", error.filename)

    seen = set()
    for folder, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _PASSED_OVER)
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SCENE_SUFFIXES and _may_be_scenario(path))


def _may_be_scenario(path: Path) -> bool:
    """What cannot be read at all may be one. So may what is broken or empty, if its name or its folder's says so."""
    try:
        keys, whole = _keys(path)
    except (OSError, InputError):
        return True
    named = "scenario" in path.name.lower() or path.absolute().parent.name.lower() == "scenarios"
    return _of_a_scenario(keys) or (named and not whole and not keys & _SCENE_KEYS)


def is_scenario(file: str | os.PathLike[str]) -> bool:
    """For a file that the user names, and that may as well be a scene."""
    path = scenario_path(file)
    try:
        keys, _ = _keys(path)
    except (OSError, InputError):
        return False
    return _of_a_scenario(keys) and ("scene" in keys or not keys & _SCENE_KEYS)


def _of_a_scenario(keys: set[str]) -> bool:
    others = islice(keys - {"defaults"}, _MOST_KEYS)  # a common key, and no misspelt `faults`
    own = {match for key in others for match in get_close_matches(key, _OWN_KEYS, 1, 0.8)}
    return len(own) >= 2 or bool(own and keys & {"format", "controller"} and not keys & _SCENE_KEYS)


def _keys(path: Path) -> tuple[set[str], bool]:
    """Those at the top of the file, as far as they can be made out; and whether it is whole."""
    if not is_file(path):
        raise InputError("no such file", path)
    with path.open("rb") as file:
        text = decode_text(file.read(MAX_BYTES), path).content
    try:
        content = parse_document(text, str(path))
    except InputError:
        content = None
    if isinstance(content, dict):
        return {key.lower() for key in content}, True
    found = [(len(indent.partition("-")[0]), key.lower()) for indent, key in _KEY.findall(text)]
    keys, least = {key for _, key in found}, min(found, default=(0, ""))[0]
    return keys if {"scene", "time_limit"} <= keys else {key for indent, key in found if indent == least}, False
