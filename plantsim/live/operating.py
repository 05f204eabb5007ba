"""A plant with no controller but its user."""

from collections.abc import Sequence
from threading import Event as Flag

from plantsim.live.feed import Feed
from plantsim.live.hand import Operator
from plantsim.live.pacing import Pacer
from plantsim.live.process import ViewerProcess
from plantsim.simulation import Simulation


def operate(
    simulation: Simulation,
    arguments: Sequence[str],
    stop: Flag,
    title: str | None = None,
    speed: float = 1.0,
    paused: bool = False,
) -> str:
    """Run under the hand until the window is closed or `stop` is set. Returns what ended the viewer, if it failed."""
    with Feed(simulation, title) as feed:
        pacer = Pacer(simulation, feed, stop, speed, paused)
        hand = Operator(simulation, feed.notify, pacer)
        pacer.interrupted = lambda: hand.reset_due
        with ViewerProcess(feed, arguments, stop, pacer, hand) as viewer:
            pacer.hold()
            while not (stop.is_set() or viewer.gone.is_set()):
                if hand.reset_due:
                    hand.reset_due = False
                    simulation.reset()
                    pacer.hold()
                else:
                    simulation.advance(hand.next_inputs())
                feed.set_status("The plant is unstable, and stands until it is reset" if simulation.unstable else "")
        return viewer.failure
