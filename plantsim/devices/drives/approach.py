"""Takes an interpolating axis to a setpoint that has jumped, and back onto its path if that moves."""

from math import copysign, sqrt

from plantsim.devices.drives.follower import Follower

_CALM_CYCLES = 5  # of a path that can be followed as it is, after which a jump is the controller's own
_MARGIN = 1.25  # on the drive's ramp, for a path that is planned with that very ramp
_STANDING = 1e-6  # m or rad a cycle; a position that is read and written back differs by less


class Approach:
    """Speeds here are distances per cycle, and accelerations their change per cycle."""

    def __init__(self, follower: Follower, cycle: float, speed: float, acceleration: float) -> None:
        self._follower = follower
        self._speed, self._top_speed = speed * cycle, follower.max_velocity * cycle
        self._ramp, self._brake = acceleration * cycle * cycle, follower.braking * cycle * cycle
        self._target = follower.target
        self._calm = 0
        self.apart = False  # whether the command is off the setpoint's path
        self.done = False

    def renew(self) -> None:
        self._calm = 0

    def follow(self, target: float) -> None:
        follower = self._follower
        gap, pace, drift = target - follower.command, follower.pace, target - self._target
        self._target, was_apart = target, self.apart
        if self.apart:
            self.apart = max(abs(gap - pace), abs(gap - drift)) > self._ramp
            self.done = not (self.apart or drift)
        else:
            # From rest the bar is lower, since the drive's own brake may be nearly as hard as a jump.
            most = self._brake if abs(pace) > _STANDING else self._ramp
            self.apart = abs(gap - pace) > _MARGIN * most
            self._calm = 0 if self.apart else self._calm + (abs(drift) > _STANDING)
            self.done = self._calm >= _CALM_CYCLES
            if self.apart:
                follower.go_on_from_joint(2 * self._brake)
        follower.interpolate(self._next(target, drift) if self.apart else target, planned=self.apart or was_apart)

    def _next(self, target: float, drift: float) -> float:
        """As fast as still lets it stop where the setpoint would, if that began to brake now."""
        ramp, follower = self._ramp, self._follower
        pace = follower.pace
        room = target - follower.command + copysign(max(drift * drift / (2 * ramp) - abs(drift) / 2, 0.0), drift)
        stoppable = min(sqrt(2 * ramp * abs(room) + ramp * ramp / 4) - ramp / 2, abs(room))
        wanted = copysign(min(stoppable, max(self._speed, _MARGIN * abs(drift)), self._top_speed), room)
        slowing = max(min(self._brake, abs(pace)), ramp)
        down, up = (slowing, ramp) if pace > 0 else (ramp, slowing) if pace else (ramp / 2, ramp / 2)
        return follower.within_limits(follower.command + min(max(wanted, pace - down), pace + up))
