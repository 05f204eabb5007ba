"""The process that runs one mode. It reads its order from standard input, and stops early when that closes."""

import os
import pickle
import signal
import sys
import time
from contextlib import suppress
from dataclasses import replace
from math import degrees
from pathlib import Path
from threading import Event as Flag
from threading import Thread
from typing import IO

import plantsim
from cnc_bridge.errors import InputError
from plantsim import running
from plantsim.comparing.messages import Activity, End, Order, Refusal, Start
from plantsim.devices.hooks.functions import load_hooks
from plantsim.machining.stock import MM
from plantsim.scene.loader import load_scene
from plantsim.session import Session
from plantsim.simulation import Simulation
from plantsim.workers.process import pipe_to_parent, send

_FLUSH_EVERY = 0.1  # s of wall time; the comparison sees a Ctrl-C only when a message comes


class _Recorder:
    """Sends each cycle's changes. The pipe holds the faster mode back, so nothing piles up."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self.warnings: list[str] = []
        self.cpu_s = 0.0  # that recording has taken
        self._flushed = 0.0

    def watch(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self._last = list(simulation.values.values())
        known = {each.name: each for each in (*simulation.inputs, *simulation.outputs)}
        signals = tuple(known[name] for name in simulation.values)
        send(Start(simulation.cycle, signals, tuple(self._last), tuple(self.warnings)), self._pipe)
        simulation.observers.append(self._record)

    def _record(self) -> None:
        began = time.thread_time()
        values, last = list(self.simulation.values.values()), self._last
        changes = [(index, value) for index, value in enumerate(values) if value != last[index]]
        self._last = values
        self._pipe.write(pickle.dumps((self.simulation.time, changes)))
        if (now := time.monotonic()) > self._flushed + _FLUSH_EVERY:
            self._flushed = now
            self._pipe.flush()
        self.cpu_s += time.thread_time() - began


def _run(order: Order, pipe: IO[bytes], stop: Flag) -> End:
    for plugin in order.plugins:
        plantsim.load_plugin(plugin)
    scene, recorder = load_scene(order.scene, order.overrides), _Recorder(pipe)
    hooks = None if order.hooks is None else load_hooks(order.hooks)
    if hooks and order.mode == "kinematics":  # it has no forces, so these two have nothing to replace
        hooks = replace(hooks, control_law=None, joint_motion=None)
    began = time.process_time()
    running.check_duration(order.duration)
    with Session(
        scene,
        order.job,
        order.stock,
        order.mode,
        order.out,
        recorder.warnings.append,
        hooks,
        program=order.program,
        setup=order.setup,
    ) as session:
        session.report_later = True  # or its time and memory would count as the engine's
        recorder.watch(session.simulation)
        running.check_order(session, order.duration)
        result = running.carry_out(
            session, order.duration, True, stop, lambda share, text: send(Activity(share, text), pipe)
        )
        cpu_s, peak_mb = time.process_time() - began - recorder.cpu_s, _peak_mb()
        if failure := session.write_report(result):
            result = replace(result, warnings=(*result.warnings, failure))
    world = session.simulation.rig.world
    joints = {
        name: (joint.position * MM, "mm") if joint.spec.type == "prismatic" else (degrees(joint.position), "deg")
        for name, joint in world.joints.items()
        if not joint.surface
    }
    return End(result.without_meshes(), cpu_s, peak_mb, joints, {part.name: part.pose[:3, :3] for part in world.parts})


def _peak_mb() -> float | None:
    with suppress(OSError):  # on Linux, getrusage would also count the process that started this one
        for line in Path("/proc/self/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024 / 1e6
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _stop_when_input_closes(stop: Flag) -> None:
    os.read(0, 1)
    stop.set()


def main() -> None:
    pipe, stop = pipe_to_parent(), Flag()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    try:
        order = pickle.load(sys.stdin.buffer)
        Thread(target=_stop_when_input_closes, args=(stop,), daemon=True).start()
        try:
            send(_run(order, pipe, stop), pipe)
        except InputError as error:
            send(Refusal(error.cause, error.path, error.line), pipe)
    except (BrokenPipeError, EOFError):  # the comparison has gone
        os._exit(1)


if __name__ == "__main__":
    main()
