"""What a fault does to signals on their way. Times are steps, and values are in wire units."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from random import Random

from cnc_bridge.plant import Value

Image = dict[str, Value]


class Stage(ABC):
    """It may be passed more than once in a step, and then draws nothing anew."""

    def __init__(self, start: Mapping[str, Value]) -> None:
        self.shown = dict(start)  # its signals, as they leave it
        self.on_felt: Callable[[], None] | None = None  # called once, when it first changes a value

    def __call__(self, image: Image, now: int) -> None:
        self._update(image, now)
        if self.on_felt and not self.shown.items() <= image.items():
            self.on_felt()
            self.on_felt = None
        image.update(self.shown)

    @abstractmethod
    def _update(self, image: Image, now: int) -> None: ...

    def overwrite(self, name: str, value: Value) -> bool:
        """A device rewrites its input, and what is on its way is void. Says whether the device keeps that value."""
        self.shown[name] = value
        return True


class Stuck(Stage):
    def _update(self, image: Image, now: int) -> None:
        """Nothing gets through."""

    def overwrite(self, name: str, value: Value) -> bool:
        return False


class Chatter(Stage):
    """In a pulse a bool is inverted, and a number is as on a dead wire."""

    def __init__(self, dead: Mapping[str, Value], first: int, width: int, mean_gap: float, random: Random) -> None:
        super().__init__(dead)
        self._dead, self._width, self._mean_gap, self._random = dead, width, mean_gap, random
        self._begins = first

    def _update(self, image: Image, now: int) -> None:
        while now >= self._begins + self._width:
            self._begins += self._width + max(round(self._random.expovariate(1 / self._mean_gap)), 1)
        for name, dead in self._dead.items():
            value = image[name]
            self.shown[name] = value if now < self._begins else not value if isinstance(value, bool) else dead


class Delay(Stage):
    """With a `share` below 1, only some changes are late. Those behind them wait, since none overtakes."""

    def __init__(self, start: Mapping[str, Value], by: int, share: float, random: Random) -> None:
        super().__init__(start)
        self._by, self._share, self._random = by, share, random
        self._sent = dict(start)
        self._coming: deque[tuple[int, Image]] = deque()
        self._first = True

    def _update(self, image: Image, now: int) -> None:
        if changes := {name: image[name] for name, value in self._sent.items() if image[name] != value}:
            late, self._first = self._first or self._random.random() < self._share, False
            self._sent.update(changes)
            self._coming.append((now + self._by * late, changes))
        while self._coming and self._coming[0][0] <= now:
            self.shown.update(self._coming.popleft()[1])

    def overwrite(self, name: str, value: Value) -> bool:
        self._sent[name] = value
        for _, changes in self._coming:
            changes.pop(name, None)
        return super().overwrite(name, value)


class Drop(Stage):
    """Loses its first cycle, and a share of the others. The next that gets through brings all values, as a bus does."""

    def __init__(self, start: Mapping[str, Value], first: int, share: float, random: Random) -> None:
        super().__init__(start)
        self._share, self._random = share, random
        self._drawn_at, self._lost = first, True

    def _update(self, image: Image, now: int) -> None:
        if now > self._drawn_at:
            self._drawn_at, self._lost = now, self._random.random() < self._share
        if not self._lost:
            self.shown = {name: image[name] for name in self.shown}
