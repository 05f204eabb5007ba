"""What lies between a quantity in the plant and its signal: delay, inversion and seeded noise.

Any device can use this. Its settings inherit `BinarySettings` or `AnalogueSettings`, and it makes a `BinarySignal` or
an `AnalogueSignal` where it would call `add_output`. The signal takes part in the cycle by itself, while it has work.
"""

from collections import deque
from collections.abc import Callable
from typing import Annotated, NamedTuple

from pydantic import Field

from cnc_bridge.plant import Value
from plantsim.devices.device import Device
from plantsim.devices.signals import NONE, Output, Unit
from plantsim.scene.fields import Length, NotNegative, Settings, setting

Seconds = Annotated[NotNegative, Field(le=60)]
Spread = Annotated[Length, Field(ge=0)]


class BinarySettings(Settings):
    delay: Seconds = setting("From the cause to the edge of the signal. A pulse keeps its length", 0.0, unit="s")
    jitter: Seconds = setting("Each edge comes later by a seeded time between 0 and this", 0.0, unit="s")
    invert: bool = setting("Normally closed, so the signal is true where it would be false", False)


class AnalogueSettings(Settings):
    """For a length. Another quantity redeclares `noise` and `resolution` with its own unit."""

    delay: Seconds = setting("The age of the reading, rounded to whole steps", 0.0, unit="s")
    noise: Spread = setting("The standard deviation of Gaussian noise, new in each cycle", 0.0, unit="length")
    resolution: Spread = setting("The reading is a multiple of this; 0 is exact", 0.0, unit="length")
    invert: bool = setting("The reading has the other sign", False)


class _Signal(Device):
    """A limb of its owner: it has the owner's name, but sleeps and wakes by itself."""

    def __init__(self, owner: Device, key: str) -> None:
        super().__init__(owner._spec, owner.rig)
        self.stepping = True
        self.random = self.rig.random(f"{self.name}.{key}")


class BinarySignal(_Signal):
    """An output that is on or off. What is set while the plant is being built is its start value, and no edge."""

    def __init__(self, owner: Device, key: str, settings: BinarySettings, *, about: str = "") -> None:
        super().__init__(owner, key)
        self.inverted = settings.invert
        self.sensed = self.inverted  # what the sensor puts on its wire
        self.level = self.inverted  # what comes out of it
        self._wire: Callable[[bool], bool] | None = None  # a faulty one
        self.rig.switches[f"{self.name}.{key}"] = self
        self.on_edge: list[Callable[[bool, float], None]] = []  # given the new level, and how many seconds ago it came
        self._output = self.add_output(key, self.level, about=about)
        self._delay, self._jitter = (round(time / self.rig.dt, 9) for time in (settings.delay, settings.jitter))
        self.longest_delay = settings.delay + settings.jitter
        self._cause = False
        self._caused_at = -1
        self._coming: deque[float] = deque()  # when each edge that is on its way arrives, in steps

    def set(self, cause: bool, *, tentative: bool = False) -> None:
        """Say whether the sensor is actuated now. Call it in the step of the change, or at least once a cycle.

        A tentative change counts only if it is not taken back within the step, as when a saw replaces a part by two.
        """
        if cause == self._cause:
            return
        self._cause, now = cause, self.rig.steps
        if not self.rig.devices:
            self.sensed = self.level = cause != self.inverted
            self._output.set(self.level)
        elif self._coming and self._caused_at == now:
            self._coming.pop()
            self._caused_at = -1
        else:
            due = now + self._delay + (self.random.uniform(0, self._jitter) if self._jitter else 0.0)
            self._coming.append(max(due, self._coming[-1]) if self._coming else due)
            self._caused_at = now
            if not tentative:
                self.before_step()
            if self._coming:
                self.wake()

    def before_step(self) -> None:
        """The bodies are still where the last step left them, so this is the moment after it."""
        while self._coming and self._coming[0] <= self.rig.steps:
            self.sensed = not self.sensed
            self._carry((self.rig.steps - self._coming.popleft()) * self.rig.dt)
        if self._wire:
            self._carry(0.0)

    def holds_still(self, moving: object) -> bool:
        return not (self._coming or self._wire)

    def end_cycle(self) -> bool:
        self.before_step()
        return bool(self._coming or self._wire)

    def lead_through(self, wire: Callable[[bool], bool] | None) -> None:
        self._wire = wire
        self._carry(0.0)
        self.wake()

    def _carry(self, ago: float) -> None:
        """Every edge passes here, before anything counts or latches it."""
        level = self._wire(self.sensed) if self._wire else self.sensed
        if level == self.level:
            return
        self.level = level
        self._output.set(level)
        for listener in self.on_edge:
            listener(level, ago)


