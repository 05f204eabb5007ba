"""What the tests give to workers, which must be able to import it."""

import ctypes
import os
import signal
from pathlib import Path

from cnc_bridge.errors import InputError


def act(task):
    what, argument = task
    if what == "die" or (what == "die once" and not Path(argument).exists()):
        Path(argument).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if what == "hang":
        Path(argument).write_text(str(os.getpid()))
        ctypes.PyDLL(None).pause()  # with the interpreter's lock held, as in an engine's own code
    if what == "refuse":
        raise InputError("too oily", "line.yaml", 7)
    if what == "unpicklable":
        return lambda: None
    print("noise on standard output")
    return os.getpid(), 1 / argument if what == "invert" else None
