"""Forces and faults from a viewer that the plant has started."""

from collections.abc import Callable
from functools import partial

from cnc_bridge.errors import InputError
from cnc_bridge.plant import Value
from plantsim.live.feed import Feed
from plantsim.snapshots.faults import Fault
from plantsim.snapshots.source import Clock, Forcer


class FeedForcer(Forcer):
    """For any thread. It acts between two cycles, and a refusal comes as the feed's notice."""

    def __init__(self, feed: Feed, clock: Clock | None = None) -> None:
        self._feed, self._clock = feed, clock

    def force(self, signal: str, value: Value) -> None:
        self._order(f"{signal} is forced", partial(self._feed.simulation.force, signal, value))

    def release(self, signal: str | None) -> None:
        self._order(f"{signal or 'everything'} is released", partial(self._release, signal))

    def inject(self, fault: Fault) -> None:
        self._order("the fault acts", partial(self._feed.simulation.inject, fault))

    def clear(self, fault: Fault | None) -> None:
        self._order("clearing acts", partial(self._feed.simulation.clear, fault))

    def _release(self, signal: str | None) -> None:
        simulation = self._feed.simulation
        for name in simulation.forced if signal is None else [signal]:
            simulation.release(name)

    def _order(self, what: str, act: Callable[[], object]) -> None:
        def carry_out() -> None:
            try:
                act()
            except InputError as refusal:
                self._feed.notify(f"Refused: {refusal}")

        if self._feed.order(carry_out) and self._clock and self._clock.paused:
            self._feed.notify(f"The plant is paused, so {what} only from the next cycle on")
