"""Reads a scenario's expectations, and refuses those that its work order could never meet."""

from cnc_bridge.errors import unknown_name
from cnc_bridge.wording import counted
from plantsim.scenarios.courses import InOrder, SafeStop, Throughout, Within
from plantsim.scenarios.endings import Alarm, AtEnd, CycleTime, PartInside, Pieces
from plantsim.scenarios.entry import Entry
from plantsim.scenarios.expectation import Expectation
from plantsim.scenarios.milled import Milled
from plantsim.scenarios.sight import Sight
from plantsim.work_order import WorkOrder

KINDS: dict[str, type[Expectation]] = {
    "always": Throughout,
    "never": Throughout,
    "eventually": Throughout,
    "at_end": AtEnd,
    "within": Within,
    "in_order": InOrder,
    "alarm": Alarm,
    "safe_stop": SafeStop,
    "cycle_time_under": CycleTime,
    "pieces": Pieces,
    "part": PartInside,
    "milled": Milled,
}


def read_expectations(scenario: Entry, sight: Sight, order: WorkOrder) -> list[Expectation]:
    expectations = []
    if isinstance(scenario.map.get("expect"), dict):
        raise scenario.error("expect", "must be a list; begin each entry with '- '")
    for item, place in scenario.items("expect"):
        if isinstance(item, str):
            raise place.error("an expectation begins with its kind, as in 'always: ...' or 'never: ...'")
        entry = Entry(item, place, "an expectation")
        if not (key := entry.one_of(KINDS)):
            further = {"name", *(key for kind in KINDS.values() for key in kind.keys)}
            raise place.error(unknown_name("expectation", next((k for k in entry.map if k not in further), ""), KINDS))
        entry.allow(key, "name", *KINDS[key].keys)
        entry.names("name")
        expectations.append(expectation := KINDS[key](entry, key, sight))
        if isinstance(expectation, Pieces):
            _check_order(expectation, order)
        elif isinstance(expectation, Milled):
            _check_setup(expectation, order)
    return expectations


def _check_setup(milled: Milled, order: WorkOrder) -> None:
    if not (order.mill and order.mill.stock):
        raise milled.entry.error("milled", "no stock lies on a mill; give the controller a 'program' or a 'setup'")
    if milled.needs_target and not order.mill.target:
        raise milled.entry.error("milled", "there is nothing to compare the part with; give the set-up a 'target'")


def _check_order(pieces: Pieces, order: WorkOrder) -> None:
    if not order.job:
        raise pieces.entry.error("pieces", "there is no job to inspect them against; give the controller a 'job'")
    if (pieces.count or 0) > (ordered := sum(len(bar.pieces) for bar in order.job.bars)):
        raise pieces.entry.error("count", f"the job has only {counted(ordered, 'piece')}")
