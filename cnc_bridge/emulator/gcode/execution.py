"""Carries out one block, step by step in the order of the RS274/NGC standard."""

from cnc_bridge.emulator.gcode import arcs, auxiliary, cycles, offsets, pockets, saved_modes, splines, tools
from cnc_bridge.emulator.gcode.codes import PROBES, by_group
from cnc_bridge.emulator.gcode.commands import ORIGIN, XY, YZ, ZX, ExactStop, PathMode, Probe
from cnc_bridge.emulator.gcode.measures import SAME, line_length, only_turns
from cnc_bridge.emulator.gcode.reading import RESTORE_MODES
from cnc_bridge.emulator.gcode.state import INCH, Mistake, State
from cnc_bridge.emulator.gcode.targets import feed_rate, feed_to, machine_target, rapid_to, target
from cnc_bridge.errors import InputError

_PLANES = {17.0: XY, 18.0: ZX, 19.0: YZ}
_ONLY_MOTION = {(), (0,), (1,), (2,), (3,)}
_MOTION_WORDS = frozenset("XYZABCUVWIJKRF")


def execute(state: State) -> None:
    block, words = state.block, state.words
    if not block.m and block.g in _ONLY_MOTION and words.keys() <= _MOTION_WORDS:
        _take_feed(state)
        if block.g:
            _set_motion(state, block.g[0])
        _move(state, bool(block.g))
        if words:
            _refuse_rest(state)
        return
    if block.m == (RESTORE_MODES,):
        if state.modes_of_callers:
            saved_modes.restore(state, state.modes_of_callers.pop())
        return
    g = by_group(state)
    early, late = auxiliary.sort_m_codes(state) if block.m else ((), ())
    if "cancel" in g:
        _set_motion(state, None)
    if "motion" in g:
        _set_motion(state, g["motion"])
    speed = state.speed
    _set_units_and_rates(state, g)
    if "T" in words:
        tools.select(state)
    for number in early:
        auxiliary.m_code(state, number)
    if state.speed != speed:
        state.set_spindle(state.direction)
    if "dwell" in g:
        auxiliary.dwell(state)
    _set_modes(state, g)
    _set_tool_offsets(state, g)
    _set_frames(state, g)
    if "once" in g:
        _once(state, g["once"])
    _move(state, "motion" in g)
    if "exact stop" in g:
        state.emit(ExactStop(state.line))
    for number in late:
        auxiliary.m_code(state, number)
    if words:
        _refuse_rest(state)


def _refuse_rest(state: State) -> None:
    letter, value = next(iter(state.words.items()))
    mode = "" if state.motion is None else f", nor has the G{state.motion:g} that is in force"
    raise Mistake(f"no code of this block has a use for {letter}{value:g}{mode}")


def _take_feed(state: State) -> None:
    if "F" in state.words:
        state.feed_word = state.words.pop("F")
        if state.feed_word < 0:
            raise InputError(f"F{state.feed_word:g}: a feed rate cannot be negative")
        state.feed = state.feed_word * state.unit
    elif state.feed_mode == 93:
        state.feed = 0.0


def _set_motion(state: State, code: float | None) -> None:
    if code not in cycles.CYCLES:
        if state.cycle_words:
            state.cycle_words, state.cycle_start, state.rigid = {}, None, False
        if code == 0 or code == 1:
            state.last_straight = code
    elif code != state.motion:  # the pecks of a drill are no shift for a boring bar
        lasting = "XYZRPQ" if {code, state.motion} == {73, 83} else "XYZRP"
        state.cycle_words = {key: value for key, value in state.cycle_words.items() if key in lasting}
    state.motion = code


def _set_units_and_rates(state: State, g: dict[str, float]) -> None:
    if "units" in g:
        state.unit, state.unit_given = INCH if g["units"] in (20, 70) else 1.0, True
        if g["units"] >= 70:
            state.warn(f"G{g['units']:g} is read as {'G20 (inch)' if state.unit == INCH else 'G21 (mm)'}")
    if g.get("feed", state.feed_mode) != state.feed_mode:
        state.feed_mode, state.feed = g["feed"], 0.0
    _take_feed(state)
    if "S" in state.words:
        state.speed = state.words.pop("S")
        if state.speed < 0:
            raise InputError(f"S{state.speed:g}: a spindle speed cannot be negative")
    if "$" in state.words and state.whole("$", -1, 8) not in (-1, 0):
        raise Mistake("the machine has only one spindle, $0")


