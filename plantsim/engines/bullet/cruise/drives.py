"""The joints of the mechanisms in a stretch. Most of them stand, and cost next to nothing."""

from collections.abc import Callable, Iterable
from math import copysign, inf

from plantsim.engines.bodies import JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.moves import ON_PATH
from plantsim.engines.bullet.cruise.terms import STANDING, Speeds, UnsteadyError

_RESERVE = 0.9  # of its force, up to which a drive that bears on something is trusted to obey
_UNMOVED = 1e-3  # m/s², under which a drive that gives all its force is up against something
_EASING = 0.007  # m/s, at which 0.007 mm of that are left


class Drive:
    """A joint that obeys its command, or is stalled. Its force is that of the solved step, and what inertia adds."""

    def __init__(
        self, assembly: Assembly, joint: JointState, before: float, step: float, grips: Callable[[JointState], bool]
    ) -> None:
        """`grips` says whether a jaw presses on a part, which makes it tremble."""
        self.assembly, self.joint, self._step = assembly, joint, step
        self._commands, self._command = assembly.commands, assembly.commands[joint]
        (wanted, most), self.lever = self._command, joint.surface or joint.lever or 1.0
        self.told = wanted
        self.acceleration = (joint.velocity - before) / step
        self.obeys = abs(joint.velocity - wanted) * self.lever < STANDING and abs(joint.force) <= _RESERVE * most
        if not most:  # it has no drive, and what is slow may be gathering speed
            self.obeys &= max(abs(joint.velocity), abs(before)) * self.lever < _UNMOVED * step
        self.top_speed = max(abs(joint.velocity), abs(wanted)) * self.lever
        still = max(abs(joint.velocity), abs(before)) * self.lever < STANDING
        # A jaw that has struck a part comes out of the overlap with half its speed in each step.
        still |= joint.role == "jaw" and 0.3 * abs(before) < abs(joint.velocity) < min(0.7 * abs(before), _EASING)
        self.stalled = still and abs(wanted) * self.lever > 2 * STANDING and abs(joint.force) > _RESERVE * most
        if self.stalled and abs(self.acceleration) * self.lever > _UNMOVED:  # or it is weak, and slow to set off
            self.stalled = joint.role == "jaw" and grips(joint)
        self.moving = self.top_speed > STANDING and not self.stalled
        self.unloaded = False  # whether it is a mechanism's only joint and touches nothing; then it may also lag
        self.must_stand = False
        self.inertia: dict[JointState, float] = {}
        self.bias = self.force = joint.force
        self._limits = joint.spec.limits or (-inf, inf)

    @property
    def quiet(self) -> bool:
        return self.stalled or not (self.moving or self.unloaded or self._commands[self.joint][0])

    @property
    def has_full_force(self) -> bool:
        """As an axis that nothing has weakened."""
        return self._command[1] == self.joint.spec.max_force

    def has_force_for(self, force: float) -> bool:
        return force <= _RESERVE * self._command[1]

    @property
    def spare(self) -> float:
        """Of its force, as it was in the solved step."""
        return max(_RESERVE * self._command[1] - abs(self.joint.force), 0.0)

    def is_within_limits(self, first: float, last: float) -> bool:
        low, high = self._limits
        return low < first < high and low + ON_PATH < last < high - ON_PATH

    def next_speed(self) -> float:
        joint, (wanted, most) = self.joint, self._commands[self.joint]
        if most != self._command[1]:
            raise UnsteadyError("a drive's force has changed")
        if self.stalled:
            if wanted * copysign(self.lever, self._command[0]) < STANDING:
                raise UnsteadyError("a stalled drive lets go")
            return 0.0
        if self.unloaded:
            gain = self._step / self.inertia[joint]
            low, high = joint.velocity - (most + self.bias) * gain, joint.velocity + (most - self.bias) * gain
            wanted = low if wanted < low else high if wanted > high else wanted
        if self.must_stand and abs(wanted) * self.lever > STANDING:
            raise UnsteadyError("a drive sets off")
        if not self._limits[0] <= joint.position + wanted * self._step <= self._limits[1]:
            inwards = wanted >= 0 if joint.position < self._limits[0] else wanted <= 0
            if not inwards or self._limits[0] < joint.position < self._limits[1]:
                raise UnsteadyError("a joint meets its end stop")
        return wanted

    def weigh(self, speeds: Speeds) -> None:
        """Find the force for the speeds of the next step."""
        force = self.bias
        for joint, inertia in self.inertia.items():
            force += inertia * (speeds[joint] - joint.velocity) / self._step
        if abs(force) > _RESERVE * self._command[1] and not self.unloaded:
            raise UnsteadyError("a drive is near the end of its force")
        self.force = force


class Drives:
    def __init__(self) -> None:
        self.all: dict[JointState, Drive] = {}
        self.live: list[Drive] = []  # those that may move or were told to, and those that feel their inertia
        self.dormant: list[JointState] = []
        self.may_settle = False  # whether one that is live may have become dormant by the next sorting

    def sort(self, told: Iterable[Drive] = ()) -> None:
        """Those that are `told` have a new command."""
        causes, live = {drive.joint for drive in told}, set(self.live)
        causes.update(j for j, each in self.all.items() if not each.quiet or (j.velocity and each in live))
        self.live, self.dormant = [], []
        self.may_settle = not all(self.all[joint].moving for joint in causes)
        for joint, drive in self.all.items():
            if joint in causes or not causes.isdisjoint(drive.inertia):
                self.live.append(drive)
            else:
                self.dormant.append(joint)
                joint.velocity, joint.force = 0.0, drive.bias

    def hold(self, steps: int) -> None:
        """Count that many steps into the mean force of those that stand."""
        each = range(steps)
        for joint in self.dormant:
            joint.force_steps += steps
            if force := joint.force:
                total = joint.force_sum
                for _ in each:
                    total += force
                joint.force_sum = total
