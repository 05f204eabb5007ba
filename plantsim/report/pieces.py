"""The pieces: a table of all, and a sheet for each with its drawing and its deviations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from cnc_bridge.wording import counted
from plantsim.report.faces import Numbered, faces, legend, state_of, target
from plantsim.report.markup import Content, Html, badge, bullets, html, left_out, note, table, tag
from plantsim.report.notes import HoleNote, Opening, PieceNote
from plantsim.report.outcome import Piece
from plantsim.report.story import Story

MAX_ROWS = 2000
MAX_SHEETS = 100
MAX_HOLES = 6000  # on all sheets together
_MOST_ON_SHEET = 500  # holes
_BAD = ("wrong", "missing", "stray")
_WORDS = {"stray": "not ordered", "left": "not made by this line", "within": "within a slot"}


@dataclass(frozen=True, eq=False)
class _Made:
    number: int  # as in the name of its STL file
    piece: Piece
    note: PieceNote | None

    @cached_property
    def worst_hole(self) -> float | None:
        errors = (hole.error for hole in self.note.holes) if self.note else ()
        return max((error for error in errors if error is not None), default=None)

    @property
    def strain(self) -> float:
        """The largest share of a tolerance that it takes."""
        if not self.note:
            return 0.0
        ends = max(map(abs, self.note.end_errors)) / (self.note.end_tolerance or 1)
        return max(ends, (self.worst_hole or 0.0) / (self.note.hole_tolerance or 1))


def pieces(story: Story) -> Html | None:
    outcome, notes = story.outcome, story.notes.pieces
    if not outcome or not (outcome.pieces or outcome.missing):
        return None
    made = [_Made(k + 1, each, notes[k] if k < len(notes) else None) for k, each in enumerate(outcome.pieces)]
    ranked = _ranked(made)
    listed, drawn = sorted(ranked[:MAX_ROWS], key=lambda each: each.number), _chosen(ranked)
    rows = [_row(each, each in drawn) for each in listed]
    rows += (
        ["", each.piece, badge(False, f"{each.count:,} missing"), *[""] * 6] for each in outcome.missing[:MAX_ROWS]
    )
    headings = "No.", "Piece", "Result", "Profile", "Length", "Measured", "Deviation", "Holes right", "Worst hole"
    undrawn = [each for each in made if each not in drawn]
    wrong = sum(not each.piece.ok for each in undrawn)
    return html(
        note("Measured on the solid that came off the bar, in mm."),
        table(headings, rows, (0, *range(4, 9))),
        left_out(f"The table lacks {len(made) - len(listed):,} pieces; the wrong ones were taken first.")
        if len(listed) < len(made)
        else None,
        left_out(
            f"Not drawn: {counted(len(undrawn), 'piece')}, {wrong:,} of them wrong. ",
            "Wrong pieces are drawn first, then the worst of each mark, then those nearest to a tolerance."
            if drawn
            else "The recording does not hold their order.",
        )
        if undrawn
        else None,
        legend() if drawn else None,
        (_sheet(each, each.note) for each in sorted(drawn, key=lambda m: (m.piece.ok, m.number)) if each.note),
    )


def _ranked(made: Sequence[_Made]) -> list[_Made]:
    by_strain = sorted(made, key=lambda each: (each.piece.ok, -round(each.strain, 3)))
    worst = set({each.piece.piece: each for each in reversed(by_strain)}.values())
    return sorted(by_strain, key=lambda each: (each.piece.ok, each not in worst))


def _chosen(ranked: Sequence[_Made]) -> set[_Made]:
    chosen: set[_Made] = set()
    holes = 0
    for each in ranked:
        if each.note and len(chosen) < MAX_SHEETS and holes < MAX_HOLES:
            chosen.add(each)
            holes += min(len(each.note.holes), _MOST_ON_SHEET)
    return chosen


def _row(made: _Made, drawn: bool) -> list[Content]:
    piece, ordered = made.piece, made.piece.ordered_holes + made.piece.ordered_slots
    states = (
        Counter(state_of(hole) for hole in made.note.holes if hole.undertaken or not hole.ordered)
        if made.note
        else None
    )
    right = "?" if states is None else states["right"] + states["within"]
    return [
        str(made.number),
        tag("a", piece.piece, href=f"#piece-{made.number}") if drawn else piece.piece,
        (_verdict(piece), tag("small", piece.faults[0]) if piece.faults and not drawn else None),
        piece.profile,
        f"{piece.ordered_length:.2f}",
        f"{piece.length:.2f}",
        f"{piece.length - piece.ordered_length:+z.2f}",
        f"{right} of {ordered}" + (f", and {states['stray']} stray" if states and states["stray"] else ""),
        "" if made.worst_hole is None else f"{made.worst_hole:.2f}",
    ]


def _verdict(piece: Piece) -> Html:
    partly = tag("span.badge.caution", f"! {len(piece.not_made):,} not made") if piece.not_made else None
    return html(badge(piece.ok, "ok" if piece.ok else "wrong"), " ", partly)


def _sheet(made: _Made, ordered: PieceNote) -> Html:
    piece = made.piece
    in_turn = sorted(ordered.holes, key=lambda hole: ("ovhu".find(hole.face), _place(hole).x, _place(hole).y))
    holes = sorted(sorted(enumerate(in_turn, 1), key=lambda each: state_of(each[1]) not in _BAD)[:_MOST_ON_SHEET])
    about = f"{piece.profile}, {ordered.grade}, {piece.mass:,.1f} kg, {piece.part}"
    headings = "", "Ordered", "Measured", "Deviation, mm", "Allowed, mm"
    return tag(
        "article.piece" if piece.ok else "article.piece.failed",
        tag(
            "div.keep",
            tag("header", tag("h3", f"{made.number}. ", piece.piece), tag("span", about), _verdict(piece)),
            tag("div.problems", bullets(piece.faults, 20)) if piece.faults else None,
            tag("div.scroll", faces(ordered, holes, piece.piece)),
            tag("div.sizes", table(headings, _sizes(piece, ordered), range(1, 5)), target(ordered, holes)),
        ),
        tag("div.cautions", "Not made by this line:", bullets(piece.not_made, 20)) if piece.not_made else None,
        _holes(holes, ordered, is_open=not piece.ok),
        left_out(f"{len(in_turn) - len(holes):,} more holes are neither drawn nor listed; wrong ones were taken first.")
        if len(holes) < len(in_turn)
        else None,
        id=f"piece-{made.number}",
    )


def _sizes(piece: Piece, ordered: PieceNote) -> Iterator[list[Content]]:
    def judged(deviation: float, low: float, high: float) -> tuple[Content, str]:
        text, limits = f"{deviation:+z.2f}", f"±{high:g}" if low == -high else f"{low:+g} to {high:+g}"
        return text if low <= round(deviation, 3) <= high else badge(False, text), limits

    def sized(name: str, wanted: float, found: float, low: float, high: float) -> list[Content]:
        return [name, f"{wanted:z.2f}", f"{found:z.2f}", *judged(found - wanted, low, high)]

    yield sized("Length", piece.ordered_length, piece.length, *ordered.length_limits)
    play = ordered.end_tolerance
    ends = zip(("start", "end"), piece.ordered_angles, piece.angles, ordered.end_errors, strict=True)
    for name, wanted, found, error in ends:
        yield [f"Cut at the {name}", f"{wanted:z.2f}°", f"{found:z.2f}°", *judged(error, -play, play)]
    yield sized("Height", piece.ordered_height, piece.height, *ordered.height_limits)
    if ordered.code == "I":
        yield sized("Web off centre", 0.0, piece.web_offset, -ordered.web_tolerance, ordered.web_tolerance)


def _holes(holes: Numbered, ordered: PieceNote, is_open: bool) -> Html | None:
    headings = "No.", "Result", "Face", "x", "y", "Size", "Δx", "Δy", "Δ size", "Off by"
    summary = f"{counted(len(holes), 'hole')}, each allowed {ordered.hole_tolerance:g} mm in place and in size"
    rows = table(headings, (_hole_row(*each) for each in holes), (0, *range(3, 10)))
    return tag("details", tag("summary", summary), rows, open="" if is_open else None) if holes else None


def _hole_row(k: int, hole: HoleNote) -> list[Content]:
    place, state, shifts = _place(hole), state_of(hole), ["", "", ""]
    if hole.ordered and (found := hole.found):
        growth = max((one - other for one, other in zip(_extent(found), _extent(place), strict=True)), key=abs)
        shifts = [f"{each:+z.2f}" for each in (found.x - place.x, found.y - place.y, growth)]
    size = "{:.5g} \N{MULTIPLICATION SIGN} {:.5g}".format(*_extent(place)) if place.slot else f"Ø{place.diameter:.4g}"
    words = "; ".join(fault.removeprefix("is ") for fault in hole.faults) or _WORDS.get(state, "ok")
    result = badge(state == "right", words) if state == "right" or state in _BAD else words
    error = "" if hole.error is None else f"{hole.error:.2f}"
    return [str(k), result, hole.face, f"{place.x:.2f}", f"{place.y:.2f}", size, *shifts, error]


def _place(hole: HoleNote) -> Opening:
    return hole.ordered or hole.found or Opening(0.0, 0.0, 0.0)


def _extent(opening: Opening) -> tuple[float, float]:
    width, height, _ = opening.slot or (0.0, 0.0, 0.0)
    return abs(width) + opening.diameter, abs(height) + opening.diameter
