"""Expectations that are decided when the run has ended."""

from collections.abc import Sequence

from cnc_bridge.plant import Event
from cnc_bridge.wording import counted
from plantsim.machining.inspection import PieceReport
from plantsim.results.result import Result
from plantsim.scenarios.entry import Entry
from plantsim.scenarios.expectation import Expectation, Outcome, seconds
from plantsim.scenarios.memory import SOON
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.terms import known
from plantsim.scenarios.whereabouts import Region


class AtEnd(Expectation):
    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self._holds = self.condition(key, True)
        self.text = f"at the end {self._holds.text}"

    def conclude(self, outcome: Outcome) -> None:
        holds = bool(self._holds.read())
        message = f"it {'holds' if holds else 'does not hold'} at {seconds(self.sight.time)}"
        self.decide(holds, message, self._holds.values())


class Alarm(Expectation):
    keys = ("saying", "also", "line")

    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        listing, which = entry, key
        if isinstance(entry[key], list):
            raise entry.error(key, "for several kinds, write {one_of: [...]} or {all_of: [...]}")
        if isinstance(entry[key], dict):
            listing = Entry(entry[key], entry.place_of(key), key)
            listing.allow("one_of", "all_of")
            which = listing.one_of(("one_of", "all_of")) or "one_of"
        self.kinds, self._every = self._kinds(listing, which), which == "all_of"
        self.also = self._kinds(entry, "also") if "also" in entry else []
        self._saying = entry.name("saying") if "saying" in entry else ""
        self._line = entry.count("line", 1)
        if self._saying and not self.kinds:
            raise entry.error("saying", "needs an alarm to say it")
        if self._line and not self.kinds:
            raise entry.error("line", "needs an alarm to come in it")
        self.text = f"the alarm {(' and ' if self._every else ' or ').join(self.kinds)}" if self.kinds else "no alarm"
        self.text += f" in line {self._line}" * bool(self._line)
        self.text += f" saying {self._saying!r}" * bool(self._saying) + ", and no other" * bool(self.kinds)
        self.text += f" but {', '.join(self.also)}" * bool(self.also)

    def _kinds(self, entry: Entry, key: str) -> list[str]:
        with entry.reading(key):
            kinds = [kind.lower() for kind in entry.names(key)]
            if kinds == ["none"] and key == "alarm":
                return []
            if not kinds:
                raise ValueError("name a kind of alarm, or write 'alarm: none'")
            for kind in kinds:
                self.sight.check_alarm_kind(kind)
        return kinds

    def conclude(self, outcome: Outcome) -> None:
        listed = {alarm.kind for alarm in outcome.result.alarms}  # a result keeps only so many
        alarms = [*outcome.result.alarms, *(alarm for kind, alarm in self.sight.alarms.items() if kind not in listed)]
        named = [alarm for alarm in alarms if alarm.kind in self.kinds]
        saying = [alarm for alarm in named if self._saying.casefold() in alarm.message.casefold()]
        saying = [alarm for alarm in saying if self._line in (None, getattr(alarm, "line", None))]
        lacking = [kind for kind in self.kinds if all(alarm.kind != kind for alarm in named)]
        allowed = outcome.expected_alarms if self.kinds else self.also
        if other := [alarm for alarm in alarms if alarm.kind not in allowed]:
            self.decide(False, told(other), time=other[0].time)
        elif lacking and (self._every or not named):
            self.decide(False, f"no {' or '.join(lacking)} had come when the run ended at {seconds(self.sight.time)}")
        elif saying and saying[-1].time < outcome.faulty_from - SOON:
            self.decide(False, f"it came before any fault had struck: {told(saying)}", time=saying[0].time)
        elif named:
            self.decide(bool(saying), told(saying or named), time=(saying or named)[0].time)
        else:
            self.decide(True, "none came" if not alarms else "no other came")


