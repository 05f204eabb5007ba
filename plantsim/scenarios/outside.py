"""A controller on TCP. Whatever it does or fails to do, the run ends."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from math import inf
from pathlib import Path
from threading import Event as Flag
from typing import IO

from cnc_bridge.errors import printable
from cnc_bridge.plant import device_of
from cnc_bridge.protocol import Clock
from cnc_bridge.server import Server
from plantsim.scenarios.judge import Ended, Judge
from plantsim.scenarios.memory import SOON
from plantsim.scenarios.scenario import Outside
from plantsim.session import Session
from plantsim.timekeeping import short_collections

HOST = "127.0.0.1"
Listening = Callable[[str, int], None]

_SILENT = "the controller has sent no cycle for {:g} s"
_POLL = 0.02  # s
_GRACE = 3.0  # s for a command to end when it is told to


def serve_outside(
    outside: Outside, folder: Path, session: Session, judge: Judge, stop: Flag, listening: Listening | None
) -> None:
    """Returns when the controller has gone, or the scenario has ended."""
    with ExitStack() as exits, short_collections():
        asyncio.run(_Visit(outside, session, judge, stop).serve(folder, listening, exits))


class _Visit:
    def __init__(self, outside: Outside, session: Session, judge: Judge, stop: Flag) -> None:
        self._outside, self._session, self._judge, self._stop = outside, session, judge, stop
        self._server = Server(
            session.simulation,
            HOST,
            outside.port,
            self._arrive,
            self._leave,
            on_clock=self._clock_runs,
            on_cycle=self._hear,
            hold_clock=True,
        )
        self._command: _Command | None = None
        self._came = self._left = False
        self._heard = time.monotonic()
        self._heard_at = 0.0  # on the plant's clock
        self._halted: list[str] = []  # what it left in motion

    async def serve(self, folder: Path, listening: Listening | None, exits: ExitStack) -> None:
        simulation, server, judge = self._session.simulation, self._server, self._judge
        simulation.observers.append(self._after_cycle)
        simulation.before_reset.insert(0, self._before_reset)
        await server.start()
        try:
            if listening:
                listening(*server.address)
            elif not self._outside.command:
                print(f"listening on {HOST}:{server.address[1]}", file=sys.stderr, flush=True)
            if self._outside.command:
                try:
                    self._command = _Command(self._outside.command, folder, server.address[1], exits)
                except (OSError, ValueError) as error:
                    cause = getattr(error, "strerror", None) or error
                    judge.abandon(f"the command {self._outside.command[0]!r} did not start: {cause}")
            self._heard = time.monotonic()
            stopped = asyncio.ensure_future(server.wait())
            while not (judge.ended or stopped.done()):
                await asyncio.wait([stopped], timeout=_POLL)
                if not (judge.ended or stopped.done()) and (trouble := self._trouble()):
                    judge.abandon(trouble)
        finally:
            simulation.observers.remove(self._after_cycle)
            with suppress(Ended):
                await server.close()
        if server.timing.cycles:
            self._session.timing = server.timing
        if self._left:
            self._judge_departure()

    def _arrive(self, clock: Clock) -> None:
        self._came, self._heard = True, time.monotonic()
        self._session.start_clock()

    def _leave(self) -> None:
        if not self._judge.ended:
            self._left, self._halted = True, self._stopped_by_the_halt()
            asyncio.get_running_loop().call_soon(self._server.stop)

    def _stopped_by_the_halt(self) -> list[str]:
        """The plant has just halted for its controller, who must not get the credit for that."""
        sight, simulation = self._judge.sight, self._session.simulation
        names = (signal.name for signal in simulation.inputs)
        rewritten = {device_of(name) for name in names if simulation.values[name] != sight.values[name]}
        return sorted(rewritten.intersection(sight.moving()))

    def _hear(self) -> None:
        self._heard, self._heard_at = time.monotonic(), self._session.simulation.time

    def _clock_runs(self, running: bool) -> None:
        if self._session.recorder:
            self._session.recorder.realtime = running

    def _after_cycle(self) -> None:
        simulation, limit = self._session.simulation, self._outside.realtime_silence
        self._judge.sight.keep_values()
        if simulation.time - self._heard_at > limit + simulation.cycle + SOON:
            self._judge.abandon(_SILENT.format(limit))
        if self._judge.ended:  # after the answer to this cycle has gone out
            asyncio.get_running_loop().call_soon(self._server.stop)

    def _before_reset(self) -> None:
        if self._session.simulation.time:
            self._judge.abandon("the controller asked for a reset, which would discard what had happened")
            raise Ended

    def _trouble(self) -> str:
        outside, quiet = self._outside, time.monotonic() - self._heard
        if self._stop.is_set():
            return "it was interrupted"
        if self._came:
            return _SILENT.format(outside.silence) * (quiet > outside.silence)
        if self._command and self._command.status(0):
            return self._command.ending()
        return f"no controller came to port {self._server.address[1]} in {outside.wait:g} s" * (quiet > outside.wait)

    def _judge_departure(self) -> None:
        command, deadline = self._command, time.monotonic() + self._outside.silence
        until = self._judge.until
        while command and command.status(_POLL) is None and time.monotonic() < deadline and not self._stop.is_set():
            pass
        if command and command.status(0) != 0:
            self._judge.abandon(command.ending())
        elif not self._session.simulation.time:
            self._judge.abandon("the controller left before its first cycle")
        elif self._halted:
            moving = ", ".join(self._halted[:10])
            self._judge.abandon(f"the controller left before {moving} had come to rest, and the plant had to halt")
        elif until and not command and self._judge.goal == inf and "finished" not in until.terms:  # it may have crashed
            self._judge.abandon(f"the controller left before {until.text} came")


class _Command:
    """It has a process group of its own, so that what it starts ends with it."""

    def __init__(self, words: tuple[str, ...], folder: Path, port: int, exits: ExitStack) -> None:
        self._output: IO[bytes] = exits.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._process = subprocess.Popen(
            [word.replace("{host}", HOST).replace("{port}", str(port)) for word in words],
            cwd=folder,
            env=os.environ | {"PLANTSIM_HOST": HOST, "PLANTSIM_PORT": str(port)},
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        exits.callback(self._end)

    def status(self, wait: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(wait)
        return None

    def ending(self) -> str:
        if (status := self._process.returncode) is None:
            return "the command has disconnected, but does not end"
        self._output.seek(max(self._output.seek(0, os.SEEK_END) - 400, 0))
        last = self._output.read().decode(errors="replace").strip().splitlines()[-1:]
        return f"the command ended with status {status}" + "".join(f" ({printable(line)})" for line in last)

    def _end(self) -> None:
        for hard in (False, True):
            with suppress(OSError):
                if os.name == "posix":
                    os.killpg(self._process.pid, signal.SIGKILL if hard else signal.SIGTERM)
                else:
                    self._process.kill()
            self.status(_GRACE)
