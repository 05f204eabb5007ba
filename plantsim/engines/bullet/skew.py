"""Turns sliding friction to oppose the slip.

Bullet solves a point's friction along two tangents that are fixed in the world, each weighted by the mass that the body
has in that direction. The force has the right size, but unless the slip runs along a tangent it can point 30° askew. A
block then slides down a slope too early, and a bar veers. What was missing in one step is added in the next.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import hypot, sqrt

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import LinkMotions, Point, points_on
from plantsim.geometry.transform import Vector

_SLOWEST = 2e-5  # m/s
_SPENT = 0.97  # the share of a contact's friction that is in use if it slides
_WORTH = 0.005  # a correction under this share of all the friction that a part has is left out
_KEPT = 0.3  # s for which a correction outlasts the slip, which it may have been the one to stop
_SAME_LOAD = 0.8  # and while the contact bears this share of its load
_BLOW = 0.1  # m/s that a correction would give in a step; the friction of a part's weight gives 0.01 in 1 ms

Touch = tuple[int, int, int]  # the part's link, and the other body and its link


@dataclass
class _Correction:
    forces: list[tuple[Vector, Vector]]  # where, from the part's centre, and what acts on the part there
    pressure: float
    age: float = 0.0

    @property
    def size(self) -> float:
        return sum(hypot(*force) for _, force in self.forces)


class Skew:
    def __init__(self, client: int, members: Mapping[int, Member]) -> None:
        self._client, self._members = client, members
        self.parts: dict[Assembly, dict[Touch, _Correction]] = {}

    def review(self, points: Mapping[Assembly, Sequence[Point]]) -> None:
        """Start on the parts that slide askew, and stop on those that no longer do, or sleep."""
        self.parts = {part: known for part, known in self.parts.items() if part in points}
        motions = LinkMotions(self._client)
        for part, own in points.items():
            if part not in self.parts and not part.held and (found := self._find(part, own, {}, motions)):
                self.parts[part] = found

    def forget(self, member: Member) -> None:
        self.parts = {
            part: {touch: each for touch, each in known.items() if touch[1] != member.id}
            for part, known in self.parts.items()
            if part is not member
        }

    def outlast(self, seconds: float) -> None:
        """So long has passed without a solved step, in which a contact that slid has slid on."""
        for known in self.parts.values():
            for touch, correction in list(known.items()):
                if correction.age:
                    correction.age += seconds
                    if correction.age >= _KEPT:
                        del known[touch]

    def update(self, share: float, step: float) -> None:
        """After that share of a step.

        A blow within a short piece is a vast force, whose correction would throw the part if it lasted a whole step.
        """
        motions = LinkMotions(self._client)
        for part, known in list(self.parts.items()):
            for correction in known.values():
                correction.age += share * step
            self.parts[part] = self._find(part, points_on(self._client, part.id), known, motions)
            if share < 1:
                most = _BLOW * part.root.inertial.mass / step
                self.parts[part] = {touch: each for touch, each in self.parts[part].items() if each.size < most}
            if not self.parts[part]:
                del self.parts[part]

    def forces(self) -> Iterable[tuple[Member, int, Member, int, Vector, Vector]]:
        """Each on both its sides: the body and link that it acts on, the other's, the point and the force."""
        for part, known in self.parts.items():
            cx, cy, cz = part.base[0]
            for (link, body, other_link), correction in known.items():
                other = self._members[body]
                for (x, y, z), (fx, fy, fz) in correction.forces:
                    point = (cx + x, cy + y, cz + z)
                    yield part, link, other, other_link, point, (fx, fy, fz)
                    yield other, other_link, part, link, point, (-fx, -fy, -fz)

    def _find(
        self, part: Assembly, points: Sequence[Point], known: Mapping[Touch, _Correction], motions: LinkMotions
    ) -> dict[Touch, _Correction]:
        touches: dict[Touch, list[Point]] = {}
        for point in points:
            # Two parts count once.
            if point.pressure > 0 and not (point.other_body <= part.id and self._members[point.other_body].floating):
                touches.setdefault((point.link, point.other_body, point.other_link), []).append(point)
        loads = {touch: sum(point.pressure for point in own) for touch, own in touches.items()}
        limits = {touch: load * self._friction(part, *touch) for touch, load in loads.items()}
        found, least = {}, _WORTH * sum(limits.values())
        for touch, own in touches.items():
            spent = sum(hypot(point.first_friction, point.second_friction) for point in own)
            forces = _missing(part, own, motions) if spent > _SPENT * limits[touch] and _askew(own) > least else None
            if forces is None:
                if (old := known.get(touch)) and old.age < _KEPT and loads[touch] > _SAME_LOAD * old.pressure:
                    found[touch] = old
            elif sum(hypot(*force) for _, force in forces) > least:
                found[touch] = _Correction(forces, loads[touch])
        return found

    def _friction(self, part: Assembly, link: int, body: int, other_link: int) -> float:
        return sqrt(part.materials[link].friction * self._members[body].materials[other_link].friction)


def _askew(points: list[Point]) -> float:
    return sum(min(abs(point.first_friction), abs(point.second_friction)) for point in points)


def _missing(part: Assembly, points: list[Point], motions: LinkMotions) -> list[tuple[Vector, Vector]] | None:
    """What each point's friction lacks, or None if the contact does not slide."""
    forces, (cx, cy, cz) = [], part.base[0]
    for point in points:
        slip = motions.slip(point)
        if (speed := hypot(*slip)) < _SLOWEST:
            return None
        (x, y, z), (fx, fy, fz) = point.at, point.friction()
        scale = -hypot(fx, fy, fz) / speed
        forces.append(((x - cx, y - cy, z - cz), (slip[0] * scale - fx, slip[1] * scale - fy, slip[2] * scale - fz)))
    return forces
