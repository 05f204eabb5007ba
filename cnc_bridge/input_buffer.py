"""Carries inputs from a controller's clock to the plant's. Every time is an argument: nothing here reads a clock."""

import math
from collections import deque
from collections.abc import Collection, Mapping, Set
from itertools import compress
from operator import ne
from typing import NamedTuple

from cnc_bridge.plant import Value, device_of

DELAY_CYCLES = 3
JITTER_CYCLES = 1.5  # how far a message may be off its place before the timeline gives way
LONGEST_INTERVAL = 0.15  # s; a longer silence ends a stream
_SETTLING_TIME = 1.0  # s; a lateness of 5 ms then bends a velocity by 0.5%
_SMOOTHING_TIME = 0.2  # s over which that bend comes and goes, so that jitter does not shake the forces
_MAX_SLEW = 0.02
_STEADY = 0.05  # the share by which a mean period may change from one message to the next
_PERIOD_WINDOW = 2.0  # s
_PERIOD_SAMPLES = 2000


class Timeline:
    """Places a stream of messages on the plant's clock, without the jitter of their arrival.

    Each lies one step after the last: the difference of their stamps, or else the stream's mean period. A slow pull
    towards the arrival times follows drift between the clocks.
    """

    def __init__(self, cycle: float) -> None:
        self._cycle = cycle
        self._jitter = JITTER_CYCLES * cycle
        self._longest = max(LONGEST_INTERVAL, DELAY_CYCLES * cycle)
        self._readings: deque[float] = deque(maxlen=_PERIOD_SAMPLES)  # stamps, or arrival times
        self._stamped = False
        self._last_stamped = (-math.inf, -math.inf)  # an arrival time and its stamp
        self._leaps = 0  # stamps in a row that do not go with their arrival
        self._instant, self._step = 0.0, cycle
        self._slew = 0.0
        self._late_since: float | None = None
        self._was_late = 0.0  # by how much, then
        self.gave_way = False  # whether the newest message lies off the stream's rhythm

    @property
    def continuous(self) -> bool:
        """Whether the newest message continues a stream."""
        return len(self._readings) > 1

    @property
    def period(self) -> float:
        intervals = len(self._readings) - 1
        span = self._readings[-1] - self._readings[0]
        # Most controllers run at the plant's cycle. Assuming so until jitter cannot explain the difference spares
        # them the noise of an estimate from a few samples.
        if not intervals or (not self._stamped and abs(span - intervals * self._cycle) <= self._cycle):
            return self._cycle
        return span / intervals

    def place(self, arrival: float, stamp: float | None) -> float:
        if stamp is not None and not self._believes(arrival, stamp):
            stamp = None
        readings, stamped = self._readings, stamp is not None
        reading = arrival if stamp is None else stamp
        interval = reading - readings[-1] if readings and stamped == self._stamped else math.inf
        if not 0 <= interval <= self._longest:
            readings.clear()
        readings.append(reading)
        while reading - readings[0] > _PERIOD_WINDOW and len(readings) > 2:
            readings.popleft()
        self._stamped = stamped
        self.gave_way = not self.continuous
        if self.continuous:
            self._instant = self._follow(arrival, interval if stamped else self.period)
        else:
            self._instant, self._slew, self._late_since = arrival, 0.0, None
        return self._instant

    def _believes(self, arrival: float, stamp: float) -> bool:
        """Not if stamps keep leaping while the messages come close together, as ms in place of s would."""
        (last_arrival, last_stamp), self._last_stamped = self._last_stamped, (arrival, stamp)
        if 0 <= stamp - last_stamp <= self._longest:
            self._leaps = 0
        elif arrival - last_arrival <= self._longest:
            self._leaps += 1
        return self._leaps < 2

    def _follow(self, arrival: float, step: float) -> float:
        lateness = arrival - (self._instant + step)
        guessed_anew = not self._stamped and abs(step - self._step) > _STEADY * step
        self.gave_way, self._step = abs(lateness) > self._jitter or guessed_anew, step
        if lateness <= self._jitter:
            self._late_since = None
        elif self._late_since is None or lateness < self._was_late - self._cycle:
            # Messages held up by a stall come in a burst, and belong where they would have been.
            self._late_since, self._was_late = arrival, lateness
        elif arrival - self._late_since > DELAY_CYCLES * self._cycle:
            # No burst has made up for it: the controller paused or slowed, and the old rhythm is void.
            self._slew, self._late_since = 0.0, None
            while len(self._readings) > 2:
                self._readings.popleft()
            return arrival
        slew = max(-_MAX_SLEW, min(_MAX_SLEW, lateness / _SETTLING_TIME))
        self._slew += (slew - self._slew) * step / (step + _SMOOTHING_TIME)
        return min(self._instant + step * (1 + self._slew), arrival + self._jitter)


class _Sample(NamedTuple):
    start: float  # when setpoints begin to move towards it
    due: float
    changes: dict[str, Value]
    waiting: Set[str] = frozenset()  # setpoints that keep their value until it is due


