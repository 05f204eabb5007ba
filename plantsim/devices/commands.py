"""Every command to a joint passes here on its way to the engine, so that any drive can be jammed, weak or slow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import copysign, inf

from plantsim.engines.bodies import JointState
from plantsim.engines.engine import Engine

_LAGGING = 1e-5  # m or rad; with less, a position loop does not strain against a jam


@dataclass(frozen=True)
class Impairment:
    jammed: bool
    force: float  # the shares that are left
    speed: float
    on_use: Callable[[], None]  # it comes into play


class Commands:
    """`drive` and `servo` are the engine's. A device is not told what becomes of them."""

    def __init__(self, engine: Engine, dt: float) -> None:
        self._engine, self._dt = engine, dt
        self.servo: Callable[[JointState, float, float], None] = engine.servo  # no detour while all is well
        self.direct = True  # whether that is so
        self.top_speeds: dict[JointState, float] = {}  # of servos, in SI
        self._driven: dict[JointState, tuple[float, float]] = {}  # the latest velocity and force of the others
        self.impaired: dict[JointState, Impairment] = {}
        self._behind: set[JointState] = set()  # servos that a fault has held back, in kinematics mode

    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        self._driven[joint] = velocity, max_force
        if impairment := self.impaired.get(joint):
            coasts = joint.surface and max_force < joint.spec.max_force
            if velocity or (coasts and impairment.jammed):
                impairment.on_use()
            velocity *= 0.0 if impairment.jammed and not self._engine.has_forces else impairment.speed
        self._engine.drive(joint, velocity, max_force)

    def drive_all(self, orders: Mapping[JointState, tuple[float, float]]) -> None:
        if self.impaired:
            for joint, order in orders.items():
                self.drive(joint, *order)
        else:
            self._driven.update(orders)
            self._engine.drive_all(orders)

    def _servo(self, joint: JointState, position: float, velocity: float) -> None:
        lag, most = position - joint.position, inf
        if impairment := self.impaired.get(joint):
            most = self.top_speeds.get(joint, inf) * impairment.speed if impairment.speed < 1 else inf
            if abs(lag) > _LAGGING and (impairment.jammed or impairment.force < 1 or abs(velocity) > most):
                impairment.on_use()
            if impairment.jammed and (abs(lag) <= _LAGGING or not self._engine.has_forces):
                most = 0.0
            velocity = min(max(velocity, -most), most)
        if not self._engine.has_forces:  # it would be put at `position`, however far that is
            reach = (abs(velocity) if joint in self._behind else most) * self._dt
            if abs(lag) > reach and (most < inf or abs(lag) > _LAGGING):
                self._behind.add(joint)
                position = joint.position + copysign(reach, lag)
            else:
                self._behind.discard(joint)
        self._engine.servo(joint, position, velocity)

    def impair(self, joint: JointState, impairment: Impairment | None) -> None:
        """None mends it. The joint's standing command is given anew, and its device looks at it again."""
        if impairment:
            self.impaired[joint] = impairment
        else:
            self.impaired.pop(joint, None)
        self.direct = not (self.impaired or self._behind)
        self.servo = self._engine.servo if self.direct else self._servo
        self._engine.jam(joint, bool(impairment and impairment.jammed))
        self._engine.weaken(joint, impairment.force if impairment else 1.0)
        if joint in self._driven:
            self.drive(joint, *self._driven[joint])
        elif impairment and not joint.owner:
            impairment.on_use()
        for wake in joint.on_wake:
            wake()
