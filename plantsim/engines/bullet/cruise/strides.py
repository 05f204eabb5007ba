"""Several steps of a long stretch at once, with the very sums that they would do one by one.

So an observer that needs each step changes no digit. Whatever is not plain is left to `Stretch.step`.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate, chain, pairwise
from math import hypot, inf

from plantsim.engines.bodies import Body, JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.drives import Drive
from plantsim.engines.bullet.cruise.riders import Rider
from plantsim.engines.bullet.cruise.stretch import Stretch
from plantsim.engines.bullet.cruise.terms import UnsteadyError
from plantsim.engines.engine import Track

Series = list[float]  # a value for each step
Sums = list[float]  # likewise, after the value at the start


class Stride:
    """It works all out, and raises UnsteadyError if a step may fail. Only `take` changes anything."""

    def __init__(self, stretch: Stretch, tracks: Mapping[JointState, Track], steps: int) -> None:
        self._stretch, self._seconds, self._steps = stretch, stretch.setting.step, steps
        self._tracks, self._first, self._taken = tracks, stretch.steps, 0
        self._speeds: dict[JointState, Series] = {}  # of the joints that move
        self._places: dict[JointState, Sums] = {}  # of those among them that are no rollers
        self._ways: dict[Body, list[Series]] = {}  # what each joint or carrier adds to a body's travel
        self._turns: list[Body] = []  # the order in which a step adds those
        for drive in stretch.drives.live:
            self._add_drive(drive, tracks.get(drive.joint))
        if not tracks.keys() <= self._places.keys():
            raise UnsteadyError("a drive sets off")
        for bank in stretch.unlike:
            if speed := stretch.speeds[bank.joint]:
                self._speeds[bank.joint] = [speed] * steps
        self._forces = [self._weigh(drive) for drive in stretch.drives.live]
        self._riders: list[tuple[Rider, Sums, Sums, Sums, Sums]] = []  # with x, y, z and travel
        for rider in stretch.carried:
            self._add_rider(rider)
        self._gaps = stretch.gaps.foresee(self._speeds, self._seconds)
        self._travels = [(body, len(ways), _sums(body.travel, ways)) for body, ways in self._ways.items()]
        moving = {drive.assembly: None for drive in stretch.drives.live if drive.joint in self._places}
        self._assemblies = [(assembly, self._travel_of(assembly)) for assembly in moving]

    def _add_drive(self, drive: Drive, track: Track | None) -> None:
        joint, steps = drive.joint, self._steps
        if track:
            if joint.spec.endless:
                raise UnsteadyError("a belt's steps do not end on its path to the last digit")
            places, speeds = [joint.position, *track[0][:steps]], track[1][:steps]
            if drive.stalled or not drive.moving or not drive.has_full_force or min(speeds) <= 0 <= max(speeds):
                raise UnsteadyError("a drive sets off or turns round")
        elif (speed := drive.next_speed()) != joint.velocity:
            raise UnsteadyError("a drive changes its speed")
        elif speed:
            speeds = [speed] * steps
            places = list(accumulate([speed * self._seconds] * steps, initial=joint.position))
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
            self._turns += joint.bodies

    def _weigh(self, drive: Drive) -> tuple[Drive, Series, Sums]:
        force, seconds = drive.force if drive.stalled else drive.bias, self._seconds
        forces, most = [force] * self._steps, abs(force)
        if not drive.stalled:
            for joint, inertia in drive.inertia.items():
                if (speeds := self._speeds.get(joint)) and speeds.count(joint.velocity) < len(speeds):
                    changes = zip(forces, speeds, (joint.velocity, *speeds), strict=False)
                    forces = [force + inertia * (after - before) / seconds for force, after, before in changes]
                    most = max(map(abs, forces))
            if not drive.has_force_for(most):
                raise UnsteadyError("a drive is near the end of its force")
        return drive, forces, list(accumulate(forces, initial=drive.joint.force_sum))

    def _add_rider(self, rider: Rider) -> None:
        if joint := rider.check_ahead(self._speeds, self._stretch.speeds):
            (a, b, c), speeds, seconds, part = rider.terms[joint], self._speeds[joint], self._seconds, rider.part
            xs = [a * speed * seconds for speed in speeds]
            ys = [b * speed * seconds for speed in speeds]
            zs = [c * speed * seconds for speed in speeds]
            ways, (x, y, z) = list(map(hypot, xs, ys, zs)), part.base[0]
            self._ways[part.root] = [ways]
            self._turns.append(part.root)
            self._riders.append((rider, _sums(x, [xs]), _sums(y, [ys]), _sums(z, [zs]), _sums(part.travel, [ways])))

    def _travel_of(self, assembly: Assembly) -> Sums:
        seconds, moving = self._seconds, [joint for joint in assembly.joints if joint in self._places]
        ways = [[abs(speed) * seconds * joint.lever for speed in self._speeds[joint]] for joint in moving]
        return _sums(assembly.travel, ways)[:: len(ways)]

    def goes_on(self, stretch: Stretch, tracks: Mapping[JointState, Track], steps: int) -> bool:
        """Whether those are the steps that are left of it, after watches have looked."""
        taken, known = self._taken, self._tracks
        if stretch is not self._stretch or stretch.steps != self._first + taken or taken + steps != self._steps:
            return False
        return tracks.keys() == known.keys() and all(track[0] == known[j][0][taken:] for j, track in tracks.items())

    def reach(self) -> int:
        """The steps to its end, or to that of one in which a watch falls due."""
        end = self._steps
        for body, turns, travels in self._travels:
            if travels[end * turns] > body.due:
                end = (bisect_right(travels, body.due, self._taken * turns + 1) - 1) // turns + 1
        return end - self._taken

    def take(self, steps: int) -> None:
        stretch = self._stretch
        end = self._taken = self._taken + steps
        due = []
        for body, turns, travels in self._travels:
            body.travel, body.known_pose = travels[end * turns], None
            if body.travel > body.due:
                due.append((body, turns, travels))
        if due:
            self._call_watches(due)
        for joint, speeds in self._speeds.items():
            stretch.speeds[joint] = speeds[end - 1]
        for joint, places in self._places.items():
            joint.position, joint.velocity = places[end], self._speeds[joint][end - 1]
        for drive, forces, sums in self._forces:
            joint = drive.joint
            joint.force = drive.force = forces[end - 1]
            joint.force_sum = sums[end]
            joint.force_steps += steps
        for assembly, travels in self._assemblies:
            assembly.travel = travels[end]
        for rider, xs, ys, zs, travels in self._riders:
            part = rider.part
            part.base, part.travel = ((xs[end], ys[end], zs[end]), part.base[1]), travels[end]
            rider.keep_up(stretch.speeds)
        stretch.gaps.take(self._gaps, end)
        stretch.drives.hold(steps)
        stretch.steps += steps

    def _call_watches(self, due: list[tuple[Body, int, Sums]]) -> None:
        """In the order in which a single step would have found them due."""

        def turn_of(entry: tuple[Body, int, Sums]) -> int:
            body, turns, travels = entry
            before = (self._taken - 1) * turns + 1
            own = [index for index, each in enumerate(self._turns) if each is body]
            return own[bisect_right(travels, body.due, before) - before]

        for body, _, _ in sorted(due, key=turn_of) if len(due) > 1 else due:
            body.due = inf
            self._stretch.setting.moves.world.due.append(body)


def _sums(first: float, series: list[Series]) -> Sums:
    """Step by step, and within a step one series after the other."""
    in_turn: Iterable[float] = series[0] if len(series) == 1 else chain.from_iterable(zip(*series, strict=True))
    return list(accumulate(in_turn, initial=first))
