"""G2 and G3: arcs and helices by centre or radius."""

import math

from cnc_bridge.emulator.gcode.commands import AXES, Arc, Point
from cnc_bridge.emulator.gcode.measures import SAME, arc_length
from cnc_bridge.emulator.gcode.state import Mistake, State
from cnc_bridge.emulator.gcode.targets import feed_rate, feed_to, target
from cnc_bridge.errors import InputError

MAX_TURNS = 10_000
MAX_CHORDS = 200_000
SAG = 0.0005  # mm, of the chords of an arc in a tilted plane
LEAST_RADIUS = 0.00127  # mm
# By how much, in mm, the radii at the two ends may differ. Rounding to 0.01 mm or 0.001 inch explains the first pair,
# which always passes; up to the second, a thousandth of the radius does.
ROUNDING_MM, _ROUNDING_INCH = 0.02 * math.sqrt(2), 0.0508 * math.sqrt(2)
_MOST_MM, _MOST_INCH = 0.5, 1.27
_DOUBT = "centre of a circle"

Centre = tuple[float, float]


def arc(state: State, way: int) -> None:
    """`way` is 1 for G3 and -1 for G2."""
    words, frames = state.words, state.frames
    first, second, normal = state.plane
    end = target(state)
    # Where the frames only shift, the arc has the same shape in the machine's coordinates.
    a, b = (state.position, end) if frames.steps is None else map(frames.to_program, (state.position, end))
    chord = b[first] - a[first], b[second] - a[second]
    if "IJK"[normal] in words:
        _pass_over_normal(state)
    if "R" in words:
        du, dv = _centre_by_radius(state, chord, way)
    else:
        du, dv = _centre_by_words(state, chord)
    sweep = sweep_of(du, dv, *chord, way)
    if words:
        turns = state.whole("P" if "P" in words else "L", 1, MAX_TURNS) if "P" in words or state.shop else None
        sweep += way * ((turns or 1) - 1) * math.tau
    if frames.steps is None:
        arc_to(state, end, (a[first] + du, a[second] + dv), sweep)
    else:
        _transformed(state, Arc(state.line, a, b, 0, 0, state.plane, (a[first] + du, a[second] + dv), sweep), end)


def sweep_of(du: float, dv: float, cu: float, cv: float, way: int) -> float:
    """From the start, (du, dv) is the centre and (cu, cv) the end. An end at the start's angle makes a whole turn."""
    sweep = way * math.atan2(dv * cu - du * cv, du * (du - cu) + dv * (dv - cv)) % math.tau
    return way * (math.tau if sweep * math.hypot(du, dv) < SAME else sweep)


def arc_to(state: State, end: Point, centre: Centre, sweep: float) -> None:
    length = arc_length(state.position, end, state.plane, centre, sweep)
    state.note_cut()
    state.move(Arc(state.line, state.position, end, feed_rate(state, length), length, state.plane, centre, sweep))


def _plane_name(state: State) -> str:
    return f"the {AXES[state.plane[0]]}{AXES[state.plane[1]]} plane (G{19 - state.plane[2]})"


def _pass_over_normal(state: State) -> None:
    letter = "IJK"[state.plane[2]]
    value = state.words.pop(letter)
    if value and not state.absolute_centres:
        raise Mistake(f"{letter}{value:g} does not belong to an arc in {_plane_name(state)}")
    state.warn(f"{letter} has no effect on an arc in {_plane_name(state)}")


def _centre_by_radius(state: State, chord: Centre, way: int) -> Centre:
    if not state.words.keys().isdisjoint("IJK"):
        raise Mistake("an arc takes either R or a centre (I, J, K), not both")
    radius, distance = state.length("R"), math.hypot(*chord)
    if distance < SAME:
        raise InputError("an arc by R cannot end where it starts: give a full circle its centre (I, J, K)")
    if distance - 2 * abs(radius) > (ROUNDING_MM if state.unit == 1 else _ROUNDING_INCH) / 2 or not radius:
        raise InputError(
            f"the arc does not close: its radius of {abs(radius) / state.unit:.6g} is less than half of the "
            f"{distance / state.unit:.6g} between its ends"
        )
    return centre_of(radius, *chord, way)


def centre_of(radius: float, cu: float, cv: float, way: int) -> Centre:
    """From the start, of an arc by R that ends at (cu, cv)."""
    # Rounding must not move the centre of a half circle, which the square root would magnify.
    square = radius * radius / (cu * cu + cv * cv) - 0.25
    left = way * math.copysign(math.sqrt(square), radius) if square > 1e-12 else 0.0
    return cu / 2 - left * cv, cv / 2 + left * cu


