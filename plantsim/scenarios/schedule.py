"""When a scenario's faults strike, and when they end."""

import re
from math import inf

from cnc_bridge.errors import InputError
from plantsim.devices.faults import KINDS, Fault
from plantsim.devices.faults.account import MAX_ACTIVE
from plantsim.results.checks import Check, Strike
from plantsim.scenarios.entry import Entry
from plantsim.scenarios.expectation import read_time, seconds
from plantsim.scenarios.memory import SOON
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.terms import condition

_KEYS = ("name", "kind", "target", "at", "when", "wait", "for", "until", "optional")


class PlannedFault:
    def __init__(self, name: str, entry: Entry, sight: Sight, all_planned: list["PlannedFault"]) -> None:
        self.name, self._entry, self._sight, self._all = name, entry, sight, all_planned
        self.fault = _fault(entry, sight)
        self._at = read_time(entry, "at", sight)
        self._wait = read_time(entry, "wait", sight, after=self._at)
        if self._at + self._wait >= sight.time_limit - SOON:
            raise entry.error("at", "no cycle is left for the fault before the time limit")
        entry.one_of(("for", "until"))
        self._lasting, self._optional = entry.positive("for", inf), entry.flag("optional", False)
        self._when, self._until = (
            condition(entry[key], entry.place_of(key), sight) if key in entry else None for key in ("when", "until")
        )
        self._due = inf
        self._start: float | None = None
        self._end: float | None = None

    def attend(self, may_strike: bool) -> None:
        """Before each cycle."""
        sight, now = self._sight, self._sight.time
        if self._start is None:
            if self._due == inf and now >= self._at - SOON and (not self._when or self._when.read()):
                self._due = now + self._wait
            if may_strike and now >= self._due - SOON:
                self._start, sight.faults[self.name] = now, True
                sight.simulation.inject(self.fault)
        elif self._end is None and (now >= self._start + self._lasting - SOON or (self._until and self._until.read())):
            self._end, sight.faults[self.name] = now, False
            lasting = [other.fault for other in self._all if sight.faults[other.name]]
            if self.fault not in lasting:
                sight.simulation.clear(self.fault)
                for fault in lasting:  # one without settings takes all of its kind on that target with it
                    sight.simulation.inject(fault)

    @property
    def provokes_from(self) -> float | None:
        """When it struck. It is 0 for one that waits for an alarm, which must then have another cause."""
        if self._when and any(re.match(r"alarm($| ?\()", term.lower()) for term in self._when.terms):
            return 0.0
        return self._start

    def strike(self) -> Strike:
        fault = self.fault
        return Strike(self.name, fault.kind, fault.target, dict(fault.settings), self._start, self._end)

    @property
    def text(self) -> str:
        entry = self._entry
        parts = [f"{self.name}:" * ("name" in entry), str(self.fault), f"at {seconds(self._at)}" * ("at" in entry)]
        parts += [f"when {self._when.text}" if self._when else "", f"after {seconds(self._wait)}" * bool(self._wait)]
        parts += [
            f"for {seconds(self._lasting)}" * ("for" in entry),
            f"until {self._until.text}" if self._until else "",
        ]
        return " ".join(filter(None, parts))

    def check(self) -> Check:
        text, line, start = f"the fault {self.text} takes effect", self._entry.place.line, self._start
        if start is None:
            cause = "its condition never came" if self._when and self._due == inf else "the run had come to its end"
            message = f"it never struck, as {cause}"
            values = self._when.values() if self._when else {}
            return Check(text, self._optional, message, self._sight.time, values, line)
        spans = (span for span in self._sight.simulation.fault_spans if span.text == str(self.fault))
        felt = [(span.felt, span.end or inf) for span in spans if span.felt is not None]
        if any(first <= (self._end or inf) + SOON and last > start for first, last in felt):
            ended = "" if self._end is None else f", and ended at {seconds(self._end)}"
            return Check(text, True, f"it struck at {seconds(start)}{ended}", start, line=line)
        message = f"it struck at {seconds(start)}, but never came into play: the plant ran as it would without it"
        return Check(text, self._optional, message, start, line=line)


def _fault(entry: Entry, sight: Sight) -> Fault:
    kind = entry.word("kind", KINDS)
    entry.allow(*_KEYS, *(setting.name for setting in KINDS[kind].settings))
    target = entry.name("target") if "target" in entry else ""
    settings = {key: entry.value(key) for key in entry.map.without(*_KEYS)}
    try:
        return sight.simulation.check_fault(Fault(kind, target, settings))
    except InputError as error:
        raise entry.place.error(error.cause) from None


def read_faults(scenario: Entry, sight: Sight) -> list[PlannedFault]:
    """All are named first, since one may wait for another."""
    entries: dict[str, Entry] = {}
    for number, (item, place) in enumerate(scenario.items("faults", MAX_ACTIVE), 1):
        entry = Entry(item, place, "a fault")
        if (name := entry.name("name") if "name" in entry else str(number)) in entries:
            raise entry.error("name", f"there is a fault {name!r} already")
        entries[name], sight.faults[name] = entry, False
    planned: list[PlannedFault] = []
    planned += [PlannedFault(name, entry, sight, planned) for name, entry in entries.items()]
    return planned
