"""Finds the files that scenes name, and the ones that ship with the package."""

from pathlib import Path

from cnc_bridge.errors import InputError, unknown_name

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the scenes inside the package; a checkout has them beside it.
BUNDLED = (_PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent) / "scenes"


def bundled_scenes() -> list[str]:
    return sorted(path.relative_to(BUNDLED).with_suffix("").as_posix() for path in BUNDLED.rglob("*.yaml"))


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


def beside(owner: str, name: str) -> Path:
    """The file that `owner` calls `name`, which may have been written on Windows."""
    return Path(owner).parent / name.replace("\\", "/")


def find_scene(path: Path, name: str) -> Path:
    """The file at `path`, or else the bundled scene called `name`."""
    if is_file(path):
        return path
    if name in bundled_scenes():
        return BUNDLED / f"{name}.yaml"
    if path.suffix:
        raise InputError("no such file", path)
    raise InputError(unknown_name("file or bundled scene", name, bundled_scenes()))
