"""What a controller checks beside its sequences: that the signals agree with each other and its orders."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import ne
from sys import intern

from cnc_bridge.arrays import picker
from cnc_bridge.emulator.plc import Io, SequenceError

_SCAN = 0.05  # s between two looks at the rules, at most
_CHANGES, _WITHIN = 6, 0.5  # so many changes of a sensor within so many s are chatter
_MOVING = 1.0  # mm from one scan to the next; a jaw that holds a part may creep by less


@dataclass(frozen=True, eq=False)
class Rule:
    kind: str
    message: str
    broken: Callable[[], object]  # called once a scan, so it may keep what it saw in the last
    patience: float = 0.1  # s for which it may stay broken, and in any case for one scan
    # All the signals and orders that it reads, if it reads nothing else and remembers only what they were. While it
    # holds, it is then asked only in the two scans after one of them has changed.
    reads: tuple[str, ...] = ()


class Supervisor:
    def __init__(self, io: Io, rules: Iterable[Rule], sensors: Iterable[str] = ()) -> None:
        """`sensors` are the binary signals that must not chatter."""
        self._io, self._rules, self._sensors = io, list(rules), tuple(map(intern, sensors))
        self._read = picker(self._sensors)
        self._levels = self._read(io.values)
        self._changes: dict[str, deque[float]] = {name: deque(maxlen=_CHANGES) for name in self._sensors}
        self._since: dict[Rule, float] = {}
        self._agenda = _Agenda(io, self._rules)
        self._next_scan = 0.0

    def step(self) -> None:
        """Once a cycle."""
        io = self._io
        if (levels := self._read(io.values)) != self._levels:
            for name, before, now in zip(self._sensors, self._levels, levels, strict=True):
                if before != now:
                    self._note_change(name)
            self._levels, self._next_scan = levels, 0.0  # so that no rule misses an answer, however brief
        if (clock := io.clock) >= self._next_scan:
            self._next_scan = clock + _SCAN - 1e-9
            self._scan(clock)

    def _note_change(self, name: str) -> None:
        times = self._changes[name]
        times.append(self._io.clock)
        if len(times) == _CHANGES and times[-1] - times[0] <= _WITHIN:
            seen = f"{name} has changed {_CHANGES} times within {_WITHIN:g} s"
            raise SequenceError("sensor_fault", f"{seen}: the sensor chatters, or its wire is loose")

    def _scan(self, now: float) -> None:
        before = self._since
        self._since = {rule: before.get(rule, now) for rule in self._agenda.due(before) if rule.broken()}
        for rule, since in self._since.items():
            if now > since and now - since >= rule.patience - 1e-9:
                raise SequenceError(rule.kind, rule.message)


class _Agenda:
    """Knows which rules may have a new answer."""

    def __init__(self, io: Io, rules: list[Rule]) -> None:
        self._io, self._rules = io, rules
        self._always = [place for place, rule in enumerate(rules) if not rule.reads]
        self._readers: dict[str, list[int]] = {}  # places among the rules
        for place, rule in enumerate(rules):
            for name in rule.reads:
                self._readers.setdefault(intern(name), []).append(place)
        read = [name for name in self._readers if name in io.values]
        switches = [name for name in read if type(io.values[name]) is bool]  # apart, as they seldom change
        self._groups = [(names, picker(names)) for names in (switches, [name for name in read if name not in switches])]
        self._values: list[Sequence[object]] = [[None] * len(names) for names, _ in self._groups]
        self._stirred = list(range(len(rules)))  # in the scan before
        self._first = True

    def due(self, broken: Iterable[Rule]) -> list[Rule]:
        """In their order."""
        io, readers, rules = self._io, self._readers, self._rules
        stirred = (self._stirred if self._first else self._always).copy()
        for group, (names, read) in enumerate(self._groups):
            if (values := read(io.values)) != self._values[group]:
                for name in compress(names, map(ne, values, self._values[group])):
                    stirred += readers[name]
                self._values[group] = values
        for name in io.lately_sent:
            stirred += readers.get(name, ())
        due = sorted({*stirred, *self._stirred, *map(rules.index, broken)})
        self._stirred, self._first, io.lately_sent = stirred, False, {}
        return [rules[place] for place in due]


def travel(io: Io, position: str) -> Callable[[], float]:
    """A function that tells how far a position has moved since its last call."""
    last = io.values[position]

    def since_last() -> float:
        nonlocal last
        before, last = last, io.values[position]
        return abs(last - before)

    return since_last


def lost(io: Io, order: str, level: bool, answer: str) -> Callable[[], bool]:
    """A function that tells whether an answer has come and gone again, though its order stands."""
    reached = False

    def gone() -> bool:
        nonlocal reached
        reached = io.sent.get(order, False) == level and (reached or bool(io.values[answer]))
        return reached and not io.values[answer]

    return gone


def exclusive(io: Io, first: str, second: str) -> Rule:
    message = f"{first} and {second} are both true: one of the two switches is stuck on"
    return Rule("sensor_fault", message, lambda: io.values[first] and io.values[second], 0.05, (first, second))


def at_rest(io: Io, answer: str, position: str) -> Rule:
    """For a signal that says that something has come to the end of its move."""
    moved = travel(io, position)
    message = f"{answer} is true while {position} changes: the switch is stuck on, or late"
    return Rule("sensor_fault", message, lambda: moved() > _MOVING and io.values[answer], reads=(answer, position))


def end_switches(io: Io, order: str, out: str, back: str) -> list[Rule]:
    """Of something that goes from one end to the other, and `out` when `order` is true."""
    cause = "has dropped without an order: the switch or its wire has failed, or the unit has given way"
    ends = ((True, out), (False, back))
    return [
        exclusive(io, out, back),
        *(
            Rule("position_lost", f"{end} {cause}", lost(io, order, level, end), 0.2, (order, end))
            for level, end in ends
        ),
    ]