class _Channel(NamedTuple):
    output: Output
    read: Callable[[], Value]
    measured: bool  # whether it gets the noise, the resolution and the inversion


class AnalogueSignal(_Signal):
    """An output that measures. It calls `read` in one step of the cycle: that whose value the controller will get.

    The owner calls `changed` whenever `read` may give something new. With a `span`, the reading lies between 0 and
    that, has no noise at either end, and is mirrored within it by `invert`.
    """

    def __init__(
        self,
        owner: Device,
        key: str,
        settings: AnalogueSettings,
        unit: Unit,
        read: Callable[[], float],
        *,
        span: float = 0.0,
        about: str = "",
    ) -> None:
        super().__init__(owner, key)
        self._settings, self._span = settings, span
        self._delay = round(settings.delay / self.rig.dt)
        self.stepping = self._delay % self.rig.steps_per_cycle != 0
        self._channels: list[_Channel] = []
        self._coming: deque[tuple[int, list[Value]]] = deque()  # readings on their way, with the step of their arrival
        self._arrived: list[Value] = []
        self._stale = False
        self._drawn = -1, 0.0  # the step and the value of the latest noise
        self.add(key, lambda: float(read()), unit, measured=True, about=about)
        if settings.noise:
            self.wake()

    def add(
        self, key: str, read: Callable[[], Value], unit: Unit = NONE, *, measured: bool = False, about: str = ""
    ) -> None:
        """A further output, which is read after the first and comes with it. If `measured`, it has the same error."""
        self._arrived.append(read())
        self.rig.gauges.setdefault(self.name, []).append(f"{self.name}.{key}")
        self._channels.append(_Channel(self.add_output(key, self._arrived[-1], unit, about=about), read, measured))
        self._show(0.0)

    def changed(self, *, at_once: bool = False) -> None:
        """`at_once` is for a change that may come after the signal's turn in the cycle, as a source's or a sink's."""
        if not self.rig.devices:  # the plant is being built, so this is the start value
            self._arrived = [channel.read() for channel in self._channels]
            self._show(0.0)
            return
        if at_once:
            self._stale = True
            if self._catch_up():
                self._show(self._error())
        self._stale = True
        self.wake()

    def before_step(self) -> None:
        arrival = self.rig.steps + self._delay
        if self._stale and arrival % self.rig.steps_per_cycle == 0:
            self._stale = False
            self._coming.append((arrival, [channel.read() for channel in self._channels]))

    def _catch_up(self) -> bool:
        """Says whether a reading has arrived."""
        self.before_step()
        before = self._arrived
        while self._coming and self._coming[0][0] <= self.rig.steps:
            _, self._arrived = self._coming.popleft()
        return self._arrived is not before

    def end_cycle(self) -> bool:
        self._catch_up()
        self._show(self._error())
        return bool(self._stale or self._coming or self._noisy)

    @property
    def _noisy(self) -> bool:
        return bool(self._settings.noise) and (not self._span or 0 < self._arrived[0] < self._span)

    def _error(self) -> float:
        """One draw in a cycle, however often the reading is shown."""
        if not self._noisy:
            return 0.0
        if self._drawn[0] != self.rig.steps:
            self._drawn = self.rig.steps, self.random.gauss(0, self._settings.noise)
        return self._drawn[1]

    def _show(self, error: float) -> None:
        """Every reading reaches the wire here."""
        for (output, _, measured), value in zip(self._channels, self._arrived, strict=True):
            output.set(self.conditioned(value + error) if measured else value)

    def conditioned(self, value: float) -> float:
        resolution = self._settings.resolution
        value = self._span - value if self._settings.invert else value
        value = round(value / resolution) * resolution if resolution > 1e-15 else value
        return min(max(value, 0.0), self._span) if self._span else value


class Scatter:
    """The error of a switching point, drawn anew after each actuation: Gaussian, cut off at three deviations."""

    def __init__(self, signal: BinarySignal, deviation: float) -> None:
        self._signal, self._deviation = signal, deviation
        self.most, self.error = 3 * deviation, 0.0
        if deviation:
            self._draw(not signal.inverted, 0.0)
            signal.on_edge.append(self._draw)

    def _draw(self, level: bool, _: float) -> None:
        if level != self._signal.inverted:
            self.error = min(max(self._signal.random.gauss(0, self._deviation), -self.most), self.most)
