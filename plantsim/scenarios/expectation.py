"""What all expectations have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from cnc_bridge.plant import Value
from plantsim.results.checks import Check
from plantsim.results.result import Result
from plantsim.scenarios.entry import Entry
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.terms import Expression, condition


@dataclass(frozen=True)
class Outcome:
    """A run that has ended."""

    result: Result
    undone: str  # why its cycle time is not that of the whole work; empty if it is
    expected_alarms: frozenset[str]
    faulty_from: float  # an expected alarm must not come earlier; 0 if no fault is meant to cause one


class Expectation:
    keys: ClassVar[tuple[str, ...]] = ()  # that it takes beside its own and `name`

    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        self.entry, self.key, self.sight = entry, key, sight
        self.text = ""
        self.decided: Check | None = None

    @property
    def title(self) -> str:
        return f"{self.entry.name('name')} ({self.text})" if "name" in self.entry else self.text

    @property
    def waiting(self) -> bool:
        """Whether the run should go on for it, if it is not decided."""
        return False

    def look(self) -> None:
        """At the start and after each cycle, until it is decided."""

    def conclude(self, outcome: Outcome) -> None:
        """Decide, as the run has ended."""
        raise NotImplementedError

    def decide(
        self, passed: bool, message: str, values: Mapping[str, Value | None] | None = None, time: float | None = None
    ) -> None:
        time = self.sight.time if time is None else time
        self.decided = Check(self.title, passed, message, time, values or {}, self.entry.place.line)

    def condition(self, key: str, wanted: bool | None = None) -> Expression:
        return condition(self.entry[key], self.entry.place_of(key), self.sight, wanted)


def read_time(entry: Entry, key: str, sight: Sight, after: float = 0.0) -> float:
    """Seconds, which must pass within the time limit if they begin at `after`. 0 if they are left out."""
    if key in entry:
        with entry.reading(key):
            sight.check_reachable(after + entry.seconds(key))
    return entry.seconds(key)


def seconds(time: float) -> str:
    return f"{time:.9g} s"
