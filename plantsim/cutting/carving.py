"""What each chord of a tool's path does to the stock, and whether it should have."""

from collections.abc import Callable
from math import dist

from plantsim.cutting.form import Form, cutter_form, cylinder_form
from plantsim.cutting.grid import Grid
from plantsim.cutting.machine import Machine
from plantsim.cutting.records import ToolUse
from plantsim.cutting.stock import Stock
from plantsim.cutting.sweep import Sweep
from plantsim.cutting.tool import Tool
from plantsim.cutting.trail import Chord
from plantsim.geometry.transform import Vector, vector
from plantsim.geometry.vectors import dot

Report = Callable[[str, str, int, Vector], None]  # an alarm's kind and cause, the program's line, and the tip
_MOST_HELD = 2000
_SAME_CRASH = 0.15  # s of pause within which a rapid on the same line is still the same one


class Carving:
    """For one tool, from its loading to its unloading."""

    def __init__(
        self,
        machine: Machine,
        stock: Stock,
        number: int,
        tool: Tool | None,
        use: ToolUse,
        report: Report,
        tell: Callable[[Sweep], None],
    ) -> None:
        self.broken: Callable[[], bool] | None = None  # asked when the tool meets the stock: whether it has broken off
        self.stump = False  # whether it was so in the latest chord. A stump touches nothing
        self._machine, self._stock, self._number, self._tool = machine, stock, number, tool
        self._use, self._report, self._tell = use, report, tell
        self._name = f"tool {number}"
        self._held: list[Chord] = []
        self._told_stopped = False
        self._crash: tuple[int, float] | None = None  # the line of the rapid that has had its alarm; when it last moved
        self._rubbing = False
        # Each has a name, a diameter, and the heights of its ends.
        bodies = [("the spindle's nose", machine.nose_diameter, 0.0, machine.nose_length)]
        if tool:
            bodies = [
                (f"the shank of {self._name}", tool.shank_diameter, tool.flute_length, tool.stick_out),
                (f"the holder of {self._name}", tool.holder_diameter, tool.stick_out, tool.length),
                (*bodies[0][:2], tool.length, tool.length + machine.nose_length),
            ]
        self._bodies = [body for body in bodies if body[3] - body[2] > machine.graze]

    @property
    def crashing(self) -> bool:
        return self._crash is not None

    @property
    def _allowance(self) -> float:
        """Sideways. A wall stands proud by as much as the tool was bent, and it may since have bent the other way."""
        return self._machine.graze + (min(2 * self._use.deflection.peak, self._tool.radius / 4) if self._tool else 0.0)

    def take(self, chord: Chord) -> None:
        tool = self._tool
        self.stump = bool(tool and self.broken and self._meets(cutter_form(tool), chord) and self.broken())
        if tool and not (self.stump or chord.doing.feeling):
            self._carve(tool, chord)
        self._check_bodies(chord, tool.stick_out if tool and self.stump else 0.0)

    def _carve(self, tool: Tool, chord: Chord) -> None:
        doing = chord.doing
        self._told_stopped &= not doing.turning
        if self._crash:
            (line, time), now = self._crash, self._machine.clock()
            same = doing.line == line and now - time < _SAME_CRASH
            self._crash = (line, now if doing.rapid else time) if same else None
        if doing.rapid or not (doing.turning or tool.kind == "probe"):
            told = self.crashing if doing.rapid else self._told_stopped
            if not (told or self._offends(tool, chord)):
                if _is_oriented(tool, chord):
                    return
                # What it only grazes stays for now, or a slow move could creep through the stock, a graze at a time.
                self._held.append(chord)
                if len(self._held) < _MOST_HELD:
                    return
        self.release()
        self._cut(chord)

    def _offends(self, tool: Tool, chord: Chord) -> bool:
        line, sideways = chord.doing.line, self._allowance
        if _is_oriented(tool, chord):
            sideways += max(tool.diameter - tool.shank_diameter, 0.0) / 2
        form = cutter_form(tool, sideways, self._machine.graze)
        if chord.start == chord.end or not self._meets(form, chord):
            return False
        if tool.kind == "probe" and self._stock.touches(form, chord.start, chord.start, chord.axis):
            return False  # it backs off from a touch
        tip = self._first_touch(form, chord)
        if chord.doing.rapid:
            self._crash = (line, self._machine.clock())
            self._report("rapid_into_stock", f"{self._name} ran into the stock in a rapid move", line, tip)
        else:
            self._told_stopped = True
            self._report("spindle_stopped", f"{self._name} was fed into the stock with the spindle stopped", line, tip)
        return True

    def release(self) -> None:
        held, self._held = self._held, []
        for chord in held:
            self._cut(chord)

    def _cut(self, chord: Chord) -> None:
        if self._tool and self._tool.kind != "probe":
            sweep = Sweep(self._tool, chord.start, chord.end, chord.axis, chord.doing.line, self._number)
            if (removed := self._stock.cut(sweep)) is not None:
                self._use.removed += removed
                self._tell(sweep)

    def _check_bodies(self, chord: Chord, lowest: float) -> None:
        """Those from a height up."""
        axis = chord.axis
        depth = top_along(self._stock.grid, axis) - min(dot(chord.start, axis), dot(chord.end, axis))
        for name, diameter, bottom, top in self._bodies:
            if not lowest <= bottom < depth:
                continue
            form = cylinder_form(diameter, bottom, top, self._allowance, self._machine.graze)
            if self._meets(form, chord):
                if not self._rubbing:
                    tip = self._first_touch(form, chord)
                    self._report("holder_collision", f"{name} ran into the stock", chord.doing.line, tip)
                self._rubbing = True
                return
        self._rubbing = False

    def check_loading(self, tip: Vector, axis: Vector, line: int) -> None:
        tool, graze = self._tool, self._machine.graze
        if tool and self._stock.touches(cutter_form(tool, graze, graze), tip, tip, axis):
            self._report("holder_collision", f"{self._name} was loaded where the stock is", line, tip)

    def _meets(self, form: Form, chord: Chord) -> bool:
        return self._stock.touches(form, chord.start, chord.end, chord.axis)

    def _first_touch(self, form: Form, chord: Chord) -> Vector:
        start, end = chord.start, chord.end
        while dist(start, end) > 1e-5:
            middle = vector([(one + other) / 2 for one, other in zip(start, end, strict=True)])
            start, end = (start, middle) if self._stock.touches(form, start, middle, chord.axis) else (middle, end)
        return end


def _is_oriented(tool: Tool, chord: Chord) -> bool:
    """A boring bar has one edge. At rest it is taken to point away from the wall, as G76 and G87 have it."""
    return tool.kind == "bore" and not chord.doing.turning


def top_along(grid: Grid, axis: Vector) -> float:
    """How far the stock's box reaches along a direction."""
    (x, y, z), low, high = axis, grid.low, grid.high
    return x * (high if x > 0 else low)[0] + y * (high if y > 0 else low)[1] + z * (high if z > 0 else low)[2]
