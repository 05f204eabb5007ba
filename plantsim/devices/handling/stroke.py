"""A joint that is driven from one of its limits to the other."""

from math import inf, radians

from plantsim.devices.device import Device
from plantsim.devices.drives.servo import acceleration_of, closing_speed
from plantsim.engines.bodies import Role
from plantsim.scene.model import Node

_WINDOW = {"prismatic": 5e-4, "revolute": radians(0.25)}  # round an end, within which it counts as being there
_ARRIVED = 0.002  # of the window: here the drive stops
_PUSHED_OFF = 0.1  # and from here it starts again. Between the two its command stands, so that it can fall asleep


class Stroke:
    """The owner sets `speed`, `acceleration` and `force`, and calls `step` for as long as it is `under_way`."""

    def __init__(self, device: Device, node: Node, key: str, role: Role) -> None:
        joint = self.joint = device.claim(node, key)
        joint.role = role
        if joint.spec.limits is None:
            raise device.error(key, f"the joint {node.name!r} needs limits, which are its stroke")
        self.lower, self.upper = joint.spec.limits
        self.window = _WINDOW[joint.spec.type]
        if self.upper - self.lower <= 2 * self.window:
            raise device.error(key, f"the limits of {node.name!r} leave too short a stroke to tell its ends apart")
        self._rig = device.rig
        self.speed, self.acceleration, self.force = 0.0, inf, joint.spec.max_force
        self.outwards: bool | None = self.at_upper  # where it is bound for; None is to brake and hold
        self.velocity = 0.0  # as commanded
        self._command: tuple[float, float] | None = None
        self._mobility = acceleration_of(joint, (0.0, 0.0, 0.0), 1.0)  # per unit of force

    @property
    def at_upper(self) -> bool:
        return self.joint.position >= self.upper - self.window

    @property
    def at_lower(self) -> bool:
        return self.joint.position <= self.lower + self.window

    @property
    def under_way(self) -> bool:
        return self.velocity != 0 or abs(self._left()) > _PUSHED_OFF * self.window

    @property
    def steady(self) -> bool:
        """Whether it keeps its command for a cycle: it rests, or runs at full speed far from the end."""
        if self._command != (self.velocity, self.force):
            return False
        if not self.velocity:
            return not self.under_way
        left, way = self._left(), self.velocity * self._rig.cycle
        if abs(self.velocity) != self.speed or left / way < 2 or abs(left) < 2 * self.window:
            return False
        return abs(closing_speed(left - way, self._brakes_with(), self._rig.dt)) > self.speed

    def aim(self, outwards: bool | None) -> None:
        if outwards != self.outwards:
            self.outwards = outwards
            if abs(self.joint.velocity) < abs(self.velocity):  # a stalled drive has no speed to ramp down from
                self.velocity = self.joint.velocity

    def _left(self) -> float:
        if self.outwards is None:
            return 0.0
        position = self.joint.position
        if self.outwards:
            return self.upper - position if position < self.upper else 0.0
        return self.lower - position if position > self.lower else 0.0

    def step(self) -> None:
        self.plan()
        self.command(self.velocity, self.force)

    def plan(self) -> None:
        """Work out the `velocity` for the next step."""
        left, wanted, dt = self._left(), 0.0, self._rig.dt
        if abs(left) > (_ARRIVED if self.velocity else _PUSHED_OFF) * self.window:
            wanted, speed = closing_speed(left, self._brakes_with(), dt), self.speed
            wanted = speed if wanted > speed else -speed if wanted < -speed else wanted
        if wanted == self.velocity:
            return
        change = self.acceleration * dt
        arriving = self.outwards is not None and wanted * self.velocity >= 0 and abs(wanted) < abs(self.velocity)
        self.velocity = wanted if arriving else min(max(wanted, self.velocity - change), self.velocity + change)

    def command(self, velocity: float, force: float) -> None:
        if (velocity, force) != self._command:
            self._command = (velocity, force)
            self._rig.commands.drive(self.joint, velocity, force)

    def _brakes_with(self) -> float:
        """Half of its force. A load that this cannot stop runs into the joint's limit, as it would on the machine."""
        return min(self.force * self._mobility / 2, self.acceleration)
