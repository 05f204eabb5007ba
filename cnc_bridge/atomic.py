"""Files that are the old one or the new one, never a part of either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cnc_bridge.errors import InputError


def refuse_folder(path: Path) -> None:
    """For the name of a file to write, as a user has given it."""
    if not path.name or os.path.isdir(path):
        raise InputError("cannot be written: this is a folder", path)


@contextmanager
def whole_file(path: Path, mode: int = 0o666, first: bool = False) -> Iterator[BinaryIO]:
    """What is written replaces `path` only if the block ends well.

    With `first`, the folder is made if need be, and a file that is there already stays.
    """
    refuse_folder(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        if first:
            path.parent.mkdir(parents=True, exist_ok=True)
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not (first and path.exists()):
            partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_whole(path: Path, data: bytes) -> None:
    with whole_file(path) as file:
        file.write(data)


def write_once(path: Path, data: bytes, mode: int) -> None:
    with whole_file(path, mode, first=True) as file:
        file.write(data)
