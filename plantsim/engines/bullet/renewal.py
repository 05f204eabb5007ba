"""Gives back the memory of the bodies that have gone.

Bullet keeps every shape that it has ever loaded, at 2 to 5 kB each, until its whole world is reset. So that is done
now and then, and all that is present is loaded again as it was, under the same numbers. Only contact points are lost.
"""

from collections.abc import Mapping

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.gearing import Gearing
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.linkages import Linkages
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import points_on
from plantsim.engines.bullet.sleep import Sleep
from plantsim.engines.bullet.solver import Solver
from plantsim.scene.model import Scene

LEAST_WASTE = 600  # shapes and links; about 2 MB
_OF_PRESENT = 2  # and this multiple of those that are present, so that a large plant is renewed as seldom


class Renewal:
    def __init__(
        self,
        client: int,
        scene: Scene,
        members: Mapping[int, Member],
        sleep: Sleep,
        solver: Solver,
        gearing: Gearing,
        linkages: Linkages,
    ) -> None:
        self._client, self._gravity, self._members = client, scene.gravity, members
        self._sleep, self._solver, self._gearing, self._linkages = sleep, solver, gearing, linkages
        self._waste = 0
        self.due = False

    def discard(self, member: Member) -> None:
        """Its shapes are of no more use."""
        self._waste += member.bulk
        if self._waste >= LEAST_WASTE:
            self.due = self._waste >= _OF_PRESENT * sum(each.bulk for each in self._members.values())

    def renew(self) -> None:
        """Just before a step, which finds the contacts again. So what sleeps with a contact is woken."""
        client, members, trains = self._client, self._members, self._gearing.trains
        touching = {members[index]: None for p in points_on(client, -1) for index in (p.body, p.other_body)}
        for member in members.values():
            if isinstance(member, Assembly) and not (member.parked or member in self._sleep.awake):
                for joint in member.joints:  # in its first step a loaded one sinks, which must not add up
                    member.put(joint, 0.0)
            member.note_state()
        for train in trains:
            train.disconnect()
        self._load_again()
        for member in members.values():
            member.filter_again()
            member.command_again()
        for train in trains:
            train.connect()
        self._linkages.pin_again()
        for member in touching:
            if isinstance(member, Assembly):
                self._sleep.stir(member)
        bullet.performCollisionDetection(client)
        self._waste, self.due = 0, False

    def _load_again(self) -> None:
        client, fillers = self._client, []
        bullet.resetSimulation(physicsClientId=client)
        bullet.setGravity(*self._gravity, physicsClientId=client)
        self._solver.set_up()
        for index in range(max(self._members, default=-1) + 1):
            if member := self._members.get(index):
                member.load_again()
            else:
                fillers.append(bullet.createMultiBody(physicsClientId=client))
        for index in fillers:
            bullet.removeBody(index, client)
