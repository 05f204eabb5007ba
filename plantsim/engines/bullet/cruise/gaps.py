"""The gaps that must not close while the solver is not looking.

Two convex shapes that do not turn stay at least as far apart as their gap, less their approach along its normal.
Bullet measures that gap with edges that are rounded by its margin, but lets two boxes collide with sharp ones.
"""

from collections.abc import Callable, Container, Mapping
from itertools import accumulate, chain
from math import hypot, inf, sqrt

from plantsim.engines.bodies import Body, JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.rollers import Roller
from plantsim.engines.bullet.cruise.terms import Speeds, Terms, UnsteadyError, relative, times, velocity
from plantsim.engines.bullet.impacts import SLOWEST
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import Point, closest_points
from plantsim.geometry.margin import MARGIN
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import dot

_OVERLAP = 3e-6  # m by which a gap may close past touching
GRAZING = 3e-5  # m below a roller's top, or a face's edge, at which a part passes over it, and does not strike it
_SHALLOW = 0.25  # the sine of the angle at which it may then approach
_STRIKING = 0.85 * SLOWEST  # m/s, with room for what is gained until the next review
_PARALLEL = 1e-5
_ROUNDING = 2 * (sqrt(2) - 1) * MARGIN  # m that Bullet finds between two sharp edges that touch

Shapes = Callable[[Member, int], Terms]  # how those of a link move


class _Room:
    """What is left to one joint, backwards and forwards from where it started."""

    __slots__ = ("clear_high", "clear_low", "gone", "high", "low")

    def __init__(self) -> None:
        self.gone = 0.0
        self.low = self.clear_low = -inf  # the second is where it may strike something
        self.high = self.clear_high = inf


Foreseen = tuple[dict[_Room, list[float]], dict[int, list[float]]]  # ways and widths, before and after each step


