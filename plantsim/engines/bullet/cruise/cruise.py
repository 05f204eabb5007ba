"""Decides when a step is solved, and when it follows from the one that was."""

from collections.abc import Container, Mapping
from math import inf

from plantsim.engines.bodies import JointState, Part
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.long import goes_on, is_steady, lengthen
from plantsim.engines.bullet.cruise.mechanisms import Mechanism
from plantsim.engines.bullet.cruise.moves import Moves
from plantsim.engines.bullet.cruise.outset import Setting
from plantsim.engines.bullet.cruise.rollers import Roller
from plantsim.engines.bullet.cruise.stillness import Stillness
from plantsim.engines.bullet.cruise.stretch import MOST_STEPS, Stretch
from plantsim.engines.bullet.cruise.strides import Stride
from plantsim.engines.bullet.cruise.terms import UnsteadyError
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.points import Point, points_on
from plantsim.engines.bullet.sleep import Sleep
from plantsim.engines.engine import Track
from plantsim.engines.world import World
from plantsim.geometry.transform import Vector
from plantsim.scene.model import Scene

_WORTH = 12  # contact points and rollers; with fewer, solving is as quick
_GAINFUL = 2  # steps; a shorter stretch costs more to work out than it saves
_SETTLING = 150  # solved steps in which a new grip reaches its strength, as its anchors take up what the solver leaves
_LIGHT = 2000  # points times iterations; what stands and takes fewer is solved in full, so that it falls asleep on time
_TO_REST = 250  # solved steps that are spent on a standstill which is not steady, if what runs on could then glide
_NO_STRIDE = 4  # steps between two attempts at a stride
# A plain box on rollers loses its contact points in a stretch and gets them back one by one, which makes it rock. After
# so many such stretches, so many steps are solved.
_MOST_UPSETS, _AFTER_UPSETS = 3, 1000
_PATIENCE = 2  # failures, after which it begins to wait
_LONG, _BRIEF = 70, 10  # reviews; the second while something slides, or waits to fall asleep
_TRUST = 30  # solved steps for which a steady one vouches for the next steady one
_SAME_FORCE = 0.05  # m/s² that a drive's change of force would give what it moves
_LONGEST_WAIT = 10  # solved steps between two attempts, once several have failed


