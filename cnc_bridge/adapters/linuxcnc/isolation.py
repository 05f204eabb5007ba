"""Runs a command where a LinuxCNC that it starts can neither meet nor harm another, and leaves nothing behind.

LinuxCNC's lock file and IPC keys are fixed, and its clean-up kills processes by name. So the command gets its own
processes, IPC, network, /tmp and home. This file is also the first process in there.
"""

import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

_TMP = Path("/tmp")
_NOBODY = 65534
_NAMESPACES = ("--pid", "--fork", "--kill-child", "--mount-proc", "--ipc", "--net")
_AS_A_USER = (f"--map-user={_NOBODY}", f"--map-group={_NOBODY}", "--keep-caps")
_BIND_TREE = 0x1000 | 0x4000  # MS_BIND | MS_REC
_SET_FLAGS, _UP = 0x8914, 0x1  # SIOCSIFFLAGS, IFF_UP


def isolated(command: Sequence[str | Path], keep: Iterable[Path] = ()) -> list[str]:
    """The command line that does it. Of /tmp, the command sees only the entries that hold `keep` or Python's files.

    Raises OSError if the system gives no namespaces.
    """
    paths = [path.resolve() for path in (*keep, *map(Path, (__file__, sys.prefix, sys.executable, ".")))]
    entries = {path.relative_to(_TMP).parts[0] for path in paths if _TMP in path.parents and path.exists()}
    return [*_unshare(), sys.executable, "-I", __file__, "/".join(sorted(entries)), *map(str, command)]


def _unshare() -> list[str]:
    for user in ((), _AS_A_USER) if os.geteuid() == 0 else (_AS_A_USER,):
        command = ["unshare", *user, *_NAMESPACES]
        trial = subprocess.run([*command, "true"], capture_output=True, text=True)
        if trial.returncode == 0:
            return command
    raise OSError(f"this system gives no namespaces to isolate LinuxCNC in ({trial.stderr.strip()})")


def _mount(source: str, target: Path, kind: bytes | None, flags: int) -> None:
    if ctypes.CDLL(None, use_errno=True).mount(os.fsencode(source), bytes(target), kind, ctypes.c_ulong(flags), None):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(target))


def _furnish(entries: Iterable[str]) -> None:
    kept = {_TMP / entry: os.open(_TMP / entry, os.O_PATH) for entry in entries}
    _mount("tmpfs", _TMP, b"tmpfs", 0)
    for path, handle in kept.items():
        source = f"/proc/self/fd/{handle}"
        (path.mkdir if os.path.isdir(source) else path.touch)()
        _mount(source, path, None, _BIND_TREE)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    home = _TMP / ".linuxcnc-home"
    home.mkdir()
    os.environ.update(HOME=str(home), TMPDIR=str(_TMP), RTAPI_FIFO_PATH=str(_TMP / ".rtapi_fifo"))
    os.environ.pop("DISPLAY", None)
    if os.getuid() == 0:  # whom LinuxCNC's realtime process refuses to be
        os.environ["RTAPI_UID"] = str(_NOBODY)


def _main(entries: str, *command: str) -> int:
    if os.getpid() != 1:
        sys.exit("this runs only as the first process of its own namespaces")
    _furnish(filter(None, entries.split("/")))
    child = subprocess.Popen(command)
    try:
        while (ended := os.wait())[0] != child.pid:  # orphans come here too
            pass
    except KeyboardInterrupt:
        return 130
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
