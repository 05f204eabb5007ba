"""How fast a plant really goes, as seen from its snapshots."""

from collections import deque

_MEMORY = 2.0  # s of the wall's clock
_PATIENCE = 1.5  # s without news, after which a plant counts as standing


class Pace:
    def __init__(self) -> None:
        self._seen: deque[tuple[float, float]] = deque()  # the wall's time and the plant's, each time that moved on
        self._elapsed: float | None = None
        self._now = 0.0
        self._patience = _PATIENCE

    def note(self, now: float, elapsed: float, due: float = 0.0) -> None:
        """`due` is how long one cycle should take, which in slow motion is seconds."""
        self._now, self._patience = now, _PATIENCE + due
        if not self.moving:
            self._seen.clear()
        if self._elapsed is not None and elapsed < self._elapsed:
            self.restart()
        elif self._elapsed is not None and elapsed > self._elapsed:
            self._seen.append((now, elapsed))
            while len(self._seen) > 2 and now - self._seen[1][0] > _MEMORY:
                self._seen.popleft()
        self._elapsed = elapsed

    def restart(self) -> None:
        """Forget the speed, after a jump or a new setting."""
        self._seen.clear()

    @property
    def moving(self) -> bool:
        return bool(self._seen) and self._now - self._seen[-1][0] < self._patience

    @property
    def achieved(self) -> float | None:
        """Times real time, once that can be told."""
        if not self.moving:
            return None
        (began, first), (ended, last) = self._seen[0], self._seen[-1]
        return (last - first) / (ended - began) if ended - began > 0.4 else None
