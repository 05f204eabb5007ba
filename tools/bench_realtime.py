"""The parts `bridge` and `realtime` of tools/bench. Each side of a connection has a process of its own."""

import json
import multiprocessing
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from cnc_bridge import Client
from cnc_bridge.plant import Event, SignalInfo, Value
from cnc_bridge.protocol import Clock, FrameWriter
from cnc_bridge.server import ServerThread
from cnc_bridge.timing import Timing

MOST_ADDED = 0.2  # ms
MOST_OVERRUNS = 0.001
CYCLE = 0.01  # s
EXCHANGES = 5000
EACH_WAY = 100  # signals
CLOCKS: tuple[Clock, ...] = ("lockstep", "realtime")
BATCH = sorted((Path(__file__).resolve().parents[1] / "scenes" / "jobs" / "batch").glob("*.nc1"))


class Mirror:
    """A plant that costs next to nothing: each output takes its input's value."""

    cycle, time = CYCLE, 0.0
    inputs = tuple(SignalInfo(f"axis_{n}.setpoint", "float", "mm", True, -1e9, 1e9) for n in range(EACH_WAY))
    outputs = tuple(SignalInfo(f"axis_{n}.position", "float", "mm") for n in range(EACH_WAY))

    def __init__(self) -> None:
        self.aliases: dict[str, str] = {}
        self.values: dict[str, Value] = {signal.name: 0.0 for signal in (*self.inputs, *self.outputs)}
        self._outputs = [signal.name for signal in self.outputs]

    def advance(self, changes: Mapping[str, Value]) -> Sequence[Event]:
        self.values.update(changes)
        self.values.update(zip(self._outputs, changes.values(), strict=False))
        return ()

    def halt(self) -> None: ...

    def reset(self) -> None: ...


def _serve_mirror(parent: Connection) -> None:
    with ServerThread(Mirror(), port=0) as server:
        parent.send(server.address)
        parent.recv()


def _serve_echo(parent: Connection) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        parent.send(listener.getsockname())
        with listener.accept()[0] as peer:
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := peer.recv(1 << 16):
                peer.sendall(data)
    parent.recv()


def _empty_loop(parent: Connection) -> None:
    """Keeps deadlines and counts as the plant does, with nothing to do."""
    parent.send(None)
    origin, cycles, overruns, worst = time.monotonic(), 0, 0, 0.0
    while not parent.poll():
        cycles += 1
        time.sleep(max(origin + cycles * CYCLE - time.monotonic(), 0))
        late = time.monotonic() - origin - (cycles + 1) * CYCLE
        overruns, worst = overruns + (late > 0), max(worst, late)
    parent.send(Timing(cycles, overruns, 0, worst))


@contextmanager
def _beside(work: Callable[[Connection], None]) -> Iterator[tuple[Any, Connection]]:
    """Gives the first word of the process, and the pipe on which it is told to end."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=work, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        yield ours.recv(), ours
    finally:
        process.terminate()
        process.join()


def _milliseconds(exchange: Callable[[dict[str, Value]], object]) -> list[float]:
    times = []
    for count in range(EXCHANGES):
        changes: dict[str, Value] = {signal.name: count * 0.37 + n for n, signal in enumerate(Mirror.inputs)}
        start = time.perf_counter()
        exchange(changes)
        times.append((time.perf_counter() - start) * 1000)
    return times


def bridge(runs: int) -> float:
    """Gives the median that the slower clock adds to the plant's own cycle, in ms, the Python client included."""
    print(f"One exchange over loopback: {EACH_WAY} inputs and {EACH_WAY} outputs, floats that all change in each")
    frame = FrameWriter().frame({"type": "cycle", "seq": 1, "set": {signal.name: 0.1 for signal in Mirror.inputs}})
    times: dict[str, list[float]] = {name: [] for name in ("the plant alone", "bare socket echo", *CLOCKS)}
    with (
        _beside(_serve_echo) as (echo_address, _),
        _beside(_serve_mirror) as (address, _),
        socket.create_connection(echo_address) as echo,
    ):
        echo.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def bounce(_: object) -> None:
            echo.sendall(frame)
            echo.recv(len(frame), socket.MSG_WAITALL)

        for _ in range(runs):
            times["bare socket echo"] += _milliseconds(bounce)
            times["the plant alone"] += _milliseconds(Mirror().advance)
            for clock in CLOCKS:
                with Client(*address, clock=clock) as client:
                    times[clock] += _milliseconds(client.cycle)
    print(f"{'Case':<24}{'Median ms':>12}{'99th percentile':>18}")
    for name, each in times.items():
        print(f"{name:<24}{statistics.median(each):>12.3f}{statistics.quantiles(each, n=100)[-1]:>18.3f}")
    alone, _, lockstep, buffered = map(statistics.median, times.values())
    print(f"The bridge adds {lockstep - alone:.3f} ms in lockstep, and {buffered:.3f} ms in realtime")
    return max(lockstep - alone, buffered)  # a realtime answer waits for no cycle


def realtime(seconds: float, flags: Sequence[str]) -> float:
    """Gives the share of cycles that overran. The job is the batch, of nearly 10 minutes, as often as is needed."""
    print(f"The line in realtime mode for {seconds:g} s, making the batch under the emulated CNC", *flags, flush=True)
    plantsim = [sys.executable, "-m", "plantsim"]
    job = ["drill-saw-line", "--json", *flags, "--job", *map(str, BATCH * int(seconds // 540 + 1))]
    with subprocess.Popen([*plantsim, "serve", *job, "--port", "0"], stdout=subprocess.PIPE, text=True) as plant:
        assert plant.stdout
        try:
            port = plant.stdout.readline().rpartition(":")[2].strip()
            if not port.isdigit():
                sys.exit("the plant did not start")
            command = [*plantsim, "control", *job, "--port", port, "--clock", "realtime"]
            with _beside(_empty_loop) as (_, loop):
                alarms = _control(command, seconds)
                plant.terminate()
                loop.send(None)
                empty: Timing = loop.recv()
            result = json.loads(plant.stdout.read())
        except BaseException:
            plant.kill()
            raise
    timing, pieces = Timing(**result["realtime"]), result["pieces"]
    print(f"{'The line':<24}{timing.summary}\n{'An empty loop beside it':<24}{empty.summary}")
    print(f"It made {len(pieces)} pieces, {sum(piece['ok'] for piece in pieces)} of them in tolerance")
    if alarms := alarms or result["alarms"]:
        print(f"It stopped early, which misses the target: {alarms[0]['message']}")
        return 1.0
    return timing.overruns / timing.cycles


def _control(command: list[str], seconds: float) -> list[dict[str, Any]]:
    """Gives the CNC's alarms. Its start-up, before the plant's clock runs, takes about a second more."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as cnc:
        try:
            output = cnc.communicate(timeout=seconds + 1)[0]
        except subprocess.TimeoutExpired:
            cnc.terminate()
            output = cnc.communicate()[0]
    alarms: list[dict[str, Any]] = json.loads(output)["alarms"]
    return alarms