class Gaps:
    def __init__(
        self,
        client: int,
        rollers: Mapping[Member, Roller],
        moving: Container[JointState],
        speeds: Speeds,
        reserve: float = 0.0,
    ) -> None:
        self.reserve = reserve  # m by which any gap may close as overlaps fade
        self._client, self._rollers, self._moving, self._speeds = client, rollers, moving, speeds
        self._rooms: dict[JointState, _Room] = {}
        self._changing: list[tuple[JointState, _Room]] = []  # those of the joints that may move
        self._widths: list[float] = []  # of those that several joints change
        self._rates: list[list[tuple[JointState, float]]] = []  # at which each opens, for each joint's speed

    def add(self, first: Assembly, second: Member, within: float, shapes: Shapes, graze: bool = True) -> None:
        """`graze` lets a point pass over a roller. That holds for a short way, in which no other point comes nearer."""
        roller = self._rollers.get(second)
        pairs = {
            (link, other): relative(shapes(first, link), shapes(second, other), self._moving)
            for link in first.materials
            for other in second.materials
            if not (first is second and in_line(first.body_of(link), first.body_of(other)))
        }
        if not any(pairs.values()):
            return
        within += self.reserve
        for point in closest_points(self._client, first, second, within if roller else within + _ROUNDING):
            terms = pairs.get((point.link, point.other_link), {})
            if not any(abs(dot(way, point.normal)) > _PARALLEL for way in terms.values()):
                continue
            if not roller:
                self._keep(point.distance, terms, point.normal)
                self._keep_edges_apart(point, terms)
            elif not (graze and self._passes_over(roller, point, terms)):
                self._keep(point.distance, terms, point.normal)

    def _keep(self, width: float, terms: Terms, normal: Vector) -> None:
        width = max(width - self.reserve, 0.0) + _OVERLAP
        rates = [(joint, rate) for joint, way in terms.items() if abs(rate := dot(way, normal)) > _PARALLEL]
        if len(rates) == 1:
            self.limit(rates[0][0], -width / rates[0][1], strikes=True)
        elif rates:
            self._widths.append(width)
            self._rates.append(rates)

    def limit(self, joint: JointState, way: float, strikes: bool) -> None:
        """Let a joint go no further than that signed way. Unless it `strikes` there, it may run right up to it."""
        room = self._rooms.get(joint) or self._rooms.setdefault(joint, _Room())
        if way > 0:
            room.high = min(room.high, way)
            room.clear_high = min(room.clear_high, way) if strikes else room.clear_high
        else:
            room.low = max(room.low, way)
            room.clear_low = max(room.clear_low, way) if strikes else room.clear_low

    def _keep_edges_apart(self, point: Point, terms: Terms) -> None:
        """Rounded edges would ride over a low lip, which stops a sharp one."""
        way = velocity(terms, self._speeds)
        if (closing := -dot(way, point.normal)) > 0:
            cosine, cores = closing / hypot(*way), point.distance + 2 * MARGIN
            if cores * sqrt(max(1 - cosine**2, 0.0)) < 2 * MARGIN - GRAZING:
                self._keep(cores * cosine - 2 * MARGIN, terms, times(way, -1 / hypot(*way)))

    def _passes_over(self, roller: Roller, point: Point, terms: Terms) -> bool:
        way = velocity(terms, self._speeds)
        speed = hypot(*way)
        shallow = len(terms) == 1 and abs(dot(way, point.normal)) < _SHALLOW * speed
        return shallow and roller.clears(point.at, times(way, 1 / speed), GRAZING)

    def stay_open(self, seconds: float) -> bool:
        """Whether nothing is struck for so long, at the present speeds. What is only touched ends the stretch then."""
        speeds = self._speeds
        for joint, room in self._changing or self._rooms.items():
            fast = abs(speeds[joint]) * (joint.surface or joint.lever) > _STRIKING
            if fast and not room.clear_low < room.gone + speeds[joint] * seconds < room.clear_high:
                return False
        for width, rates in zip(self._widths, self._rates, strict=True):
            closing = -sum(rate * speeds[joint] for joint, rate in rates)
            if closing > _STRIKING and width <= closing * seconds:
                return False
        return True

    def focus(self, joints: Container[JointState]) -> None:
        """All others stand."""
        self._changing = [(joint, room) for joint, room in self._rooms.items() if joint in joints]

    def foresee(self, speeds: Mapping[JointState, list[float]], seconds: float) -> Foreseen:
        """What `close` would make of these speeds, step by step. No joint turns round."""
        gone, widths = dict[_Room, list[float]](), dict[int, list[float]]()
        for joint, room in self._changing:
            if joint in speeds:
                gone[room] = list(accumulate([speed * seconds for speed in speeds[joint]], initial=room.gone))
                if not room.low <= gone[room][-1] <= room.high:
                    raise UnsteadyError("two bodies meet or part")
        for index, rates in enumerate(self._rates):
            if changes := [[rate * speed * seconds for speed in speeds[j]] for j, rate in rates if j in speeds]:
                in_turn = chain.from_iterable(zip(*changes, strict=True))
                widths[index] = list(accumulate(in_turn, initial=self._widths[index]))[:: len(changes)]
                if min(widths[index]) < 0:
                    raise UnsteadyError("two bodies meet")
        return gone, widths

    def take(self, foreseen: Foreseen, steps: int) -> None:
        for room, gone in foreseen[0].items():
            room.gone = gone[steps]
        for index, widths in foreseen[1].items():
            self._widths[index] = widths[steps]

    def close(self, speeds: Speeds, seconds: float) -> None:
        for joint, room in self._changing:
            room.gone += speeds[joint] * seconds
            if not room.low <= room.gone <= room.high:
                raise UnsteadyError("two bodies meet or part")
        widths = self._widths
        for index, rates in enumerate(self._rates):
            for joint, rate in rates:
                widths[index] += rate * speeds[joint] * seconds
            if widths[index] < 0:
                raise UnsteadyError("two bodies meet")


def in_line(first: Body, second: Body) -> bool:
    """Whether one carries the other, so that they do not collide."""
    return first in second.tree() or second in first.tree()
