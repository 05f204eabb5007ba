"""Pairs what was made with what was ordered, so that as many pairs as possible are right."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Slot = TypeVar("Slot")


def match(options: Mapping[Item, Sequence[Slot]], room: Mapping[Slot, int]) -> dict[Item, Slot]:
    """Each item in turn takes its first option with room, or else moves earlier items on to other options of theirs.

    The search runs over slots, not items, so many items with few slots between them cost linear time.
    """
    chosen: dict[Item, Slot] = {}
    used: Counter[Slot] = Counter()
    movers: defaultdict[Slot, defaultdict[Slot, dict[Item, None]]] = defaultdict(lambda: defaultdict(dict))
    closed: set[Slot] = set()  # full, and none of their items can ever leave
    for item, slots in options.items():
        came_from: dict[Slot, Slot | None] = {slot: None for slot in slots if slot not in closed}
        queue = deque(came_from)
        while queue and used[queue[0]] >= room[queue[0]]:
            slot = queue.popleft()
            for other, able in movers[slot].items():
                if able and other not in came_from and other not in closed:
                    came_from[other] = slot
                    queue.append(other)
        if not queue:
            closed.update(came_from)
            continue
        target: Slot | None = queue[0]
        used[queue[0]] += 1
        while target is not None:
            source = came_from[target]
            mover = item if source is None else next(reversed(movers[source][target]))
            for other in options[mover]:
                if source is not None:
                    del movers[source][other][mover]
                movers[target][other][mover] = None
            chosen[mover], target = target, source
    return chosen
