"""Joints that follow others, held by Bullet's gear constraint, which passes force both ways.

An iteration of the solver passes a force through a light body only in proportion to its mass. A drive on a pinion would
so need thousands to move a table. Drive and end stops therefore act on the hub, the joint that has most of the train's
inertia, and all the others are geared to that.
"""

from collections.abc import Iterable, Mapping
from math import ceil, log2

from plantsim.engines.bodies import Body, JointState, weighty
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.mechanisms import moment_about
from plantsim.engines.bullet.library import bullet
from plantsim.engines.engine import UnstableError

_STRENGTH = 1e12  # N or N m
_PER_RATIO, _NESTED, _MOST = 16, 256, 4096  # iterations: per ratio of inertias; if one joint carries another; in all
_SLIP = 0.002  # m by which a joint's bodies may be out of place before the result counts as wrong


class _Gear:
    """One constraint between two joints of a train, whose ratios are not 0."""

    def __init__(self, client: int, one: JointState, other: JointState, assemblies: Mapping[Body, Assembly]) -> None:
        # Bullet reads both positions from the first joint's body, which must therefore have a link of either number.
        second, first = sorted((one, other), key=lambda joint: assemblies[joint.child].joints[joint])
        a, b, nowhere = assemblies[first.child], assemblies[second.child], (0, 0, 0)
        self._client, self._first, self._second = client, first, second
        self._ratio = -first.ratio / second.ratio
        self._apart = _position(first, 0.0) + self._ratio * _position(second, 0.0)
        self._misread = a.links[b.joints[second]].joint  # the joint that it takes for the second
        self.steady = a is b and not (first.spec.endless or second.spec.endless)  # whether one aim lasts
        ends = (a.id, a.joints[first], b.id, b.joints[second])
        self._id = bullet.createConstraint(
            *ends, bullet.JOINT_GEAR, (1, 0, 0), nowhere, nowhere, physicsClientId=client
        )
        bullet.changeConstraint(self._id, gearRatio=self._ratio, erp=1.0, maxForce=_STRENGTH, physicsClientId=client)
        self.aim()
        if a is not b:
            a.partners[b] = b.partners[a] = None

    def aim(self) -> None:
        """Give Bullet the target from which it works out the true drift, and so takes that out."""
        drift = self._first.position + self._ratio * self._second.position - self._apart
        seen = _in_bullet(self._first) + self._ratio * _in_bullet(self._misread)
        bullet.changeConstraint(self._id, relativePositionTarget=seen - drift, physicsClientId=self._client)

    def remove(self) -> None:
        bullet.removeConstraint(self._id, self._client)


class Train:
    def __init__(self, client: int, leader: JointState, assemblies: Mapping[Body, Assembly]) -> None:
        self._client, self.leader, self._assemblies = client, leader, assemblies
        self.joints = leader.train
        inertias = {joint: joint.ratio**2 * _inertia(joint) for joint in self.joints}
        # A belt is put back after each step, so it can have no end stops.
        self._hub = max(
            (j for j in self.joints if not (j.spec.endless and leader.spec.limits)), key=inertias.__getitem__
        )
        needed = _PER_RATIO * sum(inertias.values()) / min(each for each in inertias.values() if each)
        if len(leader.moved_bodies) < sum(len(joint.bodies) for joint in self.joints):
            needed = max(needed, _NESTED)
        self.iterations = min(int(2 ** ceil(log2(needed))), _MOST)
        self._gears: list[_Gear] = []

    def connect(self) -> None:
        hub, members = self._hub, [self._assemblies[joint.child] for joint in self.joints]
        centre = self._assemblies[hub.child]
        for joint, member in zip(self.joints, members, strict=True):
            member.motors[joint] = (centre.id, centre.joints[hub], hub.ratio) if joint is self.leader else None
            if not joint.ratio:
                member.limit(joint, joint.position, joint.position)
            elif joint is not hub:
                self._gears.append(_Gear(self._client, joint, hub, self._assemblies))
        if limits := self.leader.spec.limits:
            low, high = sorted(_position(hub, limit) for limit in limits)
            centre.limit(hub, low, high)
        own = members[0]
        own.drive(self.leader, *own.commands[self.leader])

    def disconnect(self) -> None:
        while self._gears:
            self._gears.pop().remove()

    def read(self, share: float) -> None:
        """After that share of a step: the hub's motor is the leader's drive."""
        hub, leader = self._hub, self.leader
        if hub is not leader and not self._assemblies[hub.child].linked:
            if leader not in self._assemblies[leader.child].jammed:
                leader.force = hub.force * hub.ratio
                leader.force_sum += leader.force * share
            hub.force = hub.force_sum = 0.0
        self.aim()

    def aim(self) -> None:
        for gear in self._gears:
            if not gear.steady:
                gear.aim()

    def check(self) -> None:
        for joint in self.leader.followers:
            slip = abs(joint.position - _position(joint, self.leader.position)) * (joint.surface or joint.lever)
            if slip > _SLIP:
                cause = f"it is {slip * 1000:.3g} mm from where {self.leader.child.name} should hold it"
                raise UnstableError(joint.child.name, cause)


class Gearing:
    """The trains whose bodies are all in Bullet."""

    def __init__(self, client: int, assemblies: Mapping[Body, Assembly]) -> None:
        self._client, self._assemblies = client, assemblies
        self._known: dict[JointState, Train] = {}  # so that a train keeps its hub when an assembly is made again
        self.trains: list[Train] = []

    def add(self, assembly: Assembly) -> None:
        for leader in dict.fromkeys(joint.leader for joint in assembly.joints if joint.leader.followers):
            if all(joint.child in self._assemblies for joint in leader.train):
                if leader not in self._known:
                    self._known[leader] = Train(self._client, leader, self._assemblies)
                self._known[leader].connect()
                self.trains.append(self._known[leader])

    def forget(self, assembly: Assembly) -> None:
        for train in [each for each in self.trains if not assembly.joints.keys().isdisjoint(each.joints)]:
            train.disconnect()
            self.trains.remove(train)
        for partner in assembly.partners:
            partner.partners.pop(assembly, None)

    def awake(self) -> Iterable[Train]:
        return (train for train in self.trains if train.leader.awake)


def _position(joint: JointState, leader: float) -> float:
    return joint.spec.follows.position(leader) if joint.spec.follows else leader


def _in_bullet(joint: JointState | None) -> float:
    """It has a belt at 0, however far that has run."""
    return joint.position if joint and not joint.spec.endless else 0.0


def _inertia(joint: JointState) -> float:
    return moment_about(joint) if joint.spec.type == "revolute" else sum(weighty(body).mass for body in joint.bodies)
