"""Input that waits for ImGui."""

from collections import deque
from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui


class Inbox:
    """ImGui would take several events in one pass. When frames are slow, a click would then find nothing hovered, a
    drag would lose its end, and a key its Shift.
    """

    def __init__(self) -> None:
        self._batches: deque[list[Callable[[], None]]] = deque()

    def __bool__(self) -> bool:
        return bool(self._batches) or not imgui.get_current_context().input_events_queue.empty()

    def put(self, add: Callable[..., None], *arguments: object, apart: bool = False) -> None:
        """`add` is one of ImGui's calls for input. With `apart`, it waits for a pass after all before it."""
        if apart or not self._batches:
            self._batches.append([])
        self._batches[-1].append(partial(add, *arguments))

    def deliver(self) -> None:
        """Before each pass."""
        if self._batches and imgui.get_current_context().input_events_queue.empty():
            for add in self._batches.popleft():
                add()
