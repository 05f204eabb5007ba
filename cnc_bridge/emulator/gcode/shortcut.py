"""The short road for nearly all of a long program: a block that is only a line or an arc, with its F and S.

It gives what `execution` would, and leaves to it whatever needs an error, or a warning other than of a centre.
"""

from math import hypot

from cnc_bridge.emulator.gcode.arcs import LEAST_RADIUS, ROUNDING_MM, centre_of, sweep_of, weigh_centre
from cnc_bridge.emulator.gcode.commands import Arc, Feed, Move, Point, Rapid
from cnc_bridge.emulator.gcode.measures import SAME, arc_length
from cnc_bridge.emulator.gcode.state import INDEX, State

_MOTIONS: dict[tuple[float, ...], float] = {(0,): 0.0, (1,): 1.0, (2,): 2.0, (3,): 3.0}
_new = tuple.__new__  # a named tuple's own constructor takes twice as long


def is_open(state: State) -> bool:
    """Whether the modes allow it. It changes none of those."""
    axes = state.setup.axes
    return (
        state.feed_mode != 95
        and state.frames.active in state.cut_under
        and state.before_rotation is None
        and not state.length_lost
        and state.pole is None
        and not state.cycle_words
        and "X" in axes
        and "Y" in axes
        and "Z" in axes
    )


def take(state: State, words: dict[str, float], g: tuple[float, ...], line: int) -> Move | None:
    """None, with nothing changed, if the block must go the long way. A new S leaves its command in `state.out`."""
    motion = _MOTIONS.get(g) if g else state.motion
    if motion is None:
        motion = _motion_among(state, g)
    unit, start, left, frames = state.unit, state.position, len(words), state.frames
    base = start if state.incremental else frames.shift
    x, y, z = start[:3]
    if "X" in words:
        x, left = words["X"] * unit + base[0], left - 1
    if "Y" in words:
        y, left = words["Y"] * unit + base[1], left - 1
    if "Z" in words:
        z, left = words["Z"] * unit + base[2], left - 1
    if left == len(words):
        return None
    timed = state.feed_mode == 93
    if "F" in words:
        feed, left = words["F"] * unit, left - 1
    else:
        feed = 0.0 if timed else state.feed
    if feed <= 0 and (motion or feed or timed):
        return None
    has_speed = left and words.get("S", -1) >= 0
    left -= has_speed
    end = (x, y, z) + start[3:]  # noqa: RUF005 (unpacking is slower)
    move: Move | None
    if motion == 1 or motion == 0:
        if frames.steps is not None:
            places = {INDEX[letter]: words[letter] * unit for letter in words if letter in "XYZ"}
            end = (frames.moved_by if state.incremental else frames.moved_to)(start, places)
            x, y, z = end[:3]
        elif left:
            values = list(end)
            for axis, letter in (3, "A"), (4, "B"), (5, "C"):
                if letter in words and letter in state.setup.axes:
                    values[axis], left = words[letter] + base[axis], left - 1
            end = tuple(values)
        length = hypot(x - start[0], y - start[1], z - start[2])
        if left or length <= SAME:
            return None
        rate = words["F"] * length if timed else feed
        move = _new(Feed, (line, start, end, rate, length)) if motion else _new(Rapid, (line, start, end))
        state.last_straight = motion
    elif (motion == 2 or motion == 3) and not (state.absolute_centres or timed or frames.steps):
        if not (move := _arc(state, words, left, line, end, feed, 1 if motion == 3 else -1)):
            return None
    else:
        return None
    state.position, state.motion = end, motion
    if "F" in words:
        state.feed, state.feed_word = feed, words["F"]
    if has_speed and words["S"] != state.speed:
        state.set_spindle(state.direction, words["S"])
    return move


def _motion_among(state: State, g: tuple[float, ...]) -> float | None:
    """Some posts repeat the modes in force in each block."""
    rest = set(g).difference((90 + state.incremental, 19 - state.plane[2], state.feed_mode))
    return _MOTIONS.get(tuple(rest)) if rest else state.motion


def _arc(state: State, words: dict[str, float], left: int, line: int, end: Point, feed: float, way: int) -> Arc | None:
    """`left` counts the words that are not yet used."""
    start, unit = state.position, state.unit
    first, second, _ = plane = state.plane
    cu, cv = end[first] - start[first], end[second] - start[second]
    if "R" in words:
        radius = words["R"] * unit
        if left != 1 or not SAME <= hypot(cu, cv) <= 2 * abs(radius) + SAME / 2:
            return None
        du, dv = centre_of(radius, cu, cv, way)
    else:
        i, j = "IJK"[first], "IJK"[second]
        if left != (i in words) + (j in words):
            return None
        du, dv = words.get(i, 0.0) * unit, words.get(j, 0.0) * unit
    before, after = hypot(du, dv), hypot(du - cu, dv - cv)
    if abs(before - after) > ROUNDING_MM or before < LEAST_RADIUS or after < LEAST_RADIUS:
        return None
    if state.centres_in_doubt and left == 2:
        weigh_centre(state, (du, dv), (cu, cv))
    sweep = sweep_of(du, dv, cu, cv, way)
    centre = start[first] + du, start[second] + dv
    return _new(Arc, (line, start, end, feed, arc_length(start, end, plane, centre, sweep), plane, centre, sweep))
