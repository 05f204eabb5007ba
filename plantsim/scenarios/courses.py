"""Expectations about the course of a run, which are looked at in each cycle."""

from collections import deque
from collections.abc import Mapping
from math import inf

from cnc_bridge.plant import Value
from cnc_bridge.wording import counted
from plantsim.scenarios.entry import Entry
from plantsim.scenarios.expectation import Expectation, Outcome, read_time, seconds
from plantsim.scenarios.memory import SOON, rises
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.terms import condition


class Throughout(Expectation):
    """`always`, `never` and `eventually`: each looks for the one cycle that decides it."""

    keys = ("from", "to", "while")

    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self._holds = self.condition(key, key != "never")
        self._read = self._holds.surely if key == "eventually" else self._holds.read
        self._while = self.condition("while") if "while" in entry else None
        self._from, self._to = read_time(entry, "from", sight), read_time(entry, "to", sight) if "to" in entry else inf
        cycle = sight.simulation.cycle
        if self._to < self._from or (self._to + SOON) // cycle * cycle < self._from - SOON:
            raise entry.error("to", f"no cycle ends from {seconds(self._from)} to {seconds(self._to)}")
        self._decisive, self._cycles, self._tested = key != "always", 0, False
        self.text = f"{key} {self._holds.text}" + (f" while {self._while.text}" if self._while else "")
        self.text += f" from {seconds(self._from)}" * ("from" in entry) + f" to {seconds(self._to)}" * ("to" in entry)

    @property
    def waiting(self) -> bool:
        return self.sight.time < (self._from if self._to == inf else self._to) - SOON

    def look(self) -> None:
        if self._from - SOON <= self.sight.time <= self._to + SOON and (not self._while or self._while.read()):
            self._cycles += 1
            self._tested = self._tested or self._holds.surely() is not None
            if self._read() == self._decisive:
                message = f"it {'holds' if self._decisive else 'does not hold'} at {seconds(self.sight.time)}"
                values = self._holds.values() | (self._while.values() if self._while else {})
                self.decide(self.key == "eventually", message, values)

    def conclude(self, outcome: Outcome) -> None:
        end = seconds(self.sight.time)
        if self.waiting:
            self.decide(False, f"the run ended at {end}, before this time had passed", self._holds.values())
        elif self._while and not self._cycles:
            self.decide(False, f"{self._while.text} never held, so nothing was tested", self._while.values())
        elif not self._tested:
            self.decide(False, "it had no value in any of its cycles, so nothing was tested")
        elif self.key == "eventually":
            self.decide(False, f"it never did, and the run ended at {end}", self._holds.values())
        else:
            self.decide(True, f"it held in {'all' if self.key == 'always' else 'none'} of {self._cycles:,} cycles")


class Within(Expectation):
    keys = ("of", "then", "for")

    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self._cause, self._effect = self.condition("of"), self.condition("then", True)
        self._allowed, self._lasting = read_time(entry, key, sight), read_time(entry, "for", sight)
        self._risen = rises(self._cause.read)
        self._open: deque[float] = deque()  # the times of causes whose effect is still due
        self._since = inf  # from when the effect has held, as far as that has mattered
        self._met, self._slowest = 0, 0.0
        self.text = f"within {seconds(self._allowed)} of {self._cause.text}: {self._effect.text}"
        self.text += f" for {seconds(self._lasting)}" * bool(self._lasting)

    @property
    def waiting(self) -> bool:
        return bool(self._open)

    def look(self) -> None:
        now = self.sight.time
        if next(self._risen):
            self._open.append(now)
        self._since = min(self._since, now) if self._open and self._effect.surely() else inf
        while self._open:
            cause = self._open[0]
            start, deadline = max(self._since, cause), cause + self._allowed
            if start > deadline + SOON and now >= deadline - SOON:
                message = f"{self._cause.text} came true at {seconds(cause)}, and "
                message += f"this does not hold at {seconds(now)}" if start == inf else f"this only at {seconds(now)}"
                self.decide(False, message, self._effect.values() | self._cause.values())
                return
            if now - start < self._lasting - SOON:
                return
            self._open.popleft()
            self._met, self._slowest = self._met + 1, max(self._slowest, round(start - cause, 9))

    def conclude(self, outcome: Outcome) -> None:
        cause = self._cause
        if self._open:
            message = f"{cause.text} came true at {seconds(self._open[0])}, and the run ended before this was decided"
            self.decide(False, message, self._effect.values())
        elif not self._met:
            self.decide(False, f"{cause.text} never went from false to true, so nothing was tested", cause.values())
        else:
            self.decide(True, f"it did, {counted(self._met, 'time')}, after {seconds(self._slowest)} at most")


