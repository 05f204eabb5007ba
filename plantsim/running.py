"""Whole runs: a plant under the emulated controller, or left to itself."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING

from cnc_bridge import Client, Event, Link
from cnc_bridge.emulator.runner import Progress, Runner, check_signals
from cnc_bridge.errors import InputError
from cnc_bridge.local import LocalLink
from cnc_bridge.server import ServerThread
from plantsim.devices.hooks.functions import HookSource
from plantsim.engines.engine import Mode
from plantsim.results.result import Result
from plantsim.scene.files import BUNDLED
from plantsim.scene.model import Scene
from plantsim.session import Session, Warn
from plantsim.simulation import Simulation
from plantsim.work_order import FilePath, SetupSource

if TYPE_CHECKING:
    from plantsim.live.pacing import Pacer

DEMO_SCENE = "drill-saw-line"
MAX_DURATION = 1e7  # s


def demo_job() -> list[Path]:
    """The DSTV files that `plantsim demo` makes."""
    return sorted((BUNDLED / "jobs" / "demo").glob("*.nc1"))


def run(
    scene: Scene | FilePath,
    *,
    job: FilePath | Sequence[FilePath] = (),
    stock: Sequence[str | float] = (),
    program: FilePath | None = None,
    setup: SetupSource | None = None,
    duration: float | None = None,
    mode: Mode = "physics",
    in_process: bool = False,
    out: FilePath | None = None,
    hooks: HookSource | None = None,
    stop: Flag | None = None,
    progress: Progress | None = None,
    warn: Warn | None = None,
    _observe: Callable[[Simulation], None] | None = None,
) -> Result:
    """Make a job, run a G-code program or sort a batch with the emulated controller; or run with none for a while.

    `setup` is a mill's set-up file, or a dict with its keys.
    With a controller, `duration` is a limit. Setting `stop` ends the run early, with the results so far.
    """
    check_duration(duration)
    with Session(scene, job, stock, mode, out, warn, hooks, program=program, setup=setup) as session:
        if _observe:
            _observe(session.simulation)
        check_order(session, duration)
        return carry_out(session, duration, in_process, stop or Flag(), progress)


def check_duration(duration: float | None) -> None:
    if duration is not None and not 0 <= duration <= MAX_DURATION:
        raise InputError(f"the duration must be from 0 to {MAX_DURATION:g} s, not {duration:g}")


def check_order(session: Session, duration: float | None) -> None:
    if control := session.order.control:
        check_signals(session.simulation, control, session.simulation.scene.path)
    elif duration is None:
        raise InputError("give a job to make, a program to run, or a duration to run for")


def carry_out(
    session: Session,
    duration: float | None,
    in_process: bool,
    stop: Flag,
    progress: Progress | None,
    pacer: "Pacer | None" = None,
) -> Result:
    simulation, end = session.simulation, math.inf if duration is None else duration - 1e-9
    if control := session.order.control:
        with _link(simulation, control.reads, in_process, pacer) as link:
            session.start_clock()
            runner = Runner(link, on_alarm=session.alarm)
            should_stop = stop.is_set if duration is None else lambda: stop.is_set() or simulation.time >= end
            finished = runner.run(control, should_stop, progress)
    else:
        session.start_clock()
        finished = _run_alone(simulation, end, stop, progress)
    if not finished and stop.is_set():
        session.alarm(Event(simulation.time, "interrupted", "the run was interrupted"))
    elif not finished and not session.alarmed and control and control.open_ended:
        session.warn(f"the {control.name} was stopped after {duration:g} s, before the end of its program")
    elif not finished and not session.alarmed:
        session.alarm(Event(simulation.time, "duration", f"the job was not finished after {duration:g} s"))
    return session.finish()


@contextmanager
def _link(simulation: Simulation, reads: tuple[str, ...], in_process: bool, pacer: "Pacer | None") -> Iterator[Link]:
    if in_process:
        with LocalLink(simulation, reads) as local:
            yield local
        return
    with (
        ServerThread(simulation, "127.0.0.1", 0) as server,
        # A time limit would cost two system calls a cycle, and the way out waits for the plant's thread anyway.
        Client(*server.address, subscribe=reads, timeout=None) as client,
    ):
        try:
            yield client
        finally:
            if pacer:  # a paused cycle would keep the server from ending
                pacer.release()


def _run_alone(simulation: Simulation, end: float, stop: Flag, progress: Progress | None) -> bool:
    reported = -1
    while simulation.time < end:
        if stop.is_set() or simulation.unstable:
            return False
        simulation.advance()
        if progress and reported != (reported := int(100 * simulation.time / end)):
            progress(simulation.time / end, "running")
    return True
