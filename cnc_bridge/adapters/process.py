"""An adapter's process, from the side that starts and ends it."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Self

from cnc_bridge.adapters.adapter import Adapter, Served, Verdict
from cnc_bridge.adapters.child import how_to_install
from cnc_bridge.adapters.parent import GRACE
from cnc_bridge.children import child_environment, ending
from cnc_bridge.errors import InputError

Say = Callable[[str], None]
Alarm = Callable[[str, str], None]  # kind and message


def check_installed(settings: Adapter) -> None:
    for package in settings.needs:
        if find_spec(package) is None:
            raise InputError(f"{settings.name} needs the package {package}; {how_to_install(settings)}")


class AdapterProcess:
    """`tell`, `warn` and `alarm` are called on a thread of this object's own, and never after the exit."""

    def __init__(self, settings: Adapter, served: Served, tell: Say, warn: Say, alarm: Alarm) -> None:
        self.name = settings.name
        self.address: str | None = None
        self._say = {"tell": tell, "warn": warn}
        self._alarm = alarm
        self._ready = self._dismissed = False
        self._failure: InputError | None = None
        self._settled, self._stopping = threading.Event(), threading.Event()
        # Not multiprocessing, which would import the caller's script again. In a session of its own, a terminal's
        # Ctrl-C does not reach it. The name among the arguments is for people who list processes.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cnc_bridge.adapters.child", self.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=child_environment(),
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._orders, self._reports = self._process.stdin, self._process.stdout
        self._threads = [threading.Thread(target=self._listen, name=self.name, daemon=True)]
        self._threads[0].start()
        self._send((settings, served))

    def wait_until_ready(self, timeout: float) -> bool:
        """Raises InputError if it never will be."""
        if self._settled.wait(timeout) and not self._ready and self._failure:
            raise self._failure
        return self._ready

    def announce_stop(self) -> None:
        """Let it know that the plant is about to let go of it."""
        self._send("stop")
        self._stopping.wait(1.0)

    def dismiss(self, verdict: Verdict) -> None:
        self._dismissed = True
        self._send(verdict)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismissed = True
        self._threads[-1].join(GRACE)
        if len(self._threads) == 1 or self._threads[-1].is_alive() or not self._ready:
            self._process.kill()
        try:
            self._close_orders()
            self._process.wait(GRACE)
        except subprocess.TimeoutExpired:
            self._say["tell"](f"{self.name}: it has not ended in {GRACE:g} s, and is killed")
        finally:
            self._process.kill()
            self._process.wait()
            for thread in self._threads:
                thread.join()
            self._reports.close()

    def _close_orders(self) -> None:
        with suppress(OSError):
            self._orders.close()

    def _send(self, order: object) -> None:
        """On a thread, since an adapter that is stuck leaves the pipe full."""
        data, before = pickle.dumps(order), self._threads[1:]

        def write() -> None:
            for thread in before:
                thread.join()
            with suppress(OSError, ValueError):  # it has gone, and `_listen` says how
                self._orders.write(data)
                self._orders.flush()

        self._threads.append(threading.Thread(target=write, daemon=True))
        self._threads[-1].start()

    def _listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                kind, content = pickle.load(self._reports)
                if kind == "ready":
                    self.address, self._ready = content, True
                    self._settled.set()
                elif kind == "stopping":
                    self._stopping.set()
                elif kind == "alarm":
                    self._alarm(*content)
                elif kind == "refused":
                    self._failure = InputError(*content)
                elif kind == "failed":
                    self._failure = InputError(f"{self.name} has failed: {content}")
                else:
                    self._say[kind](f"{self.name}: {content}")
        status = self._process.wait()
        how = ending(status)
        expected = self._dismissed or (self._stopping.is_set() and status == 0)
        if self._ready and not expected:
            self._alarm("adapter", f"the {self.name} adapter {how}" + (f": {self._failure}" if self._failure else ""))
        self._failure = self._failure or InputError(f"the {self.name} adapter {how} before it was ready")
        self._settled.set()
        self._stopping.set()
