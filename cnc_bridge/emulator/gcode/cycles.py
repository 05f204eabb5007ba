"""Canned cycles for drilling, tapping and boring, and the moves that follow the spindle."""

from cnc_bridge.emulator.gcode.auxiliary import dwell_seconds
from cnc_bridge.emulator.gcode.commands import AXES, Dwell, ExactStop, Point, Stop, Tapping
from cnc_bridge.emulator.gcode.frames import minus
from cnc_bridge.emulator.gcode.measures import SAME, line_length
from cnc_bridge.emulator.gcode.state import Mistake, State
from cnc_bridge.emulator.gcode.targets import feed_rate, feed_to, rapid_to, target
from cnc_bridge.emulator.gcode.tools import paused_compensation
from cnc_bridge.errors import InputError

CYCLES = frozenset((73, 74, 76, 81, 82, 83, 84, 84.2, 84.3, 85, 86, 87, 88, 89))
MAX_REPEATS = 9999
MAX_COMMANDS = 500_000  # of one block
_TAPS = {74: -1, 84: 1, 84.2: 1, 84.3: -1}  # the way that the spindle turns going in
_PECK_GAP = 0.254  # mm above the bottom of the last peck


def cycle(state: State, code: float) -> None:
    name, normal = f"G{code:g}", state.plane[2]
    if state.feed_mode == 93:
        raise InputError(f"{name} cannot be used under G93 (inverse time)")
    if code == 76 and state.dialect == "linuxcnc" and {"J", "K"} <= state.words.keys():
        raise Mistake("this G76 cuts a thread on a lathe, and lathes are not supported")
    repeats = _take_words(state, code)
    kept = state.cycle_words
    for letter, meaning in ((AXES[normal], "the bottom of the hole"), ("R", "the height at which the feed starts")):
        if letter not in kept:
            raise Mistake(f"{name} needs {letter}, {meaning}")
    if code in (73, 83) and not _has_shrinking_pecks(kept):
        if kept.get("Q", 0) <= 0:
            raise InputError(f"{name} needs a Q above zero, the depth of each peck")
        if "I" in kept:
            state.warn(f"{name} pecks by Q: I, J and K have no effect unless all three are given, with I above zero")
    if state.cycle_start is None:
        state.cycle_start = state.frames.to_program(state.position)[normal]
    top = kept["R"] + (state.cycle_start if _is_relative(state, "R") else 0)
    hole = _Hole(state, code, top, kept[AXES[normal]] + (top if _is_relative(state, AXES[normal]) else 0))
    with paused_compensation(state, name):
        place = {letter: state.words.pop(letter) for letter in list(state.words) if letter in AXES + "@^"}
        if repeats and not hole.from_below and state.cycle_start < top - SAME:
            hole.rapid(top)
        for _ in range(repeats):
            state.words.update(place)
            hole.make(target(state))
    state.notes[state.tool].cycles[name] = None


def _has_shrinking_pecks(kept: dict[str, float]) -> bool:
    """On a Haas the first is I deep, and each next one J less, down to K."""
    return kept.get("I", 0) > 0 and "J" in kept and "K" in kept


def _is_relative(state: State, letter: str) -> bool:
    """`G91 X10. L5` after a hole under G90 repeats that hole on a shop control; LinuxCNC reads R and Z anew."""
    given = state.cycle_relative[letter]
    if given == state.incremental:
        return given
    if state.shop:
        state.differs("a cycle keeps its heights when G90 or G91 changes")
        return given
    state.warn(f"G{90 + state.incremental} changes the meaning of the cycle's heights; a Fanuc or a Haas keeps them")
    return state.incremental


def _take_words(state: State, code: float) -> int:
    """Keeps those that last from hole to hole, and gives the number of repeats."""
    words, kept = state.words, state.cycle_words
    lengths = AXES[state.plane[2]] + "R"
    if code in (73, 76, 83, 87) or code in _TAPS:
        lengths += "Q"
    if (code == 87 and not state.shop) or (code in (73, 83) and "I" in words):
        lengths += "IJK"
    elif code in (76, 87):
        lengths += "IJ"
    if code in (73, 83) and "Q" in words and "I" not in words:
        for letter in "IJK":
            kept.pop(letter, None)
    for letter in lengths:
        if letter in words:
            kept[letter], state.cycle_relative[letter] = state.length(letter), state.incremental
    if "P" in words:
        kept["P"] = dwell_seconds(state, "P")
        if code in (81, 85) and kept["P"]:
            state.warn(f"P has no effect on G{code:g}, which does not dwell")
    if "Q" in words:
        kept["Q"] = state.length("Q")
        state.warn(f"Q has no effect on G{code:g}")
    if code in _TAPS and state.shop and words.pop("J", None) is not None:
        state.warn(f"J has no effect on G{code:g}: the tap comes out as fast as it went in")
    repeats = state.whole("L" if "L" in words or state.dialect == "haas" else "K", 0, MAX_REPEATS)
    return 1 if repeats is None else repeats


