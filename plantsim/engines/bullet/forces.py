"""Forces between the engine and the devices: the contacts that sensors feel, and the pulls of magnets."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import numpy as np

from plantsim.engines.bodies import ORIGIN, Body, Frame
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.member import Fixture, Member
from plantsim.engines.bullet.points import Point, points_on
from plantsim.engines.bullet.skew import Skew
from plantsim.engines.bullet.sleep import Sleep
from plantsim.engines.engine import Contact, Pull
from plantsim.geometry.convex import Capsule
from plantsim.geometry.distance import Placed, gap
from plantsim.geometry.transform import Array, Vector, apply, translation, vector

_SAME_PULL = 1e-4  # a smaller share of change in a pull wakes nothing


class Forces:
    def __init__(
        self, client: int, sleep: Sleep, skew: Skew, members: Mapping[int, Member], assemblies: Mapping[Body, Assembly]
    ) -> None:
        self._client, self._sleep, self._skew, self._members = client, sleep, skew, members
        self._assemblies = assemblies
        self.fixtures: dict[Frame, Fixture] = {}
        self._all: list[tuple[Body, Contact]] = []
        self._sources: object = None  # what those were made from
        self.pulls: dict[str, Sequence[Pull]] = {}
        self.felt: dict[Member, None] = {}  # those whose contacts have been asked for
        self.pieces: dict[Member, list[Point]] = {}  # their points in all the pieces of a step that was cut
        self.shares: dict[Member, float] = {}  # of a step, for those whose latest was only a piece

    def add(self, member: Member) -> None:
        if isinstance(member, Fixture):
            self.fixtures[member.frame] = member

    def forget(self, member: Member) -> None:
        self._all, self._sources = [], None
        self.felt.pop(member, None)
        self.shares.pop(member, None)
        self.pieces = {
            own: [point for point in points if point.other_body != member.id] for own, points in self.pieces.items()
        }

    def note_piece(self, share: float, first: bool) -> None:
        """Bullet divides an impulse by the present step's length, so a piece's force counts by its share."""
        if first:
            self.pieces = {}
        for member in self.felt if share < 1 else ():
            self.pieces.setdefault(member, []).extend(p.scaled(share) for p in points_on(self._client, member.id))

    def note_share(self, share: float) -> None:
        awake = self._sleep.awake
        if share < 1:
            self.shares.update(dict.fromkeys(awake, share))
        else:
            self.shares = {member: last for member, last in self.shares.items() if member not in awake}

    def all_contacts(self, shift_of: Callable[[Point], Vector]) -> list[tuple[Body, Contact]]:
        """Bullet keeps the impulses of the latest step or piece, also for what has fallen asleep or moved on since.

        While nothing has changed, it is the same list.
        """
        members, shares = self._members, self.shares
        points = [point for point in points_on(self._client, -1) if point.pressure > 0]
        shifts = list(map(shift_of, points))
        corrections = list(islice(self._skew.forces(), 0, None, 2))  # one side of each
        if (sources := (points, shifts, corrections, dict(shares))) != self._sources:
            self._sources, self._all = sources, []
            for point, shift in zip(points, shifts, strict=True):
                own, other = members[point.body], members[point.other_body]
                force = point.force() / (shares.get(own) or shares.get(other, 1.0))
                contact = Contact(other.body_of(point.other_link), np.add(point.at, shift), force)
                self._all.append((own.body_of(point.link), contact))
            self._all += [
                (own.body_of(link), Contact(other.body_of(other_link), np.array(at), np.array(force)))
                for own, link, other, other_link, at, force in corrections
            ]
        return self._all

    def link_of(self, frame: Frame) -> tuple[Member | None, int | None]:
        """Where Bullet has its shapes. One of the two is None if it has none."""
        assembly = self._assemblies.get(frame.body)
        return (assembly, assembly.link_of(frame)) if assembly else (self.fixtures.get(frame), -1)

    def contacts(self, frame: Frame) -> list[Contact]:
        assembly, (member, link) = self._assemblies.get(frame.body), self.link_of(frame)
        if member is None or link is None:
            return []
        self.felt[member] = None
        sharers = [each for each in frame.body.frames if assembly.link_of(each) == link] if assembly else []
        contacts = [
            Contact(self._members[point.other_body].body_of(point.other_link), np.array(point.at), point.force())
            for point in (self.pieces[member] if member in self.pieces else points_on(self._client, member.id))
            if point.link == link and point.pressure > 0
        ]
        contacts += [
            Contact(other.body_of(other_link), np.array(point), np.array(force))
            for own, own_link, other, other_link, point, force in self._skew.forces()
            if own is member and own_link == link
        ]
        return [contact for contact in contacts if len(sharers) < 2 or _nearest(sharers, contact.point) is frame]

    def pull(self, owner: str, pulls: Sequence[Pull]) -> None:
        before = {pull.part: pull.force for pull in self.pulls.pop(owner, ())}
        after = {pull.part: pull.force for pull in pulls}
        if pulls:
            self.pulls[owner] = pulls
        for part in before | after:
            old, new = before.get(part, ORIGIN), after.get(part, ORIGIN)
            if part in self._assemblies and np.linalg.norm(new - old) > _SAME_PULL * np.linalg.norm(old):
                self._sleep.stir(self._assemblies[part])

    def pulled(self) -> list[Assembly]:
        parts = (pull.part for pulls in self.pulls.values() for pull in pulls)
        return [self._assemblies[part] for part in parts if part in self._assemblies]

    def apply(self) -> None:
        """Bullet forgets an outside force after each step."""
        awake = self._sleep.awake
        for member, link, _, _, point, force in self._skew.forces():
            if isinstance(member, Assembly) and member in awake:
                member.push(link, force, point)
        for pull in (pull for pulls in self.pulls.values() for pull in pulls):
            if (part := self._assemblies.get(pull.part)) is None:
                continue
            pose, source = pull.source.pose, self._assemblies.get(pull.source)
            pulling, point = pose[:3, :3] @ pull.force, vector(apply(pose, pull.point))
            if part in awake:
                part.push(-1, vector(pulling), point)
            if source and source in awake:
                source.push(source.link_carrying(pull.source), vector(-pulling), point)


def _nearest(frames: list[Frame], point: Array) -> Frame:
    dot = [Placed(Capsule(1e-9), translation(point))]
    return min(frames, key=lambda frame: gap(dot, frame.placed()))
