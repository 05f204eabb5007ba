"""Where a part or its support is broken along a way, as a pallet's boards and a row of skids are.

Bullet says only that two links touch, and not with which of their shapes.
"""

from math import hypot, inf

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.terms import times
from plantsim.engines.bullet.cruise.touches import Touch
from plantsim.engines.bullet.member import Fixture, Member
from plantsim.geometry.distance import Placed, extent
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import dot, minus

_NEAR = 1e-3  # m within which a point lies on a shape, and two shapes are level or join


class Seams:
    def __init__(self, part: Assembly, way: Vector, gravity: Vector) -> None:
        """It goes along a unit vector."""
        self._way, self._known = way, dict[Touch, float]()
        shapes, down = shapes_of(part, -1), minus(gravity, times(way, dot(gravity, way)))
        if len(shapes) > 1 and any(down):
            down = times(down, 1 / hypot(*down))
            depths = [_reach(shape, down) for shape in shapes]
            lowest = max(depths) - _NEAR
            shapes = [shape for shape, depth in zip(shapes, depths, strict=True) if depth > lowest]
        self._starts: list[float] = []  # of each unbroken length of its underside, from the rear
        reached = -inf
        for start, end in sorted((-_reach(shape, times(way, -1)), _reach(shape, way)) for shape in shapes):
            if start > reached + _NEAR:
                self._starts.append(start)
            reached = max(reached, end)

    def lasts(self, touch: Touch) -> float:
        """The m until one of the lengths that touch leaves its shape. With only one of each, that is not looked for."""
        if touch not in self._known:
            self._known[touch] = self._measure(touch)
        return self._known[touch]

    def _measure(self, touch: Touch) -> float:
        other, way = touch.other, self._way
        rim = isinstance(other, Assembly) and other.is_roller
        shapes = [] if rim else shapes_of(other, touch.other_link)
        if len(shapes) < 2 and len(self._starts) < 2:
            return inf
        boxes, far = [(extent([shape]), shape) for shape in shapes], inf
        for point in touch.points:
            at, along = point.other_at, dot(point.other_at, way)
            under = (s for (low, high), s in boxes if all(low[k] - _NEAR < at[k] < high[k] + _NEAR for k in range(3)))
            end = max((_reach(shape, way) for shape in under), default=along)
            far = min(far, end - max((each for each in self._starts if each < along + _NEAR), default=-inf))
        return far


def shapes_of(member: Member, link: int) -> list[Placed]:
    """Those of the link's whole body, which may have further materials."""
    frames = [member.frame] if isinstance(member, Fixture) else member.body_of(link).frames
    return [shape for frame in frames if frame.contact for shape in frame.placed()]


def _reach(shape: Placed, way: Vector) -> float:
    return dot(shape.support(*way), way)
