"""A peer's accepted writes, until the plant's cycles take them."""

from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from cnc_bridge.plant import Value
from cnc_bridge.protocol import BridgeError

MAX_BACKLOG = 100  # cycles


@dataclass
class Batch:
    """What one cycle takes."""

    changes: dict[str, Value] = field(default_factory=dict)
    then_stop: frozenset[str] = frozenset()  # inputs whose owner went, or fell silent, after it wrote these


class Inbox:
    """Writes share a cycle, and the last value wins. One that would undo a waiting write starts the next cycle."""

    def __init__(self, setpoints: Collection[str]) -> None:
        self._setpoints = setpoints  # samples of a path, which have no pulses
        self.batches: deque[Batch] = deque()

    def put(self, changes: Mapping[str, Value], present: Callable[[str], Value]) -> None:
        if not changes:
            return
        if not self.batches or self.batches[-1].then_stop or self._ends_a_pulse(changes, present):
            if len(self.batches) >= MAX_BACKLOG:
                raise BridgeError(
                    "backlog", f"{MAX_BACKLOG} cycles of writes are waiting: they come faster than the plant cycles"
                )
            self.batches.append(Batch())
        self.batches[-1].changes.update(changes)

    def _ends_a_pulse(self, changes: Mapping[str, Value], present: Callable[[str], Value]) -> bool:
        *earlier, last = (batch.changes for batch in self.batches)
        for name, value in changes.items():
            if last.get(name, value) != value and name not in self._setpoints:
                # A bit's present value proves nothing: its device may rewrite it.
                if isinstance(value, bool):
                    return True
                if value == next((each[name] for each in reversed(earlier) if name in each), present(name)):
                    return True
        return False
