"""What must hold on a drill-saw line at any time, whatever its sequences are doing."""

from collections.abc import Iterator

from cnc_bridge.emulator.plc import Io
from cnc_bridge.emulator.supervision import Rule, Supervisor, at_rest, end_switches, exclusive, lost
from cnc_bridge.emulator.wiring import CLAMPS, TOOLS, Wiring

_STALLED_FOR = 1.0  # s
_OFF_SETPOINT = 0.5  # mm or degrees
_TURNING = 0.02  # the share of its speed below which a conveyor stands
_WEAK = 0.5  # the share of a clamp's force below which it has lost its pressure


def supervisor_for(io: Io, wiring: Wiring, more: list[Rule]) -> Supervisor:
    rules = [*more, *(_axis(io, axis) for axis in wiring.axes), *(_conveyor(io, name) for name in wiring.conveyors)]
    rules += [rule for clamp in CLAMPS for rule in _clamp(io, clamp)]
    rules += [rule for tool in TOOLS for rule in _tool(io, tool)]
    for lift in wiring.lifts:
        rules += end_switches(io, f"{lift}.lift", f"{lift}.up", f"{lift}.down")
    for name in wiring.strokes:
        ends = f"{name}.extended", f"{name}.retracted"
        rules += [*end_switches(io, f"{name}.extend", *ends), *(at_rest(io, end, f"{name}.position") for end in ends)]
    return Supervisor(io, rules, wiring.steady)


def _axis(io: Io, name: str) -> Rule:
    """The drive watches its own following error, but not what the CNC gets to see of it."""
    setpoint, position = f"{name}.setpoint", f"{name}.position"
    last = io[position]

    def stalled() -> bool:
        nonlocal last
        before, last = last, io.values[position]
        return last == before and abs(io.sent.get(setpoint, last) - last) > _OFF_SETPOINT

    cause = "it is jammed or not ready, or its encoder has failed"
    message = f"axis {name} does not follow its setpoint ({position}): {cause}"
    return Rule("axis_stalled", message, stalled, _STALLED_FOR, (setpoint, position))


def _conveyor(io: Io, name: str) -> Rule:
    run, speed, velocity = f"{name}.run", f"{name}.speed", f"{name}.velocity"

    def stalled() -> object:
        return io.sent.get(run) and abs(io.values[velocity]) < _TURNING * abs(io.sent[speed])

    message = f"{name} is told to run, and stands ({velocity}): it is blocked, or its drive has failed"
    return Rule("conveyor_stalled", message, stalled, _STALLED_FOR, (run, speed, velocity))


def _clamp(io: Io, name: str) -> Iterator[Rule]:
    holding, empty, released, wide_open = (f"{name}.{key}" for key in ("holding", "empty", "released", "open"))
    close, force, pressure, full = f"{name}.close", f"{name}.force", f"{name}.pressure", 0.0

    def weak() -> bool:
        """The measure is the most that it has given so far, so the CNC need not be told each clamp's force."""
        nonlocal full
        if not (io.values[holding] and io.sent.get(close)):
            return False
        full = max(full, now := abs(io.values[force]) / io.sent[pressure])
        return now < _WEAK * full

    for pair in ((holding, released), (holding, wide_open), (empty, released), (empty, holding)):
        yield exclusive(io, *pair)
    for answer in (holding, released, wide_open):
        yield at_rest(io, answer, f"{name}.position")
    message = f"{name} no longer holds ({holding}): it has lost its pressure or the bar, or its switch has failed"
    yield Rule("clamp_lost", message, lost(io, close, True, holding), 0.2, (close, holding))
    message = f"{name} presses with under half its force ({force}): it has lost pressure"
    yield Rule("clamp_weak", message, weak, 0.2, (holding, close, force, pressure))


def _tool(io: Io, name: str) -> Iterator[Rule]:
    run, at_speed, cutting = f"{name}.run", f"{name}.at_speed", f"{name}.cutting"
    message = f"{at_speed} is true though {name} is switched off: the signal is stuck on"
    yield Rule(
        "sensor_fault", message, lambda: io.values[at_speed] and not io.sent.get(run, True), 0.5, (at_speed, run)
    )
    message = f"{name} has lost its speed in the cut ({at_speed}): it is overloaded, or the signal has failed"

    def stalled() -> object:
        return io.values[cutting] and not io.values[at_speed] and io.sent.get(run)

    yield Rule("tool_stalled", message, stalled, reads=(cutting, at_speed, run))
