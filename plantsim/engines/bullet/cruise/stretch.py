"""The steps from one that is solved to the next."""

from collections.abc import Mapping

from plantsim.engines.bodies import JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.drives import Drive
from plantsim.engines.bullet.cruise.fading import Fading, find_fading
from plantsim.engines.bullet.cruise.gaps import Gaps
from plantsim.engines.bullet.cruise.outset import Outset, Setting
from plantsim.engines.bullet.cruise.riders import Rider
from plantsim.engines.bullet.cruise.rollers import Bank, turn_free
from plantsim.engines.bullet.cruise.terms import UnsteadyError
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import Point
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import minus

MOST_STEPS = 9  # of a short one
_FASTER, _FURTHER = 1.2, 2e-4  # the factor and the m by which a body may exceed the way that its speed gives
_AT_REST = (0.0, 0.0, 0.0)


class Stretch(Outset):
    def __init__(
        self, setting: Setting, joints: Mapping[JointState, float], parts: Mapping[Assembly, tuple[Vector, float]]
    ) -> None:
        super().__init__(setting, joints, parts)
        self.steps = 0
        self.gaps = Gaps(setting.client, setting.rollers, self.moving, self.speeds)
        self.fading: list[Fading] = []
        self._caught_up = 0  # the steps by which the rollers have been turned
        self._part_speeds: dict[Rider, Vector] = {}  # at that time
        self.carried: list[Rider] = []  # those that something may move
        self._ends: list[tuple[Assembly, float]] = []  # the travel up to which each one's neighbours are known
        self.unheard: dict[JointState, None] = {}  # by Bullet
        self._assemblies: list[Assembly] = []

    def let_fade(self, points: Mapping[Assembly, list[Point]]) -> None:
        """An overlap whose fading is not understood must wait for solved steps, if it is small enough for that."""
        lagging = [rider for rider in self.riders.values() if rider.lags]
        if any(rider.fades_slowly for rider in lagging):
            self.fading = find_fading(self.setting.client, self.setting.step, self.riders.values(), points)
            self.gaps.reserve = sum(sorted(each.furthest for each in self.fading)[-2:])
            for each in self.fading:
                each.rider.followed = True
        if not all(rider.followed or rider.may_wait for rider in lagging):
            raise UnsteadyError("a part has yet to come out of an overlap")

    def survey(self) -> None:
        """For a short one: the gaps to each body's neighbours."""
        setting, speeds = self.setting, dict[Member, float]()
        self.gaps = Gaps(setting.client, setting.rollers, self.moving, self.speeds, self.gaps.reserve)
        for joint, drive in self.drives.all.items():
            if drive.moving and not joint.spec.endless:
                speeds[drive.assembly] = speeds.get(drive.assembly, 0.0) + drive.top_speed
        for part, rider in self.riders.items():
            if rider.moving:
                speeds[part] = sum(map(abs, rider.first))
        ways = {each: _FASTER * speed * MOST_STEPS * setting.step + _FURTHER for each, speed in speeds.items()}
        done: set[Member] = set()
        for assembly in setting.sleep.moving:
            if assembly.is_roller or not assembly.materials:
                continue
            end = setting.sleep.surveyed_until(assembly)
            if way := ways.get(assembly):
                near, mechanism = setting.sleep.around(assembly), setting.mechanisms.get(assembly)
                for other in (*near, assembly) if mechanism and mechanism.branches else near:
                    if other not in done and other not in assembly.mounts:
                        self.gaps.add(assembly, other, way + ways.get(other, 0.0), self.shapes)
                done.add(assembly)
                end = min(end, assembly.travel + way)
            self._ends.append((assembly, end))

    def begin(self) -> None:
        self.setting.told.clear()
        self._assemblies = list(self.setting.sleep.awake)
        for assembly in self._assemblies:
            assembly.gliding = True
        for joint in self.drives.all:  # pieces of a step add up to a whole one only roughly
            joint.force_steps = round(joint.force_steps)

    def sort(self, told: list[Drive] | None = None) -> None:
        """Find out what needs looking after in each step."""
        self.drives.sort(told or ())
        self.speeds.update(dict.fromkeys(self.drives.dormant, 0.0))
        live = self.moving.union(drive.joint for drive in self.drives.live)
        self.gaps.focus(live)
        self.carried = []
        for rider in self.riders.values():
            if rider.depends_on(live):
                self.carried.append(rider)
            else:
                rider.keep_up(self.speeds)

    def step(self) -> None:
        """Raises UnsteadyError before it has moved anything."""
        speeds, moves = self.speeds, self.setting.moves
        banks = self._heed() if self.setting.told or not self.steps else ()
        drives = self.drives.live
        for drive in drives:
            speeds[drive.joint] = drive.next_speed()
        for drive in drives:
            if not drive.stalled:
                drive.weigh(speeds)
        for rider in self.carried:
            rider.check(speeds)
        self.gaps.close(speeds, moves.step)
        for assembly, end in self._ends:
            if assembly.travel + assembly.stride > end:
                raise UnsteadyError("a body goes further than was foreseen")

        for drive in drives:
            moves.run(drive.assembly, drive.joint, speeds[drive.joint], drive.force)
        self.drives.hold(1)
        for bank in banks:
            bank.obey(speeds[bank.joint], self.steps)
        for rider in self.carried:
            rider.advance()
        self.steps += 1

    def _heed(self) -> set[Bank]:
        """The new commands. Returns the banks that have one."""
        told, drives, banks = self.setting.told, self.drives, set[Bank]()
        self.unheard |= told
        if not self.steps or not told.keys().isdisjoint(drives.dormant):
            self.sort([drives.all[joint] for joint in told if joint in drives.all])
        for joint in told:
            if joint in self.banks:
                banks.add(self.banks[joint])
            elif joint not in drives.all:
                raise UnsteadyError("a roller may not follow its command")
        told.clear()
        for bank in banks:
            if bank.joint not in self.moving:
                raise UnsteadyError("a drive sets off")
            self.speeds[bank.joint] = bank.next_speed()
        return banks

    def turn_rollers(self) -> None:
        world, steps = self.setting.moves.world, self.steps - self._caught_up
        for bank in self.unlike:
            bank.catch_up(world, self.steps)
        for rider in self.riders.values():
            if rider.rollers:
                before, self._part_speeds[rider] = self._part_speeds.get(rider, rider.first), rider.velocity
                turn_free(world, rider.rollers, steps, self.setting.step, before, rider.velocity)
        if self.free:
            turn_free(world, self.free, steps, self.setting.step, _AT_REST, _AT_REST)
        self._caught_up = self.steps

    def shift_of(self, own: tuple[Member, int], other: tuple[Member, int]) -> Vector:
        """How far a contact between two links has been carried since Bullet found it."""
        for part, carrier in ((own[0], other), (other[0], own)):
            if (rider := self.riders.get(part)) and not self.moving.isdisjoint(self.shapes(*carrier)):
                return minus(rider.part.base[0], rider.start)
        return _AT_REST

    def finish(self) -> bool:
        """Bring Bullet up to date, and say whether it must look for contacts once before it steps.

        Between two single shapes it drops the points that are out of date only after they have displaced new ones.
        """
        told = self.unheard | self.setting.told
        for assembly in self._assemblies:
            assembly.gliding = False
            for joint in assembly.joints:
                if joint in told:
                    assembly.drive(joint, *assembly.commands[joint])
        if not self.steps:
            return False
        for joint, drive in self.drives.all.items():
            drive.assembly.put(joint, joint.velocity)
        for assembly in {drive.assembly for drive in self.drives.live}:
            stride = sum(abs(joint.velocity) * joint.lever for joint in assembly.joints) * self.setting.step
            assembly.stride = max(assembly.stride, stride)
        for each in self.fading:
            each.follow(self.steps)
            each.finish()
        for rider in self.riders.values():
            rider.finish()
        self.turn_rollers()
        for roller in self.rollers.values():
            roller.finish()
        moved = (rider.part.root for rider in self.riders.values() if rider.moving)
        return any(sum(len(frame.shapes) for frame in part.frames) == 1 for part in moved)
