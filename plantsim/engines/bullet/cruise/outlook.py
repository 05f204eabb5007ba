"""What lies in the way of a long stretch, be it awake, asleep or fixed."""

from collections.abc import Iterable, Mapping
from math import hypot

from plantsim.engines.bodies import JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.gaps import GRAZING, Gaps, Shapes, in_line
from plantsim.engines.bullet.cruise.rollers import Bank, Roller
from plantsim.engines.bullet.cruise.seams import reach_of, shapes_of
from plantsim.engines.bullet.cruise.terms import Terms, UnsteadyError, relative, times
from plantsim.engines.bullet.loaded import Bounds
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.near import links_near
from plantsim.engines.bullet.points import closest_points
from plantsim.geometry.distance import extent
from plantsim.geometry.margin import MARGIN
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import cross, dot

BACK = 2e-5  # m by which a joint may go the other way, or one that stands may stray
_APART = 4e-5  # m between the boxes round two links, from which they do not touch
_TOUCHED = 1e-4  # m within which a roller counts as reached
_SAG = 1e-3  # m before a roller's top, at which a part that lies a little low meets it

LinkOf = tuple[Member, int]


class Outlook:
    def __init__(
        self,
        client: int,
        members: Mapping[int, Member],
        rollers: Mapping[Member, Roller],
        shapes: Shapes,
        ways: Mapping[JointState, float],
        gaps: Gaps,
    ) -> None:
        """`ways` says how far each joint that moves may go, with its sign. What is found goes into `gaps`."""
        self._client, self._members, self._rollers, self._shapes = client, members, rollers, shapes
        self._ways, self._gaps = ways, gaps
        self._boxes: dict[LinkOf, Bounds] = {}
        self._reaches: dict[tuple[LinkOf, Vector], float] = {}

    def survey(
        self, awake: Iterable[Assembly], swings: Mapping[Member, float], conveyors: Mapping[Member, Bank]
    ) -> None:
        """`swings` are the m that a turntable's points may go. A part may run on to a roller of its conveyor."""
        terms: dict[LinkOf, Terms] = {
            (each, link): self._shapes(each, link) for each in awake for link in each.materials
        }
        moving = {
            link: own for link, own in terms.items() if link[0] in swings or not self._ways.keys().isdisjoint(own)
        }
        close: dict[tuple[Assembly, Member], float] = {}
        sweeps = {
            link: self._swept(link, relative(own, {}, self._ways), swings.get(link[0], 0.0) + 2 * MARGIN)
            for link, own in moving.items()
        }
        for link, own in moving.items():
            first, swept = link[0], sweeps[link]
            assert isinstance(first, Assembly)
            crossing = (other for other, box in sweeps.items() if _overlap(swept, box))
            for other in dict.fromkeys([*links_near(self._client, self._members, swept, 0.0), *crossing]):
                second = other[0]
                if second in first.mounts:
                    continue
                if first is second and in_line(first.body_of(link[1]), first.body_of(other[1])):
                    continue
                apart = relative(own, terms.get(other, {}), self._ways)
                swing = swings.get(first, 0.0) + swings.get(second, 0.0)
                if not (apart or swing) or not self._may_meet(link, other, apart, swing):
                    continue
                if swing:
                    raise UnsteadyError("a turntable swings near something")
                roller, bank = self._rollers.get(second), conveyors.get(first)
                if not (roller and self._passes(link, roller, apart, bool(bank and roller in bank.rollers))):
                    way = sum(abs(self._ways[joint]) * hypot(*each) for joint, each in apart.items())
                    close[first, second] = max(close.get((first, second), 0.0), way)
        for (first, second), way in close.items():
            self._gaps.add(first, second, way + _APART, self._shapes, graze=False)

    def _may_meet(self, link: LinkOf, other: LinkOf, apart: Terms, swing: float) -> bool:
        thin = min(link[0].thinnest, other[0].thinnest) < 3 * MARGIN  # Bullet makes such a hull thicker
        return _overlap(self._swept(link, apart, swing + (2 * MARGIN if thin else _APART)), self._box(other))

    def _passes(self, link: LinkOf, roller: Roller, apart: Terms, in_step: bool) -> bool:
        """Whether it goes straight past a roller's rim. The stretch ends as it touches one that is not `in_step`."""
        if len(apart) > 1:
            return False
        ((joint, way),) = apart.items()
        rate = hypot(*way) if self._ways[joint] > 0 else -hypot(*way)
        forwards = times(way, 1 / rate)
        outwards = cross(roller.axis, forwards)
        if abs(hypot(*outwards) - 1) > 1e-9:
            return False
        if self._reach(link, outwards) < dot(roller.origin, outwards):
            outwards = times(outwards, -1)
        height = -self._reach(link, times(outwards, -1)) - dot(roller.origin, outwards) - roller.radius
        ahead = dot(roller.origin, forwards) - self._reach(link, forwards)
        if height < _APART and not in_step:
            if ahead > 0:
                self._gaps.limit(joint, max(ahead - _SAG, BACK) / rate, strikes=False)
            elif self._overhangs(link, roller, forwards):
                return False
        return height > -GRAZING

    def _overhangs(self, link: LinkOf, roller: Roller, forwards: Vector) -> bool:
        """Whether the roller is under a nose or a gap of it, so that its underside is yet to come."""
        if dot(roller.origin, forwards) < -self._reach(link, times(forwards, -1)):
            return False
        return not any(
            each.link == link[1] for each in closest_points(self._client, link[0], roller.assembly, _TOUCHED)
        )

    def _reach(self, link: LinkOf, way: Vector) -> float:
        """Of its furthest point along a unit vector."""
        if (link, way) not in self._reaches:
            self._reaches[link, way] = max(reach_of(shape, way) for shape in shapes_of(*link))
        return self._reaches[link, way]

    def _box(self, link: LinkOf) -> Bounds:
        if link not in self._boxes:
            if roller := self._rollers.get(link[0]):
                return roller.box
            self._boxes[link] = extent(shapes_of(*link))
        return self._boxes[link]

    def _swept(self, link: LinkOf, terms: Terms, margin: float) -> Bounds:
        box = self._box(link)
        low, high = [each - margin for each in box[0]], [each + margin for each in box[1]]
        for joint, way in terms.items():
            for k in range(3):
                shift = way[k] * self._ways[joint]
                (high if shift > 0 else low)[k] += shift
        return low, high


def _overlap(first: Bounds, second: Bounds) -> bool:
    ((x0, y0, z0), (x1, y1, z1)), ((u0, v0, w0), (u1, v1, w1)) = first, second
    return y0 < v1 and v0 < y1 and x0 < u1 and u0 < x1 and z0 < w1 and w0 < z1
