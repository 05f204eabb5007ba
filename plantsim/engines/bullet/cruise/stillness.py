"""Finds the parts that stand although their friction seems spent.

Jaws that close on a part lock friction forces in, which only work against each other. The forces then say nothing of
what the part has to spare, but solved steps in which it has not moved show that it is in balance.
"""

from collections.abc import Iterable

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.riders import Rider

_PROOF = 10  # solved steps


class Stillness:
    def __init__(self) -> None:
        self._steps = 0
        self._since: dict[Assembly, tuple[int, float]] = {}  # the solved step from which each has stood, and its travel

    def count_step(self) -> None:
        self._steps += 1

    def forget(self) -> None:
        """Something has changed that may upset a balance."""
        self._since = {}

    def find(self, riders: Iterable[Rider]) -> list[Rider]:
        before, self._since, still = self._since, {}, []
        for rider in riders:
            part = rider.part
            then, travel = since = before.get(part, (self._steps, part.travel))
            if not rider.is_still(part.travel - travel, self._steps - then):
                since = self._steps, part.travel
            elif self._steps - then >= _PROOF and not rider.gains:  # it may have lost a support in this very step
                still.append(rider)
            self._since[part] = since
        return still
