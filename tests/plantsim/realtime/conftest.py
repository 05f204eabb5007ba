import numpy as np
import pytest

from cnc_bridge.realtime import Realtime
from cnc_bridge.watchdog import DEFAULT_WATCHDOG


class Clocked:
    """A plant in realtime mode, on a clock that the test moves. It keeps every signal of every cycle."""

    def __init__(self, plant, watchdog=DEFAULT_WATCHDOG):
        self.plant, self.now = plant, 100.0
        self.notices, self.events, self.rows = [], [], []
        plant.observers.append(lambda: self.rows.append(dict(plant.values)))
        self.realtime = Realtime(plant, lambda: self.now, self.notices.append)
        self.realtime.welcome(watchdog)
        self.realtime.start()
        self.wait(0.0037)  # the two clocks are not in phase

    def wait(self, seconds):
        end = self.now + seconds
        while self.realtime.deadline <= end:
            self.now = max(self.now, self.realtime.deadline)
            self.realtime.tick()
        self.now = end

    def send(self, changes=None, stamp=None):
        self.events += self.realtime.cycle(changes or {}, stamp)

    def stream(self, name, positions, stamped=True, jitter=lambda: 0.0):
        start = self.now
        for count, position in enumerate(positions, 1):
            self.wait(max(start + count * 0.01 + jitter() - self.now, 0))
            self.send({name: float(position)}, start + count * 0.01 if stamped else None)

    def reconnect(self, after):
        self.realtime.forget()
        self.plant.halt()
        self.wait(after)
        self.realtime.welcome(DEFAULT_WATCHDOG)

    def series(self, signal):
        return np.array([row[signal] for row in self.rows])

    def peak_acceleration(self, axis):
        return np.abs(np.diff(self.series(f"{axis}.position"), 2)).max() / 0.01**2


@pytest.fixture
def clocked():
    return Clocked
