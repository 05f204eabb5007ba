"""The part `bridge` of tools/bench. Each side of a connection has a process of its own."""

import socket
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from multiprocessing.connection import Connection

from bench_process import beside

from cnc_bridge import Client
from cnc_bridge.channel import Channel
from cnc_bridge.link import accepted
from cnc_bridge.plant import Event, SignalInfo, Value
from cnc_bridge.protocol import Clock, FrameWriter
from cnc_bridge.server import ServerThread

MOST_ADDED = 0.2  # ms
CYCLE = 0.01  # s
EXCHANGES = 5000
EACH_WAY = 100  # signals
CLOCKS: tuple[Clock, ...] = ("lockstep", "realtime")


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


def _milliseconds(exchange: Callable[[dict[str, Value]], object]) -> list[float]:
    times = []
    for count in range(EXCHANGES):
        changes: dict[str, Value] = {signal.name: count * 0.37 + n for n, signal in enumerate(Mirror.inputs)}
        start = time.perf_counter()
        exchange(changes)
        times.append((time.perf_counter() - start) * 1000)
    return times


def _by_name(address: tuple[str, int], clock: Clock) -> list[float]:
    """As a client that does not ask for arrays, so that every value travels with its name."""
    with closing(Channel(*address, timeout=30)) as channel:
        frame = FrameWriter().frame
        accepted(channel.exchange(frame({"type": "hello", "version": 1, "clock": clock})))
        return _milliseconds(lambda changes: accepted(channel.exchange(frame({"type": "cycle", "set": changes}))))


def bridge(runs: int) -> float:
    """Gives the median that the slower clock adds to the plant's own cycle, in ms, the Python client included."""
    print(f"One exchange over loopback: {EACH_WAY} inputs and {EACH_WAY} outputs, floats that all change in each")
    frame = FrameWriter().frame({"type": "cycle", "seq": 1, "set": {signal.name: 0.1 for signal in Mirror.inputs}})
    times: dict[str, list[float]] = defaultdict(list)
    with (
        beside(_serve_echo) as (echo_address, _),
        beside(_serve_mirror) as (address, _),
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
                times[f"{clock}, by name"] += _by_name(address, clock)
    print(f"{'Case':<24}{'Median ms':>12}{'99th percentile':>18}")
    for name, each in times.items():
        print(f"{name:<24}{statistics.median(each):>12.3f}{statistics.quantiles(each, n=100)[-1]:>18.3f}")
    alone, lockstep, buffered = (statistics.median(times[name]) for name in ("the plant alone", *CLOCKS))
    print(f"The bridge adds {lockstep - alone:.3f} ms in lockstep, and {buffered:.3f} ms in realtime")
    return max(lockstep - alone, buffered)  # a realtime answer waits for no cycle
