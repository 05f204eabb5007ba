"""Reads the answer off a grid: how far one setting may go, for each value of the others."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import ceil, floor, sqrt
from statistics import NormalDist

from plantsim.sweeping.result import Limit, LimitKind, Run, Span
from plantsim.sweeping.values import is_number, shown

_VERBS = {"passed": "passes", "failed": "fails", "crashed": "crashed", "not_run": "not run"}


def changing(runs: Sequence[Run]) -> list[str]:
    """The settings that take more than one value."""
    first = runs[0].settings
    return [name for name in first if any(run.settings[name] != first[name] for run in runs)]


def is_numeric(runs: Iterable[Run], name: str) -> bool:
    return all(is_number(run.settings[name]) for run in runs)


def limited_setting(runs: Sequence[Run]) -> str | None:
    """The last that is a quantity. A seed is a number, but has no order."""
    return next((name for name in changing(runs)[::-1] if name != "seed" and is_numeric(runs, name)), None)


def grouped(runs: Iterable[Run], names: Sequence[str]) -> list[list[Run]]:
    """The runs that agree in those settings."""
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(json.dumps([run.settings[name] for name in names]), []).append(run)
    return list(groups.values())


def without_effect(runs: Sequence[Run], drawn: bool = False) -> list[str]:
    """A pass all along a range means little for a setting that the run never looks at."""
    names = changing(runs) if all(run.judged for run in runs) else []

    def alike(line: Sequence[Run]) -> bool:
        return len({(run.trace, run.status, *run.measures.values()) for run in line}) == 1

    def idle(name: str) -> bool:
        return all(map(alike, grouped(runs, [each for each in names if each != name])))

    if drawn:  # no two draws differ in one setting alone
        return names if alike(runs) else []
    return [name for name in names if idle(name)]


def find_limits(runs: Sequence[Run]) -> tuple[Limit, ...]:
    if (setting := limited_setting(runs)) is None:
        return ()
    others = [name for name in changing(runs) if name != setting]
    return tuple(_limit(line, setting, others) for line in grouped(runs, others))


def _limit(line: list[Run], setting: str, others: list[str]) -> Limit:
    where, spans = {name: line[0].settings[name] for name in others}, []
    for status, group in groupby(sorted(line, key=lambda run: run.settings[setting]), lambda run: run.status):
        values = [run.settings[setting] for run in group]
        spans.append(Span(status, values[0], values[-1]))

    def between(kind: LimitKind, passes: float | None = None, fails: float | None = None) -> Limit:
        failed = next((run.failed for run in line if run.settings[setting] == fails), ())
        return Limit(setting, where, kind, passes, fails, tuple(spans), failed)

    match [span.status for span in spans]:
        case ["passed", "failed"]:
            return between("upper", spans[0].high, spans[1].low)
        case ["failed", "passed"]:
            return between("lower", spans[1].low, spans[0].high)
        case ["passed"]:
            return between("all_pass")
        case ["failed"]:
            return between("all_fail")
    return between("not_monotonic" if all(run.judged for run in line) else "incomplete")


def in_words(limit: Limit) -> str:
    spans = "; ".join(f"{_VERBS[span.status]} {_extent(span)}" for span in limit.spans[:8])
    spans += "; ..." * (len(limit.spans) > 8)
    return {
        "upper": f"passes up to {shown(limit.passes)}, fails from {shown(limit.fails)}",
        "lower": f"fails up to {shown(limit.fails)}, passes from {shown(limit.passes)}",
        "all_pass": f"no limit in this range: {spans}",
        "all_fail": f"nothing in this range passes: {spans}",
        "not_monotonic": f"no single limit: {spans}",
        "incomplete": f"not known: {spans}",
    }[limit.kind]


def share_in_words(passed: int, runs: int) -> str:
    """With Wilson's interval, which stays honest when all or none pass."""
    z2 = NormalDist().inv_cdf(0.975) ** 2
    middle, half = passed + z2 / 2, sqrt(z2 * (passed * (runs - passed) / runs + z2 / 4))
    low, high = floor(1000 * (middle - half) / (runs + z2) + 1e-9), ceil(1000 * (middle + half) / (runs + z2) - 1e-9)
    return f"{passed / runs:.1%} passed; the true share is from {low / 10:g}% to {high / 10:g}%, with 95% confidence"


def _extent(span: Span) -> str:
    return f"at {shown(span.low)}" if span.low == span.high else f"from {shown(span.low)} to {shown(span.high)}"
