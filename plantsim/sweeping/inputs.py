"""The files that decide a run: those of its scenario, and the code of the plug-ins."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from cnc_bridge.errors import InputError
from cnc_bridge.textfile import read_bytes
from plantsim.devices.catalogue import PLUGINS
from plantsim.sweeping.parcel import Parcel
from plantsim.sweeping.trial import Trial, digest

MAX_BYTES = 2**30  # of one file, and of all that go to a cluster


def _read(path: str) -> bytes:
    return read_bytes(Path(path), MAX_BYTES)


def digests_of(files: Iterable[str | os.PathLike[str]]) -> dict[str, str]:
    """The plug-ins' files are added. The texts are interned, as every run of a sweep has much the same."""
    paths = [*(str(Path(file).absolute()) for file in files), *(str(file) for file in _plugin_files())]
    return {sys.intern(path): sys.intern(digest(_read(path))) for path in paths}


def pack(trials: Iterable[Trial]) -> Parcel:
    files, size = {}, 0
    for path, wanted in {path: value for trial in trials for path, value in trial.files.items()}.items():
        data = files[path] = _read(path)
        if digest(data) != wanted:
            raise InputError("the file has changed since the sweep began", path)
        if (size := size + len(data)) > MAX_BYTES:
            raise InputError(f"the scenario's files are over the limit of {MAX_BYTES >> 20} MiB for a cluster", path)
    plugins = tuple(Path(name).as_posix() if os.path.isabs(name) else name for name in PLUGINS)
    folders = [str(home.parent) for name in PLUGINS if not os.path.isabs(name) for home in _homes(name)]
    return Parcel(files, plugins, tuple(folders))


def _homes(name: str) -> list[Path]:
    """The plug-in's file, or the folders of the package that it is in."""
    if os.path.isabs(name):
        return [Path(name)]
    top = sys.modules[name.partition(".")[0]]
    return [Path(home).absolute() for home in getattr(top, "__path__", None) or [top.__file__ or ""]]


def _plugin_files() -> list[Path]:
    homes = [home for name in PLUGINS for home in _homes(name)]
    return [file for home in homes for file in (sorted(home.rglob("[!.]*.py")) if home.is_dir() else [home])]
