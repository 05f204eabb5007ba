"""Makes a joint go where a transfer function has it, as far as its force and speed allow."""

from math import pi

from plantsim.devices.device import Rig
from plantsim.devices.drives.follower import SETTLED, Follower
from plantsim.devices.drives.servo import Profile, closing_speed
from plantsim.devices.drives.transfer.response import Response
from plantsim.devices.drives.transfer.settings import TransferSettings
from plantsim.engines.bodies import JointState

_APART = 1e-5  # m or rad, from which the joint is not where the function has it
# m or rad between function and joint, unless the joint's travel is less
_RUNAWAY = {"prismatic": 1.0, "revolute": 2 * pi}


class TransferFollower(Follower):
    """A stop is that of an ideal drive. The function starts anew, from rest, with the next move."""

    def __init__(
        self, rig: Rig, joint: JointState, limits: tuple[float, float], settings: TransferSettings, unstable: bool
    ) -> None:
        """`limits` are those of velocity and acceleration."""
        super().__init__(rig, joint, *limits)
        self._unstable = unstable
        self._response = Response(settings, rig.dt)
        self._response.rest_at(joint.position)
        self._furthest = min(self.limits[1] - self.limits[0], _RUNAWAY[joint.spec.type])
        self._speed = 0.0  # of the command, in the latest step
        self._stopped = self._apart = False
        self.ran_away = False  # until the axis has been stopped for it

    @property
    def moving(self) -> bool:
        return self._response.moving and not self._stopped

    def start_profile(self) -> Profile:
        """The command goes on from where it is, or the lag would be lost."""
        if self.profile is None and self.stop_at is None:
            self.profile = Profile(self.command, self._speed, self.limits, self._rig.steps_per_cycle, self._rig.dt)
        return super().start_profile()

    def step(self) -> None:
        joint, response, dt = self._joint, self._response, self._rig.dt
        if self.stop_at is not None:
            self._stopped, self.ran_away, self._speed = True, False, 0.0
            super().step()
            return
        if self._stopped:
            self._stopped = False
            response.rest_at(joint.position)
        start, before = self.command, response.position
        if self.path:
            self.command = self.path.pop()
        self._speed = (self.command - start) / dt
        if not self.ran_away and (response.moving or not start == self.command == response.setpoint):
            response.step(start, self.command)
            if self._unstable and abs(response.position - joint.position) > self._furthest:
                self.ran_away, response.position = True, before
        self._apart |= abs(before - joint.position) > _APART
        before, after = self.within_limits(before), self.within_limits(response.position)
        error = before - joint.position
        if not response.moving and abs(error) < SETTLED:
            if self._correcting:
                self._correcting = False
                self._rig.commands.servo(joint, after, 0.0)
            return
        velocity, most = (after - before) / dt + closing_speed(error, self.braking, dt), self.max_velocity
        self._correcting = True
        self._rig.commands.servo(joint, after, min(max(velocity, -most), most))

    def take_saturation(self) -> bool:
        """Whether the joint has fallen short of the function since this was last asked."""
        apart, self._apart = self._apart, False
        return apart
