"""How a bar gets onto the infeed: laid there by a crane, or taken from a queue by a cross transfer."""

from collections import deque
from collections.abc import Sequence as Items
from math import sqrt

from cnc_bridge.emulator.dstv import Profile
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.nesting import StockBar
from cnc_bridge.emulator.plc import Io, Sequence, SequenceError, Task, together
from cnc_bridge.emulator.units.conveyors import SLIPPING, Conveyor, lift, stroke
from cnc_bridge.emulator.units.gripper import BEHIND

_CRANE_SECONDS = 60.0
_UNSEEN = "it is not there, or the sensor has failed"
_GAP = 60.0  # mm between bars as they are laid, and that the chain runs on when they should all have closed up
_SQUARE = 0.9  # a bar whose middle lies beyond this share of a bar ahead would swing round that one's tail
_HEAD = (-200.0, 350.0)  # mm from the gripper's position, along x, in which no strand may rise
_SLOW, _SLOW_FOR = 80.0, 20.0  # mm/s and mm, against the dogs
_CREEP = 0.2  # mm a cycle, at which the queue comes to its halt
_LEAST_OVERHANG, _MOST_OVERHANG = 2.5, 5.0  # mm; the least allows for the errors of measuring and halting


class Infeed:
    """With a crane."""

    def __init__(self, io: Io, line: LineData) -> None:
        self._io, self._line, self._lead = io, line, line.source_x
        self.task = Task()

    def begin(self) -> None:
        """Start what needs nothing of the rest of the line."""

    def waiting_place(self, bar: StockBar) -> float:
        """Of the gripper."""
        return self._lead + bar.length + BEHIND

    def bring(self, bar: StockBar) -> Sequence:
        """Up to the entry barrier. The gripper is at its waiting place, and the bar before has left the infeed."""
        io, line = self._io, self._line
        if io["entry.blocked"]:
            seen = "the entry barrier is blocked before a bar has been laid (entry.blocked)"
            raise SequenceError("not_clear", f"{seen}: something lies in it, or it is stuck on")
        yield from self._lay(bar)
        distance, what = abs(self._lead - line.barrier_x), "the bar at the entry barrier"
        yield from Conveyor(io, "infeed").run_until("entry.blocked", line.roller_speed, distance, what, hold=True)

    def let_go(self) -> Sequence:
        """The rollers have held the bar until the gripper has it."""
        return Conveyor(self._io, "infeed").stop()

    def _lay(self, bar: StockBar) -> Sequence:
        return _request(self._io, "source")


