"""The load on a tool, by which the CNC knows that the tool is still there."""

from cnc_bridge.emulator.plc import Io, Sequence, SequenceError


def check_idle(io: Io, tool: str) -> None:
    """For a tool that stands clear of the bar. A signal that is stuck on would hide a broken tool."""
    if io[f"{tool}.cutting"]:
        raise SequenceError("sensor_fault", f"{tool} shows load in the air ({tool}.cutting): the signal is stuck on")


def under_load(io: Io, tool: str, feeding: Sequence, wall: float, what: str) -> Sequence:
    """Feed a tool through a wall of that thickness, and see that it has had work to do.

    It must cut for half the wall, as unprobed stock may lie beside the stroke by some of it. What may have happened
    between two samples counts in its favour, so neither a long cycle nor a late one is an alarm.
    """
    cutting, position = f"{tool}.cutting", f"{tool}_feed.position"
    last, depth, longest_step = io[position], 0.0, 0.0
    for _ in feeding:
        yield
        step, last = abs(io[position] - last), io[position]
        longest_step = max(longest_step, step)
        if io[cutting]:
            depth += step or wall  # an end mill that cuts sideways
    if depth + 2 * longest_step < wall / 2:
        cause = f"the {what} is broken, or the bar is not where it should be"
        raise SequenceError("tool_broken", f"{tool} had no load on its way through the bar ({cutting}): {cause}")
