"""Which faults are active, which are planned, and the account of all that have been."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.snapshots.faults import Fault, FaultSpan

MAX_ACTIVE = 1000  # with those that are planned
MAX_DIFFERENT = 10_000  # in a run
MAX_SPANS = 10_000  # after these, a fault that comes again only lengthens its latest span


@dataclass
class _Plan:
    fault: Fault
    start: float
    end: float
    due: bool = False
    begun: bool = False  # since the latest reset
    struck: bool = False  # ever


class Account:
    def __init__(self) -> None:
        self.active: tuple[Fault, ...] = ()  # replaced at each change, so a reader on any thread may keep it
        self.plans: list[_Plan] = []
        self._spans: list[FaultSpan] = []
        self._latest: dict[Fault, int] = {}  # the place of each one's latest span
        self._unfelt: set[Fault] = set()

    def check_room(self, fault: Fault) -> None:
        """Each plan has its room kept, so that it never fails in mid-run."""
        if len(self.active) + len(self.plans) >= MAX_ACTIVE:
            raise InputError(f"a plant takes at most {MAX_ACTIVE:,} active and planned faults")
        if len(self._latest) + len(self.plans) >= MAX_DIFFERENT and fault not in self._latest:
            raise InputError(f"a run takes at most {MAX_DIFFERENT:,} different faults")

    def add(self, fault: Fault, now: float) -> None:
        self.active += (fault,)
        if len(self._spans) < MAX_SPANS or fault not in self._latest:
            self._latest[fault] = len(self._spans)
            self._spans.append(_span(fault, now))
        if self._amend(fault, end=None).felt is None:
            self._unfelt.add(fault)

    def remove(self, fault: Fault, now: float) -> None:
        self.active = tuple(each for each in self.active if each != fault)
        self._unfelt.discard(fault)
        self._amend(fault, end=now)

    def feel(self, fault: Fault, now: float) -> None:
        if fault in self._unfelt:
            self._unfelt.remove(fault)
            self._amend(fault, felt=now)

    def _amend(self, fault: Fault, **times: Any) -> FaultSpan:
        place = self._latest[fault]
        span = self._spans[place] = replace(self._spans[place], **times)
        return span

    def plan(self, fault: Fault, start: float, end: float) -> None:
        self.plans.append(_Plan(fault, start, end))

    def turns(self, time: float) -> Iterator[tuple[Fault, bool]]:
        """Planned faults that begin or end at this time of the plant's clock. Each lasts for a cycle at least."""
        for plan in self.plans:
            due = plan.start <= time + 1e-9 and (time + 1e-9 < plan.end or not plan.begun)
            if due != plan.due:
                plan.due, plan.begun, plan.struck = due, plan.begun or due, plan.struck or due
                if due or not any(other.due and other.fault == plan.fault for other in self.plans):
                    yield plan.fault, due

    def rewind(self) -> list[Fault]:
        """The plant's clock goes back to 0. Returns the planned faults that end with that."""
        lasting = {plan.fault for plan in self.plans if plan.start == 0}
        ending = [plan.fault for plan in self.plans if plan.due and plan.fault not in lasting]
        for plan in self.plans:
            plan.due = plan.begun = False
        return ending

    def spans(self) -> tuple[FaultSpan, ...]:
        return (*self._spans, *(_span(plan.fault, None) for plan in self.plans if not plan.struck))


def _span(fault: Fault, start: float | None) -> FaultSpan:
    return FaultSpan(fault.kind, fault.target, dict(fault.settings), str(fault), start)
