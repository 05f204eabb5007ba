"""The loaded contacts of the solved step, gathered for each two faces."""

from collections.abc import Mapping
from math import dist, hypot, sqrt

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import Point
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import dot


class Touch:
    """Of a part, on another body."""

    def __init__(self, part: Assembly, other: Member, points: list[Point], corners: list[Point]) -> None:
        self.other, self.points, self.corners = other, points, corners  # the last with those that bear no load
        self.tangent: Vector = (0.0, 0.0, 0.0)  # along which a roller that obeys runs there
        self.straight = True  # whether that is known well enough for a long way
        self.load = self.friction = 0.0  # N, each summed over the points whatever its direction
        heaviest = points[0]
        for point in points:
            self.load += point.pressure
            self.friction += hypot(point.first_friction, point.second_friction)
            if point.pressure > heaviest.pressure:
                heaviest = point
        self.body, self.at, self.normal = other.body_of(heaviest.other_link), heaviest.other_at, heaviest.normal
        self.other_link = heaviest.other_link
        own, others = part.materials[heaviest.link], other.materials[heaviest.other_link]
        self.grip = self.load * sqrt(own.friction * others.friction)  # N that its friction can give

    def spread(self) -> float:
        """The mean distance of its load from the middle of that."""
        x, y, z = (sum(point.at[k] * point.pressure for point in self.points) / self.load for k in range(3))
        return sum(dist(point.at, (x, y, z)) * point.pressure for point in self.points) / self.load

    def drag(self, way: Vector) -> float:
        """Its friction on the part, along a unit vector."""
        return sum(dot(point.friction(), way) for point in self.points)


def touches_of(part: Assembly, points: list[Point], members: Mapping[int, Member]) -> list[Touch]:
    faces: dict[tuple[int, int, int, bool, bool, bool], list[Point]] = {}
    for point in points:
        x, y, z = point.normal  # opposite faces differ in one of the signs, and noise changes none
        faces.setdefault((point.link, point.other_body, point.other_link, x > 0.3, y > 0.3, z > 0.3), []).append(point)
    loaded = ((key, [point for point in own if point.pressure > 0]) for key, own in faces.items())
    return [Touch(part, members[key[1]], own, faces[key]) for key, own in loaded if own]
