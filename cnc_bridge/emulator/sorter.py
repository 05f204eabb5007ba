"""The PLC of a sorting conveyor: one step chain for the measuring station, and one for each lane."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from cnc_bridge.emulator.control import Control
from cnc_bridge.emulator.plc import Io, Sequence, SequenceError
from cnc_bridge.emulator.sorter_data import Lane, SorterData
from cnc_bridge.emulator.sorter_panel import Operator, Panel
from cnc_bridge.emulator.sorter_rules import Gaps, supervisor_for
from cnc_bridge.emulator.stopping import Stop, true_of

_READS = (
    *("plant.alarm", "feeder.done", "belt.running", "encoder.position"),
    *("present.blocked", "exit.blocked", "exit.rises", "exit.rise_position"),
    *("height.distance", "height.valid", "metal.near", "gate.extended", "gate.retracted"),
)
_WRITES = ("feeder.request", "feeder.reset", "belt.run", "belt.speed", "gate.extend", "gate.reset")
_ALARMS = (
    *("timeout", "no_reading", "lost_box", "stray_box", "stopped"),
    *("sensor_fault", "position_lost", "conveyor_stalled", "link_fault", "plant_alarm", "stop_failed"),
)
_LATCH_PLAY = 20.0  # mm, for an encoder that is coarse or noisy
_BLIND = 1.0  # s that it allows for a stop which it cannot watch
_HELD_UP = "it is stuck or slips, or the sensor has failed"


def sorter_control(data: SorterData) -> Control:
    pushers = [lane.pusher for lane in data.lanes if lane.pusher]
    reads = [*_READS, *Panel.READS, *(f"{lane.bin}.count" for lane in data.lanes)]
    reads += [f"{pusher}.{key}" for pusher in pushers for key in ("extended", "retracted")]
    writes = [*_WRITES, *Panel.WRITES, *Operator.WRITES]
    writes += [f"{pusher}.{key}" for pusher in pushers for key in ("extend", "reset")]
    return Control(tuple(reads), tuple(writes), "encoder.position", lambda io: Sorter(data, io), "PLC", _ALARMS)


@dataclass(frozen=True)
class _Box:
    number: int
    due_at: float  # the encoder's position at which it reaches its lane
    deadline: float  # for that, by the machine's clock


class Sorter:
    """The chains are advanced only while the machine runs, so they and their time limits rest while it is stopped."""

    def __init__(self, data: SorterData, io: Io) -> None:
        self._data, self._io = data, io
        self._panel, self._operator = Panel(io), Operator(data.operator, io)
        self._strokes = ["gate", *(lane.pusher for lane in data.lanes if lane.pusher)]
        self._supervisor, self._gaps = supervisor_for(io, self._strokes), Gaps(io, data)
        self._on_belt: list[deque[_Box]] = [deque() for _ in data.lanes]
        self._falling: list[deque[tuple[_Box, float]]] = [deque() for _ in data.lanes]  # each with its deadline
        self._counts = [int(io[f"{lane.bin}.count"]) for lane in data.lanes]
        self._clock = 0.0  # s for which the machine has run
        self._pushing = 0
        self.steps, self.steps_done, self.activity = data.batch, 0, "waiting for the start button"

    def run(self) -> Sequence:
        io, station = self._io, self._station()
        lanes = [self._lane(index, lane) for index, lane in enumerate(self._data.lanes)]
        io["belt.speed"] = self._data.belt_speed
        while self.steps_done < self.steps or self._pushing:
            self._operator.scan()
            if self._panel.scan():
                self._switch(self._panel.running)
            if self._panel.running:
                self._clock += io.cycle
                self._supervisor.step()
                self._gaps.look()
                next(station, None)
                for lane in lanes:
                    next(lane)
                self._confirm()
            elif self._operator.gone:
                cause = self._panel.hindrance()
                raise SequenceError(
                    "stopped", f"the machine stands, and the operator has nothing more to press: {cause}"
                )
            yield
        yield from self._halt(fault=False)

    def stop(self) -> Sequence:
        return self._halt(fault=True)

    def _halt(self, fault: bool) -> Sequence:
        """The belt brakes. Gate and pushers end their strokes, unless the emergency stop holds them."""
        io, stop = self._io, Stop(self._io, "estop.press" if fault else None)
        self._switch(False)
        self._panel.show_end(fault)
        orders = io.sent | io.changes
        ends = [f"{name}.{'extended' if orders.get(f'{name}.extend') else 'retracted'}" for name in self._strokes]

        def stroking() -> bool:
            return bool(io["estop.ok"]) and stop.seconds < self._data.stroke_timeout and true_of(io, ends) != ends

        yield from stop.switch_off(("belt.run", "feeder.request"), lambda: true_of(io, ["belt.running"]))
        yield from stop.linger(lambda: fault and (stroking() or (io.link_fault and stop.seconds < _BLIND)))
        stop.report()

    def _switch(self, running: bool) -> None:
        """A start is also the fresh command that the feeder and the strokes need after an emergency stop."""
        self._io["belt.run"] = running
        self.activity = "sorting" if running else "stopped"
        self._supervisor = supervisor_for(self._io, self._strokes)  # what it saw before a halt no longer holds
        for device in ("feeder", *self._strokes):
            self._io[f"{device}.reset"] = running

    def _wait(self, condition: Callable[[], object], seconds: float, what: str, cause: str = _HELD_UP) -> Sequence:
        deadline = self._clock + seconds
        yield
        while not condition():
            if self._clock > deadline:
                raise SequenceError("timeout", f"waited {seconds:g} s in vain for {what}: {cause}")
            yield

    def _wait_for(self, name: str, seconds: float, what: str, cause: str = _HELD_UP) -> Sequence:
        return self._wait(lambda: self._io[name], seconds, f"{what} ({name})", cause)

    def _stroke(self, device: str, extend: bool) -> Sequence:
        self._io[f"{device}.extend"] = extend
        end = "extended" if extend else "retracted"
        cause = "it is slow or jammed, or its switch has failed"
        yield from self._wait_for(f"{device}.{end}", self._data.stroke_timeout, "the end of a stroke", cause)

    def _station(self) -> Sequence:
        """The next box is fed as the gate opens, and the gate must close again before it arrives."""
        io, data = self._io, self._data
        yield from self._stroke("gate", True)
        yield from self._feed()
        for number in range(1, data.batch + 1):
            yield from self._wait_for("present.blocked", data.box_timeout, f"box {number} at the gate")
            measured_at = self._clock + data.measuring_time
            while self._clock < measured_at:
                yield
            lane = self._classify(number)
            rises, opened_at = io["exit.rises"], io["encoder.position"]
            io["gate.extend"] = False
            if number < data.batch:
                yield from self._feed()
            yield from self._release(number, lane, int(rises), opened_at)
            yield from self._stroke("gate", True)

    def _feed(self) -> Sequence:
        self._io["feeder.request"] = True
        yield from self._wait_for(
            "feeder.done", self._data.box_timeout, "the feeder", "it is empty, or its place is not free"
        )
        self._io["feeder.request"] = False

    def _classify(self, number: int) -> int:
        """Returns the box's lane."""
        io, data = self._io, self._data
        height = self._gaps.height
        if not (io["present.blocked"] and height):
            seen = f"box {number} does not stand under the distance sensor (present.blocked, height.distance)"
            raise SequenceError("no_reading", f"{seen}: it has slipped, or one of the two sensors has failed")
        self._gaps.check(number)
        name = f"{'tall' if height > data.tall else 'low'}_{'metal' if io['metal.near'] else 'plastic'}"
        return next(index for index, lane in enumerate(data.lanes) if name in lane.boxes)

    def _release(self, number: int, lane: int, rises: int, opened_at: float) -> Sequence:
        """The last two are the barrier's count and the encoder's position when the gate began to open."""
        io, seconds = self._io, self._data.box_timeout
        yield from self._wait(lambda: io["exit.rises"] > rises, seconds, f"box {number} to leave (exit.rises)")
        if not opened_at - _LATCH_PLAY <= io["exit.rise_position"] <= io["encoder.position"] + _LATCH_PLAY:
            seen = f"box {number} was latched at a place where the belt has not just been (exit.rise_position)"
            raise SequenceError("sensor_fault", f"{seen}: the latch or the encoder has failed")
        distance = self._data.lanes[lane].distance
        deadline = self._clock + 1.5 * distance / self._data.belt_speed + seconds
        self._on_belt[lane].append(_Box(number, io["exit.rise_position"] + distance, deadline))
        yield from self._wait(lambda: not io["exit.blocked"], seconds, f"box {number} to clear the gate (exit.blocked)")

    def _lane(self, index: int, lane: Lane) -> Sequence:
        boxes = self._on_belt[index]
        while True:
            while not (boxes and self._io["encoder.position"] >= boxes[0].due_at):
                if boxes and self._clock > boxes[0].deadline:
                    seen = f"the belt has not brought box {boxes[0].number} to {lane.bin} in time (encoder.position)"
                    raise SequenceError("timeout", f"{seen}: it is too slow, or its encoder has failed")
                yield
            self._falling[index].append((boxes.popleft(), self._clock + self._data.box_timeout))
            if lane.pusher:
                self._pushing += 1
                yield from self._stroke(lane.pusher, True)
                yield from self._stroke(lane.pusher, False)
                self._pushing -= 1

    def _confirm(self) -> None:
        """Each bin must count the boxes that were sent to it, and no others."""
        for index, lane in enumerate(self._data.lanes):
            falling = self._falling[index]
            while self._counts[index] < self._io[f"{lane.bin}.count"]:
                if not falling:
                    raise SequenceError(
                        "stray_box", f"{lane.bin} has counted a box that was not due there ({lane.bin}.count)"
                    )
                falling.popleft()
                self._counts[index] += 1
                self.steps_done += 1
            if falling and self._clock > falling[0][1]:
                seen = f"box {falling[0][0].number} has not arrived in {lane.bin} ({lane.bin}.count)"
                raise SequenceError("lost_box", f"{seen}: it has slipped or was missed, or the bin does not count")
