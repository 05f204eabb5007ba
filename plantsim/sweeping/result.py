"""What a sweep has found, as plain data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

FORMAT = 1

Status = Literal["passed", "failed", "crashed", "not_run"]
LimitKind = Literal["upper", "lower", "all_pass", "all_fail", "not_monotonic", "incomplete"]
STATUSES: tuple[Status, ...] = ("passed", "failed", "crashed", "not_run")


@dataclass(frozen=True)
class Run:
    settings: Mapping[str, Any]
    status: Status
    reasons: tuple[str, ...] = ()  # the checks that failed, or why there is no verdict
    measures: Mapping[str, float | None] = field(default_factory=dict)
    alarms: tuple[str, ...] = ()  # their kinds, each once
    trace: str | None = None
    warnings: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()  # the name of each reason's check

    @property
    def judged(self) -> bool:
        return self.status in ("passed", "failed")


@dataclass(frozen=True)
class Span:
    """Neighbouring values of a setting with one status."""

    status: Status
    low: float
    high: float


@dataclass(frozen=True)
class Limit:
    """Where along one setting the scenario passes, with the others as in `where`."""

    setting: str
    where: Mapping[str, Any]
    kind: LimitKind
    passes: float | None  # of an upper or a lower limit: the two values that it lies between
    fails: float | None
    spans: tuple[Span, ...]
    failed: tuple[str, ...] = ()  # the checks that fail at `fails`


@dataclass(frozen=True)
class Sweep:
    """The same as the output of `plantsim sweep --json`."""

    ok: bool  # every run has its verdict, be that a pass or a fail
    scenario: str
    varied: tuple[str, ...]
    overrides: Mapping[str, Any]
    draws: int | None
    seed: int | None  # of the draws
    counts: Mapping[Status, int]
    runs: tuple[Run, ...]
    limits: tuple[Limit, ...]
    interrupted: bool = False
    reused: int = 0  # runs that the journal had
    wall_s: float = 0.0
    warnings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.runs for name in run.measures))

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **_lists(asdict(self))}


def _lists(value: Any) -> Any:
    """Numbers keep all their digits, as a setting must be fit to run again."""
    if isinstance(value, dict):
        return {key: _lists(item) for key, item in value.items()}
    return [_lists(item) for item in value] if isinstance(value, tuple | list) else value
