"""How long each point of a support stays under a part that is not a plain bar: a pallet, an L or a mitred plate.

Bullet says only that two links touch, and not with which of their shapes or how widely.
"""

from math import hypot, inf

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.terms import times
from plantsim.engines.bullet.cruise.touches import Touch
from plantsim.engines.bullet.member import Fixture, Member
from plantsim.geometry.distance import Placed, extent
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import cross, dot, minus

_NEAR = 2e-3  # m within which a point lies on a shape, and two shapes are level or join
_ASKEW = 0.02  # rad up to which an edge counts as running along the way

Corner = tuple[float, float]  # m to the side, and along the way


class Seams:
    def __init__(self, part: Assembly, way: Vector, gravity: Vector) -> None:
        """It goes along a unit vector."""
        self._way, self._held, self._known = way, part.held, dict[Touch, float]()
        self._soles: list[tuple[Corner, Corner, float]] = []  # the rear corners and the front of its lowest shapes
        down = minus(gravity, times(way, dot(gravity, way)))
        if not (weight := hypot(*down)):
            return
        down = times(down, 1 / weight)
        side = self._side = cross(down, way)
        shapes, rearwards = shapes_of(part, -1), minus(down, times(way, _ASKEW))
        depths = [_reach(shape, down) for shape in shapes]
        lowest = max(depths) - _NEAR
        for shape in (shape for shape, depth in zip(shapes, depths, strict=True) if depth > lowest):
            first, last = (shape.support(*minus(rearwards, times(side, sign))) for sign in (1, -1))
            corners = (dot(first, side), dot(first, way)), (dot(last, side), dot(last, way))
            self._soles.append((*corners, _reach(shape, way)))

    def lasts(self, touch: Touch) -> float:
        """The m until its first point is left. A part in jaws does not tip then, so for that it is the last."""
        if touch not in self._known:
            other = touch.other
            rim = isinstance(other, Assembly) and other.is_roller
            boxes = [] if rim else [(extent([shape]), shape) for shape in shapes_of(other, touch.other_link)]
            ways = []
            for at in (point.other_at for point in touch.corners):
                under = (s for (lo, hi), s in boxes if all(lo[k] - _NEAR < at[k] < hi[k] + _NEAR for k in range(3)))
                end = max((_reach(shape, self._way) for shape in under), default=dot(at, self._way))
                ways.append(end - self._start_behind(at))
            self._known[touch] = max(ways) if self._held else min(ways)
        return self._known[touch]

    def _start_behind(self, point: Vector) -> float:
        """Where the unbroken underside begins that runs up to a point. A convex shape holds its corners' line."""
        if not self._soles:
            return -inf
        aside, start, spans = dot(point, self._side), dot(point, self._way), []
        for (left, first), (right, last), front in self._soles:
            if left - _NEAR < aside < right + _NEAR:
                share = min(max((aside - left) / (right - left), 0.0), 1.0) if right > left else 0.0
                spans.append((front, first + share * (last - first)))
        for front, rear in sorted(spans, reverse=True):
            if front > start - _NEAR:
                start = min(start, rear)
        return start if spans else -inf


def shapes_of(member: Member, link: int) -> list[Placed]:
    """Those of the link's whole body, which may have further materials."""
    frames = [member.frame] if isinstance(member, Fixture) else member.body_of(link).frames
    return [shape for frame in frames if frame.contact for shape in frame.placed()]


def _reach(shape: Placed, way: Vector) -> float:
    return dot(shape.support(*way), way)
