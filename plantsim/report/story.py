"""One run, and what happened in it when. Times are elapsed seconds, which run on through a reset."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from cnc_bridge.plant import Value
from plantsim.recording.reader import Recording
from plantsim.report.listing import Listing
from plantsim.report.notes import Notes
from plantsim.report.outcome import Milled, Outcome
from plantsim.results.checks import Check
from plantsim.snapshots.actions import Clear, Force, Inject, Release
from plantsim.snapshots.faults import Fault, FaultSpan
from plantsim.snapshots.source import Alarm

MAX_EVENTS = 10_000  # alarms, forces or faults that are read from a recording


@dataclass(frozen=True)
class Forced:
    signal: str
    value: Value
    start: float
    end: float | None


@dataclass(frozen=True)
class Story:
    outcome: Outcome | None  # None if the run left no result
    notes: Notes
    recording: Recording | None
    end: float
    reset: float  # when the plant was last reset; the result covers the time since
    alarms: tuple[Alarm, ...]
    faults: tuple[FaultSpan, ...]
    forces: tuple[Forced, ...]

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.notes.judgement.checks if self.notes.judgement else ()

    def before_reset(self, alarm: Alarm) -> bool:
        """Then it has no part in the verdict."""
        return _before(alarm, self.reset)

    @property
    def milled(self) -> Milled | None:
        return self.outcome.milling if self.outcome else None

    @cached_property
    def listing(self) -> Listing:
        return Listing(self.recording)

    @property
    def scene(self) -> str:
        return self.outcome.scene if self.outcome else self.recording.layout.name if self.recording else ""

    @property
    def mode(self) -> str:
        return self.outcome.mode if self.outcome else self.recording.layout.mode if self.recording else ""


def story_of(outcome: Outcome | None, notes: Notes, recording: Recording | None) -> Story:
    end = recording.end if recording else outcome.simulated_s if outcome else 0.0
    reset = max(round(end - outcome.simulated_s, 9), 0.0) if outcome else 0.0
    alarms = list(islice(recording.alarms(), MAX_EVENTS)) if recording and (reset or not outcome) else []
    if outcome:  # those that a reset has discarded are in the recording alone
        alarms = [alarm for alarm in alarms if _before(alarm, reset)]
        alarms += (Alarm(reset + event.time, event) for event in outcome.alarms)
    alarms.sort(key=lambda alarm: alarm.elapsed)
    faults = list(outcome.faults) if outcome else _faults(recording) if recording else []
    idle = [(each.kind, each.target) for each in faults if each.start is None]
    for each in notes.judgement.faults if notes.judgement else ():  # the plant knows nothing of one that waited in vain
        if each.start is None and (each.kind, each.target) not in idle:
            faults.append(FaultSpan(each.kind, each.target, each.settings, f"{each.kind} {each.target}", None))
    forces = _forces(recording) if recording else []
    return Story(outcome, notes, recording, end, reset, tuple(alarms), tuple(faults), tuple(forces))


def _before(alarm: Alarm, reset: float) -> bool:
    return alarm.elapsed - alarm.event.time < reset - 1e-6


def _forces(recording: Recording) -> list[Forced]:
    spans: list[Forced] = []
    lasting: dict[str, int] = {}
    for time, action in recording.interventions():
        if isinstance(action, Force | Release) and (index := lasting.pop(action.signal, None)) is not None:
            spans[index] = replace(spans[index], end=time)
        if isinstance(action, Force) and len(spans) < MAX_EVENTS:
            lasting[action.signal] = len(spans)
            spans.append(Forced(action.signal, action.value, time, None))
    return spans


def _faults(recording: Recording) -> list[FaultSpan]:
    """Only the result would say that one never came into play."""
    spans: list[FaultSpan] = []
    lasting: dict[Fault, int] = {}
    for time, action in recording.interventions():
        if isinstance(action, Clear) and (index := lasting.pop(action.fault, None)) is not None:
            spans[index] = replace(spans[index], end=time)
        elif isinstance(action, Inject) and (fault := action.fault) not in lasting and len(spans) < MAX_EVENTS:
            lasting[fault] = len(spans)
            spans.append(FaultSpan(fault.kind, fault.target, fault.settings, str(fault), time, None, time))
    return spans