def _centre_by_words(state: State, chord: Centre) -> Centre:
    """From the start."""
    first, second, _ = state.plane
    words, i, j = state.words, "IJK"[first], "IJK"[second]
    if i not in words and j not in words:
        raise Mistake(
            f"an arc in {_plane_name(state)} needs R, or {i} and {j} for its centre"
            + ("" if state.block.g else f"; G{state.motion:g} is still in force, so is G1 missing?")
        )
    if state.absolute_centres and not (i in words and j in words):
        raise Mistake(f"under G90.1 an arc needs both {i} and {j}")
    both = i in words and j in words  # as an absolute centre has them
    u, v = state.length(i) if i in words else 0.0, state.length(j) if j in words else 0.0
    du, dv = u, v
    if state.absolute_centres:
        here = state.frames.to_program(state.position)
        du, dv = u - here[first], v - here[second]
    before, after = math.hypot(du, dv), math.hypot(du - chord[0], dv - chord[1])
    if abs(before - after) > ROUNDING_MM and not _closes(state, before, after):
        here = state.frames.to_program(state.position)
        ou, ov = (u, v) if state.absolute_centres else (u - here[first], v - here[second])
        other = "G91.1 (centre from the start)" if state.absolute_centres else "G90.1 (absolute centre)"
        would = _closes(state, math.hypot(ou, ov), math.hypot(ou - chord[0], ov - chord[1]))
        raise InputError(
            f"the arc does not close: its radius is {before / state.unit:.6g} at the start and "
            f"{after / state.unit:.6g} at the end" + (f"; it would under {other}" if would else "")
        )
    if before < LEAST_RADIUS or after < LEAST_RADIUS:
        raise InputError("the arc has no radius: its centre lies on one of its ends")
    if state.centres_in_doubt and both:
        weigh_centre(state, (u, v), chord)
    return du, dv


def weigh_centre(state: State, centre: Centre, chord: Centre) -> None:
    """Mach3 may be set to absolute centres with no G90.1. Any other arc then fails to close, but a full circle does.

    So a circle warns if it may be one of those, until an arc shows that the program's centres count from the start.
    """
    first, second, _ = state.plane
    here = state.frames.to_program(state.position)
    u, v = centre[0] - here[first], centre[1] - here[second]
    radius, other = math.hypot(*centre), math.hypot(u, v)
    if not _closes(state, other, math.hypot(u - chord[0], v - chord[1])):
        state.centres_in_doubt = False
        state.warnings.pop(_DOUBT, None)
        return
    # With no sign of Mach3, only a circle that would be smaller is suspect: a hole, read as a sweep round the part.
    differs = math.hypot(here[first], here[second]) > ROUNDING_MM and other >= LEAST_RADIUS
    if differs and math.hypot(*chord) <= ROUNDING_MM and (state.dialect == "mach3" or other < radius - ROUNDING_MM):
        state.warn(
            f"this full circle is read with its centre from the start, and a radius of {radius / state.unit:.6g}; with "
            f"an absolute centre, as Mach3 may be set, it has {other / state.unit:.6g}. Say which, with G91.1 or G90.1",
            _DOUBT,
        )


def _closes(state: State, before: float, after: float) -> bool:
    rounding, most = (ROUNDING_MM, _MOST_MM) if state.unit == 1 else (_ROUNDING_INCH, _MOST_INCH)
    return abs(before - after) <= max(rounding, min(most, max(before, after) / 1000))


def _transformed(state: State, shape: Arc, end: Point) -> None:
    """`shape` is in program coordinates, which are rotated, scaled or mirrored."""
    frames = state.frames
    assert frames.steps
    first, second, normal = shape.plane
    u, v = frames.steps[first], frames.steps[second]
    scale = math.hypot(*u)
    if not math.isclose(scale, math.hypot(*v)):
        raise InputError("an arc cannot be scaled by different factors along the two axes of its plane")
    if not u[normal] and not v[normal]:
        centre = frames.moved_to(state.position, {first: shape.centre[0], second: shape.centre[1]})
        mirrored = math.copysign(1, u[first] * v[second] - u[second] * v[first])
        arc_to(state, end, (centre[first], centre[second]), shape.sweep * mirrored)
        return
    radius = scale * math.dist(shape.centre, (shape.start[first], shape.start[second]))
    count = math.ceil(abs(shape.sweep) * max(math.sqrt(radius / (8 * SAG)), 2))
    if count > MAX_CHORDS:
        raise InputError(f"this arc in a rotated plane needs more than the limit of {MAX_CHORDS} chords")
    rate = feed_rate(state, scale * arc_length(shape.start, shape.end, shape.plane, shape.centre, shape.sweep))
    for step in range(1, count):
        feed_to(state, frames.moved_to(state.position, dict(enumerate(shape.at(step / count)))), rate)
    feed_to(state, end, rate)
