"""The process image that a script or a Python function works on. It holds signals and nothing else."""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat, takewhile, zip_longest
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
        self._dropped: list[str] = []  # waits and moves that nobody has run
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
        return self._sequence("wait", repeat(None, ceil(seconds / self.cycle - 1e-6)))

    def wait_until(self, condition: str | Callable[[], object]) -> Iterator[None]:
        """For a signal of that name to be true, or a function's answer."""
        if not (isinstance(condition, str) or callable(condition)):
            raise InputError("wait_until takes a signal's name or a function, as in lambda: io['x.position'] > 100")
        holds = (lambda: self[condition]) if isinstance(condition, str) else condition
        return self._sequence("wait_until", (None for _ in takewhile(lambda _: not holds(), repeat(None))))

    def move(self, name: str, to: float, speed: float, acceleration: float) -> Iterator[None]:
        """Take an input from rest to rest."""
        if not (speed > 0 and acceleration > 0):
            raise InputError(f"a move of {name} needs a speed and an acceleration above 0")
        return self._sequence("move", self._follow(name, lambda at: trapezoid(at, to, speed, acceleration, self.cycle)))

    def ramp(self, name: str, to: float, seconds: float) -> Iterator[None]:
        cycles = max(ceil(seconds / self.cycle - 1e-6), 1)
        path = self._follow(name, lambda at: (to + (at - to) * left / cycles for left in reversed(range(cycles))))
        return self._sequence("ramp", path)

    def together(self, *sequences: Iterator[None]) -> Iterator[None]:
        """Run several side by side, until the last has ended."""
        return self._sequence("together", (None for _ in zip_longest(*sequences)))

    def _follow(self, name: str, path_from: Callable[[float], Iterable[float]]) -> Iterator[None]:
        for value in path_from(self[name]):
            self[name] = value
            yield

    def _sequence(self, name: str, steps: Iterator[None]) -> Iterator[None]:
        return _Sequence(steps, lambda: self._dropped.append(name))

    def check_none_dropped(self) -> None:
        if self._dropped:
            raise InputError(f"io.{self._dropped[0]}(...) does nothing without 'yield from' before it")


class _Sequence(Iterator[None]):
    """Tells if it is thrown away unused: a test whose move never began could pass all the same."""

    def __init__(self, steps: Iterator[None], dropped: Callable[[], None]) -> None:
        self._steps, self._dropped, self._begun = steps, dropped, False

    def __next__(self) -> None:
        self._begun = True
        next(self._steps)

    def __del__(self) -> None:
        if not self._begun:
            self._dropped()
