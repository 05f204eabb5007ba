"""What a scenario made of a run, as plain data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from cnc_bridge.plant import Value


@dataclass(frozen=True)
class Check:
    text: str  # what was expected, in words
    passed: bool
    message: str = ""  # what happened
    time: float | None = None  # simulated s at which that was decided
    values: Mapping[str, Value | None] = field(default_factory=dict)  # then, by signal or term; None is "no value"
    line: int | None = None  # in the scenario's file; None for a check that every scenario makes

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {shown(value)}" for name, value in self.values.items())
        return f"{self.text}: {self.message}" + (f" ({values})" if values else "")


@dataclass(frozen=True)
class Strike:
    """One of a scenario's faults, as it struck."""

    name: str
    kind: str
    target: str
    settings: Mapping[str, Any]
    start: float | None  # simulated s; None if it never struck
    end: float | None  # None if it lasted to the end


@dataclass(frozen=True)
class Judgement:
    name: str
    path: str
    description: str
    checks: tuple[Check, ...]
    measures: Mapping[str, float | None]  # None where the run gave no value
    faults: tuple[Strike, ...]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and not self.failures

    @property
    def failures(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.passed)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "path": self.path,
            "description": self.description,
            "passed": self.passed,
            "checks": [asdict(check) for check in self.checks],
            "measures": dict(self.measures),
            "faults": [asdict(strike) for strike in self.faults],
        }


def shown(value: Value | None) -> str:
    return "no value" if value is None else str(value).lower() if isinstance(value, bool) else f"{value:.7g}"
