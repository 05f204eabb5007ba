"""One run's hold on the path of its recording. The system drops the hold however the run ends."""

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cnc_bridge.errors import InputError
from plantsim.atomic import refuse_folder

if sys.platform != "win32":
    import fcntl


class Claim:
    """The new file grows under a hidden name, and an older recording and `outdated` stay until `publish`."""

    def __init__(self, path: Path, outdated: Sequence[Path] = ()) -> None:
        self._path, self._outdated, self.published = path, outdated, False
        refuse_folder(path)
        # Windows cannot rename an open file, so there the older recording goes at once.
        self._hidden = path if sys.platform == "win32" else path.with_name(f".{path.name}.new")
        self.file = self._hidden.open("ab", buffering=0)
        if not _lock(self.file.fileno(), alone=True):
            self.file.close()
        elif is_being_written(path):
            self.release()
        if self.file.closed:
            raise InputError("another run is recording to this file; choose another folder", path)
        self.file.truncate(0)

    def publish(self) -> None:
        if self.published:
            return
        for path in self._outdated:
            with suppress(OSError):  # whoever writes it next will report that
                path.unlink()
        if self._hidden != self._path:
            self._hidden.replace(self._path)
        self.published = True

    def release(self) -> None:
        with suppress(OSError):
            if not self.published:
                self._hidden.unlink()
        with suppress(OSError):
            self.file.close()


def is_being_written(path: Path) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
    except OSError:
        return False
    try:
        return is_held(descriptor)
    finally:
        os.close(descriptor)


def is_held(descriptor: int) -> bool:
    """Whether a run still holds the open file."""
    return not _lock(descriptor, alone=False)


def _lock(descriptor: int, alone: bool) -> bool:
    """False only if another holds it: a file system without locks does not bar recording."""
    if sys.platform != "win32":
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except OSError as error:
            return error.errno != errno.EWOULDBLOCK
    return True
