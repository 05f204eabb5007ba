"""How a drill-saw line comes to rest after an alarm or an interruption."""

from collections.abc import Mapping

from cnc_bridge.emulator.plc import Io, Sequence, SequenceError
from cnc_bridge.emulator.wiring import TOOLS, Wiring, signals

_LEAST, _MOST = 1.0, 10.0  # s for braking
_LIFTING = 3.0  # s that a lift may take to its end; it has no position to show that it stands
_GLANCE, _STANDING = 0.1, 0.02  # what moves less than so many mm in so many s stands


def safe_stop(io: Io, wiring: Wiring) -> Sequence:
    """The drives brake on their own ramps. The tools run until they stand, since one that is fed must turn.

    Clamps keep their orders, so none lets go. So do lifts and pushers, which end their strokes.
    """
    brakes = (*signals(wiring.axes, "enable"), *signals(wiring.conveyors, "run"), *wiring.requests)
    positions = signals((*wiring.axes, *wiring.measured), "position")
    lifts = [signals((lift,), "up", "down") for lift in wiring.lifts]
    began = io.cycles
    while True:
        before = {name: io[name] for name in positions}
        yield from io.hold(dict.fromkeys(brakes, False), _GLANCE)
        moving, seconds = _moving(io, wiring, before), (io.cycles - began) * io.cycle + 1e-9
        lifting = seconds < _LIFTING and not all(io[up] or io[down] for up, down in lifts)
        if seconds >= _MOST or (seconds >= _LEAST and not (moving or lifting)):
            break
    off = (*brakes, *signals(TOOLS, "run"), *signals(wiring.probes, "deploy"))
    yield from io.hold(dict.fromkeys(off, False), 0.0)
    if drives := [name for name in moving if name.rpartition(".")[0] not in wiring.measured]:
        message = f"{_MOST:g} s after the stop, a drive still seems to move ({', '.join(drives)})"
        raise SequenceError("stop_failed", message)


def _moving(io: Io, wiring: Wiring, before: Mapping[str, float]) -> list[str]:
    moved = [name for name, position in before.items() if abs(io[name] - position) > _STANDING]
    return moved + [name for name in signals(wiring.conveyors, "running") if io[name]]
