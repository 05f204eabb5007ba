"""Sets all that came off the bars against the whole order."""

from collections import Counter
from dataclasses import dataclass

from cnc_bridge.emulator.nesting import Job
from cnc_bridge.emulator.pieces import Piece
from plantsim.machining.inspection import MM, Candidate, Comparison, PieceReport, section_of
from plantsim.machining.measure import measure
from plantsim.machining.workshop import Workshop

BALANCE_TOLERANCE = 0.001
_SIMILAR = 5.0  # mm of length; pieces this alike are told apart by their holes and ends


@dataclass(frozen=True)
class Missing:
    piece: str
    count: int


@dataclass(frozen=True)
class MassBalance:
    """In kg. Pieces and remnants are weighed from their final solids; chips were weighed as they were cut."""

    stock: float
    pieces: float
    remnants: float  # with scrap, and bars that are not finished
    kerfs: float
    holes: float
    error: float  # the share of the stock that the rest does not account for


@dataclass(frozen=True)
class Tally:
    pieces: tuple[PieceReport, ...]
    missing: tuple[Missing, ...]
    balance: MassBalance | None


def tally(workshop: Workshop, job: Job | None) -> Tally:
    workshop.settle()
    weight, candidates, tails = 0.0, [], set()
    for part, workpiece in workshop.workpieces.items():
        shape = workpiece.solid()
        mass = shape.volume() * workpiece.density
        weight += mass
        if job and workpiece.bar and (size := measure(shape, workpiece.bar.section)):
            candidates.append(Candidate(part.name, workpiece.bar.section, shape, size, mass))
            if part.name == workpiece.origin:
                tails.add(candidates[-1])
    pieces, missing = _assign(candidates, tails, job) if job else ((), ())
    ledger, balance = workshop.ledger, None
    if ledger.supplied:
        made = sum(piece.mass for piece in pieces)
        error = (weight + ledger.kerfs + ledger.holes) / ledger.supplied - 1
        balance = MassBalance(ledger.supplied, made, weight - made, ledger.kerfs, ledger.holes, error)
    return Tally(pieces, missing, balance)


def _assign(
    candidates: list[Candidate], tails: set[Candidate], job: Job
) -> tuple[tuple[PieceReport, ...], tuple[Missing, ...]]:
    """Nothing tells the plant which piece a controller meant to make, so the best fits are paired first.

    What is left of a bar counts as a piece only if it is right. Anything sawn off that has half an open piece's length
    counts as that piece, made wrong.
    """
    wanted = Counter({piece: piece.part.quantity for piece in job.pieces})
    sections = {piece: section_of(piece.part.profile) for piece in job.pieces}
    reports: dict[Candidate, PieceReport] = {}

    def is_option(candidate: Candidate, piece: Piece, similar_only: bool) -> bool:
        low, high = piece.extent()
        difference = (candidate.size.high - candidate.size.low) * MM - (high - low)
        alike = abs(difference) < _SIMILAR or (
            not similar_only and candidate not in tails and difference > -(high - low) / 2
        )
        return alike and candidate.section == sections[piece]

    for similar_only in (True, False):
        options = [
            Comparison(candidate, piece)
            for piece in +wanted
            for candidate in candidates
            if candidate not in reports and is_option(candidate, piece, similar_only)
        ]
        for option in sorted(options, key=lambda option: (option.candidate in tails, option.misfit)):
            if wanted[option.piece] and option.candidate not in reports:
                report = option.report(job.line)
                if report.ok or option.candidate not in tails:
                    reports[option.candidate] = report
                    wanted[option.piece] -= 1
    made = tuple(reports[candidate] for candidate in candidates if candidate in reports)
    return made, tuple(Missing(piece.part.piece, count) for piece, count in (+wanted).items())
