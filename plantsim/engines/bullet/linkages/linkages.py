"""Finds the plant's linkages, and takes their steps: with Bullet, or alone while they are near nothing."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from plantsim.engines.bodies import Body, Frame
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.linkages import columns as c
from plantsim.engines.bullet.linkages.clearance import Clearance, Pair
from plantsim.engines.bullet.member import Fixture, Member
from plantsim.engines.bullet.outside import Outside
from plantsim.engines.bullet.sleep import Sleep
from plantsim.engines.closures import Closure, root_of
from plantsim.engines.world import World
from plantsim.scene.model import Scene

if TYPE_CHECKING:
    from plantsim.engines.bullet.linkages.linkage import Linkage

_CLEAR = 2e-4  # m that are kept free
_WORTH = 8  # steps that the room must last for, to repay the look
_WAIT = 3  # reviews after a look that found no room


class Linkages:
    def __init__(
        self,
        client: int,
        scene: Scene,
        world: World,
        members: Mapping[int, Member],
        assemblies: Mapping[Body, Assembly],
        sleep: Sleep,
        outside: Outside,
    ) -> None:
        self._client, self._scene, self._world, self._members = client, scene, world, members
        self._assemblies, self._sleep, self._outside = assemblies, sleep, outside
        self._clearance = Clearance(client, members)
        self._of: dict[Assembly, Linkage] = {}
        self._filters: dict[Linkage, list[Pair]] = {}  # the links that its loops keep from colliding
        self._loose: list[Assembly] = []  # those that are yet to be put in one
        self.awake: list[Linkage] = []
        self._moving: list[Assembly] | None = None  # for which that was listed
        self._by_themselves = False  # whether nothing else is awake, and no part is among them
        self._room = 0.0  # m by which any two bodies may still near each other
        self._wait = 0
        self.needed = False  # whether the plant has any
        self.skipped = 0.0  # steps without Bullet

    def add(self, member: Member) -> None:
        self._room = 0.0
        self._clearance.forget()
        if isinstance(member, Assembly) and member.linked:
            self._loose.append(member)
            self.needed = True

    def forget(self, assembly: Assembly) -> None:
        self._clearance.forget()
        self._loose = [each for each in self._loose if each is not assembly]
        if linkage := self._of.get(assembly):
            linkage.twin.remove()
            self._filter(self._filters.pop(linkage), True)
            self.awake, self._moving = [each for each in self.awake if each is not linkage], None
            for each in linkage.assemblies:
                del self._of[each]
                each.partners.pop(assembly, None)
            self._loose += [each for each in linkage.assemblies if each is not assembly]

    def reweigh(self, assembly: Assembly) -> None:
        if linkage := self._of.get(assembly):
            linkage.tables.weigh()

    def pin_again(self) -> None:
        """In a renewed world."""
        for linkage in self._filters:
            linkage.twin.pin()

    def start(self) -> None:
        """Once the scene's bodies are all in Bullet."""
        self._build()
        for linkage in self._filters:
            linkage.check_springs()

    def _build(self) -> None:
        if not self._loose:
            return
        from plantsim.engines.bullet.linkages.linkage import Linkage  # it loads numba

        closures: dict[Assembly, list[Closure]] = {}
        for closure in self._world.closures:
            ends = [self._assemblies[root_of(end.body)] for end in (closure.first, closure.second) if end.body.movable]
            closures.setdefault(ends[0], []).append(closure)
            if ends[0] is not ends[-1]:
                ends[0].partners[ends[1]] = ends[1].partners[ends[0]] = None
        for assembly in self._loose:
            if assembly not in self._of:
                group = [assembly]
                for each in group:  # grows as it is walked
                    joined = (
                        *each.partners,
                        *(self._assemblies[j.child] for one in each.joints for j in one.leader.train),
                    )
                    group += [other for other in dict.fromkeys(joined) if other not in group]
                for each in group:
                    each.partners |= dict.fromkeys(other for other in group if other is not each)
                own = [closure for each in group for closure in closures.get(each, ())]
                linkage = Linkage(self._client, self._scene, self._world, group, own, self._outside.drives)
                self._of |= dict.fromkeys(group, linkage)
                self._filters[linkage] = [pair for closure in own for pair in self._joined_by(closure)]
                self._filter(self._filters[linkage], False)
                for each in group:
                    self._sleep.stir(each)
        self._loose, self._moving = [], None

    def _joined_by(self, closure: Closure) -> Iterator[Pair]:
        for one, link in self._links_of(closure.first):
            for other, other_link in self._links_of(closure.second):
                yield one, other, link, other_link

    def _links_of(self, frame: Frame) -> list[tuple[int, int]]:
        """Those of its body. Of the standing plant, the node and those that it is mounted on, as for a joint."""
        if assembly := self._assemblies.get(frame.body):
            return [(assembly.id, link) for link in assembly.materials if assembly.body_of(link) is frame.body]
        nodes = [frame.node, *frame.node.mounts()] if frame.node else []
        return [(m.id, -1) for m in self._members.values() if isinstance(m, Fixture) and m.frame.node in nodes]

    def _filter(self, pairs: list[Pair], collide: bool) -> None:
        for one, other, link, other_link in pairs:
            self._members[one].let_collide(link, self._members[other], other_link, collide)
            both = {(one, other, link, other_link), (other, one, other_link, link)}
            self._clearance.joined = self._clearance.joined - both if collide else self._clearance.joined | both

    def list_awake(self) -> None:
        """Before each step."""
        self._build()
        if (moving := self._sleep.moving) is not self._moving:
            self._moving, self._room = moving, 0.0
            self.awake = list(dict.fromkeys(self._of[each] for each in moving if each.linked))
            self._by_themselves = all(each.linked and not each.floating for each in self._sleep.awake)

    def pieces(self) -> int:
        return max([linkage.pieces for linkage in self.awake], default=1)

    def strain(self) -> float:
        return max([linkage.strain() for linkage in self.awake], default=0.0)

    def step_alone(self, share: float) -> bool:
        """Take that share of a step without Bullet, if that can be done."""
        if not (self._by_themselves and self._scene.shortcuts) or self._wait:
            return False
        if self._outside.pushes and any(each in self._sleep.awake for each in self._outside.pushed()):
            self._room = 0.0
            return False
        if self._room <= 0 and not self._find_room():
            return False
        way = 0.0
        for linkage in self.awake:
            linkage.plan(share * self._scene.step)
            way = max(way, linkage.take(share))
        self._room = self._room - 2 * way if self._room > 6 * way / share else 0.0
        self.skipped += share
        return True

    def _find_room(self) -> bool:
        self.catch_up()
        moving = self._sleep.moving
        least = _CLEAR + 2 * _WORTH * max(each.stride for each in moving)
        self._room = self._clearance.around(moving, least) - _CLEAR
        if self._room <= 0:
            self._wait = _WAIT
            return False
        for linkage in self.awake:
            linkage.tables.state[c.OUTSIDE] = 0.0
        return True

    def prepare(self, share: float) -> None:
        """Before Bullet takes that share of a step."""
        self._room = 0.0
        for linkage in self.awake:
            linkage.plan(share * self._scene.step)
            linkage.twin.prepare(share * self._scene.step)

    def finish(self, share: float) -> bool:
        """After Bullet's step. Says whether anything presses much harder on a linkage than before."""
        struck = False
        for linkage in self.awake:
            if linkage.twin.feel(share * self._scene.step):
                struck |= linkage.presses_harder()
                linkage.solve(share * self._scene.step, again=True)
            linkage.take(share)
        return struck

    def catch_up(self) -> None:
        """Before Bullet is asked where anything is."""
        for linkage in self.awake:
            linkage.twin.catch_up()

    def review(self) -> None:
        self._wait = max(self._wait - 1, 0)
        for linkage in self.awake:
            linkage.twin.behind = True  # also by what rounding has added up to
            linkage.twin.catch_up()
            linkage.review()
