"""Sequences that run one cycle at a time.

A sequence is a generator. It reads and sets signals, and yields when it is done with the present cycle.
"""

from collections.abc import Callable, Generator, Mapping

from cnc_bridge.plant import Value

Sequence = Generator[None, None, None]


class SequenceError(Exception):
    """The controller's own alarm."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Io:
    """The process image: the plant's latest outputs, and what is to be sent in the next cycle."""

    def __init__(self, cycle: float) -> None:
        self.cycle = cycle
        self.cycles = 0
        self.time = 0.0  # the plant's, at which `values` held
        self.stale_cycles = 0  # those in which the plant's time stood
        self.link_fault = ""  # what has been wrong with the link, from the first time on
        self.values: Mapping[str, Value] = {}
        self.changes: dict[str, Value] = {}
        self.sent: dict[str, Value] = {}  # the latest order to each input
        self.lately_sent: dict[str, Value] = {}  # those since the supervisor's last scan

    @property
    def clock(self) -> float:
        """Seconds that both the controller and the plant have run, so that a stall of either is no alarm."""
        return (self.cycles - self.stale_cycles) * self.cycle

    def note_sent(self, changes: Mapping[str, Value]) -> None:
        self.sent.update(changes)
        self.lately_sent.update(changes)

    def __getitem__(self, name: str) -> Value:
        return self.values[name]

    def __setitem__(self, name: str, value: Value) -> None:
        self.changes[name] = value

    def wait(self, condition: Callable[[], object], seconds: float, what: str, cause: str = "") -> Sequence:
        """Lets a cycle pass first, so that what has just been set has had its effect. `cause` is the likely one."""
        deadline = self.clock + seconds + 10.5 * self.cycle
        yield
        while not condition():
            if self.clock > deadline:
                raise SequenceError("timeout", f"waited {seconds:.3g} s in vain for {what}{cause and ': '}{cause}")
            yield

    def wait_for(self, name: str, seconds: float, what: str, cause: str) -> Sequence:
        return self.wait(lambda: self.values[name], seconds, f"{what} ({name})", cause)


def together(*sequences: Sequence) -> Sequence:
    """Run several side by side, until the last has ended."""
    running = list(sequences)
    while len(running) > 1:
        if not (running := [sequence for sequence in running if next(sequence, True) is None]):
            return
        yield
    for last in running:
        yield from last


class Task:
    """A sequence that goes on beside the main one. Whoever owns it calls `step` once a cycle."""

    def __init__(self) -> None:
        self._sequence: Sequence | None = None

    def start(self, sequence: Sequence) -> None:
        assert self._sequence is None
        self._sequence = sequence

    def step(self) -> None:
        if self._sequence and next(self._sequence, True):
            self._sequence = None

    def finish(self) -> Sequence:
        """Wait for its end. That needs no time limit, as each of its own waits has one."""
        while self._sequence:
            yield