class Cruise:
    def __init__(
        self,
        client: int,
        scene: Scene,
        world: World,
        members: Mapping[int, Member],
        sleep: Sleep,
        felt: Container[Member],
        review_steps: int,
    ) -> None:
        self._gravity, self._sleep = scene.gravity, sleep
        self._all_parts: dict[Member, Part] = {}
        self.mechanisms: dict[Member, Mechanism] = {}
        self._rollers: dict[Member, Roller] = {}
        moves = Moves(client, world, scene.step)
        self.targets = moves.targets
        self.told: dict[JointState, None] = {}
        self._setting = Setting(
            client,
            scene.step,
            review_steps,
            scene.gravity,
            moves,
            members,
            sleep,
            felt,
            self.mechanisms,
            self._rollers,
            self.told,
        )
        self._stretch: Stretch | None = None
        self._stride: Stride | None = None  # the latest
        self._stillness = Stillness()
        self._stale = False  # whether old contact points would crowd out the new ones
        self._on_trial = False  # whether the solved step has found its points anew, after a whole stretch
        self._upsets = 0  # such steps in a row, in which a part began to turn
        self._awake: set[Assembly] = set()  # before the solved step
        self._failures, self._wait = 0.0, 0
        self._joints: dict[JointState, float] = {}  # with their velocities before the solved step
        self._parts: dict[Assembly, tuple[Vector, float]] = {}  # likewise
        self._longest = MOST_STEPS
        self._grips = self._settling = 0
        self._trust = 0  # solved steps that are left of it
        self._forces: dict[JointState, float] = {}  # of the drives that moved in the latest, less what inertia took
        self._goes_on = False  # whether the stretch leaves out the next review
        self.may_stride = False  # whether it is a long one
        self._no_stride_until = 0
        self._due = False  # whether an attempt is
        self._to_rest = _TO_REST  # that are left
        self.skipped = 0  # steps since the start

    def add(self, member: Member) -> None:
        if isinstance(member, Assembly) and member.is_roller:
            self._rollers[member] = Roller(member, self._setting.step)
        elif isinstance(member, Assembly) and not member.floating:
            self.mechanisms[member] = Mechanism(member, self._gravity)
        elif isinstance(part := member.body_of(-1), Part):
            self._all_parts[member] = part

    def forget(self, member: Member) -> None:
        self._all_parts.pop(member, None)
        self._rollers.pop(member, None)
        self.mechanisms.pop(member, None)

    def skip(self) -> bool:
        """Take the next step without the solver, if that can be done."""
        stretch = self._stretch
        if stretch is None or stretch.steps == self._longest or len(self._sleep.awake) != len(self._awake):
            return False
        try:
            stretch.step()
        except UnsteadyError:
            self._stillness.forget()
            if stretch.steps < _GAINFUL:
                self._fail()
            elif self.may_stride:  # it has come to something, which one solved step seldom gets past
                self._wait = _GAINFUL
            return False
        if stretch.steps == _GAINFUL:
            self._failures = 0
        self.skipped += 1
        return True

    def skip_review(self) -> bool:
        """The same for a step that a review would follow."""
        if not (self._goes_on and self.skip()):
            return False
        self._pass_review()
        return True

    def plan_stride(self, tracks: Mapping[JointState, Track], steps: int, to_review: int) -> int:
        """Say how many of the steps can be taken at once. The step `to_review` from here has a review."""
        stretch, steps = self._stretch, min(steps, to_review - (not self._goes_on))
        if not stretch or not stretch.steps or self.told or steps < _GAINFUL or stretch.steps + steps > self._longest:
            return 0
        if len(self._sleep.awake) != len(self._awake) or stretch.steps < self._no_stride_until:
            return 0
        if not (self._stride and self._stride.goes_on(stretch, tracks, steps)):
            try:
                self._stride = Stride(stretch, tracks, steps)
            except UnsteadyError:
                self._no_stride_until = stretch.steps + _NO_STRIDE
                return 0
        return self._stride.reach()

    def take_stride(self, tracks: Mapping[JointState, Track], steps: int, to_review: int) -> None:
        """No more than has just been planned."""
        stretch = self._stretch
        assert stretch and self._stride
        self._stride.take(steps)
        for joint, (points, speeds) in tracks.items():
            assembly = stretch.drives.all[joint].assembly
            wanted, most = assembly.commands[joint]
            if speeds[:steps].count(wanted) < steps:
                assembly.commands[joint], stretch.unheard[joint] = (speeds[steps - 1], most), None
                self._sleep.stir(assembly)
            self.targets[joint] = points[steps - 1]
        self.skipped += steps
        if stretch.steps >= _GAINFUL > stretch.steps - steps:
            self._failures = 0
        if steps == to_review:
            self._pass_review()

    def _pass_review(self) -> None:
        stretch = self._stretch
        assert stretch
        self._sleep.leave_out_review()
        stretch.turn_rollers()  # devices read them once a cycle
        for each in stretch.fading:
            each.follow(stretch.steps)
        if stretch.drives.may_settle:
            stretch.sort()
        reaches = stretch.steps + 2 * self._setting.review_steps <= self._longest
        stopped = stretch.moving and not any(stretch.speeds[joint] for joint in stretch.moving)  # and may fall asleep
        self._goes_on = reaches and not stopped and goes_on(stretch)

    def shift_of(self, point: Point) -> Vector:
        if not (self._stretch and self._stretch.carried):
            return 0.0, 0.0, 0.0
        members = self._setting.members
        own, other = (members[point.body], point.link), (members[point.other_body], point.other_link)
        return self._stretch.shift_of(own, other)

    def end(self) -> None:
        """Before Bullet is asked or told anything but a drive's command."""
        self._stillness.forget()
        self._finish()

    def _finish(self) -> None:
        if stretch := self._stretch:
            self._stretch, self._stride, self._goes_on, self.may_stride = None, None, False, False
            self._stale |= stretch.finish()
            if self._longest > MOST_STEPS and stretch.steps:
                self._sleep.catch_up()

    def before_solving(self, may_follow: bool, crowded: bool) -> None:
        """`may_follow` is false if it is known already that no stretch can begin after this step."""
        self._trust = max(self._trust - 1, 0)
        self._stillness.count_step()
        whole = bool(self._stretch and self._stretch.steps >= MOST_STEPS)
        self._finish()
        self._on_trial = whole and self._stale
        if self._stale:
            self._stale = False
            bullet.performCollisionDetection(self._setting.client)
        sleep, self._due = self._sleep, False
        if sleep.awake.keys() != self._awake:
            self._awake, self._failures, self._wait = set(sleep.awake), 0, 0
            self._stillness.forget()
        grips = sum(holder.movable for part in self._all_parts.values() for holder in part.holders)
        self._settling = _SETTLING if grips > self._grips else max(self._settling - 1, 0)
        self._grips = grips
        if self._wait or self._settling:
            self._wait = max(self._wait - 1, 0)
        elif may_follow and ((parts := [each for each in sleep.moving if each.floating]) or crowded):
            self._due = True
            self._parts = {part: self._setting.moves.speeds(part) for part in parts}
            self._joints = {joint: joint.velocity for each in sleep.moving for joint in each.joints}

    def attempt(self, reviewed: Mapping[Assembly, list[Point]] | None, iterations: int, may_glide: bool) -> None:
        """After a solved step. If a review has followed it, that has read the rollers, and the parts' points."""
        setting, sleep = self._setting, self._sleep
        if not self._due:
            return
        if sleep.awake.keys() != self._awake:
            woken, self._awake = sleep.awake.keys() - self._awake, set(sleep.awake)
            self._parts = {part: before for part, before in self._parts.items() if part in sleep.awake}
            if not (sleep.awake and all(each.is_roller for each in woken)):  # those had no share in the solved step
                return
        try:
            stretch = Stretch(setting, self._joints, self._parts)
        except UnsteadyError:  # that is quickly found, and often soon over
            self._fail(0.25)
            self._upsets += self._on_trial
            if self._upsets == _MOST_UPSETS:
                self._upsets, self._wait = 0, _AFTER_UPSETS
            return
        if self._on_trial:
            self._upsets = 0
        if self._trust and any(rider.fades for rider in stretch.riders.values()):  # solving on is the quickest cure
            return
        points = reviewed or {part: points_on(setting.client, part.id) for part in self._parts}
        rollers = [each for each in sleep.awake if each.is_roller]
        if (count := sum(map(len, points.values()))) + len(rollers) < _WORTH and not may_glide:
            self._fail()
            return
        self._longest = MOST_STEPS
        for roller in () if reviewed else rollers:
            if not roller.treading:
                roller.read()
        if count * iterations < _LIGHT and stretch.stands() and not may_glide:
            self._wait = _LONGEST_WAIT
            return
        try:
            stretch.settle(points)
            stretch.let_fade(points)
            if not self._lengthen(stretch):
                if self._is_better_solved(stretch, may_glide):
                    return
                stretch.survey()
        except UnsteadyError:
            self._fail()
        else:
            stretch.begin()
            self._stretch, self._no_stride_until = stretch, 0
            self._goes_on = self.may_stride = self._longest > MOST_STEPS

    def _is_better_solved(self, stretch: Stretch, may_glide: bool) -> bool:
        """What keeps a stretch short fades only in solved steps, and those are cheapest in a row."""
        if not (may_glide and stretch.comes_to_rest()):
            self._to_rest = _TO_REST
        elif self._to_rest > 0 and self._trust < _TRUST:
            self._wait = _LONGEST_WAIT
            self._to_rest -= _LONGEST_WAIT
            return True
        if 0 < self._trust < _TRUST:
            self._wait = _GAINFUL
            return True
        return False

    def _lengthen(self, stretch: Stretch) -> bool:
        """Let it last beyond the next review, if a solved step just before was steady too, with the same forces."""
        still = self._stillness.find(stretch.riders.values())
        if not is_steady(stretch, still):
            return False
        moving = [drive for drive in stretch.drives.all.values() if drive.moving and not drive.unloaded]
        before, self._forces = self._forces, {drive.joint: drive.bias for drive in moving}
        trusted, self._trust = self._trust, _TRUST
        for drive in moving:
            change = abs(drive.bias - before.get(drive.joint, inf))
            trusted = trusted and change * drive.lever < _SAME_FORCE * drive.inertia[drive.joint]
        if not trusted:
            return False
        slides = any(rider.slides and rider.moving for rider in stretch.riders.values())
        brief = slides or stretch.fading or not stretch.moving or self._sleep.has_one_to_rest()
        steps = (_BRIEF if brief else _LONG) * self._setting.review_steps
        try:
            lengthen(stretch, steps)
        except UnsteadyError:
            self._trust = 0
            return False
        self._longest = steps
        return True

    def _fail(self, weight: float = 1.0) -> None:
        self._failures += weight
        self._wait = min(int(max(self._failures - _PATIENCE, 0.0) / 2), _LONGEST_WAIT)
