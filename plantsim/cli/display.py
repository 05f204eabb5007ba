"""What `run` and `serve` show to a person."""

import re
from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from cnc_bridge import Event
from plantsim.cli.console import line, lines, short_table, styled, table
from plantsim.cli.display_milling import show_advice, show_milling, show_program
from plantsim.machining.inspection import PieceReport
from plantsim.results.result import Result

_MOST_UNITS = 24
_MOST_PARTS = 12
_OFF_SIZE = 0.005  # mm, which is what two decimals show


def show_alarms(alarms: Sequence[Event]) -> None:
    lines([f"Alarm at {alarm.time:.3f} s ({alarm.kind}): {_file(alarm)}{alarm.message}" for alarm in alarms], "red", "")


def _file(alarm: Event) -> str:
    """The plant's own messages name only a line."""
    name = getattr(alarm, "file", None)
    return f"{name}, " if name and name not in alarm.message else ""


def show_result(result: Result) -> None:
    if result.milling:
        show_milling(result.milling)
    if result.pieces:
        headings = ("Piece", "Profile", "Length\nordered", "\nmeasured", "Mitres\nordered", "\nmeasured", "Holes")
        table((*headings, "Worst\nhole", "Result"), map(_piece_row, result.pieces), left=2)
        _show_stock_and_slots(result.pieces)
    elif result.parts:
        many = len(result.parts) > _MOST_PARTS  # the sinks' counts then stand for those that have left
        parts = [part for part in result.parts if not (many and part.taken_by)]
        rows = [(p.name, *(f"{x:z.2f}" for x in p.position), f"{p.mass:.3f}", p.taken_by or "") for p in parts]
        if rows:
            table(("Part", "x mm", "y mm", "z mm", "kg", "Taken by"), rows)
        _show_sinks(result)
    if result.program:
        show_program(result.program)
    else:
        _show_use(result)
    for piece in result.pieces:
        if piece.faults:
            line(f"{piece.piece} ({piece.part}) is wrong:", "red")
            lines(piece.faults, "red")
    for name, not_made in dict.fromkeys((piece.piece, piece.not_made) for piece in result.pieces if piece.not_made):
        line(f"Not made on {name}:", "yellow")
        lines(not_made, "yellow")
    lines([f"Missing: {missing.count} of {missing.piece}" for missing in result.missing], "red", "")
    show_alarms(result.alarms)
    if result.milling:
        show_advice(result, result.milling)
    if mass := result.mass_balance:
        line(
            f"Stock {mass.stock:.2f} kg = pieces {mass.pieces:.2f} + remnants {mass.remnants:.2f}"
            f" + kerfs {mass.kerfs:.2f} + holes {mass.holes:.2f} (off by {abs(mass.error):.4%})"
        )
    lines([f"Fault: {fault}" for fault in result.faults], "yellow", "")
    if timing := result.realtime:
        line(f"Real time: {timing.summary}", "yellow" if timing.overruns or timing.watchdog_stops else "")
    speed = f", {result.simulated_s / result.wall_s:.1f} times real time" if result.simulated_s else ""
    verdict = f"{'OK' if result.ok else 'FAILED'}: {result.simulated_s:.2f} s of {result.mode} in {result.wall_s:.1f} s"
    seed = f", seed {result.seed}" if result.seed else ""
    engine = f", by {result.engine}" if result.engine not in (None, "pybullet") else ""
    line(verdict + speed + seed + engine, "bold green" if result.ok else "bold red")


def _show_stock_and_slots(pieces: Sequence[PieceReport]) -> None:
    if any(
        abs(piece.height - piece.ordered_height) >= _OFF_SIZE or abs(piece.web_offset) >= _OFF_SIZE for piece in pieces
    ):
        sizes = ((p.piece, p.part, *(f"{x:z.2f}" for x in (p.ordered_height, p.height, p.web_offset))) for p in pieces)
        table(("Piece", "Part", "Height\nordered", "\nmeasured", "Web\noffset"), sizes, left=2)
    slots = [
        (
            piece.piece,
            hole.face,
            *(f"{x:z.2f}" for x in (hole.x, hole.y, hole.diameter, slot.width, slot.height, slot.angle)),
            "-" if hole.error is None else f"{hole.error:.2f}",
        )
        for piece in pieces
        for hole in piece.slots
        if (slot := hole.slot)
    ]
    if slots:
        short_table(
            ("Slot in", "Face", "x", "y", "Diameter", "Width", "Height", "Angle", "Error"), slots, _MOST_PARTS, 2
        )


def _show_sinks(result: Result) -> None:
    """Parts are counted by their kind, which is a name less the number that a feeder or a saw has added."""
    sinks: dict[str, Counter[str]] = {}
    for part in result.parts:
        if part.taken_by:
            sinks.setdefault(part.taken_by, Counter())[re.sub(r"_\d+(\.\d+)*$|(\.\d+)+$", "", part.name)] += 1
    rows = [
        (sink, ", ".join(f"{n} {kind}" for kind, n in kinds.most_common(_MOST_PARTS)), str(kinds.total()))
        for sink, kinds in sorted(sinks.items())
    ]
    if rows:
        short_table(("Sink", "Kinds", "Parts taken"), rows, _MOST_UNITS, left=2)


def _show_use(result: Result) -> None:
    if not result.cycle_time_s:
        return
    rows = [(unit.name, f"{unit.seconds:.2f}", f"{unit.share:.0%}") for unit in result.use]
    short_table(("Unit", "At work, s", "Share"), rows, _MOST_UNITS)
    each = f", {result.cycle_time_s / len(result.pieces):.2f} s a piece" if result.pieces else ""
    line(f"Cycle time {result.cycle_time_s:.2f} s{each}")


def hole_count(piece: PieceReport) -> str:
    """Found and ordered, with slots among them."""
    return f"{len(piece.holes_and_slots)}/{piece.ordered_holes + piece.ordered_slots}"


def _piece_row(piece: PieceReport) -> list[str | Text]:
    errors = [hole.error for hole in piece.holes_and_slots if hole.error is not None]
    return [
        piece.piece,
        piece.profile,
        f"{piece.ordered_length:.2f}",
        f"{piece.length:.2f}",
        *("/".join(f"{angle:z.1f}" for angle in angles) for angles in (piece.ordered_angles, piece.angles)),
        hole_count(piece),
        f"{max(errors):.2f}" if errors else "-",
        styled("ok", "green") if piece.ok else styled("WRONG", "bold red"),
    ]
