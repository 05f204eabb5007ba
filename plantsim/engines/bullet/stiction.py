"""Friction that is higher at rest than while sliding.

Bullet has one coefficient to a link, and gives a contact the product of two. Each link starts with its value for rest.
While some contacts slide, the links' values are scaled so that every product is right again, which is a linear system
in their logarithms. It has an exact solution unless the contacts form a ring of even length whose states disagree.
"""

from collections.abc import Iterable, Mapping
from math import exp, hypot, log, sqrt

import numpy as np

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import LinkId, LinkMotions, points_on

_SLIDING = 0.001  # m/s
_BREAKAWAY = 5e-5  # m that a contact slides before its friction drops; a jolt in the solver moves it less
_LEAST_SHARE = 1e-6  # of the friction at rest that is left while sliding; it stands in for 0, which has no logarithm
# How much is made of leaving a link's value alone. The machine's are shared by many parts, so the parts' give way.
_KEEP_PART, _KEEP_MACHINE = 1e-9, 1e-6

Pair = tuple[LinkId, LinkId]


class Stiction:
    def __init__(self, client: int, members: Mapping[int, Member], step: float) -> None:
        self._client, self._members, self._step = client, members, step
        self._slid: dict[Pair, float] = {}  # how far each contact has slid without a halt
        self.needed = False  # whether any material has had two coefficients
        self._wanted: dict[Pair, float] = {}  # the logarithm of the scale for each contact
        self._scaled: dict[LinkId, float] = {}  # and for each link that is not at its value for rest
        self._blind = False  # whether no step has loaded the contact points yet

    def add(self, member: Member) -> None:
        self.needed |= any(material.friction_at_rest > material.friction for material in member.materials.values())

    def forget(self, member: Member) -> None:
        self._scaled = {link: scale for link, scale in self._scaled.items() if link[0] != member.id}
        self._slid = {pair: way for pair, way in self._slid.items() if member.id not in (pair[0][0], pair[1][0])}
        self._wanted = {}

    def take_over(self, old: "Stiction", twins: Mapping[int, Member]) -> None:
        """What slid there slides on. `twins` has the members here, by their numbers there."""
        for ((body, link), (other, other_link)), way in old._slid.items():
            one, two = sorted([(twins[body].id, link), (twins[other].id, other_link)])
            self._slid[one, two] = way
        self._apply(self._scaled | {(twins[body].id, link): scale for (body, link), scale in old._scaled.items()})
        self._blind = True

    def start_anew(self) -> None:
        """After a material has changed."""
        self._wanted = {}

    def update(self, awake: Iterable[Assembly]) -> None:
        """By how the contacts that bore a load in the latest step are moving now."""
        if self._blind:
            self._blind = False
            return
        motions, pressures, sliding = LinkMotions(self._client), dict[Pair, float](), dict[Pair, float]()
        for assembly in awake:
            for point in points_on(self._client, assembly.id):
                if point.pressure > 0:
                    own, other = (point.body, point.link), (point.other_body, point.other_link)
                    pair = (min(own, other), max(own, other))
                    pressures[pair] = pressures.get(pair, 0.0) + point.pressure
                    sliding[pair] = sliding.get(pair, 0.0) + point.pressure * hypot(*motions.slip(point))
        speeds = {pair: sliding[pair] / pressure for pair, pressure in pressures.items()}
        self._slid = {pair: self._slid.get(pair, 0.0) + v * self._step for pair, v in speeds.items() if v > _SLIDING}
        wanted = {pair: self._drop(pair) if self._slid.get(pair, 0.0) > _BREAKAWAY else 0.0 for pair in pressures}
        if wanted != self._wanted:
            self._wanted = wanted
            self._apply(self._solve(pressures) if any(wanted.values()) else {})

    def _drop(self, pair: Pair) -> float:
        materials = [self._members[body].materials[link] for body, link in pair]
        shares = [each.friction / each.friction_at_rest for each in materials if each.friction_at_rest]
        return sum(log(max(share, _LEAST_SHARE)) for share in shares) / 2

    def _solve(self, pressures: Mapping[Pair, float]) -> dict[LinkId, float]:
        """By least squares, in which a contact counts by its load."""
        links = {link: index for index, link in enumerate(dict.fromkeys(each for pair in pressures for each in pair))}
        matrix = np.diag([_KEEP_PART if self._members[body].floating else _KEEP_MACHINE for body, _ in links])
        sums, highest = np.zeros(len(links)), max(pressures.values())
        for pair, wanted in self._wanted.items():
            weight, both = 0.01 + pressures[pair] / highest, [links[link] for link in pair]
            matrix[np.ix_(both, both)] += weight
            sums[both] += weight * wanted
        return dict(zip(links, np.linalg.solve(matrix, sums).tolist(), strict=True))

    def _apply(self, scaled: dict[LinkId, float]) -> None:
        for body, link in self._scaled | scaled:
            member, scale = self._members[body], exp(scaled.get((body, link), 0.0))
            member.change(link, lateralFriction=scale * sqrt(member.materials[link].friction_at_rest))
        self._scaled = scaled
