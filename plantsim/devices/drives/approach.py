"""Takes an interpolating axis to a setpoint that has jumped, and back onto its path if that moves."""

from math import copysign, sqrt

from plantsim.devices.drives.follower import Follower

_CALM_CYCLES = 5  # of a path that can be followed as it is, after which a jump is the controller's own
_JERK = 0.55  # of a ramp; the force of an interpolating axis swings by twice a change of acceleration
_NEAR = 0.2  # of a ramp; to take up a lag within one cycle needs six times as much acceleration
_BRISK = 5  # times the ramp of an axis that names none, with which a controller may well start
_OVERTAKING = 1.25  # times the speed of a setpoint that outruns the axis's own
_STANDING = 1e-6  # m or rad a cycle; a position that is read and written back differs by less
_FAR = 1e6  # m or rad; a profile towards this only changes its speed


class Approach:
    """Speeds here are distances per cycle, and ramps their change per cycle."""

    def __init__(self, follower: Follower, cycle: float, speed: float, acceleration: float) -> None:
        self._follower, self._cycle, self._speed = follower, cycle, speed * cycle
        self._ramp, self._brake = acceleration * cycle * cycle, follower.braking * cycle * cycle
        self._target, self._drift = follower.target, follower.pace  # the setpoint, and its speed
        self._gain = 0.0  # of that speed
        self._trusted = self._drift  # the speed from which the setpoint is counted on to need room to stop
        self._in_doubt = True
        self._calm = 0
        self.apart = False  # whether the command is off the setpoint's path
        self.done = False

    def renew(self) -> None:
        self._calm, self._in_doubt = 0, True

    def follow(self, target: float) -> None:
        follower = self._follower
        gap, pace, drift = target - follower.command, follower.pace, target - self._target
        gain = drift - self._drift
        # From rest the bar is lower, since the drive's own brake may be nearly as hard as a jump.
        most = self._brake if abs(pace) > _STANDING else min(self._brake, _BRISK * self._ramp)
        smooth = abs(gain - self._gain) <= _JERK * most and abs(gap - pace) <= most
        self._target, self._drift, self._gain = target, drift, gain
        if self.apart:
            self.apart = not smooth or max(abs(gap - drift), abs(gap - pace - gain / 2)) > _NEAR * self._ramp
            self.done = not (self.apart or drift)
        else:
            self.apart = not smooth
            self._calm = 0 if self.apart else self._calm + (abs(drift) > _STANDING)
            self.done = self._calm >= _CALM_CYCLES
        at_end = drift + gain / 2 if smooth and abs(gain) < 2 * abs(drift) else drift
        if self.apart:
            # Setpoints that make up for lost time run faster than the path ever did, and can end at once.
            trusted = max(self._trusted * copysign(1, at_end), 0.0) + (0.0 if self._in_doubt else self._ramp)
            self._trusted = copysign(min(abs(at_end), trusted), at_end)
            self._chase(target, self._trusted)
        else:
            self._trusted = at_end
            follower.interpolate(target)
        self._in_doubt = False

    def _chase(self, target: float, drift: float) -> None:
        follower, cycle = self._follower, self._cycle
        pace = follower.start_profile().velocity * cycle
        gap = target - follower.command
        if not drift and pace * gap >= 0 and pace * pace <= 2 * self._ramp * abs(gap) + self._ramp * abs(pace):
            follower.move(target, self._speed / cycle, self._ramp / cycle**2)
            return
        gentle, hard = (_stoppable(gap - pace / 2, drift, ramp) for ramp in (self._ramp, self._brake))
        wanted = copysign(min(abs(gentle), abs(hard), max(self._speed, _OVERTAKING * abs(drift))), hard)
        change = abs(wanted - pace)
        most = max(self._ramp, min(self._brake, abs(pace))) if (wanted - pace) * pace < 0 else self._ramp
        far = follower.command + copysign(_FAR, wanted)
        follower.move(far, abs(wanted) / cycle, min(max(change, 0.01 * most), most) / cycle**2)


def _stoppable(gap: float, drift: float, ramp: float) -> float:
    """The speed from which the axis can still stop where the setpoint would, if that began to brake now."""
    room = gap + drift * abs(drift) / (2 * ramp)
    return copysign(sqrt(2 * ramp * abs(room) + ramp * ramp / 4) - ramp / 2, room)
