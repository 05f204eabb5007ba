"""Which roller, belt or chain a part goes with."""

from dataclasses import dataclass
from math import copysign, inf

import numpy as np

from plantsim.engines.bodies import Frame, JointState, Part
from plantsim.engines.kinematic.cast import span
from plantsim.engines.kinematic.space import Space
from plantsim.geometry.distance import Placed, gap
from plantsim.geometry.transform import Array, Vector, apply, translation, vector

_ON = 0.001  # m; a part this near a surface lies on it
_AGAIN, _AGAIN_ALONE = 0.005, 0.025  # m of travel after which a part looks again; the second, with one belt near


class _Stretch:
    """How far some shapes reach along a direction."""

    def __init__(self, shapes: list[Placed], direction: Vector) -> None:
        spans, self._direction = [span(shape, direction) for shape in shapes], direction
        self._low, self._high = min(low for low, _ in spans), max(high for _, high in spans)

    def beyond(self, x: float, y: float, z: float) -> float:
        """How far the point lies outside them; negative if it is between their ends."""
        a, b, c = self._direction
        at = a * x + b * y + c * z
        return max(self._low - at, at - self._high)


@dataclass(slots=True)
class _Finding:
    carrier: JointState | None = None
    valid_to: float = -inf  # the part's travel at which it looks again
    sure_to: float = -inf  # and up to which such a look is known to find the same
    way: float = 0.0  # if the carrier still turns with this sign
    slack: float = _ON  # m that a standing part and the conveyors may rise or sink against each other

    def lies_on(self, distance: float) -> bool:
        """Given the `gap` to a surface, which may be a tenth too small."""
        self.slack = min(self.slack, distance - _ON if distance >= _ON else _ON - distance / 0.9)
        return distance < _ON


