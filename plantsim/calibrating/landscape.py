"""Every point that has been tried, and how well each fits."""

from collections.abc import Callable, Generator, Iterable, Sequence
from math import inf
from typing import TypeVar

import numpy as np

from plantsim.calibrating.channels import Channel, Values, mean_square
from plantsim.calibrating.parameters import OFFSET, Parameter, Point
from plantsim.calibrating.trial import Course
from plantsim.traces.trace import Array

THREE_SIGMA = 9.0  # in the cost, which is a chi square
_MANY = 200  # rows, that a keen weight takes each channel to have

Found = TypeVar("Found")
Steps = Generator[list[Point], None, Found]  # a search, which yields the points that it needs before it can go on
Settings = tuple[tuple[str, float], ...]
Run = Callable[[list[Settings]], list[Course | None]]


class Landscape:
    def __init__(self, parameters: Sequence[Parameter], channels: Sequence[Channel], offset: float, run: Run) -> None:
        self.parameters, self.channels, self.size = parameters, channels, len(parameters)
        self.threshold = THREE_SIGMA  # a point that costs more than this above the best is ruled out
        self.given_offset, self._run = offset, run
        self._courses: dict[Settings, Course | None] = {}
        self._squares: dict[Point, Array | None] = {}  # the mean squared residual of each channel
        self._weights = np.ones(len(channels))
        self._lengths = np.ones(len(channels), dtype=int)

    @property
    def points(self) -> list[Point]:
        return [point for point, squares in self._squares.items() if squares is not None]

    @property
    def best(self) -> Point:
        return min(self.points, key=self.cost)

    @property
    def limit(self) -> float:
        return self.cost(self.best) + self.threshold

    @property
    def accepted(self) -> list[Point]:
        limit = self.limit
        return [point for point in self.points if self.cost(point) <= limit]

    def follow(self, search: Steps[Found]) -> Found:
        try:
            while True:
                self._visit(next(search))
        except StopIteration as end:
            found: Found = end.value
            return found

    def _visit(self, points: list[Point]) -> None:
        """Points that differ only in the offset share a run."""
        new = [each for each in dict.fromkeys(map(self._settings, points)) if each not in self._courses]
        self._courses.update(zip(new, self._run(new), strict=True))
        for point in (each for each in points if each not in self._squares):
            self._squares[point] = None
            if self._courses[self._settings(point)]:
                residuals = self._residuals(point)
                self._squares[point] = np.array([mean_square(residual) for residual in residuals])
                self._lengths = np.array([len(residual) for residual in residuals])

    def drop_outliers(self, point: Point) -> bool:
        """True if there were any. Every point is then judged anew, from the run that it has had."""
        pairs = zip(self.channels, self.course(point).values, strict=True)
        dropped = [each.drop_outliers(values, self.offset(point)) for each, values in pairs if isinstance(each, Values)]
        if any(dropped):
            points, self._squares = list(self._squares), {}
            self._visit(points)
        return any(dropped)

    def _settings(self, point: Point) -> Settings:
        pairs = zip(self.parameters, point, strict=True)
        return tuple((each.name, each.value(share)) for each, share in pairs if each.name != OFFSET)

    def offset(self, point: Point) -> float:
        last = self.parameters[-1]
        return last.value(point[-1]) if last.name == OFFSET else self.given_offset

    def course(self, point: Point) -> Course:
        course = self._courses[self._settings(point)]
        assert course
        return course

    def _residuals(self, point: Point, later: float = 0.0) -> list[Array]:
        pairs = zip(self.channels, self.course(point).values, strict=True)
        return [channel.residual(values, self.offset(point) + later) for channel, values in pairs]

    def cost(self, point: Point) -> float:
        """Infinite where the run has failed."""
        squares = self._squares[point]
        return inf if squares is None else float(squares @ self._weights)

    def residual(self, point: Point, later: float = 0.0) -> Array:
        """Weighted, so that the sum of its squares is the cost."""
        scales: Array = np.repeat(np.sqrt(self._weights / self._lengths), self._lengths)
        return np.concatenate(self._residuals(point, later)) * scales

    def by_channel(self, rows: Array) -> list[Array]:
        return np.split(rows, np.cumsum(self._lengths)[:-1])

    def likeliest(self) -> Point:
        """The best point while the channels have no weights yet: no unit makes one count for more."""
        floors = np.array([channel.floor for channel in self.channels]) ** 2
        logs = {point: float(np.log(each + floors).sum()) for point, each in self._squares.items() if each is not None}
        return min(logs, key=logs.__getitem__)

    def weigh_keenly(self, point: Point) -> bool:
        """As if all that is left at this point were noise in many rows. True if that changes a weight by much."""
        before, self._weights = self._weights, 1 / self._keen_variances(point)
        return bool(np.abs(np.log2(self._weights / before)).max() > 1)

    def _keen_variances(self, point: Point) -> Array:
        squares = np.array([mean_square(residual) for residual in self._residuals(point)])
        variances: Array = squares / _MANY + np.array([channel.floor for channel in self.channels]) ** 2
        return variances

    def patterned(self, point: Point) -> bool:
        pairs = zip(self.channels, self.course(point).values, strict=True)
        variances = [channel.variance(values, self.offset(point), None) for channel, values in pairs]
        return bool(np.any(variances > 4 * self._keen_variances(point)))

    def weigh(self, point: Point, slopes: Array | None = None) -> None:
        """Take each channel's noise from what is left at this point."""
        parts = [None] * len(self.channels) if slopes is None else self.by_channel(slopes)
        each = zip(self.channels, self.course(point).values, parts, strict=True)
        self._weights = 1 / np.array(
            [channel.variance(values, self.offset(point), part) for channel, values, part in each]
        )


def together(searches: Iterable[Steps[Found]]) -> Steps[list[Found]]:
    """Side by side, so that their runs share the workers. The outcome does not depend on how many those are."""
    going = dict(enumerate(searches))
    found: dict[int, Found] = {}
    while going:
        wanted = []
        for index, search in list(going.items()):
            try:
                wanted += next(search)
            except StopIteration as end:
                found[index] = end.value
                del going[index]
        yield wanted
    return [found[index] for index in sorted(found)]
