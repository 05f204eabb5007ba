"""What a plug-in sees of bodies and joints. Everything is SI, and poses are copies."""

from collections.abc import Sequence
from math import inf, isfinite

from plantsim.devices.device import Rig
from plantsim.devices.drives.servo import acceleration_of, closing_speed
from plantsim.engines.bodies import Frame, JointState
from plantsim.engines.bodies import Part as Body
from plantsim.geometry.point import signed_distance
from plantsim.geometry.transform import Transform, Vector, apply, inverse, vector

_ARRIVED = 1e-6  # m or rad


class Node:
    """A node of the scene."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self._frames = frame, [frame]

    @property
    def name(self) -> str:
        return self._frame.name

    @property
    def pose(self) -> Transform:
        """Its frame to the world, as a 4 x 4 array."""
        return self._frame.to_world

    @property
    def metal(self) -> str:
        """`ferrous`, `non-ferrous` or `none`."""
        return self._frame.material.metal

    def to_world(self, point: Sequence[float]) -> Vector:
        return vector(apply(self.pose, vector(point)))

    def distance_to(self, point: Sequence[float]) -> float:
        """From a point in the world to its collision shapes; negative inside one. Drilled holes do not count."""
        local = apply(inverse(self._frame.body.pose), vector(point))
        return min((signed_distance(shape, local) for frame in self._frames for shape in frame.shapes), default=inf)


class Part(Node):
    """A free body, with the nodes that are fixed to it."""

    def __init__(self, body: Body) -> None:
        super().__init__(body.frames[0])
        self._body, self._frames = body, body.frames

    @property
    def position(self) -> Vector:
        return vector(self._body.position)

    @property
    def mass(self) -> float:
        return sum(body.inertial.mass for body in self._body.tree())


class Joint(Node):
    """A node with a prismatic or revolute joint, which the device only reads."""

    def __init__(self, frame: Frame, joint: JointState) -> None:
        super().__init__(frame)
        self._joint = joint

    @property
    def position(self) -> float:
        return self._joint.position

    @property
    def velocity(self) -> float:
        return self._joint.velocity

    @property
    def limits(self) -> tuple[float, float] | None:
        return self._joint.spec.limits

    @property
    def unit(self) -> str:
        """`length` or `angle`, for a signal that carries its position."""
        return "length" if self._joint.spec.type == "prismatic" else "angle"


class Drive(Joint):
    """A joint that this device alone drives. It stands braked until it gets a command, which holds until the next."""

    def __init__(self, frame: Frame, joint: JointState, rig: Rig) -> None:
        super().__init__(frame, joint)
        self._rig = rig
        self._speed, self._force = 0.0, joint.spec.max_force
        self._target: float | None = None
        self._braking: dict[float, float] = {}  # by force
        self._sent: tuple[float, float] | None = None
        rig.commands.servo(joint, joint.position, 0.0)  # or a round body counts as a roller, which is read less often

    @property
    def force(self) -> float:
        """What the drive gave in the latest step; 0 in kinematics mode."""
        return self._joint.force

    def run(self, velocity: float, force: float | None = None) -> None:
        """Run as far as the force allows, which is at most the joint's `max_force`. With none, the joint is free."""
        self._speed, self._force, self._target = _finite("velocity", velocity), self._limited(force), None

    def move_to(self, position: float, speed: float, force: float | None = None) -> None:
        """Go to a position within the limits, braking with half of the force, and stay there."""
        low, high = self.limits or (-inf, inf)
        self.run(abs(_finite("speed", speed)), force)
        self._target = min(max(_finite("position", position), low), high)

    def _limited(self, force: float | None) -> float:
        most = self._joint.spec.max_force
        return most if force is None else min(abs(_finite("force", force)), most)

    def _step(self, allowed: bool) -> bool:
        """Command the engine for one step, and say whether the joint is meant to move."""
        command = (self._velocity(), self._force) if allowed else (0.0, self._joint.spec.max_force)
        if command != self._sent:
            self._sent = command
            self._rig.commands.drive(self._joint, *command)
        return command[0] != 0

    def _velocity(self) -> float:
        if self._target is None:
            return self._speed
        if abs(left := self._target - self._joint.position) <= _ARRIVED:
            return 0.0
        if self._force not in self._braking:
            self._braking = {self._force: acceleration_of(self._joint, self._rig.scene.gravity, self._force) / 2}
        return min(max(closing_speed(left, self._braking[self._force], self._rig.dt), -self._speed), self._speed)


def _finite(name: str, value: float) -> float:
    if not isfinite(value):
        raise ValueError(f"the {name} must be a finite number, not {value}")
    return float(value)
