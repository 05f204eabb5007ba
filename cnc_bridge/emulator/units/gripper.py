"""The carriage that finds a bar, measures it and feeds it."""

from collections.abc import Generator

from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.motion import Axis, Positioner
from cnc_bridge.emulator.plc import Io, Sequence, SequenceError, together
from cnc_bridge.emulator.supervision import Rule
from cnc_bridge.emulator.units.clamps import Clamp

BEHIND = 400.0  # mm that it waits behind a bar's nominal tail
_ASIDE = -15.0  # mm that its fixed jaw steps aside to pass the bar
_DOCKING, _BACKING, _CREEPING = 1.5, 1.0, 0.1  # mm a cycle, which is how finely each search resolves
_OVERRUN = 1500.0  # mm that a bar may stand past the entry barrier
_RUN_UP = 2.0  # mm from which it creeps up to an edge that it has already passed once
_MEASURED_TO = 2.0  # mm
_OVERLENGTH = 150.0  # mm, the most that the standards allow a bar
_EARLY, _LATE = 0.5, 4.0  # mm by which the barrier's two edges may differ; 4 mm is 25 ms, and 0.25 mm of the datum
_SWITCH = "gripper_switch.pressed"
_LOST = f"the bar has slipped out of the gripper ({_SWITCH}): it is oily, the grip is weak, or the switch has failed"


class Gripper:
    def __init__(self, io: Io, line: LineData) -> None:
        self._io, self._line = io, line
        self._carriage = Axis(io, "gripper_x", line.feed_speed, line.feed_acceleration)
        self._shift, self._jaw = Positioner(io, "gripper_y"), Clamp(io, "gripper")
        self.at_zero = 0.0  # where the carriage would stand with the bar's leading end at the saw
        self._in_jaws = 0.0  # how far the bar's tail stands behind the carriage's position
        self._gripping = False

    @property
    def position(self) -> float:
        return self._carriage.command

    def is_beyond(self, place: float) -> bool:
        return min(self._carriage.command, self._carriage.position) >= place

    def rules(self) -> list[Rule]:
        return [Rule("bar_lost", _LOST, lambda: self._gripping and not self._io[_SWITCH], 0.05)]

    def keep_free(self, sequence: Sequence) -> Sequence:
        """For as long as the bar's tail should not have come to the jaws."""
        if self._line.supervised and self._io[_SWITCH]:
            raise SequenceError("sensor_fault", f"the empty gripper feels a bar ({_SWITCH}): its switch is stuck on")
        for _ in sequence:
            yield
            if self._line.supervised and self._io[_SWITCH]:
                cause = "the bar is too long or has stopped short of the barrier, or the switch is stuck on"
                raise SequenceError("long_bar", f"the gripper has met the bar's tail too soon ({_SWITCH}): {cause}")

    def travel(self, position: float) -> Sequence:
        """Without a bar. It opens on the way."""
        speed = 2 * self._line.feed_speed
        return together(self._carriage.move(position, speed), self._shift.move(_ASIDE), self._jaw.open())

    def _speed(self, per_cycle: float) -> float:
        return per_cycle / max(self._io.cycle, 0.01)

    def pick_up(self, length: float) -> Sequence:
        """The bar lies with its leading end just through the entry barrier."""
        io, carriage, speed = self._io, self._carriage, self._speed(_DOCKING)
        yield from self.keep_free(carriage.move(self._line.barrier_x + length + BEHIND / 4))
        what = f"the bar's tail ({_SWITCH}): the bar is too short or has slid on, or the switch has failed"
        tail = yield from carriage.search(-2 * BEHIND, speed, lambda: io[_SWITCH], what)
        self._in_jaws = tail - carriage.command
        yield from self._shift.move(0.0)
        yield from self._jaw.close()
        self.check()
        self._gripping = True

    def measure(self, needed: float, nominal: float) -> Sequence:
        """The entry barrier's edge becomes the datum. The two lengths are the bar's."""
        io, line, carriage = self._io, self._line, self._carriage
        speed = self._speed(_DOCKING if line.measuring else _BACKING)
        what = "the entry barrier to clear (entry.blocked): it is stuck on, or the bar does not follow"
        edge = yield from carriage.search(_OVERRUN, speed, lambda: not io["entry.blocked"], what)
        self.at_zero = (yield from self._find_leading_end(edge, self._speed(_CREEPING))) - line.barrier_x
        if not line.measuring:
            return
        length = self.at_zero + self._in_jaws
        if line.supervised:
            self._compare_edges(io["entry.fall_position"] - io["entry.rise_position"])
        if length < needed - _MEASURED_TO:
            cause = f"the bar measures {length:.0f} mm, and its program needs {needed:.0f} mm"
            raise SequenceError("short_bar", cause)
        if line.supervised and length > nominal + _OVERLENGTH + _MEASURED_TO:
            raise SequenceError("long_bar", f"the bar measures {length:.0f} mm, and the job's is of {nominal:.0f} mm")

    def _compare_edges(self, apart: float) -> None:
        """The bar left the barrier quickly and came back slowly, so a delay shows 16 times as much as it harms."""
        if not -_EARLY <= apart <= _LATE:
            seen = f"the entry barrier saw the bar's end at two places {abs(apart):.1f} mm apart (entry.blocked)"
            raise SequenceError("sensor_fault", f"{seen}: it is late or chatters, or the bar slips in the gripper")

    def _find_leading_end(self, roughly: float, speed: float) -> Generator[None, None, float]:
        io, carriage = self._io, self._carriage
        what = "the bar's leading end (entry.blocked): the barrier has failed, or the bar does not follow"
        if not self._line.measuring:
            return (yield from carriage.search(-BEHIND / 4, speed, lambda: io["entry.blocked"], what))
        yield from carriage.move(roughly + _RUN_UP)
        return (yield from carriage.latch(-BEHIND / 4, speed, "entry", what))

    def feed(self, lead: float) -> Sequence:
        """Bring the bar's leading end to that place on the line."""
        return self._carriage.move(self.at_zero + lead)

    def check(self) -> None:
        if not self._io[_SWITCH]:
            raise SequenceError("bar_lost", _LOST)

    def let_go(self) -> Sequence:
        self._gripping = False
        yield from self._jaw.release()
        yield from self._shift.move(_ASIDE)
