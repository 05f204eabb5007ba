"""How far apart convex shapes are: boxes round them first, then the Gilbert-Johnson-Keerthi iteration.

The arithmetic is on plain floats, which for vectors of three is several times faster than numpy.
"""

from collections.abc import Callable, Iterable, Sequence
from math import hypot, inf

from plantsim.geometry.convex import Box, Capsule, Convex, Cylinder
from plantsim.geometry.transform import Transform, Vector
from plantsim.geometry.vectors import cross, dot, minus

RESOLUTION = 1e-7  # m; a smaller gap is reported as 0
_ROUGH = 0.01  # m; when the boxes round two shapes are further apart, their gap serves as the answer
_ITERATIONS = 64
_SQUARE = 1e-13  # rad; a shape that is turned by less out of the axes lies along them


class Placed:
    """A convex shape at a pose, with the axis-aligned box round it."""

    __slots__ = ("high", "low", "rows", "shape")

    def __init__(self, shape: Convex, owner_to_world: Transform) -> None:
        self.shape = shape
        self.rows: list[list[float]] = owner_to_world.dot(shape.pose).tolist()  # `@` takes twice as long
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
    low, high = [inf] * 3, [-inf] * 3
    for placed in shapes:
        support = placed.shape.support
        for k, (a, b, c, shift) in enumerate(placed.rows[:3]):
            (u, v, w), (x, y, z) = support(-a, -b, -c), support(a, b, c)
            low[k], high[k] = min(low[k], a * u + b * v + c * w + shift), max(high[k], a * x + b * y + c * z + shift)
    return (low[0], low[1], low[2]), (high[0], high[1], high[2])


def close_gap(one: Placed, other: Placed, rough: float) -> float:
    """Machines are mostly built square, and then the gap has a closed form."""
    if type(one) is not Placed or type(other) is not Placed:  # such as one that is swept, and more than its shape
        return max(rough, _gjk(one, other))
    fills, other_fills = _fills_its_box(one), _fills_its_box(other)
    if fills and other_fills:
        return rough
    if fills or other_fills:
        box, round_one = (one, other) if fills else (other, one)
        if isinstance(round_one.shape, Cylinder) and (axis := _axis_along(round_one, 2)) is not None:
            low, high, rows = box.low, box.high, round_one.rows
            off = [max(low[k] - rows[k][3], rows[k][3] - high[k], 0.0) for k in range(3)]
            along = off.pop(axis) - round_one.shape.half[2]
            return max(rough, hypot(max(along, 0.0), max(hypot(*off) - round_one.shape.radius, 0.0)))
    return max(rough, _gjk(one, other))


def gap(
    first: Sequence[Placed], second: Sequence[Placed], close: Callable[[Placed, Placed, float], float] = close_gap
) -> float:
    """A lower bound on the distance between two groups: 0 only if they touch, and within 10% below 10 mm.

    `close` is asked for a pair whose boxes are near, with the gap between those.
    """
    least = inf
    for one in first:
        (x0, y0, z0), (x1, y1, z1) = one.low, one.high
        for other in second:
            (u0, v0, w0), (u1, v1, w1) = other.low, other.high
            rough = hypot(
                x0 - u1 if x0 > u1 else u0 - x1 if u0 > x1 else 0.0,
                y0 - v1 if y0 > v1 else v0 - y1 if v0 > y1 else 0.0,
                z0 - w1 if z0 > w1 else w0 - z1 if w0 > z1 else 0.0,
            )
            if rough < least:
                least = rough if rough > _ROUGH else min(least, close(one, other, rough))
                if least < RESOLUTION:
                    return 0.0
    return least


def _fills_its_box(placed: Placed) -> bool:
    """Whether it is a box or a line that lies along the axes."""
    shape = placed.shape
    if isinstance(shape, Box):
        return _axis_along(placed, 0) is not None and _axis_along(placed, 1) is not None
    return isinstance(shape, Capsule) and not shape.radius and _axis_along(placed, 2) is not None


def _axis_along(placed: Placed, own_axis: int) -> int | None:
    rows = placed.rows
    x, y, z = abs(rows[0][own_axis]), abs(rows[1][own_axis]), abs(rows[2][own_axis])
    return 0 if y + z < _SQUARE else 1 if x + z < _SQUARE else 2 if x + y < _SQUARE else None


def _gjk(one: Placed, other: Placed) -> float:
    """Walk a simplex inside the set of all differences between the shapes' points towards the origin."""
    simplex: list[Vector] = []
    x, y, z = one.rows[0][3] - other.rows[0][3], one.rows[1][3] - other.rows[1][3], one.rows[2][3] - other.rows[2][3]
    bound = 0.0
    for _ in range(_ITERATIONS):
        length = hypot(x, y, z)
        if length < RESOLUTION:
            return 0.0
        corner = minus(one.support(-x, -y, -z), other.support(x, y, z))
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
    ab = minus(simplex[1], a)
    if len(simplex) == 2:
        share = -dot(a, ab) / (dot(ab, ab) or 1.0)
        if share <= 0:
            return a, [a]
        if share >= 1:
            return simplex[1], [simplex[1]]
        return (a[0] + share * ab[0], a[1] + share * ab[1], a[2] + share * ab[2]), simplex
    b, c = simplex[1], simplex[2]
    if len(simplex) == 3:
        normal = cross(ab, minus(c, a))
        area = dot(normal, normal)
        if area > 0 and _turn(normal, a, b) >= 0 and _turn(normal, b, c) >= 0 and _turn(normal, c, a) >= 0:
            share = dot(a, normal) / area
            return (normal[0] * share, normal[1] * share, normal[2] * share), simplex
        sides = [[a, b], [a, c]]
    else:
        d = simplex[3]
        volumes = (_triple(a, b, c), _triple(a, c, d), _triple(a, d, b), _triple(b, d, c))
        if min(volumes) > 0 or max(volumes) < 0:
            return (0.0, 0.0, 0.0), simplex
        sides = [[a, b, c], [a, c, d], [a, d, b]]
    return min(map(_nearest, sides), key=lambda found: dot(found[0], found[0]))


def _turn(axis: Vector, a: Vector, b: Vector) -> float:
    """axis . (a x b)"""
    (u, v, w), (x, y, z) = a, b
    return axis[0] * (v * z - w * y) + axis[1] * (w * x - u * z) + axis[2] * (u * y - v * x)


def _triple(a: Vector, b: Vector, c: Vector) -> float:
    x, y, z = a
    return _turn(a, (b[0] - x, b[1] - y, b[2] - z), (c[0] - x, c[1] - y, c[2] - z))
