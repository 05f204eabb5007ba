"""Finds the scenarios among other files. One with a mistake in it is found too, so that it fails in the open."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import decode_text
from plantsim.scene.document import MAX_BYTES, parse_document
from plantsim.scene.files import BUNDLED_SCENARIOS, SCENE_SUFFIXES, is_file

_OWN_KEYS = ("scene", "time_limit", "expect", "faults", "measure", "until", "run_on")  # no scene has these
_SCENE_KEYS = {"nodes", "devices", "include"}
_PASSED_OVER = ("node_modules", "site-packages", "__pycache__")
_KEY = re.compile(r"""^[ \t\xa0{"']*([\w -]{1,20}?)["']?[ \t]*[:=]""", re.MULTILINE)


def find_scenarios(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each file that is named, and the scenarios in and below each folder. `bundled` names those that ship."""
    found: dict[str, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not os.path.lexists(path):
            if str(path) != "bundled":
                raise InputError("no such file or folder", path)
            path = BUNDLED_SCENARIOS
        for file in _below(path) if os.path.isdir(path) else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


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
    named = "scenario" in f"{path.absolute().parent.name} {path.name}".lower()
    return _of_a_scenario(keys) or (named and not whole and not keys & _SCENE_KEYS)


def is_scenario(file: str | os.PathLike[str]) -> bool:
    """For a file that the user names, and that may as well be a scene."""
    try:
        keys, _ = _keys(Path(file))
    except (OSError, InputError):
        return False
    return _of_a_scenario(keys) and ("scene" in keys or not keys & _SCENE_KEYS)


def _of_a_scenario(keys: set[str]) -> bool:
    own = {match for key in list(keys)[:1000] for match in get_close_matches(key, _OWN_KEYS, 1, 0.75)}
    return len(own) >= 2 or (bool(own) and "format" in keys and not keys & _SCENE_KEYS)


def _keys(path: Path) -> tuple[set[str], bool]:
    """Those at the top of the file, or all that can be made out in a broken one; and whether it is whole."""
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
    return {key.lower() for key in _KEY.findall(text)}, False
