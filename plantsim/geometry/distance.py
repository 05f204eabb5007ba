"""How far apart convex shapes are: boxes round them first, then the Gilbert-Johnson-Keerthi iteration.

The arithmetic is on plain floats, which for vectors of three is several times faster than numpy.
"""

from collections.abc import Iterable, Sequence
from math import hypot, inf

from plantsim.geometry.convex import Convex
from plantsim.geometry.transform import Transform, Vector

RESOLUTION = 1e-7  # m; a smaller gap is reported as 0
_ROUGH = 0.01  # m; when the boxes round two shapes are further apart, their gap serves as the answer
_ITERATIONS = 64


class Placed:
    """A convex shape at a pose, with the axis-aligned box round it."""

    __slots__ = ("high", "low", "rows", "shape")

    def __init__(self, shape: Convex, owner_to_world: Transform) -> None:
        self.shape = shape
        self.rows: list[list[float]] = (owner_to_world @ shape.pose).tolist()
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = self.rows
        half_x, half_y, half_z = shape.half
        reach_x = abs(a) * half_x + abs(b) * half_y + abs(c) * half_z
        reach_y = abs(d) * half_x + abs(e) * half_y + abs(f) * half_z
        reach_z = abs(g) * half_x + abs(h) * half_y + abs(i) * half_z
        self.low = (x - reach_x, y - reach_y, z - reach_z)
        self.high = (x + reach_x, y + reach_y, z + reach_z)

    def support(self, u: float, v: float, w: float) -> Vector:
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = self.rows
        u, v, w = self.shape.support(a * u + d * v + g * w, b * u + e * v + h * w, c * u + f * v + i * w)
        return a * u + b * v + c * w + x, d * u + e * v + f * w + y, g * u + h * v + i * w + z


def place(shapes: Iterable[Convex], owner_to_world: Transform) -> list[Placed]:
    return [Placed(shape, owner_to_world) for shape in shapes]


def extent(shapes: Sequence[Placed]) -> tuple[Vector, Vector]:
    """The exact lowest and highest coordinates."""
    axes = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    low = [min(shape.support(-x, -y, -z)[k] for shape in shapes) for k, (x, y, z) in enumerate(axes)]
    high = [max(shape.support(x, y, z)[k] for shape in shapes) for k, (x, y, z) in enumerate(axes)]
    return (low[0], low[1], low[2]), (high[0], high[1], high[2])


def gap(first: Sequence[Placed], second: Sequence[Placed]) -> float:
    """A lower bound on the distance between two groups: 0 only if they touch, and within 10% below 10 mm."""
    least = inf
    for one in first:
        low, high = one.low, one.high
        for other in second:
            other_low, other_high = other.low, other.high
            rough = hypot(
                max(low[0] - other_high[0], other_low[0] - high[0], 0.0),
                max(low[1] - other_high[1], other_low[1] - high[1], 0.0),
                max(low[2] - other_high[2], other_low[2] - high[2], 0.0),
            )
            if rough < least:
                least = min(least, rough if rough > _ROUGH else max(rough, _gjk(one, other)))
                if least < RESOLUTION:
                    return 0.0
    return least


def _gjk(one: Placed, other: Placed) -> float:
    """Walk a simplex inside the set of all differences between the shapes' points towards the origin."""
    simplex: list[Vector] = []
    x, y, z = (one.rows[k][3] - other.rows[k][3] for k in range(3))
    bound = 0.0
    for _ in range(_ITERATIONS):
        length = hypot(x, y, z)
        if length < RESOLUTION:
            return 0.0
        corner = _minus(one.support(-x, -y, -z), other.support(x, y, z))
        bound = max(bound, (corner[0] * x + corner[1] * y + corner[2] * z) / length)
        if bound > 0.9 * length or corner in simplex:
            break
        (x, y, z), simplex = _nearest([corner, *simplex])
    return bound


def _nearest(simplex: list[Vector]) -> tuple[Vector, list[Vector]]:
    """The simplex's point nearest the origin, and the corners needed for it. The first corner is always one."""
    a = simplex[0]
    if len(simplex) == 1:
        return a, simplex
    ab = _minus(simplex[1], a)
    if len(simplex) == 2:
        share = -_dot(a, ab) / (_dot(ab, ab) or 1.0)
        if share <= 0:
            return a, [a]
        if share >= 1:
            return simplex[1], [simplex[1]]
        return (a[0] + share * ab[0], a[1] + share * ab[1], a[2] + share * ab[2]), simplex
    b, c = simplex[1:3]
    normal = _cross(ab, _minus(c, a))
    if len(simplex) == 3:
        area = _dot(normal, normal)
        if area > 0 and all(_dot(normal, _cross(p, q)) >= 0 for p, q in ((a, b), (b, c), (c, a))):
            share = _dot(a, normal) / area
            return (normal[0] * share, normal[1] * share, normal[2] * share), simplex
        sides = [[a, b], [a, c]]
    else:
        d = simplex[3]
        volumes = (_triple(a, b, c), _triple(a, c, d), _triple(a, d, b), _triple(b, d, c))
        if min(volumes) > 0 or max(volumes) < 0:
            return (0.0, 0.0, 0.0), simplex
        sides = [[a, b, c], [a, c, d], [a, d, b]]
    return min(map(_nearest, sides), key=lambda found: _dot(found[0], found[0]))


def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _triple(a: Vector, b: Vector, c: Vector) -> float:
    return _dot(a, _cross(_minus(b, a), _minus(c, a)))
