"""Lets a copy of another machine's files stand in for them, also where they name each other by absolute paths."""

import re
from contextvars import ContextVar
from pathlib import Path

MIRROR: ContextVar[Path | None] = ContextVar("mirror", default=None)  # the folder for the root of that machine's disk

_ABSOLUTE = re.compile(r"(?:([A-Za-z]):)?/+")


def mirrored(root: Path | None, name: str) -> Path:
    """Where the copy of `name` lies, if that is an absolute path of any system. Otherwise `name` itself."""
    name = name.replace("\\", "/")
    start = _ABSOLUTE.match(name)
    return root / (start[1] or "").upper() / name[start.end() :] if root and start else Path(name)
