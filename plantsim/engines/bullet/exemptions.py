"""Keeps Bullet from colliding the pairs of `no_contact`."""

from plantsim.engines.bullet.member import Member
from plantsim.scene.model import other_side


class Exemptions:
    def __init__(self) -> None:
        self._sides: dict[int, list[tuple[Member, int]]] = {}  # the links on each side of each pair

    def add(self, member: Member) -> None:
        for index, link in member.links.items():
            for side in link.exempt:
                for other, other_index in self._sides.get(other_side(side), ()):
                    if other.body_of(other_index) is not link.body:
                        member.let_collide(index, other, other_index, False)
                self._sides.setdefault(side, []).append((member, index))

    def forget(self, member: Member) -> None:
        """Bullet gives a body's number to the next one, which must not inherit its filters."""
        for index, link in member.links.items():
            for side in link.exempt:
                self._sides[side].remove((member, index))
                for other, other_index in self._sides.get(other_side(side), ()):
                    if other is not member:
                        member.let_collide(index, other, other_index, True)
