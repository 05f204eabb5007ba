"""A PID position controller that opens a servo valve."""

from math import inf, sqrt
from typing import Protocol

from plantsim.devices.device import Rig
from plantsim.devices.drives.follower import Follower
from plantsim.devices.fluid.cylinder import HydraulicCylinder
from plantsim.devices.fluid.valves import ServoValve
from plantsim.engines.bodies import JointState

_BRAKING = 1.0  # m/s², unless the axis has a `max_acceleration`
_ABRUPT = 10.0  # m/s²; a setpoint that would need more is a step
_STANDSTILL = 2e-6  # m; with a smaller error at rest, the valve is shut
_STILL = 1e-4  # m/s
_LEAST_DROP = 0.1  # of the supply, on which it still counts under a load that takes all


class Gains(Protocol):
    @property
    def pid(self) -> tuple[float, float, float]: ...
    @property
    def feed_forward(self) -> float: ...
    @property
    def active_damping(self) -> float: ...


class PositionLoop(Follower):
    """`start` completes it, once the circuit is wired."""

    def __init__(self, rig: Rig, joint: JointState, limits: tuple[float, float], gains: Gains) -> None:
        """`limits` are those of velocity and acceleration."""
        super().__init__(rig, joint, *limits)
        self._gains, (self._kp, self._ki, self._kd) = gains, gains.pid
        self._integral = 0.0  # m/s

    def _weigh(self) -> None:
        self.braking = self._max_acceleration if self._max_acceleration < inf else _BRAKING
        self.possible = max(_ABRUPT, 2 * self.braking)

    def start(self, cylinder: HydraulicCylinder, valve: ServoValve, way: float) -> None:
        """`way` is -1 if the valve's A feeds the cylinder's B."""
        self._cylinder, self._valve, self._way = cylinder, valve, way
        self._load = cylinder.push  # N; the oil's force, less its quick changes
        area_a, area_b = cylinder.areas
        self._speed_per_root = valve.size / sqrt(area_a**3 + area_b**3)
        self._thrusts = cylinder.circuit.supply * area_a, cylinder.circuit.supply * area_b
        chambers = set(cylinder.lines.values())
        leaks = any(
            path.size and path.threshold in (None, -inf) and chambers & {path.start, path.end}
            for path in cylinder.circuit.paths
        )
        self._standstill = 0.0 if leaks and self._ki else _STANDSTILL  # the integral must go on feeding a leak
        self._yielding = self._forgetting = 0.0
        if cylinder.mass:
            stiffness = cylinder.stiffness(sum(self.limits) / 2)
            omega = sqrt(stiffness / cylinder.mass)
            # The valve and the step must be quick beside this loop, or their lag would turn it against the damping.
            quick = min(valve.omega, 1 / self._rig.dt)
            rate = min(2 * self._gains.active_damping * omega, quick / 4) * max(1 - omega / quick, 0.0)
            self._yielding, self._forgetting = rate / stiffness, min(omega / 3 * self._rig.dt, 0.1)

    def interpolate(self, target: float) -> None:
        abrupt = target != self.interpolator.position and not self.profile and self.interpolator.is_step(target)
        super().interpolate(target)
        if abrupt:  # in kinematics mode too, since the valve could not follow
            self.command, self.path = target, []

    def track(self) -> None:
        """While the loop is open, so that it closes without a jump."""
        self.command = self.target = self.within_limits(self._joint.position)
        self.interpolator.restart(self.command)
        self.profile, self.stop_at, self.path, self._integral = None, None, [], 0.0
        self._load = self._cylinder.push

    def mean_force(self) -> float:
        return self._cylinder.mean_force

    def step(self) -> None:
        joint, valve, dt = self._joint, self._valve, self._rig.dt
        if not valve.governed:
            return
        error, speed = self.command - joint.position, 0.0
        if self.path:
            before, self.command = self.command, self.path.pop()
            speed = (self.command - before) / dt
        surge = self._cylinder.push - self._load
        self._load += surge * self._forgetting
        if not speed and abs(error) < self._standstill and -_STILL < joint.velocity < _STILL:
            opening = self._integral = 0.0
        else:
            wanted = self._gains.feed_forward * speed + self._kp * error + self._integral
            wanted += self._kd * (speed - joint.velocity)
            limited = min(max(wanted, -self.max_velocity), self.max_velocity)
            opening = self._opening(limited - self._yielding * surge)
            if (limited == wanted and -1 < opening < 1) or error * wanted < 0:
                self._integral += self._ki * error * dt
        if (command := self._way * opening) != valve.command.value:
            valve.command.put(command)
        valve.aim(valve.command.value)

    def _opening(self, speed: float) -> float:
        """That gives this speed under the present load, if the pump keeps its pressure."""
        thrust, load = (self._thrusts[0], self._load) if speed > 0 else (self._thrusts[1], -self._load)
        opening = abs(speed) / (self._speed_per_root * sqrt(max(thrust - load, _LEAST_DROP * thrust)))
        overlap = max(self._valve.overlap, 0.0)
        opening = min(overlap + (1 - overlap) * opening, 1.0)
        return opening if speed > 0 else -opening if speed else 0.0
