"""How far a part can go while it lies on the same supports, and well within them."""

from collections.abc import Sequence
from math import hypot, inf
from typing import Self

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.seams import Seams
from plantsim.engines.bullet.cruise.terms import times
from plantsim.engines.bullet.cruise.touches import Touch
from plantsim.engines.bullet.library import bullet
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import cross, dot

_TOUCHING = 3e-5  # m
_SAME_DEPTH = 5e-6  # m by which it may come to lie deeper in a support, or higher
_UPWARDS = 0.9  # the cosine of the slope up to which a face counts as a support
_WITHIN = 1e-3  # m by which its weight must stay inside its supports
_RESOLUTION = 0.002  # m


def borne_for(part: Assembly, touches: Sequence[Touch], way: Vector, gravity: Vector, acceleration: float) -> float:
    """The m that it can go along a unit vector without tipping, at up to that acceleration either way; or 0.

    It needs supports on its left and on its right, both before and behind the line of its weight and inertia.
    """
    if not (weight := hypot(*gravity)):
        return 0.0
    up = times(gravity, -1 / weight)
    left = cross(up, way)
    if (level := hypot(*left)) < _UPWARDS:  # it goes up or down, and any level way will do
        left = cross(up, (1.0, 0.0, 0.0) if abs(up[0]) < _UPWARDS else (0.0, 1.0, 0.0))
        level = hypot(*left)
    left = times(left, 1 / level)
    forwards, centre = cross(left, up), part.base[0]
    ahead, behind = [-inf, -inf], [-inf, -inf]
    for touch in touches:
        if dot(touch.normal, up) > _UPWARDS:
            for point in touch.corners:
                x, y, z = point.at
                arm = (x - centre[0], y - centre[1], z - centre[2])
                if point.distance < _TOUCHING and abs(aside := dot(arm, left)) > _WITHIN:
                    side, along, lean = aside > 0, dot(arm, forwards), abs(dot(arm, up)) * acceleration / weight
                    ahead[side], behind[side] = max(ahead[side], along - lean), max(behind[side], -along - lean)
    return max(min(ahead) - _WITHIN, 0.0) if min(behind) > _WITHIN else 0.0


def leans_by(part: Assembly, touches: Sequence[Touch], way: Vector, gravity: Vector) -> float:
    """The m by which its load lies ahead of its centre along a unit vector, as when it is pushed high up; or 0."""
    least = _UPWARDS * hypot(*gravity)
    points = [point for touch in touches if -dot(touch.normal, gravity) > least for point in touch.points]
    moment = sum((dot(point.at, way) - dot(part.base[0], way)) * point.pressure for point in points)
    return moment / sum(point.pressure for point in points) if moment > 0 else 0.0


class Probe:
    """Puts a part further along a unit vector, to see whether it touches bodies that stand as it does now.

    Convex shapes that touch at both ends of a straight way do so all along it. For the rest, `Seams` says
    how long the same points touch. It is put back before any step.
    """

    def __init__(self, client: int, part: Assembly, way: Vector, gravity: Vector) -> None:
        self._client, self._part, self._way = client, part, way
        self._seams, self._far = Seams(part, way, gravity), 0.0

    def __enter__(self) -> Self:
        self._motion = bullet.getBaseVelocity(self._part.id, self._client)
        return self

    def __exit__(self, *_: object) -> None:
        self._put(0.0)
        bullet.resetBaseVelocity(self._part.id, *self._motion, self._client)

    def kept(self, touches: Sequence[Touch], far: float) -> list[Touch]:
        self._put(far)
        return [touch for touch in touches if self._keeps(touch)]

    def keeps_all(self, touches: Sequence[Touch], most: float) -> float:
        """For so many m, up to `most`."""
        self._put(most)
        for touch in sorted(touches, key=lambda touch: dot(touch.at, self._way)):  # the last is left first
            if most and not self._keeps(touch):
                kept, lost = 0.0, most
                while lost - kept > _RESOLUTION:
                    self._put(middle := (kept + lost) / 2)
                    kept, lost = (middle, lost) if self._keeps(touch) else (kept, middle)
                self._put(most := kept)
        return most

    def _put(self, far: float) -> None:
        self._far = far
        ((x, y, z), turn), (u, v, w) = self._part.base, times(self._way, far)
        bullet.resetBasePositionAndOrientation(self._part.id, (x + u, y + v, z + w), turn, self._client)

    def _keeps(self, touch: Touch) -> bool:
        if self._far > self._seams.lasts(touch):
            return False
        link = touch.points[0].link
        found = bullet.getClosestPoints(
            self._part.id, touch.other.id, _TOUCHING, link, touch.other_link, physicsClientId=self._client
        )
        depth = min(point.distance for point in touch.points)
        return bool(found) and abs(min(point[8] for point in found) - depth) < _SAME_DEPTH
