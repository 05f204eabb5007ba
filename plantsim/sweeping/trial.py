"""One run of a sweep, as it is handed to a worker."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from plantsim.sweeping.result import Run
from plantsim.workers.pool import Done


@dataclass(frozen=True)
class Trial:
    path: str  # of the scenario, absolute
    overrides: Mapping[str, Any]
    settings: Mapping[str, Any]
    identity: Mapping[str, str]
    files: Mapping[str, str]  # the digest of each, by its absolute path
    wall_limit: float  # s
    hooks: str | None = None  # their file, absolute
    allow_commands: bool = False
    starts_command: bool = False  # whose files are not known, so that no earlier run can stand for this one

    @property
    def key(self) -> str:
        """Equal only for two runs that must have the same result."""
        overrides = {**self.overrides, **self.settings}
        return digest(json.dumps([self.identity, contents(self.files), overrides], sort_keys=True).encode())


@dataclass(frozen=True)
class Mismatch:
    """A worker does not have what the sweep began with, so no result of its own would belong to this sweep."""

    cause: str


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def contents(files: Mapping[str, str]) -> list[tuple[str, str]]:
    """What stays the same when the files move, to another folder or another machine."""
    return [(path.replace("\\", "/").rpartition("/")[2], value) for path, value in files.items()]


def settled(trial: Trial, done: Done[Run | Mismatch]) -> Run | Mismatch:
    return done.value or Run(trial.settings, "crashed", (done.failure.message,) if done.failure else ())
