"""What a solved step shows: which drives obey, and what moves with what."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import partial
from math import hypot

from plantsim.engines.bodies import JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.drives import Drive, Drives
from plantsim.engines.bullet.cruise.mechanisms import Mechanism
from plantsim.engines.bullet.cruise.moves import Moves
from plantsim.engines.bullet.cruise.riders import Rider
from plantsim.engines.bullet.cruise.rollers import Bank, Roller, straighten
from plantsim.engines.bullet.cruise.terms import STANDING, Terms, UnsteadyError, times
from plantsim.engines.bullet.cruise.touches import Touch, touches_of
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import Point, points_on
from plantsim.engines.bullet.sleep import Sleep
from plantsim.geometry.transform import Vector


@dataclass(frozen=True)
class Setting:
    """What all stretches have in common."""

    client: int
    step: float
    review_steps: int
    gravity: Vector
    moves: Moves
    members: Mapping[int, Member]
    sleep: Sleep
    felt: Container[Member]  # those whose contacts a sensor reads
    mechanisms: Mapping[Member, Mechanism]
    rollers: Mapping[Member, Roller]
    told: dict[JointState, None]  # those that have a new command, of which Bullet has not heard


class Outset:
    """It is made in stages, the cheapest first. Each raises UnsteadyError if it finds a reason."""

    def __init__(
        self, setting: Setting, joints: Mapping[JointState, float], parts: Mapping[Assembly, tuple[Vector, float]]
    ) -> None:
        """With the velocities that they had before the solved step."""
        self.setting, self._before = setting, joints
        self.drives = Drives()
        for assembly in setting.sleep.moving:
            if assembly in setting.felt or assembly in setting.sleep.closely_read:
                raise UnsteadyError("a sensor feels a body, or an axis turns a roller")
            if assembly.floating and assembly.joints:
                raise UnsteadyError("a part has joints")
            if assembly in setting.mechanisms:
                self._add_drives(assembly, joints)
        self.riders: dict[Member, Rider] = {part: Rider(part, each, setting.moves) for part, each in parts.items()}
        self.rollers = {each: setting.rollers[each] for each in setting.sleep.awake if each.is_roller}
        self.banks: dict[JointState, Bank] = {}  # by each of their rollers
        self.speeds: dict[JointState, float] = {}
        self.moving: set[JointState] = set()
        self.unlike: list[Bank] = []  # each of them once
        self.free: list[Roller] = []  # the rollers that are in none, and bear no part
        self._boarded: dict[Member, Rider] = {}

    def _add_drives(self, assembly: Assembly, before: Mapping[JointState, float]) -> None:
        setting = self.setting
        mechanism, near = setting.mechanisms[assembly], setting.sleep.around(assembly)
        if not mechanism.linear or (mechanism.turns and (near or mechanism.branches)) or assembly.jammed:
            raise UnsteadyError("a mechanism's forces are not known")
        for other in (*near, assembly) if mechanism.branches else near:
            if not other.floating and any(p.pressure > 0 for p in points_on(setting.client, assembly.id, other.id)):
                raise UnsteadyError("two nodes of the machine press on each other")
        for joint in assembly.joints:
            drive = self.drives.all[joint] = Drive(
                assembly, joint, before[joint], setting.step, partial(self._grips, assembly)
            )
            drive.must_stand = not drive.moving and bool(near or mechanism.branches)
            if not (drive.obeys or drive.stalled):
                limits = joint.spec.limits
                parts = (other for other in near if other.floating)
                if (
                    len(assembly.joints) > 1
                    or (limits and not limits[0] < joint.position < limits[1])
                    or any(p.pressure > 0 for part in parts for p in points_on(setting.client, assembly.id, part.id))
                ):
                    raise UnsteadyError("a joint neither obeys nor stands")
                drive.unloaded = True

    def _grips(self, assembly: Assembly, jaw: JointState) -> bool:
        parts = [other for other in self.setting.sleep.around(assembly) if other.floating]
        points = (point for part in parts for point in points_on(self.setting.client, assembly.id, part.id))
        return any(point.pressure > 0 and assembly.body_of(point.link) in jaw.bodies for point in points)

    def stands(self) -> bool:
        """Whether no drive moves."""
        turning = (each.assembly.commands[each.joint][0] for each in self.rollers.values())
        return not (any(drive.moving for drive in self.drives.all.values()) or any(turning))

    def comes_to_rest(self) -> bool:
        """Whether all parts stand on what stands, but one of them, or what holds them, is not yet known to rest."""
        sleep, riders = self.setting.sleep, self.riders.values()
        if not riders or any(rider.slides or hypot(*rider.measured) > STANDING for rider in riders):
            return False
        running = {drive.assembly for drive in self.drives.all.values() if drive.moving}
        return any(
            sleep.is_restless(each) and each not in running and not each.is_roller and sleep.around(each)
            for each in sleep.moving
        )

    def settle(self, points: Mapping[Assembly, list[Point]]) -> None:
        """Work out from the solved step what moves with what."""
        setting, speeds = self.setting, self.speeds
        for joint, drive in self.drives.all.items():
            speeds[joint] = 0.0 if drive.stalled else joint.velocity
            if drive.moving:
                self.moving.add(joint)
        self._sort_rollers()
        for part, own in points.items():
            touches = self.riders[part].touches = touches_of(part, own, setting.members)
            on_banks: dict[Bank, list[tuple[Touch, Roller]]] = {}
            for touch in touches:
                other = touch.other
                if other in setting.felt or (isinstance(other, Assembly) and other not in setting.sleep.awake):
                    raise UnsteadyError("a part touches what a sensor feels, or what has not yet been woken")
                if bank := self.bank_of(other):
                    touch.grip = min(touch.grip, bank.command[1] / bank.radius)
                    on_banks.setdefault(bank, []).append((touch, setting.rollers[other]))
            for each in on_banks.values():
                straighten(each)
        self._board()
        speeds.update({joint: drive.told for joint, drive in self.drives.all.items() if drive.obeys})
        for rider in self.riders.values():
            rider.tie(self._surface, setting.rollers, self.moving, speeds)
        self.free = [roller for roller in self.rollers.values() if not (roller.obeys or roller.tangent)]
        self._weigh()

    def bank_of(self, member: Member) -> Bank | None:
        roller = self.setting.rollers.get(member)
        return self.banks.get(roller.joint) if roller else None

    def _sort_rollers(self) -> None:
        banks: dict[object, Bank] = {}
        for roller in self.rollers.values():
            roller.start()
            if not roller.obeys:
                continue
            frictions = tuple(material.friction for material in roller.assembly.materials.values())
            kind = (roller.command, roller.radius, roller.axis, frictions, roller.assembly in self.setting.felt)
            if (bank := banks.get(kind)) is None:
                bank = banks[kind] = Bank(roller, self.setting.step)
                self.speeds[bank.joint] = roller.command[0]
                if roller.command[0]:
                    self.moving.add(bank.joint)
            bank.add(roller)
            self.banks[roller.joint] = bank
        self.unlike = list(banks.values())

    def _board(self) -> None:
        """A part that lies on another must wait until that has found its carrier."""
        waiting = list(self.riders.values())
        before = self.speeds | {j: self._before[j] for j, drive in self.drives.all.items() if not drive.stalled}
        while waiting:
            for rider in waiting:
                if rider.board(self._surface, self._boarded, self.speeds, before):
                    self._boarded[rider.part] = rider
            if len(left := [rider for rider in waiting if rider.part not in self._boarded]) == len(waiting):
                raise UnsteadyError("a part sticks to nothing")
            waiting = left

    def _surface(self, touch: Touch) -> Terms | None:
        other = touch.other
        if roller := self.setting.rollers.get(other):
            return {self.banks[roller.joint].joint: times(touch.tangent, roller.radius)} if roller.obeys else None
        if other.floating:
            return self._boarded[other].terms if other in self._boarded else None
        mechanism = self.setting.mechanisms.get(other)
        return mechanism.terms[touch.body] if mechanism else {}

    def shapes(self, member: Member, link: int) -> Terms:
        if member.floating:
            return self.riders[member].terms if member in self.riders else {}
        mechanism = self.setting.mechanisms.get(member)
        terms = mechanism.terms[member.body_of(link)] if mechanism else {}
        return {joint: way for joint, way in terms.items() if not joint.spec.endless}

    def _weigh(self) -> None:
        """Split each drive's force into what its acceleration took, and the rest."""
        drives = self.drives.all
        for joint, drive in drives.items():
            if not drive.stalled:
                own = self.setting.mechanisms[drive.assembly].inertia[joint]
                drive.bias -= sum(inertia * drives[other].acceleration for other, inertia in own.items())
                drive.inertia = {other: inertia for other, inertia in own.items() if not drives[other].stalled}
        for rider in self.riders.values():
            ways = {joint: way for joint, way in rider.terms.items() if joint in drives and not drives[joint].stalled}
            for joint, way in ways.items():
                drive = drives[joint]
                drive.bias -= rider.momentum(way, rider.acceleration)
                for other, along in ways.items():
                    drive.inertia[other] = drive.inertia.get(other, 0.0) + rider.momentum(way, along)
