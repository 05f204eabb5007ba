"""The component's input pins as they were in each servo period, through the FIFOs of HAL's `sampler`."""

import subprocess
import time
from collections import deque
from collections.abc import Mapping
from itertools import count
from typing import Any

import hal

from cnc_bridge.adapters.linuxcnc.names import COMPONENT
from cnc_bridge.adapters.linuxcnc.pins import Pins
from cnc_bridge.errors import InputError
from cnc_bridge.plant import Value

_LETTERS = {"bit": "b", "s32": "s", "float": "f"}
_SET_BY_M_CODES = ("motion.digital-out-", "motion.analog-out-")


class Sampling:
    """Waits for the servo thread to start, and then links a sampler's pin to each input that is wired by then.

    Other inputs are polled. A change of one is held back until the plant has reached the time at which it was seen.
    """

    def __init__(self, pins: Pins, start: Mapping[str, Value], periods: int) -> None:
        self._periods = periods  # in one cycle of the plant
        self._streams = [_started_stream(pins)]
        links = _links()
        for channel in count(1):
            if f"sampler.{channel}.enable" not in links:
                break
            self._streams.append(hal.stream(pins.component, hal.sampler_base + channel))
        self._places: dict[str, tuple[int, int]] = {}  # channel and column
        self.wired = self._link(pins, start, links)
        self._polled = {name: pin for name, pin in pins.inputs.items() if name not in self._places}
        self._seen = {name: pin.get() for name, pin in self._polled.items()}
        self._waiting: deque[tuple[int, dict[str, Value]]] = deque()  # by the row from which they hold
        self._row = 0
        self.values: dict[str, Value] = dict(self._seen)  # of every input, at the end of the latest cycle
        self.discard()

    def _link(self, pins: Pins, start: Mapping[str, Value], links: Mapping[str, tuple[str, str]]) -> list[str]:
        free = [
            (letter, channel, column)
            for channel, stream in enumerate(self._streams)
            for column, letter in enumerate(stream.element_types.decode())
            if not links[f"sampler.{channel}.pin.{column}"][1]
        ]
        by_m_code = {net for pin, (_, net) in links.items() if pin.startswith(_SET_BY_M_CODES)}
        wired = {name: link for name in pins.inputs if (link := links[f"{COMPONENT}.{pins.names[name]}"])[1]}
        for name, (kind, net) in wired.items():
            place = next((place for place in free if place[0] == _LETTERS[kind]), None)
            if place is None:
                raise InputError(f"no {kind} pin of the sampler is left for {name!r}; add one to its cfg")
            free.remove(place)
            hal.connect(f"sampler.{place[1]}.pin.{place[2]}", net)
            self._places[name] = place[1:]
            if net in by_m_code and name in start:  # they start at 0, and are written only by their M-codes
                pins.preset(name, start[name])
        return list(wired)

    @property
    def backlog(self) -> int:
        """Servo periods that the plant has yet to simulate."""
        return int(self._streams[0].depth)

    def discard(self) -> None:
        """Go on from the present, with values that were sampled after this call began."""
        stale = self.backlog + 2
        while stale > 0 or self.backlog > self._periods:
            self._read(1)
            stale -= 1
        self._take(self._read(1))

    def await_servo(self) -> None:
        """Wait until the servo thread has run once in full."""
        target = self.backlog + 2
        while self.backlog < target and self._streams[0].writable:
            time.sleep(0.0005)

    def next_cycle(self) -> dict[str, Value]:
        """Wait for one cycle's samples, and return the inputs that have changed in it."""
        return self._take(self._read(self._periods))

    def _read(self, rows: int) -> list[list[tuple[Value, ...]]]:
        while any(stream.depth < rows for stream in self._streams):
            time.sleep(0.001)
        self._row += rows
        return [[stream.read() for _ in range(rows)] for stream in self._streams]

    def _take(self, channels: list[list[tuple[Value, ...]]]) -> dict[str, Value]:
        if news := {
            name: value for name, pin in self._polled.items() if _differs(value := pin.get(), self._seen[name])
        }:
            self._seen |= news
            self._waiting.append((self._row + self.backlog, news))
        changes = self._waiting.popleft()[1] if self._waiting and self._waiting[0][0] <= self._row else {}
        steady = [rows.count(rows[-1]) == len(rows) for rows in channels]
        for name, (channel, column) in self._places.items():
            rows, before = channels[channel], self.values.get(name)
            value = rows[-1][column]
            if value is before and not steady[channel] and isinstance(value, bool):
                value ^= any(row[column] != value for row in rows)  # a pulse within the cycle lasts for one
            if before is None or _differs(value, before):
                changes[name] = value
        self.values |= changes
        return changes


def _differs(one: Value, other: Value) -> bool:
    """A pin that stays NaN has not changed."""
    return one != other and (one == one or other == other)


def _started_stream(pins: Pins) -> Any:
    if not hal.component_exists("sampler"):
        raise InputError("load the sampler before this component")
    stream = hal.stream(pins.component, hal.sampler_base)
    pins.component.ready()
    while not stream.readable:
        time.sleep(0.01)
    return stream


def _links() -> dict[str, tuple[str, str]]:
    """Every pin's type, and the HAL signal that it is linked to, if any. The `hal` module does not tell the latter."""
    listing = subprocess.run(["halcmd", "-s", "show", "pin"], capture_output=True, text=True, errors="replace").stdout
    rows = [line.split() for line in listing.splitlines()]
    return {row[4]: (row[1], row[6] if len(row) > 6 else "") for row in rows if len(row) > 4}
