"""Notices lost and late cycles by the plant's time in its answers, which serves as its sign of life."""

from collections import deque

_OLDEST = 3  # cycles; in lockstep an answer of that age is an alarm
_LOST, _AMONG = 5, 100  # and so are so many stale answers among so many
_SILENCE = 1.0  # s; in realtime the two clocks beat, and only a time that stands for so long is one


class LinkWatch:
    def __init__(self, cycle: float, realtime: bool) -> None:
        self._cycle, self._realtime = cycle, realtime
        self._time: float | None = None
        self._cycles = self._age = 0
        self._stale: deque[int] = deque(maxlen=_LOST)  # the cycles that brought no news

    def look(self, time: float) -> str:
        """Takes each answer's time, and says what is wrong with the link, if anything."""
        before, self._time = self._time, time
        self._cycles += 1
        if before is None:
            return ""
        if self._realtime:
            self._age = 0 if time != before else self._age + 1
            return f"the plant's time has stood for {_SILENCE:g} s" if self._age * self._cycle >= _SILENCE else ""
        if not self._age and 0.9 < (time - before) / self._cycle < 1.1:
            return ""
        passed = round((time - before) / self._cycle)
        if passed < 0:
            return "the plant's time has gone back"
        self._age = max(self._age + 1 - passed, 0)
        if passed:
            return ""
        self._stale.append(self._cycles)
        if self._age >= _OLDEST:
            return f"the plant's answer is {self._age} cycles old"
        often = len(self._stale) == _LOST and self._cycles - self._stale[0] < _AMONG
        return f"{_LOST} of the last {_AMONG} cycles have brought no new answer" if often else ""
