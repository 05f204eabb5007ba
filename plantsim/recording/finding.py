"""Tells a recording from the other files that a command takes."""

import os
import re
from pathlib import Path

from plantsim.recording.format import FILE_NAME, MAGIC
from plantsim.scene.files import bundled_scenes, is_file

_HEAD = 2**16  # bytes


def is_recording(name: str | os.PathLike[str]) -> bool:
    """Also for what was meant to be one, such as an empty `.mcap` file, so that the reader says what is wrong."""
    path = Path(name)
    if os.path.isdir(path):
        return os.path.lexists(path / FILE_NAME) or os.fspath(name) not in bundled_scenes()
    head = b""
    if is_file(path) and os.access(path, os.R_OK):
        with path.open("rb") as file:
            head = file.read(_HEAD)
    is_scene = re.search(rb"^format *:", head, re.MULTILINE | re.IGNORECASE)
    return head.startswith(MAGIC[:5]) or (path.suffix.lower() == ".mcap" and not is_scene)
