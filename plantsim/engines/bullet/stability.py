"""Notices when the solver's answer has stopped being physics."""

from collections.abc import Collection, Mapping
from math import hypot

from plantsim.engines.bullet.assembly import FASTEST, Assembly
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import SLOW_RECOVERY, Member
from plantsim.engines.bullet.points import Point
from plantsim.engines.engine import UnstableError

_DEEP = 0.002  # m of overlap between rigid bodies, or half their thicknesses together if that is less
_PATIENCE = 100  # steps for which such an overlap is watched, to see whether it is on its way out
_KICK = 10.0  # m/s that a part may gain between two reviews, on top of what follows from
_LEVER = 4.0  # this multiple of the fastest thing that could have struck it

Overlaps = dict[tuple[Assembly, Member], tuple[float, int]]  # the depth when the watch began, and the steps since


class Stability:
    def __init__(self, client: int, members: Mapping[int, Member], step: float, review_steps: int) -> None:
        self._client, self._members, self._step, self._review_steps = client, members, step, review_steps
        self._overlaps: Overlaps = {}
        self._fastest = 0.0  # m/s, of anything up to the review before

    def take_over(self, old: "Stability", awake: Collection[Assembly]) -> None:
        """What was fast under the old one has not been thrown."""
        self._fastest = max(self._fastest, old._fastest, *(each.take_top_speed(self._step) for each in awake))

    def review(
        self, awake: Collection[Assembly], points: Mapping[Assembly, list[Point]], pulled: Collection[Assembly]
    ) -> None:
        speeds = {assembly: assembly.take_top_speed(self._step) for assembly in awake}
        cause = max([self._fastest, *(speed for each, speed in speeds.items() if not each.floating or each in pulled)])
        self._fastest = max(speeds.values(), default=0.0)
        before, self._overlaps = self._overlaps, {}
        for assembly, speed in speeds.items():
            for joint in assembly.joints:
                if abs(joint.velocity) > 0.99 * FASTEST:
                    raise UnstableError(joint.child.name, "its joint runs away")
            if assembly.floating:
                if speed > _KICK or assembly.spins_fast:
                    self._check_speed(assembly, cause)
                self._check_overlaps(assembly, points[assembly], before)

    def _check_speed(self, assembly: Assembly, cause: float) -> None:
        linear, angular = bullet.getBaseVelocity(assembly.id, self._client)
        if max(map(abs, angular)) > 0.99 * FASTEST:
            raise UnstableError(assembly.name, "it spins ever faster")
        if (speed := hypot(*linear)) > _KICK + _LEVER * cause:
            raise UnstableError(assembly.name, f"it was thrown off at {speed:.3g} m/s, faster than anything struck it")

    def _check_overlaps(self, assembly: Assembly, points: list[Point], before: Overlaps) -> None:
        depths: dict[Member, float] = {}
        shallow = -min(_DEEP, assembly.thinnest / 2)
        for point in (point for point in points if point.distance < shallow):
            other = self._members[point.other_body]
            soft = assembly.materials[point.link].stiffness or other.materials[point.other_link].stiffness
            if not soft and -point.distance > min(_DEEP, (assembly.thinnest + other.thinnest) / 2):
                depths[other] = max(depths.get(other, 0.0), -point.distance)
        for other, depth in depths.items():
            first, steps = before.get((assembly, other), (depth, 0))
            # Left to itself, an overlap shrinks at least twice as fast as this.
            stuck = steps >= _PATIENCE and depth > first * (1 - SLOW_RECOVERY / 2) ** steps
            if stuck or depth > first + _DEEP:
                cause = f"it is pressed {depth * 1000:.3g} mm into {other.name}, and the contact cannot hold it"
                raise UnstableError(assembly.name, cause)
            self._overlaps[assembly, other] = (first, steps + self._review_steps) if steps < _PATIENCE else (depth, 0)