class _Hole:
    """Heights are program coordinates along the normal of the plane."""

    def __init__(self, state: State, code: float, top: float, bottom: float) -> None:
        assert state.cycle_start is not None
        self.state, self.code, self.top, self.bottom = state, code, top, bottom
        self.normal, self.kept = state.plane[2], state.cycle_words
        self.from_below = code == 87 and "IJK"[self.normal] not in self.kept  # as on a Fanuc, R is under the part
        if self.from_below and top > bottom:
            raise InputError("G87 needs I, J and K, or else Q and an R below the end of the bore")
        if top < bottom - SAME and not self.from_below:
            raise InputError(f"R lies below the bottom of the hole, {AXES[self.normal]}")
        to_start = state.retract == 98 or (state.retract is None and state.dialect != "linuxcnc")
        if state.retract is None and state.cycle_start > top + SAME:
            state.differs(f"without G98 or G99 a cycle returns to {'its first height' if to_start else 'R'}")
        self.clear = max(top, state.cycle_start) if to_start or self.from_below else top

    def make(self, place: Point) -> None:
        state = self.state
        height = state.frames.to_program(state.position)[self.normal]
        if height <= self.top + SAME and not state.shop:
            place = state.frames.moved_to(place, {self.normal: self.clear})
        elif height < self.top - SAME:
            self.rapid(self.top)
            place = self._at(self.top, place)
        self._rapid_to(place)
        if self.from_below:
            self._bore_back(self.top, self.bottom, returns=False)
            return
        self.rapid(self.top)
        if self.code in _TAPS:
            self._tap(_TAPS[self.code])
        elif self.code in (73, 83):
            self._peck()
        elif self.code == 87:
            end = self.kept["IJK"[self.normal]] + (self.bottom if state.incremental else 0)
            self._bore_back(self.bottom, end, returns=True)
        else:
            self._bore()

    def _at(self, height: float, place: Point | None = None) -> Point:
        return self.state.frames.moved_to(place or self.state.position, {self.normal: height})

    def _rapid_to(self, end: Point) -> None:
        if line_length(self.state.position, end) > SAME or self.state.cutter.busy:
            rapid_to(self.state, end)
            self.state.emit(ExactStop(self.state.line))

    def rapid(self, height: float) -> None:
        self._rapid_to(self._at(height))

    def _feed(self, height: float) -> None:
        state = self.state
        if len(state.out) > MAX_COMMANDS:
            raise InputError(f"this cycle makes more than the limit of {MAX_COMMANDS} commands in one block")
        start = state.position
        feed_to(state, self._at(height))
        state.emit(ExactStop(state.line))
        corners = state.notes[state.tool].hole_corners
        for x, y, z in minus(start[:3], state.frames.tool), minus(state.position[:3], state.frames.tool):
            low, high = corners or ((x, y, z), (x, y, z))
            if not (corners and low[0] <= x <= high[0] and low[1] <= y <= high[1] and low[2] <= z <= high[2]):
                corners[:] = tuple(map(min, low, (x, y, z))), tuple(map(max, high, (x, y, z)))

    def _dwell(self) -> None:
        if self.kept.get("P"):
            self.state.emit(Dwell(self.state.line, self.kept["P"]))

    def _depths(self) -> list[float]:
        """Of the pecks."""
        kept, depths = self.kept, []
        step, less, least = (
            (kept["I"], kept["J"], kept["K"]) if _has_shrinking_pecks(kept) else (kept.get("Q", 0), 0, 0)
        )
        if step <= 0:
            return [self.bottom]
        if (self.top - self.bottom) / max(least or step, 1e-9) > MAX_COMMANDS or (less and least <= 0):
            raise InputError("the pecks are too small for the depth of this hole")
        depth = self.top - step
        while depth > self.bottom + SAME:
            depths.append(depth)
            step = max(step - less, least)
            depth -= step
        return [*depths, self.bottom]

    def _peck(self) -> None:
        for depth in self._depths()[:-1]:
            self._feed(depth)
            if self.code == 83:
                self.rapid(self.top)
            self.rapid(depth + _PECK_GAP)
        self._feed(self.bottom)
        self._dwell()
        self.rapid(self.clear)

    def _tap(self, way: int) -> None:
        state, before = self.state, self.state.direction
        if not state.speed or (before != way and not (state.rigid or state.shop or self.code % 1)):
            raise InputError(f"G{self.code:g} needs the spindle turning: give S and M{3 if way > 0 else 4}, or M29")
        state.set_spindle(way)
        state.emit(Tapping(state.line, feed_rate(state, 1.0) / state.speed))
        for depth in self._depths():
            state.set_spindle(way)
            self._feed(depth)
            state.set_spindle(-way)
            self._dwell()
            self._feed(self.top if state.shop or depth != self.bottom else self.clear)
        state.emit(Tapping(state.line, 0.0))
        state.set_spindle(before)
        self.rapid(self.clear)

    def _bore(self) -> None:
        state, code, direction = self.state, self.code, self.state.direction
        self._feed(self.bottom)
        if code not in (81, 85):
            self._dwell()
        if code in (85, 89):
            self._feed(self.clear if code == 89 and not state.shop else self.top)
        elif code in (86, 88):
            state.set_spindle(0)
        if code == 88:
            state.warn("G88 stops for the operator to take the tool out; here it then goes up at rapid")
            state.emit(Stop(state.line, False))
        if code == 76:
            middle = state.position
            self._stand_off()
            self.rapid(self.clear)
            self._rapid_to(self._at(self.clear, middle))
        self.rapid(self.clear)
        state.set_spindle(direction)

    def _stand_off(self, shifts_first: bool = False) -> None:
        """Turns the edge away from the wall and moves off it."""
        state, (first, second, _) = self.state, self.state.plane
        shift = {axis: self.kept["IJK"[axis]] for axis in (first, second) if "IJK"[axis] in self.kept}
        if not shift:
            if "Q" not in self.kept:
                raise Mistake(f"G{self.code:g} needs Q, or I and J, the shift off the wall")
            state.warn(f"G{self.code:g} shifts by Q towards +{AXES[first]}; on a real machine a parameter says where")
            shift = {first: abs(self.kept["Q"])}
        aside = state.frames.moved_by(state.position, shift)
        if shifts_first:
            self._rapid_to(aside)
        state.orient(0.0)
        self._rapid_to(aside)

    def _bore_back(self, below: float, end: float, returns: bool) -> None:
        state, middle, direction = self.state, self.state.position, self.state.direction
        self._stand_off(shifts_first=returns)
        self.rapid(below)
        self._rapid_to(self._at(below, middle))
        state.set_spindle(direction)
        self._feed(end)
        self._dwell()
        if returns:
            self._feed(below)
        self._stand_off()
        self.rapid(self.clear)
        self._rapid_to(self._at(self.clear, middle))
        state.set_spindle(direction)


def follow_spindle(state: State, code: float) -> None:
    """G33, and G33.1, which taps and comes back."""
    name, start, direction = f"G{code:g}", state.position, state.direction
    state.needs("K", name, "the distance per turn")
    pitch = state.length("K")
    if pitch <= 0 or not (state.speed and direction):
        raise InputError(f"{name} needs a K above zero and the spindle turning")
    if state.cutter.offset:
        raise InputError(f"{name} cannot be used under cutter compensation: give G40 first")
    faster = max(state.words.pop("I", 1.0), 1.0) if code == 33.1 else 1.0
    end = target(state)
    speed = state.speed
    state.notes[state.tool].cycles[name] = None
    state.emit(ExactStop(state.line))
    state.emit(Tapping(state.line, pitch))
    feed_to(state, end, pitch * speed)
    if code == 33.1:
        state.emit(ExactStop(state.line))
        state.set_spindle(-direction, speed * faster)
        feed_to(state, start, pitch * state.speed)
    state.emit(ExactStop(state.line))
    state.emit(Tapping(state.line, 0.0))
    state.set_spindle(direction, speed)
