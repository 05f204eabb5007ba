"""Bullet's contact points, and the motion of the links that they join."""

from typing import NamedTuple

import numpy as np

from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import Member
from plantsim.geometry.transform import Array, Vector

LinkId = tuple[int, int]  # Bullet's body and link


class Point(NamedTuple):
    flags: int
    body: int
    other_body: int
    link: int
    other_link: int
    at: Vector
    other_at: Vector
    normal: Vector  # from the other body towards this one
    distance: float
    pressure: float  # N
    first_friction: float
    first_tangent: Vector
    second_friction: float
    second_tangent: Vector

    def scaled(self, share: float) -> "Point":
        return self._replace(
            pressure=share * self.pressure,
            first_friction=share * self.first_friction,
            second_friction=share * self.second_friction,
        )

    def friction(self) -> Vector:
        """On this body."""
        (a, b, c), (d, e, f), (x, y, z) = self.first_tangent, self.second_tangent, self.normal
        # Bullet turns the normal round if it has the pair the other way, but not the tangents.
        sign = 1.0 if (b * f - c * e) * x + (c * d - a * f) * y + (a * e - b * d) * z > 0 else -1.0
        first, second = sign * self.first_friction, sign * self.second_friction
        return first * a + second * d, first * b + second * e, first * c + second * f

    def force(self) -> Array:
        force: Array = self.pressure * np.array(self.normal) + np.array(self.friction())
        return force


def points_on(client: int, body: int, other: int = -1) -> list[Point]:
    """As the latest step found and loaded them."""
    return list(map(Point._make, bullet.getContactPoints(body, other, -2, -2, client)))


def closest_points(client: int, first: Member, second: Member, within: float) -> list[Point]:
    """Of each two of their shapes that are near enough now."""
    found = bullet.getClosestPoints(first.id, second.id, within, physicsClientId=client)
    return [Point(*point) for point in found if point[3] in first.materials and point[4] in second.materials]


class LinkMotions:
    """Asks Bullet for each link's motion once, so it holds for one instant. In plain floats, which are quicker."""

    def __init__(self, client: int) -> None:
        self._client = client
        self._known: dict[LinkId, tuple[Vector, Vector, Vector]] = {}

    def spin(self, link: LinkId) -> Vector:
        return self._of(link)[2]

    def at(self, link: LinkId, point: Vector) -> Vector:
        (cx, cy, cz), (vx, vy, vz), (wx, wy, wz) = self._of(link)
        x, y, z = point[0] - cx, point[1] - cy, point[2] - cz
        return vx + wy * z - wz * y, vy + wz * x - wx * z, vz + wx * y - wy * x

    def closing(self, point: Point) -> float:
        """The speed at which the two bodies come together at a point."""
        x, y, z = self._relative(point)
        return -(x * point.normal[0] + y * point.normal[1] + z * point.normal[2])

    def slip(self, point: Point) -> Vector:
        """Of this body on the other."""
        (x, y, z), (nx, ny, nz) = self._relative(point), point.normal
        opening = x * nx + y * ny + z * nz
        return x - opening * nx, y - opening * ny, z - opening * nz

    def _relative(self, point: Point) -> Vector:
        ax, ay, az = self.at((point.body, point.link), point.at)
        bx, by, bz = self.at((point.other_body, point.other_link), point.other_at)
        return ax - bx, ay - by, az - bz

    def _of(self, link: LinkId) -> tuple[Vector, Vector, Vector]:
        if link not in self._known:
            self._known[link] = self._ask(*link)
        return self._known[link]

    def _ask(self, body: int, link: int) -> tuple[Vector, Vector, Vector]:
        if link < 0:
            linear, angular = bullet.getBaseVelocity(body, self._client)
            return bullet.getBasePositionAndOrientation(body, self._client)[0], linear, angular
        state = bullet.getLinkState(body, link, 1, 0, self._client)
        return state[0], state[6], state[7]