class Carriers:
    def __init__(
        self, space: Space, running: dict[JointState, Vector], up: Array, has_belts: bool, shortcuts: bool
    ) -> None:
        self._space, self._running, self._up, self._has_belts = space, running, up, has_belts
        self._shortcuts = shortcuts
        self._stretches: dict[Frame, tuple[list[Placed], _Stretch, _Stretch]] = {}  # of belts, as they were placed
        self.known: dict[Part, _Finding] = {}

    def of(self, parts: list[Part]) -> dict[Part, JointState]:
        """Those that go with one."""
        carriers = {}
        for part in parts:
            found = self.known.get(part)
            if part.holders:
                if found:
                    found.sure_to = -inf
                continue
            if found is None:
                found = self.known[part] = self._find(part, None)
            elif part.travel > found.valid_to:
                if part.travel <= found.sure_to and found.carrier and found.carrier.velocity * found.way > 0:
                    found.valid_to = part.travel + _AGAIN
                else:
                    found = self.known[part] = self._find(part, found.carrier)
            if found.carrier:
                carriers[part] = found.carrier
        return carriers

    def lift(self, rise: float, part: Part | None = None) -> None:
        """A part, or else some conveyors, have gone straight up or down by so much; any other way if it is infinite."""
        for each in (part,) if part else list(self.known):
            if found := self.known.get(each):
                found.slack -= rise
                if found.carrier or found.slack <= 0 or not self._shortcuts:
                    del self.known[each]
                elif part:
                    found.valid_to += rise + 1e-12  # against the rounding of its travel

    def _find(self, part: Part, latest: JointState | None) -> _Finding:
        found, shapes = _Finding(), part.surface()
        belts = self._belts_near(part) if self._has_belts else []
        belt, under_centre, valid_for = self._belt(part, shapes, belts, found) if belts else (None, False, _AGAIN)
        carrier = belt if under_centre else self._roller(shapes, latest, found) or belt
        found.carrier = carrier if carrier in self._running else None
        found.valid_to = part.travel + (valid_for if found.carrier else 0.0)
        if self._shortcuts and carrier and carrier is latest and not belt and self._stays(part, shapes, carrier, belts):
            found.sure_to, found.way = part.travel + _AGAIN_ALONE, carrier.velocity
        return found

    def _roller(self, shapes: list[Placed], latest: JointState | None, found: _Finding) -> JointState | None:
        for joint in (latest, *self._running) if latest else self._running:
            if joint.roller_radius:
                for frame in joint.child.frames:
                    if found.lies_on(gap(frame.placed(), shapes)):
                        return joint
        return None

    def _stays(self, part: Part, shapes: list[Placed], roller: JointState, belts: list[Frame]) -> bool:
        """Whether it is still on that roller, and has met no belt, after it has run on for `_AGAIN_ALONE`."""
        if roller not in self._running:
            return False
        way = np.array(self._running[roller]) * copysign(_AGAIN_ALONE, roller.velocity)
        pose, surface = translation(way).dot(part.pose), [each for f in roller.child.frames for each in f.placed()]
        ahead = [Placed(shape.shape, pose) for shape in shapes]
        for here, there in zip(shapes, ahead, strict=True):
            if belts and _box_gap(here, there, [each for frame in belts for each in frame.placed()]) < _ON:
                return False
        return any(  # the distance between two convex shapes has no hump along a straight move
            gap([one], [here]) < _ON / 2 and gap([one], [there]) < _ON / 2
            for here, there in zip(shapes, ahead, strict=True)
            for one in surface
        )

    def _belts_near(self, part: Part) -> list[Frame]:
        near = dict.fromkeys([other for frame in self._space.frames[part] for other in self._space.near(frame)])
        return [frame for frame in near if frame.body.joint and frame.body.joint.spec.endless]

    def _belt(
        self, part: Part, shapes: list[Placed], frames: list[Frame], found: _Finding
    ) -> tuple[JointState | None, bool, float]:
        """The best one that it lies on, whether its centre is between that one's ends, and how far this holds.

        A long bar's centre lies between the strands, so what counts first is the place along the way that they run.
        """
        centre = apply(part.pose, part.inertial.centre).tolist()
        best, best_rank = None, (inf, True, 0.0)
        valid_for = _AGAIN_ALONE if len(frames) == 1 else _AGAIN
        for frame in frames:
            joint, placed = frame.body.joint, frame.placed()
            if joint and found.lies_on(gap(placed, shapes)):
                lengthwise, crosswise = self._stretches_of(frame, joint)
                beyond, beside = lengthwise.beyond(*centre), crosswise.beyond(*centre)
                rank = (round(max(beyond, 0.0), 9), beside > 0, -abs(joint.velocity))
                if rank < best_rank:
                    best, best_rank = joint, rank
                valid_for = min(valid_for, -beyond if beyond < 0 else min(beyond, _AGAIN))
        return best, best_rank[0] == 0, valid_for if best else _AGAIN

    def _stretches_of(self, frame: Frame, belt: JointState) -> tuple[_Stretch, _Stretch]:
        """Along the way that it runs, and across that."""
        placed, known = frame.placed(), self._stretches.get(frame)
        if known is None or known[0] is not placed:
            axis = belt.axis_in_world()
            (a, b, c), (x, y, z) = axis.tolist(), self._up.tolist()
            across = b * z - c * y, c * x - a * z, a * y - b * x
            known = self._stretches[frame] = placed, _Stretch(placed, vector(axis)), _Stretch(placed, across)
        return known[1:]


def _box_gap(here: Placed, there: Placed, others: list[Placed]) -> float:
    """A lower bound on how near a shape comes to the others on its way."""
    (x0, y0, z0), (x1, y1, z1) = map(min, here.low, there.low), map(max, here.high, there.high)
    least = inf
    for other in others:
        (u0, v0, w0), (u1, v1, w1) = other.low, other.high
        least = min(least, max(x0 - u1, u0 - x1, y0 - v1, v0 - y1, z0 - w1, w0 - z1))
    return least
