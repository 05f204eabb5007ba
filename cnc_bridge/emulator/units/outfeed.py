"""How pieces, scrap and remnants leave: by cross transfer and pusher, or by crane where the line has neither."""

from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.plc import Io, Sequence, SequenceError, Task, together
from cnc_bridge.emulator.program import Offcut
from cnc_bridge.emulator.units.conveyors import SLIPPING, Conveyor, lift, stroke

_CRANE_SECONDS = 60.0
_SIDEWAYS = 1500.0  # mm from the rollers to the bay, at most
_DRAGGED = 260.0  # mm that the bar, as it is drawn back, may take an offcut along on a roller that they share
MARGIN = 50.0  # mm between the bar and a unit that is to move past it


class Outfeed:
    def __init__(self, io: Io, line: LineData) -> None:
        self._io, self._line = io, line
        self.task = Task()  # takes a long piece off the rollers

    def can_sweep(self, offcut: Offcut, overhang: float = 0.0) -> bool:
        """Whether the pusher spans it, where it lies."""
        (low, high), back = self._line.pusher_span, max(offcut.back, overhang)
        return self._line.pusher and offcut.short and low <= offcut.front and back + _DRAGGED <= high

    def sweep(self) -> Sequence:
        """The bar, the gripper, the blade and the hold-down are clear of the pusher."""
        io, count = self._io, self._io["short_bay.count"]
        yield from stroke(io, "pusher", True)
        yield from stroke(io, "pusher", False)
        what, cause = "the offcut in the bay (short_bay.count)", "the pusher has missed it, or the bay does not count"
        yield from io.wait(lambda: io["short_bay.count"] > count, 5.0, what, cause)

    def make_way(self, front: float) -> Sequence:
        """Wait until the bar's front may go to that place."""
        if front < self._line.runout_x + MARGIN:
            yield from self.task.finish()

    def remove(self, offcut: Offcut, ways: tuple[str, ...]) -> Sequence:
        """Anything that is not swept. It returns when the offcut has left the saw's table."""
        io, line, rollers = self._io, self._line, Conveyor(self._io, *ways)
        yield from self.task.finish()  # the crane, too, would take the piece that is on the cross transfer
        if offcut.short:
            yield from _take(io, "short_sink")
        elif line.outfeed_transfer:
            yield from self._run_out(rollers, offcut.back - line.runout_x)
            self.task.start(self._discharge())
        else:
            distance = offcut.back + 2 * line.drill_x
            yield from rollers.run_until("long_sink.occupied", line.roller_speed, distance, "the piece to run out")
            yield from _take(io, "long_sink")

    def _run_out(self, rollers: Conveyor, distance: float) -> Sequence:
        """The barrier is believed only near the piece's tail, since its ray also passes through holes."""
        io, seen = self._io, False
        rollers.start(self._line.roller_speed)
        for _ in rollers.cover(distance):
            seen = seen or bool(io["runout.blocked"])
            yield
        if not seen:
            raise SequenceError(
                "not_found", f"the piece has not come to the outfeed's barrier (runout.blocked): {SLIPPING}"
            )
        yield from rollers.until(lambda: not io["runout.blocked"], distance, "the piece to run out (runout.blocked)")
        yield from rollers.stop()

    def _discharge(self) -> Sequence:
        io, chains, count = self._io, Conveyor(self._io, "outfeed_transfer"), self._io["long_bay.count"]
        yield from lift(io, "outfeed_transfer", True)
        chains.start(self._line.chain_speed)
        yield from chains.until(
            lambda: io["long_bay.count"] > count, _SIDEWAYS, "the piece in the bay (long_bay.count)"
        )
        yield from together(chains.stop(), lift(io, "outfeed_transfer", False))


def _take(io: Io, sink: str) -> Sequence:
    count = io[f"{sink}.count"]
    io[f"{sink}.take"] = True
    what, cause = f"{sink} to take a piece ({sink}.count)", "it is not there, or is still held"
    yield from io.wait(lambda: io[f"{sink}.count"] > count, _CRANE_SECONDS, what, cause)
    io[f"{sink}.take"] = False
