"""What a calibration has found, as plain data."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Status = Literal["determined", "loose", "at_least", "at_most", "at_bound", "coupled", "no_influence", "in_doubt"]


@dataclass(frozen=True)
class Estimate:
    name: str
    status: Status
    value: float | None  # only if it is determined
    low: float | None  # the trace rules out what lies below, if anything
    high: float | None
    bounds: tuple[float, float]
    best: float  # where the best run had it, which by itself means nothing
    message: str
    coupled_with: tuple[str, ...] = ()


@dataclass(frozen=True)
class SignalFit:
    name: str
    column: str
    unit: str  # of the errors: s for a signal that is compared by its edges
    samples: int
    error_before: float | None
    error_after: float
    noise: float
    explained: bool
    message: str


@dataclass(frozen=True)
class Calibration:
    ok: bool  # the fit explains the trace, and every parameter is determined
    explained: bool
    parameters: dict[str, Estimate]
    offset: Estimate | None  # if it was fitted
    overrides: dict[str, float]  # the determined values, for `--set`
    signals: tuple[SignalFit, ...]
    inputs: tuple[str, ...]
    runs: int
    wall_s: float
    plots: tuple[str, ...]
    warnings: tuple[str, ...]

    def as_json(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}
