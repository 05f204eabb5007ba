"""The settings of Bullet's solver, which hold for the whole world at once."""

from collections.abc import Collection, Mapping
from math import ceil, log2

from plantsim.engines.bodies import Body, weighty
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import SLOW_RECOVERY, Member
from plantsim.engines.bullet.points import Point

_FIXED = {
    "contactSlop": 1e-6,
    # Bullet keeps a contact point, with its old normal, until the bodies have slid by this share of their size. At
    # the default of 0.02, a jaw that passes 1 mm above a roller can strike the plane of a stale point.
    "contactBreakingThreshold": 0.003,
    "deterministicOverlappingPairs": 1,
    "enableFileCaching": 0,
}
# The share of an overlap that is taken out in each step, and the residual in (m/s)² that ends the iterations early.
# An overlap is taken out by a velocity that the bodies then keep. A small share keeps a slow impact from gaining
# energy. Under a jaw's force it must be large, or the part sinks into what it is pressed against; friction anchors then
# take up the larger residual.
_FREE, _UNDER_A_JAW, _PRESSED = (SLOW_RECOVERY, 1e-10), (0.2, 1e-8), (0.2, 1e-12)
# Bullet starts each step from no forces at all, so what a contact needs most is iterations. A part that hangs in its
# jaws has few points and needs many; one that also lies on rollers is steadied by them.
_ITERATIONS, _POINT_ITERATIONS, _MOST_IN_JAWS = 50, 2400, 300
_TWO_JAWS = 150  # they work against each other
_TWO_JAWS_WORK = 5000  # points times iterations, to which that is cut where many points steady a part
_FOR_PRESSED = 1000  # a part that a drive has stalled against, which soon falls asleep
# An iteration passes a force through a light body only in proportion to its mass. These are the iterations for each
# multiple of its own weight that a loose part bears, and that a roller, a belt or a link in a loop conveys.
_TO_BEAR, _TO_CONVEY, _MOST = 40, 8, 8192
_G = 9.81  # m/s², to turn a load into the mass that would give it
CORRECTION = 0.2  # the same share for end stops, pins and friction anchors


class Solver:
    def __init__(self, client: int, step: float, members: Mapping[int, Member], thrifty: bool) -> None:
        self._thrifty = thrifty
        self._two_jaws = _TWO_JAWS
        self._loads: dict[tuple[Assembly, Body], float] = {}  # on rollers and belts, at the latest review
        self._client, self._step, self._members = client, step, members
        self._state: tuple[int, int, bool, float, int, int] | None = None
        self.for_gears = 0  # the iterations that the awake trains of joints need
        self._iterations, self._pressed = _ITERATIONS, False
        self.set_up()

    def set_up(self) -> None:
        """In a new or renewed world."""
        jaws, self._state = self._state[0] if self._state else 0, None
        bullet.setPhysicsEngineParameter(physicsClientId=self._client, **_FIXED)
        self.suit(jaws, 1.0)

    @property
    def iterations(self) -> int:
        jaws = self._state[0] if self._state else 0
        return max(self._iterations, self.for_gears, self._two_jaws if jaws > 1 else 0)

    def allow_for(self, points: Mapping[Assembly, list[Point]], pressed: Collection[Assembly]) -> None:
        """Choose the iterations for the part that needs most. Bullet ends them early for those that need fewer."""
        self._pressed = bool(pressed)
        least = _FOR_PRESSED if pressed else _ITERATIONS
        before, self._loads = self._loads, {}
        self._iterations = max([least, *(self._needed(part, own, before) for part, own in points.items() if own)])
        if self._thrifty and (held := [len(own) for part, own in points.items() if part.held and own]):
            self._two_jaws = min(_TWO_JAWS_WORK // min(held), _TWO_JAWS)

    def allow_for_strain(self, strain: float) -> None:
        """Until the next `allow_for`. With too few iterations a toggle creeps through what it clamps."""
        self._iterations = max(self._iterations, _in_steps(_TO_CONVEY * strain / _G))

    def _needed(self, part: Assembly, points: list[Point], before: Mapping[tuple[Assembly, Body], float]) -> int:
        if part.held:
            joints = (self._members[point.other_body].body_of(point.other_link).joint for point in points)
            on_rollers = any(joint and joint.roller_radius for joint in joints)
            return 0 if on_rollers else min(_POINT_ITERATIONS // len(points), _MOST_IN_JAWS)
        loads: dict[Body, float] = {}
        for point in points:
            if point.pressure > 0 and (other := self._members[point.other_body].body_of(point.other_link)).movable:
                loads[other] = loads.get(other, 0.0) + point.pressure
        for other, load in loads.items() if self._thrifty else ():
            if other.joint and other.joint.surface:  # a landing is over before more iterations could help
                self._loads[part, other] = load
                loads[other] = min(load, before.get((part, other), 0.0))
        burden = max((min(other.inertial.mass, load / _G) for other, load in loads.items()), default=0.0)
        light = (other for other in loads if other.joint and (other.joint.surface or other.joint.closures))
        drags = (loads[other] / _G / weighty(other).mass for other in light)
        return _in_steps(max(_TO_BEAR * burden / weighty(part.root).mass, _TO_CONVEY * max(drags, default=0.0)))

    def suit(self, jaws: int, share: float) -> None:
        """For a share of a step. Corrections keep their rate in time."""
        if (state := (jaws, self._iterations, self._pressed, share, self._two_jaws, self.for_gears)) != self._state:
            self._state = state
            overlap, residual = _PRESSED if self._pressed else _UNDER_A_JAW if jaws else _FREE
            bullet.setPhysicsEngineParameter(
                fixedTimeStep=share * self._step,
                numSolverIterations=self.iterations,
                solverResidualThreshold=residual * share * share,
                contactERP=overlap * share,
                frictionERP=CORRECTION * share,
                erp=CORRECTION * share,
                physicsClientId=self._client,
            )


def _in_steps(iterations: float) -> int:
    """So that their number seldom changes."""
    return int(2 ** ceil(log2(min(iterations, _MOST)))) if iterations > _ITERATIONS else 0
