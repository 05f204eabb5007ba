"""Files that are the old one or the new one. The adapters write such files too, so the writing is the bridge's."""

import os
from pathlib import Path

from cnc_bridge.atomic import whole_file, write_whole
from cnc_bridge.errors import InputError

__all__ = ["refuse_folder", "whole_file", "write_whole"]


def refuse_folder(path: Path) -> None:
    """For the name of a file to write, as a user has given it."""
    if not path.name or os.path.isdir(path):
        raise InputError("cannot be written: this is a folder", path)
