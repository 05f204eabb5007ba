"""Contacts whose material gives a stiffness and a damping.

Bullet has a spring at each contact point, and its implicit step adds the stiffness times the step to the damping. So a
link's values are shared out among the points that touch, that extra damping is taken off, and while a spring is being
worked the step is cut until what is left is small.
"""

from collections.abc import Iterable
from math import ceil, inf, sqrt

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import LinkMotions, closest_points, points_on
from plantsim.engines.bullet.sleep import Sleep
from plantsim.scene.model import Material

MOST_PIECES = 100  # of one step
_PHASE = 0.01  # rad of the contact's own swing in one piece
_WORKED = 1e-4  # m/s across the contact
_NEAR = 5e-5  # m; more than gravity moves a part in its first step
_NO_GIVE = 1e18  # N/m

Side = tuple[Member, int]  # and its link
Spring = tuple[float, float]  # stiffness and damping


class Springs:
    def __init__(self, client: int, sleep: Sleep, step: float) -> None:
        self._client, self._sleep, self._step = client, sleep, step
        self.soft: set[Member] = set()
        self._pairs: dict[tuple[Side, Side], Spring] = {}  # that touch, or may in this step
        self._set: dict[Side, Spring] = {}

    def add(self, member: Member) -> None:
        if any(material.stiffness for material in member.materials.values()):
            self.soft.add(member)

    def forget(self, member: Member) -> None:
        self.soft.discard(member)
        self._pairs = {pair: spring for pair, spring in self._pairs.items() if member not in (pair[0][0], pair[1][0])}
        self._set = {key: values for key, values in self._set.items() if key[0] is not member}

    @property
    def at_work(self) -> bool:
        return bool(self._pairs)

    def pieces(self, awake: Iterable[Assembly]) -> int:
        """Into how many the next step must be cut."""
        near = {
            frozenset((assembly, other)): sorted((assembly, other), key=lambda member: member.id)
            for assembly in awake
            for other in self._sleep.around(assembly)
            if assembly in self.soft or other in self.soft
        }
        before, self._pairs, pieces, motions = self._pairs, {}, 1, LinkMotions(self._client)
        for first, second in near.values():
            for point in closest_points(self._client, first, second, 2 * (first.stride + second.stride) + _NEAR):
                if spring := _spring(first.materials[point.link], second.materials[point.other_link]):
                    key = ((first, point.link), (second, point.other_link))
                    self._pairs[key] = spring
                    if key not in before or abs(motions.closing(point)) > _WORKED:
                        mass = min(_mass(first, point.link), _mass(second, point.other_link))
                        pieces = max(pieces, self._pieces_for(*spring, mass))
        return pieces

    def _pieces_for(self, stiffness: float, damping: float, mass: float) -> int:
        rate = max(sqrt(stiffness / mass), damping / mass)
        needed = self._step * max(rate / _PHASE, stiffness / damping if damping else inf)
        return ceil(min(needed, MOST_PIECES))

    def tune(self, seconds: float) -> None:
        """For a piece of that length."""
        if not (self._pairs or self._set):
            return
        counts = {pair: self._count(*pair) for pair in self._pairs}
        values = self._for_soft_sides(counts, seconds)
        for pair, (stiffness, damping) in self._pairs.items():
            soft, rigid = sorted(pair, key=lambda side: not _stiffness(side))
            if _stiffness(rigid):
                continue
            count = counts[pair] or 1
            give = count / stiffness - 1 / values[soft][0] if rigid[0].floating else 0.0
            rest = max(_less_the_steps(stiffness, damping, seconds) / count - values[soft][1], 0.0)
            if give > 1e-3 / stiffness:  # it has more points than the soft side is tuned for
                values[rigid] = (1 / give, rest)
            elif rigid[0].floating and counts[pair] and rest > 1e-3 * damping:
                values[rigid] = (_NO_GIVE, rest)
            elif rigid in self._set or rigid[1] in rigid[0].yielding:  # its own damping would be added to the spring's
                values.setdefault(rigid, (_NO_GIVE, 0.0))
        values = {side: side[0].as_rigid(side[1], self._step) for side in self._set if not _stiffness(side)} | values
        for side, spring in values.items():
            if self._set.get(side) != spring:
                self._set[side] = spring
                side[0].change(side[1], contactStiffness=spring[0], contactDamping=spring[1])

    def _count(self, first: Side, second: Side) -> int:
        points = points_on(self._client, first[0].id, second[0].id)
        return sum(point.distance <= 0 and (point.link, point.other_link) == (first[1], second[1]) for point in points)

    def _for_soft_sides(self, counts: dict[tuple[Side, Side], int], seconds: float) -> dict[Side, Spring]:
        """A link has one spring for all its contacts. Free rigid parts can make up the difference, and nothing else."""
        fixed: dict[Side, list[tuple[int, float]]] = {}
        loose: dict[Side, list[tuple[int, float]]] = {}
        values = {}
        for pair, spring in self._pairs.items():
            for side, other in (pair, pair[::-1]):
                if own := _stiffness(side):
                    values[side] = self._set.get(side, (own, 0.0))
                    if count := counts[pair]:
                        damping = _less_the_steps(*spring, seconds) / count / (2 if _stiffness(other) else 1)
                        adaptable = other[0].floating and not _stiffness(other)
                        (loose if adaptable else fixed).setdefault(side, []).append((count, damping))
        for side, contacts in loose.items():
            values[side] = (_stiffness(side) / min(count for count, _ in contacts), min(each for _, each in contacts))
        for side, contacts in fixed.items():
            count, damping = max(contacts)
            values[side] = (_stiffness(side) / count, damping)
        return values


def _stiffness(side: Side) -> float:
    """It is 0 if the side is rigid."""
    return side[0].materials[side[1]].stiffness or 0.0


def _less_the_steps(stiffness: float, damping: float, seconds: float) -> float:
    return max(damping - stiffness * seconds, 0.0)


def _spring(*materials: Material) -> Spring | None:
    """The stiffness and damping of two materials in series, or None if both are rigid."""
    soft = [(material.stiffness, material.damping) for material in materials if material.stiffness]
    if not soft:
        return None
    stiffness = 1 / sum(1 / own for own, _ in soft)
    return stiffness, sum(damping * (stiffness / own) ** 2 for own, damping in soft)


def _mass(member: Member, link: int) -> float:
    body = member.body_of(link)
    return max(body.inertial.mass, 1e-3) if body.movable else inf
