"""A worker's own side. Its arguments are modules to import while it waits for the first task."""

import os
import pickle
import sys
import traceback
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import IO

import plantsim
from cnc_bridge.errors import InputError
from plantsim.workers.messages import BEGUN, Failure, packed
from plantsim.workers.process import pipe_to_parent, send


def _listen(pipe: IO[bytes], tasks: "SimpleQueue[bytes]") -> None:
    try:
        while True:
            tasks.put(pickle.load(pipe))
    finally:  # the parent has gone
        os._exit(1)


def _answer(message: bytes, pipe: IO[bytes]) -> bytes:
    try:
        plugins, call = pickle.loads(message)
        for plugin in plugins:
            plantsim.load_plugin(plugin)
        function, task = pickle.loads(call)
        send(BEGUN, pipe)
        return packed((function(task), None))
    except InputError as error:
        return packed((None, Failure("refused", error.cause, error.path, error.line)))
    except Exception as error:
        return packed((None, Failure("error", f"{type(error).__name__}: {error}", traceback=traceback.format_exc())))
    finally:
        sys.stdout.flush()


def main() -> None:
    pipe, orders = pipe_to_parent(), os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a task that reads must not take the next one
    tasks: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(orders, tasks), daemon=True).start()
    for module in sys.argv[1:]:
        import_module(module)
    try:
        while True:
            send(_answer(tasks.get(), pipe), pipe)
    except BrokenPipeError:
        os._exit(1)


if __name__ == "__main__":
    main()
