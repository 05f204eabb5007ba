"""Lets an overlap fade in the steps that are skipped, as it would in solved ones.

The solver parts two rigid bodies by a fixed share of their overlap in each step. So a part's velocity against its
carrier fades by that share too, and its way is the sum of a geometric series.
"""

from collections.abc import Iterable, Mapping
from math import hypot

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.riders import Rider
from plantsim.engines.bullet.cruise.terms import times
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import SLOW_RECOVERY
from plantsim.engines.bullet.points import Point
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import cross, dot, minus

_ROUNDING = 3e-6  # m by which a loaded contact may be opened, or any other closed
_EXPLAINED = 0.5  # the share of an overlap that the way must take out, for that to be its cause
_KEPT = 1 - SLOW_RECOVERY  # in each step
_STILL = (0.0, 0.0, 0.0)


class Fading:
    """A part's motion against its carrier: a shift, and a small turn about its centre."""

    def __init__(self, client: int, step: float, rider: Rider) -> None:
        self._client, self.rider = client, rider
        self._seconds = step * _KEPT / SLOW_RECOVERY  # in which its first velocity would cover the whole way
        self._velocity = minus(rider.measured, rider.first)
        self._spin = bullet.getBaseVelocity(rider.part.id, client)[1]
        self._left = 1.0  # the share of the way, and of the velocity

    @property
    def furthest(self) -> float:
        """The m that any of its points goes in all."""
        return self.rider.off * self._seconds

    def way_at(self, point: Vector) -> Vector:
        (x, y, z), (u, v, w) = self._velocity, cross(self._spin, minus(point, self.rider.start))
        return times((x + u, y + v, z + w), self._seconds)

    def follow(self, steps: int) -> None:
        """Put the part where it is so many steps after the solved one."""
        part, left = self.rider.part, _KEPT**steps
        seconds, self._left = self._seconds * (self._left - left), left
        (place, (x, y, z, w)), (a, b, c) = part.base, times(self._spin, seconds / 2)
        turned = (x + a * w + b * z - c * y, y + b * w + c * x - a * z, z + c * w + a * y - b * x)
        turn = (*turned, w - a * x - b * y - c * z)
        size, travel = hypot(*turn), part.root.travel
        place = tuple(each + speed * seconds for each, speed in zip(place, self._velocity, strict=True))
        part.put_back((place, tuple(each / size for each in turn)))
        part.travel += part.root.travel - travel

    def finish(self) -> None:
        velocity = minus(self.rider.measured, times(self._velocity, 1 - self._left))
        bullet.resetBaseVelocity(self.rider.part.id, velocity, times(self._spin, self._left), self._client)


def find_fading(
    client: int, step: float, riders: Iterable[Rider], points: Mapping[Assembly, list[Point]]
) -> list[Fading]:
    """Of the parts that move as if they came out of an overlap; or none, unless the contact points bear that out."""
    found = {rider.part.id: Fading(client, step, rider) for rider in riders if rider.fades_slowly}
    caused = False
    for own in found.values():
        for point in points[own.rider.part]:
            other = found.get(point.other_body)
            opening = dot(minus(own.way_at(point.at), other.way_at(point.at) if other else _STILL), point.normal)
            if opening < -max(point.distance, 0.0) - _ROUNDING:
                return []
            if point.pressure > 0:
                if opening > max(-point.distance, 0.0) + _ROUNDING:
                    return []
                caused |= opening > max(-_EXPLAINED * point.distance, _ROUNDING)
    return list(found.values()) if caused else []
