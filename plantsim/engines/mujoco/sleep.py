"""Decides what is simulated: whatever moves or was just commanded, and all that touches it or is geared to it."""

from collections.abc import Iterable

from plantsim.engines.bodies import Body

_CALM_REVIEWS = 10  # at rest for this many, a tree no longer keeps itself or others awake
_STILL = 5e-6  # m; a tree that stays this near one pose is at rest


class Sleep:
    """It knows a tree by its root, which outlasts the models."""

    def __init__(self) -> None:
        self.awake: dict[Body, int] = {}  # with the reviews for which each must still be calm
        self._groups: dict[Body, list[Body]] = {}  # of each that sleeps: those that it fell asleep with
        self.changed = False  # whether any has woken or fallen asleep; whoever follows that up clears it

    def stir(self, root: Body) -> None:
        if root in self.awake:
            self.awake[root] = _CALM_REVIEWS
            return
        self.changed = True
        for each in self._groups.get(root, [root]):
            self._groups.pop(each, None)
            self.awake[each] = _CALM_REVIEWS
            for body in each.tree():
                if body.joint:
                    body.joint.wake()

    def remove(self, root: Body) -> None:
        self.stir(root)
        del self.awake[root]
        self.awake.update(dict.fromkeys(self.awake, _CALM_REVIEWS))

    def count_calm(self, root: Body, distance: float) -> bool:
        """Takes its distance from where it came to rest, and says whether it has left that place."""
        moved = distance >= _STILL
        self.awake[root] = _CALM_REVIEWS if moved else max(self.awake[root] - 1, 0)
        return moved

    @property
    def any_calm(self) -> bool:
        return 0 in self.awake.values()

    def settle(self, links: Iterable[tuple[Body, Body]]) -> list[Body]:
        """Put to sleep each group that is calm all through, and name its members."""
        groups = {root: [root] for root in self.awake}
        for one, other in links:
            if (kept := groups[one]) is not (joined := groups[other]):
                kept += joined
                groups.update(dict.fromkeys(joined, kept))
        restless = {id(groups[root]) for root, left in self.awake.items() if left}
        asleep = [root for root in self.awake if id(groups[root]) not in restless]
        for root in asleep:
            del self.awake[root]
            self._groups[root], self.changed = groups[root], True
        return asleep
