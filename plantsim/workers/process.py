"""How a process of plantsim's own is started, and how it and its parent talk."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import IO

from cnc_bridge.children import child_environment


def start(module: str, *arguments: str, keep: Sequence[int] = ()) -> "subprocess.Popen[bytes]":
    """Not by multiprocessing, which would import the caller's script again. The search path is the caller's alone."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=keep,
        env=child_environment(),
        start_new_session=True,  # a terminal's Ctrl-C must not hit it while it is still importing
    )


def pipe_to_parent() -> IO[bytes]:
    """The first thing that a child does."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a plug-in prints must not get among the messages
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    return pipe


def send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