class InputBuffer:
    """Delays inputs just enough that the plant's cycle instants lie between samples that have arrived."""

    def __init__(self, cycle: float, setpoints: Collection[str]) -> None:
        self._cycle = cycle
        self._setpoints = frozenset(setpoints)
        self._timeline = Timeline(cycle)
        self._path: deque[_Sample] = deque()
        self._switches: deque[_Sample] = deque()
        self._carried: dict[str, Value] = {}
        self._last_due = -math.inf
        self._last_pop = -math.inf
        self._sent: dict[str, Value] = {}  # the newest of each input
        self._changed: Set[str] = frozenset()  # by the newest message
        self._changed_names: list[str] = []  # the same, in its order
        self._doubtful: set[str] = set()  # setpoints whose samples up to `_doubtful_until` may be out of place
        self._doubtful_until = -math.inf
        self.moving: Set[str] = frozenset()  # setpoints that both of the two newest messages changed
        self.has_streamed = False  # whether any ever was
        self.starved = False  # whether those have run out of samples
        self.uneven: Set[str] = (
            frozenset()
        )  # setpoints that the latest `pop` may have jerked, against the sender's will

    @property
    def pending(self) -> bool:
        return bool(self._path or self._switches or self._carried)

    def runs_dry(self, now: float) -> bool:
        """Whether setpoints that are on the move lack a sample for the plant cycle at `now`."""
        return bool(self.moving) and now > self._last_due

    def is_settled(self, now: float) -> bool:
        """Whether no later message can change the cycle at `now`, and they come no faster than the cycles."""
        timeline = self._timeline
        return timeline.continuous and now < self._last_due and timeline.period > (1 - _STEADY) * self._cycle

    def push(self, arrival: float, changes: Mapping[str, Value], stamp: float | None = None) -> None:
        """Take one message. An empty one counts too: it says that the setpoints stand still."""
        instant = self._timeline.place(arrival, stamp)
        delay = max(DELAY_CYCLES * self._cycle, self._timeline.period + JITTER_CYCLES * self._cycle)
        due = max(instant + delay, self._last_due)
        start = self._last_due if self._timeline.continuous else due - self._cycle
        self._last_due = due
        path, switched, was_moving = dict(changes), list[str](), self.moving
        if not self._setpoints.issuperset(path):
            switches = {name: path.pop(name) for name in changes if name not in self._setpoints}
            self._switches.append(_Sample(start, due, switches))
            if not switches.items() <= self._sent.items():
                switched = [name for name, value in switches.items() if self._sent.get(name) != value]
            self._sent |= switches
        self._note_motion(path, due)
        if switched and was_moving:
            # A path that breaks off as its drive is disabled would stop dead a fraction of a cycle before that is due.
            devices = {device_of(name) for name in switched}
            if broken := [name for name in was_moving - self._changed if device_of(name) in devices]:
                self._doubt(broken, due)
        if path:
            # A move must not begin before the mode or the speed that came with it.
            self._path.append(_Sample(start, due, path, self._changed - self.moving if switched else frozenset()))

    def _note_motion(self, path: Mapping[str, Value], due: float) -> None:
        sent, timeline = self._sent, self._timeline
        names = [*compress(path, map(ne, path.values(), map(sent.get, path)))]  # no Python for each signal
        changed = self._changed if names == self._changed_names else frozenset(names)  # mostly the same ones move on
        self._changed_names = names
        sent |= path
        # A path that a gap has cut is still one; two lone steps are not.
        earlier = self._changed if timeline.continuous else self.moving
        moving = changed if changed is earlier else changed & earlier
        if (timeline.gave_way or self.starved) and (moving or self.moving):
            self._doubt(moving | self.moving, due)
        self._changed, self.moving, self.starved = changed, moving, False
        self.has_streamed = self.has_streamed or bool(moving)

    def _doubt(self, setpoints: Collection[str], due: float) -> None:
        self._doubtful.update(setpoints)
        self._doubtful_until = max(due, self._last_pop)  # a sample that is overdue takes effect in the next cycle

    def pop(self, now: float, values: Mapping[str, Value]) -> dict[str, Value]:
        """The changes for the plant cycle at `now`, given the inputs' present values."""
        changes = self._pop_switches(now, values) | self._pop_path(now, values)
        if self._last_pop > self._doubtful_until:
            self._doubtful = set()
        runs_dry, skipped = self.runs_dry(now), now - self._last_pop > 1.5 * self._cycle
        self.uneven = self._doubtful | self.moving if skipped or runs_dry > self.starved else self._doubtful
        self._last_pop, self.starved = now, runs_dry
        return changes

    def _pop_path(self, now: float, values: Mapping[str, Value]) -> dict[str, Value]:
        changes: dict[str, Value] = {}
        held: set[str] = set()  # moves whose mode or speed is held up behind a pulse
        while self._path and self._path[0].due <= now:
            sample = self._path.popleft()
            changes |= sample.changes
            if self._switches and self._switches[0].due <= sample.due:
                held.update(sample.waiting)
        if self._path:
            # Going on from the present value, not from the sample before, leaves no step when a sample came late.
            ahead = self._path[0]
            start = max(ahead.start, self._last_pop)
            if start < now:
                share = (now - start) / (ahead.due - start)
                for name, target in ahead.changes.items():
                    if name in ahead.waiting:
                        continue
                    origin = changes[name] if name in changes else values[name]
                    value = origin * (1 - share) + target * share
                    # Rounding must never leave the range which both ends were checked against.
                    inside = origin <= value <= target or target <= value <= origin
                    changes[name] = value if inside else target if share > 0.5 else origin
        self._carried |= {name: changes.pop(name) for name in sorted(held)}
        return changes

    def _pop_switches(self, now: float, values: Mapping[str, Value]) -> dict[str, Value]:
        changes, self._carried = self._carried, {}
        while self._switches and (sample := self._switches[0]).due <= now:
            pulses = {
                name for name, value in sample.changes.items() if value == values[name] != changes.get(name, value)
            }
            # The end of a pulse waits a cycle, and all behind it, to keep the order. It waits only once, or a bit
            # that toggles faster than the cycle would build a backlog; after that only the pulse itself is carried.
            if pulses and sample.due > self._last_pop:
                break
            self._switches.popleft()
            for name, value in sample.changes.items():
                (self._carried if name in pulses or name in self._carried else changes)[name] = value
        return changes
