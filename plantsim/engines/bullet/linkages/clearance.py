"""How far a linkage is from everything that it could strike, itself included."""

from collections.abc import Iterator, Mapping, Sequence

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.near import links_near
from plantsim.engines.closures import carriers
from plantsim.scene.model import other_side

_REACH = 0.05  # m within which it looks

Pair = tuple[int, int, int, int]  # two of Bullet's bodies, and a link of each


class Clearance:
    def __init__(self, client: int, members: Mapping[int, Member]) -> None:
        self._client, self._members = client, members
        self._nearest: Pair | None = None  # if it was too near at the latest look
        self._collide: dict[Pair, bool] = {}
        self.joined: set[Pair] = set()  # by loops, in both orders

    def forget(self) -> None:
        """Bullet's numbers have changed."""
        self._nearest, self._collide = None, {}

    def around(self, assemblies: Sequence[Assembly], least: float) -> float:
        """In m. Once it is known to be under `least`, the answer is 0."""
        if self._nearest and self._distance(self._nearest, least) < least:
            return 0.0
        self._nearest, room = None, _REACH
        bullet.performCollisionDetection(self._client)  # which brings its boxes and contact points up to date
        for pair in self._pairs(assemblies):
            if (room := self._distance(pair, room)) < least:
                self._nearest = pair
                return 0.0
        return room

    def _distance(self, pair: Pair, most: float) -> float:
        points = bullet.getClosestPoints(pair[0], pair[1], most, pair[2], pair[3], physicsClientId=self._client)
        return min([most, *(point[8] for point in points)])

    def _pairs(self, assemblies: Sequence[Assembly]) -> Iterator[Pair]:
        for assembly in assemblies:
            for link, box in zip(assembly.materials, assembly.boxes(), strict=True):
                for other, other_link in links_near(self._client, self._members, box, _REACH):
                    pair = assembly.id, other.id, link, other_link
                    if pair not in self._collide:
                        self._collide[pair] = self._can_collide(assembly, link, other, other_link)
                    if self._collide[pair]:
                        yield pair

    def _can_collide(self, assembly: Assembly, link: int, other: Member, other_link: int) -> bool:
        if other in assembly.mounts:
            return False
        own, its = assembly.links[link], other.links[other_link]
        if other is assembly:  # each pair counts once, and a body's carriers come before it
            bearers = [own.body, *(joint.parent for joint in carriers(own.body))]
            if other_link >= link or its.body in bearers:
                return False
        exempt = any(other_side(side) in its.exempt for side in own.exempt)
        return not exempt and (assembly.id, other.id, link, other_link) not in self.joined
