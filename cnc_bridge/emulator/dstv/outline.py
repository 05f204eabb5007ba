"""The plane geometry of a contour, in the numbers x and q of its face."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cnc_bridge.emulator.dstv.part import Bevel, Contour

# Real outlines miss their header's sizes by up to 0.14, from rounding and from the rounded corners of a section.
TOLERANCE = 0.3
# Catalogues round a section's size: 152 for 152.4.
SIDE_TOLERANCE = 0.6

_LEAST_WIDTH = 0.5  # a contour that is thinner than this on average outlines nothing

Place = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Edge:
    start: Place
    end: Place
    radius: float
    bevels: tuple[Bevel, ...]
    line: int

    @property
    def chord(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def rise(self) -> float:
        return self.end[1] - self.start[1]

    @property
    def angle(self) -> float:
        """From square, anticlockwise, like a cut in the header."""
        return -math.degrees(math.atan((self.end[0] - self.start[0]) / self.rise)) if self.rise else 90.0

    @property
    def straight(self) -> bool:
        radius, sweep = self._arc()
        return radius * (1 - math.cos(sweep / 2)) <= TOLERANCE

    def reach(self, dx: float, dq: float) -> float:
        """The largest value of dx * x + dq * q along the edge."""
        (x0, q0), (x1, q1) = self.start, self.end
        reach = max(dx * x0 + dq * q0, dx * x1 + dq * q1)
        radius, sweep = self._arc()
        if not sweep:
            return reach
        # An anticlockwise arc bulges to the right of its chord.
        side = math.copysign(1 / self.chord, self.radius)
        towards_bulge = side * (dx * (q1 - q0) - dq * (x1 - x0))
        size = math.hypot(dx, dq)
        if towards_bulge <= size * math.cos(sweep / 2):
            return reach
        middle = (dx * (x0 + x1) + dq * (q0 + q1)) / 2
        return middle + radius * (size - towards_bulge * math.cos(sweep / 2))

    def swept_area(self) -> float:
        """This edge's share of the contour's area, which is positive for an anticlockwise contour."""
        (x0, q0), (x1, q1) = self.start, self.end
        radius, sweep = self._arc()
        return (x0 * q1 - x1 * q0 + math.copysign(radius**2 * (sweep - math.sin(sweep)), self.radius)) / 2

    def _arc(self) -> tuple[float, float]:
        """Radius and sweep in radians. A half circle's radius may be rounded to less than half its chord."""
        if not self.radius:
            return 0.0, 0.0
        radius = max(abs(self.radius), self.chord / 2)
        return radius, 2 * math.asin(self.chord / 2 / radius)


def edges_of(contour: Contour) -> list[Edge]:
    """The edges in anticlockwise order, whichever way the file runs."""
    points = contour.points
    edges = [
        Edge((a.x, a.y), (b.x, b.y), a.radius, a.bevels, a.line)
        for a, b in zip(points, points[1:] + points[:1], strict=True)
    ]
    if sum(edge.swept_area() for edge in edges) >= 0:
        return edges
    return [Edge(edge.end, edge.start, -edge.radius, edge.bevels, edge.line) for edge in reversed(edges)]


def flaw_of(contour: Contour) -> str | None:
    """Why a contour cannot be taken at its word, if so."""
    if not contour.closed:
        return "is not closed"
    edges = edges_of(contour)
    if any(edge.radius and abs(edge.radius) < edge.chord / 2 - TOLERANCE for edge in edges):
        return "has an arc whose radius is too small for its ends"
    if 2 * sum(edge.swept_area() for edge in edges) < _LEAST_WIDTH * sum(edge.chord for edge in edges):
        return "encloses next to no area"
    return None


def x_range(edges: Sequence[Edge]) -> tuple[float, float]:
    return -max(edge.reach(-1, 0) for edge in edges), max(edge.reach(1, 0) for edge in edges)


def q_range(edges: Sequence[Edge]) -> tuple[float, float]:
    return -max(edge.reach(0, -1) for edge in edges), max(edge.reach(0, 1) for edge in edges)
