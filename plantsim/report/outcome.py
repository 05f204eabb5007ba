"""The part of `result.json` that a report shows. It is read as a stored one would be, also straight after the run."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from cnc_bridge.errors import InputError
from cnc_bridge.timing import Timing
from plantsim.cutting.deviation.findings import Deviation
from plantsim.geometry.transform import Vector
from plantsim.mill_order.guesses import Guess
from plantsim.results.milling import Loads, ProgramAlarm, ProgramReport, ToolReport
from plantsim.snapshots.faults import FaultSpan

T = TypeVar("T")


@dataclass(frozen=True)
class Piece:
    piece: str
    profile: str
    part: str
    length: float
    ordered_length: float
    angles: tuple[float, float]
    ordered_angles: tuple[float, float]
    ordered_holes: int
    mass: float
    ok: bool
    faults: tuple[str, ...]
    not_made: tuple[str, ...]
    height: float = 0.0
    ordered_height: float = 0.0
    web_offset: float = 0.0
    ordered_slots: int = 0


@dataclass(frozen=True)
class Missing:
    piece: str
    count: int


@dataclass(frozen=True)
class Part:
    taken_by: str | None


@dataclass(frozen=True)
class Unit:
    name: str
    seconds: float
    share: float


@dataclass(frozen=True)
class Milled:
    stock: str
    low: Vector
    high: Vector
    material: str
    grid: float
    stock_volume: float
    removed_volume: float
    stock_mass: float
    removed_mass: float
    cutting_s: float
    loads: Loads
    tools: tuple[ToolReport, ...]
    guessed: tuple[Guess, ...]
    zero: Vector | None = None
    deviation: Deviation | None = None


@dataclass(frozen=True)
class Outcome:
    ok: bool
    scene: str
    mode: str
    simulated_s: float
    wall_s: float
    trace: str
    alarms: tuple[ProgramAlarm, ...]
    parts: tuple[Part, ...]
    pieces: tuple[Piece, ...]
    missing: tuple[Missing, ...]
    warnings: tuple[str, ...]
    mass_balance: dict[str, float] | None = None
    seed: int = 0
    cycle_time_s: float = 0.0
    use: tuple[Unit, ...] = ()
    realtime: Timing | None = None
    faults: tuple[FaultSpan, ...] = ()
    program: ProgramReport | None = None
    milling: Milled | None = None
    engine: str | None = None


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def checked(kind: type[T], content: object, what: str, path: Path | None) -> T:
    """Keys that a later release has added are passed over."""
    try:
        value: T = _adapter(kind).validate_python(content)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100]
        raise InputError(f"the {what} cannot be read: {place}: {first['msg']}", path) from None
    return value