def _set_modes(state: State, g: dict[str, float]) -> None:
    if "plane" in g and _PLANES[g["plane"]] != state.plane:
        if state.cutter.offset and g.get("compensation") != 40:
            raise InputError("the plane cannot change under cutter compensation: give G40 first")
        state.plane, state.cycle_start = _PLANES[g["plane"]], None
    if "distance" in g:
        state.incremental = g["distance"] == 91
    if "centres" in g:
        state.absolute_centres, state.centres_in_doubt = g["centres"] == 90.1, False
    state.retract = g.get("retract", state.retract)
    if g.get("path") == 64:
        tolerance = state.words.pop("P", 0.0) * state.unit if state.motion not in cycles.CYCLES else 0.0
        if tolerance < 0:
            raise InputError("the tolerance P of G64 cannot be negative")
        if state.motion not in cycles.CYCLES and state.words.pop("Q", 0.0):
            state.warn("Q of G64 has no effect: short lines are blended, not merged")
        state.emit(PathMode(state.line, "blend", tolerance or None))
    elif "path" in g:
        state.emit(
            PathMode(state.line, "stop" if g["path"] == 61.1 or state.dialect in ("fanuc", "haas", "mach3") else "path")
        )


def _set_tool_offsets(state: State, g: dict[str, float]) -> None:
    """Shop controls also take D and H on their own, for now or for later."""
    words = state.words
    if "compensation" in g:
        tools.set_compensation(state, g["compensation"])
    elif "D" in words and g.get("once") not in (12, 13):
        if state.side == 40:
            state.d = state.whole("D")
        else:
            tools.set_compensation(state, state.side)
    if "length" in g:
        tools.set_length(state, g["length"])
    elif "H" in words and state.length_mode != 49:
        tools.set_length(state, state.length_mode)
    if "H" in words:
        state.h = state.whole("H")
        if state.h:
            state.warn(f"H{state.h} has no effect until G43", "H")


def _set_frames(state: State, g: dict[str, float]) -> None:
    if "work offset" in g:
        offsets.choose_work_offset(state, g["work offset"])
    for group in ("mirror", "scaling"):
        if group in g:
            offsets.scale(state, g[group])
    if "rotation" in g:
        offsets.rotate(state, g["rotation"])
    if "polar" in g:
        pole = state.frames.to_program(state.position) if state.dialect == "mach3" else ORIGIN
        state.pole = pole if g["polar"] == 16 else None
        if state.pole:
            state.differs(f"G16 measures from {'the tool' if state.dialect == 'mach3' else 'the origin'}")


def _once(state: State, code: float) -> None:
    """The codes that hold for their block alone. Most take its axis words."""
    if code == 10:
        offsets.write_offsets(state)
    elif code in (12, 13):
        pockets.circular_pocket(state, code)
    elif code in (28, 30):
        offsets.go_to_reference(state, code)
    elif code in (28.1, 30.1):
        offsets.store_reference(state, code)
    elif code == 31:
        _probe(state, code)
    elif code == 53:
        _move_in_machine(state)
    else:
        offsets.shift(state, code)


def _move_in_machine(state: State) -> None:
    if not state.has_axes():
        state.warn("G53 has no effect without axis words")
        return
    with tools.paused_compensation(state, "G53"):
        if state.motion == 1 and 1 not in state.block.g:
            state.differs(f"G53 under G1 moves at {'rapid' if state.dialect == 'fanuc' else 'the feed'}")
        feeds = state.motion == 1 and (state.dialect != "fanuc" or 1 in state.block.g)
        (feed_to if feeds else rapid_to)(state, machine_target(state))


def _move(state: State, commanded: bool) -> None:
    code, words = state.motion, state.words
    if code == 2 or code == 3:
        if state.has_axes() or not words.keys().isdisjoint("IJKR"):
            arcs.arc(state, 1 if code == 3 else -1)
    elif code in cycles.CYCLES:
        if state.has_axes() or "R" in words or (commanded and words):
            assert code is not None
            cycles.cycle(state, code)
    elif not state.has_axes():
        if commanded and code not in (0, 1):
            raise Mistake(f"G{code:g} needs axis words")
    elif code == 1:
        feed_to(state, target(state))
    elif code == 0:
        rapid_to(state, target(state))
    elif code is None:
        state.motion = state.last_straight
        state.warn(f"axis words come with no motion code in force, and are read as G{state.motion:g}", "no motion")
        _move(state, False)
    elif code in (5, 5.1):
        splines.spline(state, code)
    elif code in PROBES:
        _probe(state, code)
    else:
        cycles.follow_spindle(state, code)


def _probe(state: State, code: float) -> None:
    name = f"G{code:g}"
    if not state.setup.has_probe:
        raise Mistake(f"{name} needs a probe, and the machine has none")
    if state.cutter.offset or state.feed_mode == 93:
        raise InputError(f"{name} cannot be used under cutter compensation or G93")
    if 66 in state.block.m:
        raise Mistake(f"{name} and M66 cannot be in one block")
    start, end = state.position, target(state)
    length = line_length(start, end)
    if length <= SAME:
        if code in (38.2, 38.4):
            raise InputError(f"{name} has no way to go: it starts at its target")
        state.tripped, state.probed = False, state.frames.to_program(start)
        return
    rate = feed_rate(state, length, only_turns(start, end))
    state.move(Probe(state.line, start, end, rate, length, code < 38.4, code in (38.2, 38.4)))
