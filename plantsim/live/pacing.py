"""The clock of a run whose pace is the viewer's to set."""

import math
from collections.abc import Callable
from threading import Event as Flag
from threading import Lock
from time import monotonic

from plantsim.live.feed import Feed
from plantsim.simulation import Simulation
from plantsim.snapshots.source import Clock

_SLACK = 0.05  # s of lateness that are made up; what a pause or a slow stretch has cost beyond that stays lost
_SMOOTH = 1 / 30  # s; a cycle that takes longer than this on the screen is shown step by step
_POLL = 0.05  # s between looks at `stop`


class Pacer(Clock):
    """Holds the cycle's thread back, and serves the feed meanwhile. It only ever waits, so it changes no result.

    `set`, `step` and `release` are for any thread. Once `stop` is set, or after `release`, the plant runs free.
    """

    def __init__(
        self, simulation: Simulation, feed: Feed, stop: Flag, speed: float = 1.0, paused: bool = False
    ) -> None:
        self._simulation, self._feed, self._stop = simulation, feed, stop
        self.speed, self.paused = speed, paused
        self.interrupted: Callable[[], bool] = lambda: False  # whether its owner needs the thread back
        self._bell, self._lock = Flag(), Lock()
        self._released = False
        self._cycles_asked = 0
        self._step_ends = 0.0  # the elapsed time up to which a paused plant may go
        self._earned = simulation.elapsed  # that up to which the wall clock has come
        self._looked: float | None = None
        feed.wake = self.wake
        simulation.observers.append(self.hold)
        simulation.step_observers.append(self._after_step)

    def set(self, *, paused: bool, speed: float) -> None:
        with self._lock:
            self.speed, self.paused = speed, paused
            if not paused:
                self._cycles_asked, self._step_ends = 0, 0.0
        self.wake()

    def step(self, cycles: int = 1) -> None:
        """From within a cycle, its rest counts as one."""
        with self._lock:
            self.paused = True
            self._cycles_asked += max(cycles, 0)
        self.wake()

    def release(self) -> None:
        self._released = True
        self.wake()

    def wake(self) -> None:
        self._bell.set()

    def hold(self) -> None:
        """Return when the plant's present state has been shown for long enough."""
        elapsed = self._simulation.elapsed
        while not (self._released or self._stop.is_set() or self.interrupted()):
            if (left := self._time_left(elapsed)) <= 0:
                return
            self._feed.attend()
            if self._bell.wait(min(left, _POLL)):
                self._bell.clear()

    def _after_step(self) -> None:
        if self.speed * _SMOOTH < self._simulation.cycle:
            rig = self._simulation.rig
            if rig.steps % rig.steps_per_cycle:  # the last step is shown with the cycle's outputs
                self.hold()

    def _time_left(self, elapsed: float) -> float:
        """In seconds of the wall clock."""
        with self._lock:
            now, looked, speed = monotonic(), self._looked, self.speed
            self._looked = now
            if self.paused or speed == math.inf:
                self._earned, self._looked = elapsed, None
                return math.inf if self.paused and not self._stepping(elapsed) else 0.0
            if looked is not None:
                self._earned = min(self._earned + (now - looked) * speed, elapsed + _SLACK * speed)
            return (elapsed - self._earned) / speed

    def _stepping(self, elapsed: float) -> bool:
        cycle, half_step = self._simulation.cycle, self._simulation.scene.step / 2
        if self._cycles_asked:
            done = math.floor((max(elapsed, self._step_ends) + half_step) / cycle)
            self._step_ends, self._cycles_asked = (done + self._cycles_asked) * cycle, 0
        return elapsed + half_step < self._step_ends