def told(alarms: Sequence[Event]) -> str:
    first, more = alarms[0], f"; and {len(alarms) - 1} more" * (len(alarms) > 1)
    return f"{first.kind} came at {seconds(first.time)}: {first.message}{more}"


class CycleTime(Expectation):
    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self._limit = entry.positive(key)
        self.text = f"the cycle time is under {seconds(self._limit)}"

    def conclude(self, outcome: Outcome) -> None:
        took = round(outcome.result.cycle_time_s, 9)
        if outcome.undone:
            self.decide(False, f"there is none, as {outcome.undone}")
        else:
            self.decide(took < self._limit, f"it is {seconds(took)}", {"cycle_time": took})


class Pieces(Expectation):
    keys = ("count",)

    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self.wanted, self.count = entry.word(key, ("in_tolerance", "rejected", "any")), entry.count("count", 1)
        if self.wanted == "any" and self.count:
            raise entry.error("count", "has no meaning with 'any'")
        some = counted(self.count, "piece") if self.count else ""
        self.text = f"inspection rejects {some or 'a piece'}"
        if self.wanted != "rejected":
            self.text = f"{some or 'all pieces'} made, and in tolerance"

    def conclude(self, outcome: Outcome) -> None:
        result = outcome.result
        made, bad = len(result.pieces), [piece for piece in result.pieces if not piece.ok]
        found = f"{counted(made, 'piece')} made, " + (rejected(bad) if bad else "and none rejected")
        if not made:
            self.decide(False, "no piece was made")
        elif self.wanted == "rejected":
            self.decide(len(bad) == self.count if self.count else bool(bad), found)
        elif self.count:
            self.decide(not bad and made == self.count, found)
        else:
            self.decide(not bad and not result.missing, "; ".join(filter(None, (found, missing(result)))))


def rejected(bad: list[PieceReport]) -> str:
    return f"{len(bad)} rejected; {bad[0].piece} ({bad[0].part}): {'; '.join(bad[0].faults[:3])}"


def missing(result: Result) -> str:
    return ", ".join(f"{each.count} of {each.piece}" for each in result.missing[:10]) + " missing" * bool(
        result.missing
    )


class PartInside(Expectation):
    keys = ("inside", "count", "whole")

    def __init__(self, entry: Entry, key: str, sight: Sight) -> None:
        super().__init__(entry, key, sight)
        self._pattern, self._count = entry.name(key), entry.count("count")
        with entry.reading(key):
            sight.places.check_pattern(self._pattern)
        with entry.reading("inside") as given:
            where = Entry(given, entry.place, "inside").region() if isinstance(given, dict) else entry.name("inside")
            whole = entry.flag("whole", True)
            self._inside = sight.places.test_for(where, "whole" if whole else "position")
            self._touches = sight.places.test_for(where, "some") if whole else self._inside
        if isinstance(where, Region):
            where = " to ".join(f"[{', '.join(f'{x:g}' for x in corner)}]" for corner in (where.low, where.high))
        self.text = f"{self._count} of " * (self._count is not None) + f"{self._pattern} inside {where} at the end"
        self.text += ", by its position" * (not whole)

    def conclude(self, outcome: Outcome) -> None:
        names = self.sight.places.matching(self._pattern)
        outside = [name for name in names if not self._inside(name)]
        there = len(names) - len(outside)
        if not names:
            self.decide(False, "there never was such a part")
            return
        partly = [name for name in outside if self._touches(name)]
        passed = not outside if self._count is None else there == self._count and not partly
        name = (partly or outside or names)[0]
        message = f"{there} of {len(names)} are" if names[1:] else "it is" if there else "it is not"
        message += f" there at {seconds(self.sight.time)}" + f"; {name} is only partly" * bool(partly)
        position = zip("xyz", self.sight.places.position(name), strict=True)
        values = {f"{axis}({name})": known(value) for axis, value in position}
        self.decide(passed, message, values)
