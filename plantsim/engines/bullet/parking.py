"""Takes the mechanisms of a large plant out of Bullet while they sleep, since each would still cost 1 µs in every step.

One comes back when it is woken, or when `links_near` finds the box that stands in for it.
"""

from collections.abc import Mapping

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import points_on
from plantsim.engines.bullet.renewal import Renewal
from plantsim.engines.bullet.sleep import Sleep

LARGE = 100  # bodies; with fewer, there is little to gain
_ROUND = 100  # solved steps
# Leaving and coming back cost as much as a thousand solved steps of staying. One that has come back waits longer.
_PATIENCE, _LONGER = 2, 8  # rounds, and the factor
_BULKIEST = 100  # shapes and links; more would hold up the cycle in which it comes back
_AT_ONCE = 8  # in a review, for the same reason


class Parking:
    def __init__(self, client: int, members: Mapping[int, Member], sleep: Sleep, renewal: Renewal) -> None:
        self._client, self._members, self._sleep, self._renewal = client, members, sleep, renewal
        self._solved = 0  # steps of this round
        self._patience: dict[int, int] = {}  # by number, which a mechanism keeps
        self._leaving: list[Assembly] = []

    def review(self, solved: int) -> None:
        """After so many more solved steps."""
        self._solved += solved
        if self._solved >= _ROUND and len(self._members) >= LARGE:
            self._solved = 0
            self._count_round()
        for _ in range(min(len(self._leaving), _AT_ONCE)):
            self._park(self._leaving.pop())

    def _count_round(self) -> None:
        self._leaving = []
        for member in self._members.values():
            if not member.parked and isinstance(member, Assembly) and member not in self._sleep.awake:
                member.unused += 1
                if member.unused >= self._patience.get(member.id, _PATIENCE) and _can_leave(member):
                    self._leaving.append(member)

    def _park(self, assembly: Assembly) -> None:
        if assembly.unused and not any(point.pressure > 0 for point in points_on(self._client, assembly.id)):
            assembly.park()
            self._renewal.discard(assembly)
            self._patience[assembly.id] = _LONGER * self._patience.get(assembly.id, _PATIENCE)


def _can_leave(assembly: Assembly) -> bool:
    """Bullet would drop the constraints of gears and loops."""
    tied = assembly.geared or assembly.linked
    return bool(assembly.materials) and not (assembly.floating or tied) and assembly.bulk <= _BULKIEST
