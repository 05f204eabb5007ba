"""The finished runs of a folder, one a line, each on the disk before the next is taken."""

import errno
import json
import os
import sys
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from cnc_bridge.errors import InputError
from plantsim.sweeping.result import Run

FILE_NAME = "journal.jsonl"
FORMAT = 1

_KIND = "plantsim sweep journal"
_HEADER = json.dumps({"kind": _KIND, "format": FORMAT}).encode()
_LONGEST_LINE = 2**24


class Journal:
    """A run is filed under a key that stands for all that decides it. Only one sweep at a time can open a journal."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.runs: dict[str, Run] = {}
        self.damaged = 0  # lines
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("a+b")
        except (OSError, ValueError) as error:
            raise InputError(f"cannot write to this folder: {getattr(error, 'strerror', error)}", folder) from None
        try:
            if not _lock(self._file.fileno()):
                raise InputError("another sweep is at work in this folder; wait for it, or choose another", folder)
            self._read()
        except BaseException:
            self.__exit__()
            raise

    def add(self, key: str, run: Run) -> None:
        entry = {"key": key, "run": asdict(run)}
        self._write(json.dumps(entry | {"check": _check(entry)}).encode() + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # what could not be written has been reported
            self._file.close()

    def _read(self) -> None:
        self._file.seek(0)
        last = self._file.readline(_LONGEST_LINE)
        if _HEADER.startswith(last):  # new, or torn in its first line
            self._write(_HEADER[len(last) :] + b"\n")
            return
        self._check_header(last)
        while line := self._file.readline(_LONGEST_LINE):
            last = line
            try:
                self._take(json.loads(line))
            except (ValueError, LookupError, TypeError, RecursionError):
                self.damaged += bool(line.strip())
        if not last.endswith(b"\n"):
            self._write(b"\n")

    def _check_header(self, line: bytes) -> None:
        try:
            header = json.loads(line)
        except (ValueError, RecursionError):
            header = None
        if not isinstance(header, dict) or header.get("kind") != _KIND:
            raise InputError("this is no sweep's journal; move it, or choose another folder", self.path, 1)
        if (version := header.get("format")) != FORMAT:
            raise InputError(f"the journal has format {version!r:.20}; this version reads {FORMAT}", self.path, 1)

    def _take(self, line: dict[str, Any]) -> None:
        if line["check"] != _check({"key": line["key"], "run": line["run"]}):
            raise ValueError
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in line["run"].items()}
        self.runs[line["key"]] = Run(**fields)

    def _write(self, data: bytes) -> None:
        try:
            self._file.write(data)
            self._file.flush()
            os.fsync(self._file.fileno())
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", self.path) from None


def _check(entry: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(entry).encode())


def _lock(descriptor: int) -> bool:
    """The system lets go however the process ends. False only if another holds it: some file systems have no locks."""
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, 0, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EWOULDBLOCK, errno.EACCES)
    return True
