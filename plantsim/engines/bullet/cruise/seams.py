"""How long each point of a support or a pin stays on a part that is not a plain bar: a pallet, an L or a notched plate.

Bullet says only that two links touch, and not with which of their shapes or how widely.
"""

from math import dist, hypot, inf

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


class _Face:
    """The shapes of a part that reach to one level along a unit vector, which is square to its way."""

    def __init__(self, shapes: list[Placed], way: Vector, outwards: Vector, level: float) -> None:
        self._way, self._side = way, cross(outwards, way)
        self._strips: list[tuple[Corner, Corner, float]] = []  # the rear corners and the front of each
        side, rearwards = self._side, minus(outwards, times(way, _ASKEW))
        for shape in (shape for shape in shapes if abs(reach_of(shape, outwards) - level) < _NEAR):
            first, last = (shape.support(*minus(rearwards, times(side, sign))) for sign in (1, -1))
            corners = (dot(first, side), dot(first, way)), (dot(last, side), dot(last, way))
            self._strips.append((*corners, reach_of(shape, way)))

    def start_behind(self, point: Vector) -> float:
        """Where the unbroken surface begins that runs up to a point. A convex shape holds its corners' line."""
        aside, start, spans = dot(point, self._side), dot(point, self._way), []
        for (left, first), (right, last), front in self._strips:
            if left - _NEAR < aside < right + _NEAR:
                share = min(max((aside - left) / (right - left), 0.0), 1.0) if right > left else 0.0
                spans.append((front, first + share * (last - first)))
        for front, rear in sorted(spans, reverse=True):
            if front > start - _NEAR:
                start = min(start, rear)
        return start if spans else -inf


class Seams:
    def __init__(self, part: Assembly, way: Vector, gravity: Vector) -> None:
        """It goes along a unit vector."""
        self._way, self._held, self._known = way, part.held, dict[Touch, float]()
        self._shapes, self._down = shapes_of(part, -1), _square_to(way, gravity)
        self._faces: dict[tuple[Vector, int], _Face] = {}

    def lasts(self, touch: Touch) -> float:
        """The m until its first point is left. A part in jaws does not tip then, so for that it is the last."""
        if touch not in self._known:
            other = touch.other
            rim = isinstance(other, Assembly) and other.is_roller
            boxes = [] if rim else [(extent([shape]), shape) for shape in shapes_of(other, touch.other_link)]
            face, ways = self._face_at(touch), []
            for at in (point.other_at for point in touch.corners):
                under = (s for (lo, hi), s in boxes if all(lo[k] - _NEAR < at[k] < hi[k] + _NEAR for k in range(3)))
                end = max((reach_of(shape, self._way) for shape in under), default=dot(at, self._way))
                ways.append(end - face.start_behind(at))
            self._known[touch] = max(ways) if self._held else min(ways)
        return self._known[touch]

    def _face_at(self, touch: Touch) -> _Face:
        outwards = _square_to(self._way, times(touch.normal, -1))
        if dist(outwards, self._down) < _ASKEW:  # which is truer than Bullet's normal on a roller
            outwards = self._down
        level = dot(touch.at, outwards)
        if (key := (outwards, round(2 * level / _NEAR))) not in self._faces:
            self._faces[key] = _Face(self._shapes, self._way, outwards, level)
        return self._faces[key]


def _square_to(way: Vector, other: Vector) -> Vector:
    """As a unit vector, or zero."""
    rest = minus(other, times(way, dot(other, way)))
    return times(rest, 1 / (hypot(*rest) or 1.0))


def shapes_of(member: Member, link: int) -> list[Placed]:
    """Those of the link's whole body, which may have further materials."""
    frames = [member.frame] if isinstance(member, Fixture) else member.body_of(link).frames
    return [shape for frame in frames if frame.contact for shape in frame.placed()]


def reach_of(shape: Placed, way: Vector) -> float:
    return dot(shape.support(*way), way)
