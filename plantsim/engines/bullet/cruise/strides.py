"""Several steps of a long stretch at once, with the very sums that they would do one by one.

So an observer that needs each step changes no digit. Whatever is not plain is left to `Stretch.step`.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate, chain, islice, pairwise
from math import hypot

from plantsim.engines.bodies import Body, JointState
from plantsim.engines.bullet.cruise.drives import Drive
from plantsim.engines.bullet.cruise.riders import Rider
from plantsim.engines.bullet.cruise.stretch import Stretch
from plantsim.engines.bullet.cruise.terms import UnsteadyError
from plantsim.engines.engine import Track

Series = list[float]  # a value for each step


class Stride:
    """It works all out, and raises UnsteadyError if a step may fail. Only `take` changes anything."""

    def __init__(self, stretch: Stretch, tracks: Mapping[JointState, Track], steps: int) -> None:
        self._stretch, self._seconds, self.steps = stretch, stretch.setting.step, steps
        self._speeds: dict[JointState, Series] = {}  # of the joints that move
        self._places: dict[JointState, Series] = {}  # of those among them that are no rollers, with their start
        self._shifts: dict[Rider, tuple[Series, Series, Series]] = {}
        self._ways: dict[Body, list[Series]] = {}  # what each joint or carrier adds to a body's travel
        for drive in stretch.drives.live:
            self._add_drive(drive, tracks.get(drive.joint))
        if not tracks.keys() <= self._places.keys():
            raise UnsteadyError("a drive sets off")
        for bank in stretch.unlike:
            if speed := stretch.speeds[bank.joint]:
                self._speeds[bank.joint] = [speed] * steps
        self._forces = {drive: self._weigh(drive) for drive in stretch.drives.live}
        for rider in stretch.carried:
            self._add_rider(rider)
        self._travels = self._find_travels()
        self._gaps = stretch.gaps.foresee(self._speeds, self._seconds)

    def _add_drive(self, drive: Drive, track: Track | None) -> None:
        joint, seconds = drive.joint, self._seconds
        if track:
            if joint.spec.endless:
                raise UnsteadyError("a belt's steps do not end on its path to the last digit")
            places, speeds = [joint.position, *track[0][: self.steps]], track[1][: self.steps]
            if drive.stalled or not drive.moving or not drive.has_full_force or min(speeds) <= 0 <= max(speeds):
                raise UnsteadyError("a drive sets off or turns round")
        elif (speed := drive.next_speed()) != joint.velocity:
            raise UnsteadyError("a drive changes its speed")
        elif speed:
            speeds = [speed] * self.steps
            places = list(accumulate([speed * seconds] * self.steps, initial=joint.position))
        else:
            return
        if not drive.is_within_limits(places[0], places[-1]):
            raise UnsteadyError("a joint meets its end stop")
        self._speeds[joint], self._places[joint] = speeds, places
        if not joint.spec.endless:
            lever = joint.lever
            ways = [abs(after - before) * lever for before, after in pairwise(places)]
            for body in joint.bodies:
                self._ways.setdefault(body, []).append(ways)

    def _weigh(self, drive: Drive) -> Series:
        if drive.stalled:
            return [drive.force] * self.steps
        forces, seconds = [drive.bias] * self.steps, self._seconds
        for joint, inertia in drive.inertia.items():
            if speeds := self._speeds.get(joint):
                changes = zip(forces, speeds, (joint.velocity, *speeds), strict=False)
                forces = [force + inertia * (after - before) / seconds for force, after, before in changes]
        if not drive.has_force_for(max(max(forces), -min(forces))):
            raise UnsteadyError("a drive is near the end of its force")
        return forces

    def _add_rider(self, rider: Rider) -> None:
        if joint := rider.check_ahead(self._speeds, self._stretch.speeds):
            (a, b, c), speeds, seconds = rider.terms[joint], self._speeds[joint], self._seconds
            shifts = self._shifts[rider] = (
                [a * speed * seconds for speed in speeds],
                [b * speed * seconds for speed in speeds],
                [c * speed * seconds for speed in speeds],
            )
            self._ways[rider.part.root] = [list(map(hypot, *shifts))]

    def _find_travels(self) -> dict[Body, float]:
        """At the stride's end, which is before a step in which a watch falls due."""
        travels, steps = {}, self.steps
        for body, ways in self._ways.items():
            travel = travels[body] = _sum(body.travel, _in_turn(ways))
            if travel > body.due:
                after_each = list(accumulate(_in_turn(ways), initial=body.travel))[len(ways) :: len(ways)]
                self.steps = min(self.steps, bisect_right(after_each, body.due))
        if self.steps == steps:
            return travels
        return {
            body: _sum(body.travel, islice(_in_turn(ways), self.steps * len(ways))) for body, ways in self._ways.items()
        }

    def take(self) -> None:
        stretch, steps, seconds = self._stretch, self.steps, self._seconds
        for body, travel in self._travels.items():
            body.travel, body.known_pose = travel, None
        for joint, speeds in self._speeds.items():
            stretch.speeds[joint] = speeds[steps - 1]
        for joint, places in self._places.items():
            joint.position, joint.velocity = places[steps], self._speeds[joint][steps - 1]
        for drive, forces in self._forces.items():
            joint = drive.joint
            joint.force = drive.force = forces[steps - 1]
            joint.force_sum = _sum(joint.force_sum, forces[:steps])
            joint.force_steps += steps
        for assembly in {drive.assembly: None for drive in self._forces if drive.joint in self._places}:
            ways = [
                [abs(speed) * seconds * joint.lever for speed in self._speeds[joint][:steps]]
                for joint in assembly.joints
                if joint in self._places
            ]
            assembly.travel = _sum(assembly.travel, _in_turn(ways))
        for rider, (xs, ys, zs) in self._shifts.items():
            part = rider.part
            (x, y, z), turn = part.base
            part.base = (_sum(x, xs[:steps]), _sum(y, ys[:steps]), _sum(z, zs[:steps])), turn
            part.travel = _sum(part.travel, self._ways[part.root][0][:steps])
            rider.keep_up(stretch.speeds)
        stretch.gaps.take(self._gaps, steps)
        stretch.drives.hold(steps)
        stretch.steps += steps


def _in_turn(series: list[Series]) -> Iterable[float]:
    return series[0] if len(series) == 1 else chain.from_iterable(zip(*series, strict=True))


def _sum(total: float, values: Iterable[float]) -> float:
    """One after the other, which `sum` does not promise."""
    for value in values:
        total += value
    return total
