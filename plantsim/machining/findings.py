"""What inspection found on a piece, beside what was ordered, for those who draw it. In mm, as DSTV has them."""

from dataclasses import dataclass

from cnc_bridge.emulator.dstv import Hole, Slot
from cnc_bridge.emulator.pieces import Piece


@dataclass(frozen=True)
class HoleReport:
    face: str
    x: float
    y: float
    diameter: float
    error: float | None  # the distance from its ordered place; None for a hole that nobody ordered
    slot: Slot | None = None  # as in a BO line, with x and y at its first centre


@dataclass(frozen=True)
class HoleFinding:
    ordered: Hole  # where its reference edge puts it on this very piece
    found: HoleReport | None
    faults: tuple[str, ...]
    undertaken: bool  # by the line


@dataclass(frozen=True)
class Findings:
    order: Piece
    holes: tuple[HoleFinding, ...]
    end_errors: tuple[float, float]  # of the cuts at the start and at the end, along x
    flaws: tuple[tuple[str, float], ...]  # what the gauge found, such as a stray cut, and its x
