"""Sets all that came off the bars against the whole order."""

from collections import Counter
from dataclasses import dataclass, replace

from cnc_bridge.emulator.nesting import Job
from cnc_bridge.emulator.pieces import Piece
from plantsim.geometry.section import Section
from plantsim.machining.inspection import Candidate, Comparison, PieceReport
from plantsim.machining.matching import match
from plantsim.machining.measure import measure
from plantsim.machining.places import BarPlan
from plantsim.machining.stock import MM, section_of
from plantsim.machining.workshop import Workshop

BALANCE_TOLERANCE = 0.001
_SIMILAR = 5.0  # mm; a solid whose ends are this near to a piece's has that piece's outline
_SURPLUS = "it is surplus to the order"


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


@dataclass(frozen=True, eq=False)
class _Found:
    candidate: Candidate
    planned: Piece | None  # what nesting put at its place
    is_rest: bool  # of a bar, as against sawn off


def tally(workshop: Workshop, job: Job | None) -> Tally:
    workshop.settle()
    plans = {f"bar_{number}": BarPlan(bar, job.line.kerf) for number, bar in enumerate(job.bars, 1)} if job else {}
    weight, assignment = 0.0, _Assignment(job) if job else None
    for part, workpiece in workshop.workpieces.items():
        shape, bar = workpiece.packed(), workpiece.bar
        mass = shape.solid().volume() * workpiece.density
        weight += mass
        if not (assignment and bar and (size := measure(shape.solid(), bar.section))):
            continue
        plan = plans.get(workpiece.origin)
        if plan and plan.section != bar.section:  # stock given in full need not be what nesting asked for
            plan = None
        if plan and plan.is_scrap(size) and not size.has_holes:
            continue
        grade = plan.grade if plan and abs(bar.length * MM - plan.length) < _SIMILAR else None
        candidate = Candidate(part.name, bar.section, shape, size, mass, grade)
        assignment.add(_Found(candidate, plan.piece_at(size) if plan else None, part.name == workpiece.origin))
    pieces, missing = assignment.outcome() if assignment else ((), ())
    ledger, balance = workshop.ledger, None
    if ledger.supplied:
        made = sum(piece.mass for piece in pieces)
        error = (weight + ledger.kerfs + ledger.holes) / ledger.supplied - 1
        balance = MassBalance(ledger.supplied, made, weight - made, ledger.kerfs, ledger.holes, error)
    return Tally(pieces, missing, balance)


class _Assignment:
    """Nothing tells the plant which piece a controller meant to make, so solids are paired with orders by their fit.

    Where fits are equal, the piece that nesting put at the solid's place is taken.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self._wanted = Counter({piece: piece.part.quantity for piece in job.pieces})
        self._lengths: dict[Section, dict[Piece, float]] = {}
        for piece in job.pieces:
            level = piece.part.profile.height / 2
            length = piece.blank.end.x_at(level) - piece.blank.start.x_at(level)
            self._lengths.setdefault(section_of(piece.part.profile), {})[piece] = length
        self._alike: dict[_Found, list[Comparison]] = {}  # in the order of their making
        self._right: dict[_Found, dict[Piece, Comparison]] = {}
        self._reports: dict[_Found, PieceReport] = {}

    def add(self, found: _Found) -> None:
        """It is gauged now, while its solid is built. Only a wrong piece's is built again."""
        options = self._alike[found] = self._with_its_outline(found)
        ranked = sorted(options, key=lambda option: (option.piece is not found.planned, option.misfit))
        self._right[found] = {option.piece: option for option in ranked if option.is_right()}

    def outcome(self) -> tuple[tuple[PieceReport, ...], tuple[Missing, ...]]:
        self._pair_right()
        self._pair_wrong({each: self._alike[each] for each in self._unpaired()})
        self._pair_wrong({each: self._half_made(each) for each in self._unpaired()})
        for each in self._unpaired():
            if self._alike[each] or each.candidate.size.has_holes:
                self._reports[each] = self._surplus(each)
        made = tuple(self._reports[each] for each in self._alike if each in self._reports)
        return made, tuple(Missing(piece.part.piece, count) for piece, count in (+self._wanted).items())

    def _unpaired(self) -> list[_Found]:
        """The rest of a bar counts as a piece only if it is right, so it is not among these."""
        return [each for each in self._alike if each not in self._reports and not each.is_rest]

    def _compare(self, found: _Found, piece: Piece) -> Comparison:
        return Comparison(found.candidate, piece, self._job.line)

    def _with_its_outline(self, found: _Found) -> list[Comparison]:
        length, near = _mean_length(found), max(_SIMILAR, self._job.line.length_tolerance)
        lengths = self._lengths.get(found.candidate.section, {})
        options = (self._compare(found, piece) for piece, its in lengths.items() if abs(length - its) <= 2 * near)
        return [option for option in options if max(map(abs, option.end_errors.values())) <= near]

    def _half_made(self, found: _Found) -> list[Comparison]:
        """A solid with one order's outline is not taken for another, unless nesting put that other in its place."""
        length = _mean_length(found)
        return [
            self._compare(found, piece)
            for piece, its in self._lengths.get(found.candidate.section, {}).items()
            if self._wanted[piece] and length > its / 2 and (piece is found.planned or not self._alike[found])
        ]

    def _pair_right(self) -> None:
        right = self._right
        in_turn = sorted(right, key=lambda each: (each.is_rest, each.planned not in right[each]))
        for each, piece in match({each: list(right[each]) for each in in_turn}, self._wanted).items():
            self._take(each, right[each][piece])

    def _pair_wrong(self, options: dict[_Found, list[Comparison]]) -> None:
        pairs = [(each, option) for each in options for option in options[each]]
        for each, option in sorted(pairs, key=lambda pair: _rank(*pair)):
            if self._wanted[option.piece] and each not in self._reports:
                self._take(each, option)

    def _take(self, found: _Found, option: Comparison) -> None:
        self._reports[found] = option.report()
        self._wanted[option.piece] -= 1

    def _surplus(self, found: _Found) -> PieceReport:
        pieces = self._lengths.get(found.candidate.section) or self._job.pieces
        options = self._alike[found] or [self._compare(found, piece) for piece in pieces]
        report = min(options, key=lambda option: _rank(found, option)).report()
        return replace(report, ok=False, faults=(_SURPLUS, *report.faults))


def _rank(found: _Found, option: Comparison) -> tuple[float, bool]:
    return round(option.misfit, 3), option.piece is not found.planned


def _mean_length(found: _Found) -> float:
    """Tip to tip, a mitre's wedge is twice as long."""
    size = found.candidate.size
    return (sum(size.end) - sum(size.start)) / 2 * MM
