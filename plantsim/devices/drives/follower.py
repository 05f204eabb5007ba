"""Makes a joint follow a drive's commands. Positions here are the joint's own, whatever the encoder counts."""

from itertools import pairwise
from math import inf
from typing import Protocol

from plantsim.devices.device import Rig, mean_force
from plantsim.devices.drives.servo import Interpolator, Profile, acceleration_of, closing_speed
from plantsim.engines.bodies import JointState
from plantsim.engines.engine import Track

SETTLED = 2e-7  # m or rad; with a smaller error, a standing axis makes no correction
_ROUNDING = 1e-12  # m or rad in a step
_BEHIND = 1e-3  # rad; a joint that lags by more has to brake as it catches up
_BRAKING_SHARE = 0.5  # of the drive's acceleration; the rest is for loads that it does not know of


class Encoder(Protocol):
    position: float
    velocity: float


class Follower:
    """Each cycle is planned by one call of `interpolate`, `move` or `brake`."""

    def __init__(
        self, rig: Rig, joint: JointState, max_velocity: float, max_acceleration: float, motor_mass: float = 0.0
    ) -> None:
        self._rig, self._joint, self.max_velocity = rig, joint, max_velocity
        self.encoder: Encoder = joint  # what the drive knows of where it is
        self.limits = joint.spec.limits or (-inf, inf)
        self._max_acceleration, self._motor_mass = max_acceleration, motor_mass
        self._load_varies = bool(joint.closures or (joint.spec.type == "revolute" and joint.child.children))
        self._weigh()
        self.interpolator = Interpolator(joint.position, rig.steps_per_cycle, rig.cycle, self.possible)
        self.profile: Profile | None = None
        self.command = joint.position  # where the joint should be now
        self.target = joint.position
        self.stop_at: float | None = None  # while set, it brakes to this position and stays there
        self._deceleration = self.braking  # of that stop
        self.path: list[float] = []  # the rest of this cycle's points, the next one last
        self._correcting = False
        rig.commands.servo(joint, joint.position, 0.0)

    def _weigh(self) -> None:
        joint = self._joint
        self.possible = acceleration_of(joint, self._rig.scene.gravity, joint.spec.max_force, self._motor_mass)
        self.braking = min(_BRAKING_SHARE * self.possible, self._max_acceleration)

    def reweigh(self) -> None:
        """An arm's inertia changes as it folds. Working it out is slow, so only steps, lags and stops ask for it."""
        if self._load_varies:
            self._weigh()
            self.interpolator.allow(self.possible)

    def interpolate(self, target: float) -> None:
        """Be there at the end of the cycle."""
        interpolator, self.target, self.stop_at = self.interpolator, target, None
        if self.profile:
            interpolator.restart(self.command, self.pace)
            self.profile = None
        if self._load_varies and (abs(self.command - self._joint.position) > _BEHIND or interpolator.is_step(target)):
            self.reweigh()
        if target == interpolator.position:
            interpolator.restart(target)
        elif interpolator.is_step(target):
            self.path = interpolator.step_to(target)[::-1]
            if self._rig.engine.has_forces:  # running after it would overshoot, so the position loop takes it alone
                self.command, self.path = target, [target] * len(self.path)
        else:
            self.path = interpolator.path_to(target)[::-1]

    @property
    def pace(self) -> float:
        """How far the command would go in the next cycle, at its present speed."""
        return self.profile.velocity * self._rig.cycle if self.profile else self.interpolator.move

    def move(self, target: float, speed: float, acceleration: float) -> None:
        self.target, self.stop_at = target, None
        self._run_profile(min(speed, self.max_velocity), acceleration)

    def brake(self) -> None:
        if self.stop_at is None:
            self.reweigh()
        self.target = self.plan_stop(self.braking)
        self._run_profile(inf, self._deceleration)

    def plan_stop(self, deceleration: float, anew: bool = False) -> float:
        """Begin to stop, unless that has begun, and return where it ends."""
        if self.stop_at is None or anew:
            position, velocity = self.encoder.position, self.encoder.velocity
            self.stop_at = self.within_limits(position + velocity * abs(velocity) / (2 * deceleration))
            self.profile, self._deceleration = None, deceleration
        return self.stop_at

    def within_limits(self, position: float) -> float:
        return min(max(position, self.limits[0]), self.limits[1])

    @property
    def arrived(self) -> bool:
        return self.command == self.target and not (self.profile and self.profile.velocity)

    @property
    def struck(self) -> bool:
        """Whether the latest plan runs into an end stop."""
        return bool(self.profile and self.profile.struck)

    def start_profile(self) -> Profile:
        if self.profile is None:  # it starts from where the joint really is, not from where it should have been
            encoder, rig = self.encoder, self._rig
            self.command = self.within_limits(encoder.position)
            self.profile = Profile(self.command, encoder.velocity, self.limits, rig.steps_per_cycle, rig.dt)
        return self.profile

    def _run_profile(self, speed: float, acceleration: float) -> None:
        profile = self.start_profile()
        profile.struck = False
        if profile.position != self.target or profile.velocity:
            self.path = profile.path_to(self.target, speed, acceleration)[::-1]

    def mean_force(self) -> float:
        """Over the cycle that is ending."""
        return mean_force(self._joint, self._rig.steps_per_cycle)

    @property
    def standing(self) -> bool:
        """Whether a step would do nothing."""
        return not (self.path or self._correcting) and -SETTLED < self.command - self._joint.position < SETTLED

    def track(self) -> Track | None:
        """What `step` would command in the rest of the cycle, if the joint stays exactly on its path."""
        if self.command != self._joint.position:
            return None
        points, dt, most = self.path[::-1], self._rig.dt, self.max_velocity
        velocities = [(after - before) / dt for before, after in pairwise([self.command, *points])]
        if (fastest := max(max(velocities), -min(velocities))) > most:
            if (fastest - most) * dt > _ROUNDING:
                return None
            velocities = [min(max(each, -most), most) for each in velocities]
        return points, velocities

    def skip(self, steps: int) -> None:
        """The engine has followed the path by itself for some steps."""
        self.command, self._correcting = self.path[-steps], True
        del self.path[-steps:]

    def step(self) -> None:
        joint, command, dt = self._joint, self.command, self._rig.dt
        error = command - joint.position
        if self.path:
            self.command = self.path.pop()
        elif -SETTLED < error < SETTLED:
            if self._correcting:
                self._correcting = False
                self._rig.commands.servo(joint, command, 0.0)
            return
        closing = closing_speed(error, self.braking, dt) if error else 0.0
        velocity, most = (self.command - command) / dt + closing, self.max_velocity
        self._correcting = True
        self._rig.commands.servo(
            joint, self.command, most if velocity > most else -most if velocity < -most else velocity
        )
