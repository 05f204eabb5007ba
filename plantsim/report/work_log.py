"""When each unit of a plant is at work, in bounded memory."""

from plantsim.report.notes import Span
from plantsim.simulation import Simulation

MAX_SPANS = 1500  # of one unit


class Spans:
    """Where they are too many, near ones are joined. The seconds of work in each stay true."""

    def __init__(self) -> None:
        self.working = 0  # devices
        self._since = self._grain = 0.0
        self._spans: list[Span] = []

    def note(self, busy: bool, time: float) -> None:
        self.working += 1 if busy else -1
        if busy and self.working == 1:
            self._since = time
        elif not self.working:
            self._add((self._since, time, time - self._since))
            while len(self._spans) > MAX_SPANS:
                self._grain = max(2 * self._grain, 2 * (time - self._spans[0][0]) / MAX_SPANS)
                spans, self._spans = self._spans, []
                for span in spans:
                    self._add(span)

    def _add(self, span: Span) -> None:
        start, end, work = span
        if self._spans and ((last := self._spans[-1])[1] == start or end - last[0] <= self._grain):
            self._spans[-1] = (last[0], end, last[2] + work)
        else:
            self._spans.append(span)

    def until(self, now: float) -> tuple[Span, ...]:
        return (*self._spans, (self._since, now, now - self._since)) if self.working else tuple(self._spans)


class WorkLog:
    """Since the latest reset, as the result is."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._stations: dict[str, list[str]] = {}
        for station in simulation.scene.stations:
            for device in station.devices:
                self._stations.setdefault(device, []).append(station.name)
        self._begin()
        simulation.after_reset.append(self._begin)

    def _begin(self) -> None:
        use = self._simulation.rig.use
        self._origin = self._simulation.elapsed
        self._units: dict[str, Spans] = {}
        for device in use.at_work:
            self._note(device, True, 0.0)
        use.observers.append(self._note)

    def _note(self, device: str, busy: bool, time: float) -> None:
        for unit in self._stations.get(device, (device,)):
            if unit not in self._units:
                self._units[unit] = Spans()
            self._units[unit].note(busy, self._origin + time)

    def spans(self) -> dict[str, tuple[Span, ...]]:
        now = self._origin + self._simulation.time
        return {name: spans.until(now) for name, spans in self._units.items()}
