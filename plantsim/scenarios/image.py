"""The process image that a script or a Python function works on. It holds signals and nothing else."""

from collections.abc import Callable, Iterable, Iterator
from math import ceil

from cnc_bridge.emulator.motion import trapezoid
from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Value
from plantsim.devices.names import Names
from plantsim.simulation import Simulation


class Signals:
    """Read `io[name]`, and set an input with `io[name] = value`. What is set goes to the plant with the next cycle."""

    def __init__(self, simulation: Simulation, changes: dict[str, Value]) -> None:
        self._simulation, self._changes = simulation, changes
        self._names = Names(simulation.scene, simulation.rig.board)
        self.cycle = simulation.cycle

    @property
    def time(self) -> float:
        return self._simulation.time

    def __getitem__(self, name: str) -> Value:
        values, aliases = self._simulation.values, self._simulation.aliases
        if (signal := aliases.get(name, name)) not in values:
            raise InputError(unknown_name("signal", str(name), [*values, *aliases]))
        return self._changes.get(signal, values[signal])

    def __setitem__(self, name: str, value: Value) -> None:
        self._changes.update(self._names.check_inputs({name: value}))

    def wait(self, seconds: float) -> Iterator[None]:
        for _ in range(ceil(seconds / self.cycle - 1e-6)):
            yield

    def wait_until(self, condition: str | Callable[[], object]) -> Iterator[None]:
        """For a signal of that name to be true, or a function's answer."""
        while not (self[condition] if isinstance(condition, str) else condition()):
            yield

    def move(self, name: str, to: float, speed: float, acceleration: float) -> Iterator[None]:
        """Take an input from rest to rest."""
        if not (speed > 0 and acceleration > 0):
            raise InputError(f"a move of {name} needs a speed and an acceleration above 0")
        return self._follow(name, trapezoid(self[name], to, speed, acceleration, self.cycle))

    def ramp(self, name: str, to: float, seconds: float) -> Iterator[None]:
        start, cycles = self[name], max(ceil(seconds / self.cycle - 1e-6), 1)
        return self._follow(name, (to + (start - to) * left / cycles for left in reversed(range(cycles))))

    def _follow(self, name: str, path: Iterable[float]) -> Iterator[None]:
        for value in path:
            self[name] = value
            yield