class InOrder(Expectation):
    """Round after round, or with `once` only until each has come."""

    keys = ("strict", "once")

    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self._steps = [condition(item, place, sight, True) for item, place in entry.items(key)]
        if len(self._steps) < 2:
            raise entry.error(key, "takes a list of two conditions or more")
        self._strict, self._once = entry.flag("strict", True), entry.flag("once", False)
        self._distinct = {step.text: step for step in self._steps}
        self._before = dict.fromkeys(self._distinct, True) | {self._steps[0].text: False}
        self._bound = set(self._distinct)  # those that may not come out of turn
        self._times: list[float] = []  # of the round under way
        self._latest, self._rounds = "", 0  # of those that are complete
        self.text = f"in order{', once' * self._once}: " + "; ".join(step.text for step in self._steps)

    def look(self) -> None:
        before, now = self._before, {text: step.read() for text, step in self._distinct.items()}
        risen = [text for text, holds in now.items() if holds and not before[text]]
        self._before = now
        if not risen:
            return
        first, time = self._steps[0].text, self.sight.time
        if not self._times and before[first] and now[first] and self._steps[1].text in risen:
            self._times.append(time)  # it still holds from the round before
        due = self._steps[len(self._times)]
        early = [text for text in risen if text in self._bound and text != due.text]
        if early and self._strict:
            when = "in the same cycle as" if due.text in risen else "before"
            values = self._distinct[early[0]].values() | due.values()
            self._fail(f"{early[0]} came true at {seconds(time)}, {when} {due.text}", values)
        elif due.text in risen:
            self._times.append(time)
            if self._once:
                self._bound.discard(due.text)
            if len(self._times) == len(self._steps):
                self._latest, self._times = "at " + ", ".join(map(seconds, self._times)), []
                self._rounds += 1
                if self._once:
                    self.decide(True, self._latest)

    def conclude(self, outcome: Outcome) -> None:
        if self._rounds and not self._times:
            self.decide(True, f"{self._rounds} rounds, the last " * (self._rounds > 1) + self._latest)
            return
        done = len(self._times)
        after = f" after {self._steps[done - 1].text} at {seconds(self._times[-1])}" if done else ""
        self._fail(f"{self._steps[done].text} did not come true{after}", self._steps[done].values())

    def _fail(self, message: str, values: Mapping[str, Value | None]) -> None:
        self.decide(False, f"in round {self._rounds + 1}, " * bool(self._rounds) + message, values)


class SafeStop(Expectation):
    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self._allowed = read_time(entry, key, sight)
        self._alarm = self._moved = inf  # when the first alarm came, and when something moved last
        self.text = f"all is at rest from {seconds(self._allowed)} after the first alarm"

    @property
    def waiting(self) -> bool:
        return self._alarm < inf and self.sight.time < self._alarm + self._allowed - SOON

    def look(self) -> None:
        sight = self.sight
        if not sight.alarms:
            return
        if self._alarm == inf:
            self._alarm = self._moved = min(alarm.time for alarm in sight.alarms.values())
        if moving := list(dict.fromkeys(sight.moving())):
            self._moved = sight.time
            if not self.waiting:
                names = [f"{device}.{key}" for device in moving for key in ("velocity", "run")]
                values = {name: sight.values[name] for name in names if name in sight.values}
                when = f"at {seconds(sight.time)}, after the alarm at {seconds(self._alarm)}"
                self.decide(False, f"{', '.join(moving)} still move{'s' * (len(moving) == 1)} {when}", values)

    def conclude(self, outcome: Outcome) -> None:
        if self._alarm == inf:
            self.decide(False, "no alarm came while the plant ran, so nothing was tested")
        elif self.waiting:
            self.decide(False, f"the alarm came at {seconds(self._alarm)}, and the run ended before this was decided")
        else:
            took = seconds(round(self._moved - self._alarm, 9))
            self.decide(True, f"all was at rest {took} after the alarm at {seconds(self._alarm)}")