class QueuedInfeed(Infeed):
    """The queue is filled a batch at a time, while the line works on the last bar of the batch before."""

    def __init__(self, io: Io, line: LineData, bars: Items[StockBar]) -> None:
        super().__init__(io, line)
        self._lead, self._bars = line.store_x, bars
        self._batches: deque[list[StockBar]] = deque()
        self._queued: deque[tuple[Profile, float]] = deque()  # each with its measured height
        self._queue, self._transfer = Conveyor(io, "queue"), Conveyor(io, "infeed_transfer")

    def begin(self) -> None:
        io, bars = self._io, self._bars
        if not io["queue_occupied.blocked"]:
            self._batches += batches_of(bars, self._line)
            self.task.start(self._fill())
            return
        # A program that was stopped early has left a bar there. It has not been measured, so it goes alone.
        past_stop = io["queue_front.valid"] and io["queue_front.distance"] < self._line.handover_y
        if past_stop or io["store.remaining"] != len(bars) - 1:
            seen = "the queue holds more than the job's first bar (queue_occupied.blocked)"
            raise SequenceError("not_clear", f"{seen}: it was not emptied, or the barrier is stuck on")
        self._batches += batches_of(bars[1:], self._line)
        self._queued.append((bars[0].profile, bars[0].profile.height))
        self.task.start(stroke(io, "queue_stop", False))

    def waiting_place(self, bar: StockBar) -> float:
        place = super().waiting_place(bar)
        for strand in sorted(self._line.strands_x):
            if _HEAD[0] < strand - place < _HEAD[1]:
                place = strand - _HEAD[0]
        return place

    def _fill(self) -> Sequence:
        """Lay the bars one behind the other, measure each, and run them up against the stop and each other."""
        io, line, queue = self._io, self._line, self._queue
        yield from stroke(io, "queue_stop", True)
        batch, to_close_up = self._batches.popleft(), line.queue_length
        for number, bar in enumerate(batch, 1):
            yield from _request(io, "store")
            yield from io.wait_for("queue_back.valid", 1.0, "the bar that the store has laid", _UNSEEN)
            height = line.gauge_distance - io["queue_back.distance"]
            self._queued.append((bar.profile, height))
            queue.start(line.chain_speed)
            yield from queue.cover((height if number < len(batch) else to_close_up) + _GAP)
            yield from queue.stop()
            to_close_up -= height
        yield from stroke(io, "queue_stop", False)

    def _lay(self, bar: StockBar) -> Sequence:
        io, line, transfer = self._io, self._line, self._transfer
        yield from together(self.task.finish(), lift(io, "infeed_transfer", True))
        yield from io.wait_for("queue_front.valid", 1.0, "the first bar in the queue", _UNSEEN)
        _, height = self._queued.popleft()
        # A bar that lies on two chains of different speed swings round. So they keep in step until the first bar has
        # wholly left the queue, which halts while the next bar only overhangs its end.
        if self._queued:
            overhang = _overhang(self._queued[0][0])
            yield from self._run_to(line.handover_y - height - overhang, _CREEP / max(io.cycle, 0.01), self._queue)
        yield from together(
            *([self._queue.stop()] if self._queued else []),
            self._run_to(_SLOW_FOR, _SLOW, *([] if self._queued else [self._queue])),
        )
        seated = "infeed_seated.pressed"
        yield from transfer.until(lambda: io[seated], _SLOW_FOR, f"the bar at the dogs ({seated})")
        yield from transfer.cover(_SLOW_FOR)  # to square it, should it lie askew
        yield from together(transfer.stop(), self._queue.stop())
        if bool(self._queued) != io["queue_occupied.blocked"]:
            seen = "the bars in the queue have not parted (queue_occupied.blocked)"
            raise SequenceError("not_clear", f"{seen}: one has dragged the next along, or the barrier has failed")
        if not self._queued and self._batches:
            self.task.start(self._fill())
        yield from lift(io, "infeed_transfer", False)

    def _run_to(self, place: float, arriving: float, *in_step: Conveyor) -> Sequence:
        """Bring the first bar's near side to that y, and leave the chains running at the speed `arriving`."""
        io, line = self._io, self._line

        def steer() -> bool:
            left = io["queue_front.distance"] - place
            speed = min(sqrt(line.chain_acceleration * max(left, 0.0)), left / (3 * io.cycle))
            for chain in (self._transfer, *in_step):
                chain.start(min(max(speed, arriving), line.chain_speed))
            return left <= 0

        seconds = 2 * (line.handover_y + line.queue_length) / line.chain_speed + 30 * io.cycle + 5
        what = f"the first bar in the queue to reach y = {place:.0f} (queue_front.distance)"
        return io.wait(steer, seconds, what, SLIPPING)


def _overhang(profile: Profile) -> float:
    """How far a bar may stand out beyond the queue, and still rest on the queue alone."""
    return min(profile.flange / 2 if profile.code == "I" else profile.height / 4, _MOST_OVERHANG)


def batches_of(bars: Items[StockBar], line: LineData) -> list[list[StockBar]]:
    """Bars queue together while there is room, and each pushes squarely on those ahead and can be parted from them."""
    batches: list[list[StockBar]] = []
    for bar in bars:
        ahead = batches[-1] if batches else []
        fits = sum(each.profile.height + _GAP for each in ahead) <= line.queue_length
        parts = _overhang(bar.profile) >= _LEAST_OVERHANG
        if ahead and fits and parts and bar.length / 2 <= _SQUARE * min(each.length for each in ahead):
            ahead.append(bar)
        else:
            batches.append([bar])
    return batches


def _request(io: Io, source: str) -> Sequence:
    io[f"{source}.request"] = True
    yield from io.wait_for(
        f"{source}.done", _CRANE_SECONDS, "a stock bar", "there is none left, or its place is not free"
    )
    io[f"{source}.request"] = False
