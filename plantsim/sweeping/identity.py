"""What decides a run's result beside its files and settings: plantsim's own code, and the libraries under it."""

import sys
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import cnc_bridge
import plantsim

_LIBRARIES = ("pybullet", "mujoco", "numpy", "manifold3d")


def identity() -> dict[str, str]:
    """By content: two checkouts with one version number may differ."""
    code = sha256()
    for package in (plantsim, cnc_bridge):
        folder = Path(package.__path__[0])
        for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.py")):
            code.update(name.encode() + sha256((folder / name).read_bytes().replace(b"\r\n", b"\n")).digest())
    found = {"plantsim": code.hexdigest()[:16], "Python": "{}.{}".format(*sys.version_info)}
    return found | {name: _version(name) for name in _LIBRARIES}


def difference(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    """Empty if there is none."""
    return "; ".join(
        f"{name} {theirs.get(name)} in place of {own}" for name, own in ours.items() if theirs.get(name) != own
    )


def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "none"
