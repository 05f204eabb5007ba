"""The sums of a drive: paths between setpoints, and a position loop that brakes within its force."""

from math import copysign, sqrt

import numpy as np

from plantsim.engines.bodies import JointState
from plantsim.engines.trains import reflected_inertia, reflected_weight
from plantsim.geometry import mass
from plantsim.geometry.transform import Vector

_STEP_OVERSHOOT = 2e-5  # m or rad


def _load_of(joint: JointState) -> mass.Inertial:
    return mass.combine(body.inertial.moved(body.pose) for body in joint.child.tree())


def moved_mass(joint: JointState) -> float:
    """Of all that the joint carries, in its present pose. For a revolute one it is the moment of inertia."""
    if joint.followers or joint.closures:
        return reflected_inertia(joint)
    load, axis = _load_of(joint), joint.axis_in_world()
    return load.mass if joint.spec.type == "prismatic" else float(axis @ load.about(joint.child.pose[:3, 3]) @ axis)


def holding_force(joint: JointState, gravity: Vector) -> float:
    """What bears the weight of that."""
    if joint.followers or joint.closures:
        return -reflected_weight(joint, gravity)
    load, pull = _load_of(joint), np.array(gravity)
    if joint.spec.type == "revolute":
        pull = np.cross(load.centre - joint.child.pose[:3, 3], pull)
    along = float(joint.axis_in_world() @ pull)
    return -load.mass * along if abs(along) > 1e-9 else 0.0


def acceleration_of(joint: JointState, gravity: Vector, force: float, motor_mass: float = 0.0) -> float:
    """What a force gives the joint with all that it carries, in its present pose, against the worst of gravity."""
    return max(force - worst_weight(joint, gravity), 0.05 * force) / max(moved_mass(joint) + motor_mass, 1e-6)


def worst_weight(joint: JointState, gravity: Vector) -> float:
    """The most that gravity asks of a joint, wherever it and its followers stand. Slides may balance each other."""
    if joint.closures:  # only its present pose is known to close them
        return abs(reflected_weight(joint, gravity))
    steady = swinging = 0.0
    for each in joint.train:
        load, axis, origin = _load_of(each), each.axis_in_world(), each.child.pose[:3, 3]
        if each.spec.type == "prismatic":
            steady += each.ratio * load.mass * float(axis @ gravity)
        else:
            arm = np.linalg.norm(np.cross(axis, load.centre - origin))
            swinging += abs(each.ratio) * float(load.mass * arm * np.linalg.norm(np.cross(axis, gravity)))
    return abs(steady) + swinging


def closing_speed(distance: float, braking: float, dt: float, gain: float = 0.5) -> float:
    """The signed speed for the next step from which a target can be reached without overshoot.

    Near the target, each step takes up the share `gain` of what is left.
    """
    half_step = braking * dt / 2
    size = abs(distance)
    near, far = gain * size / dt, sqrt(2 * braking * size + half_step * half_step) - half_step
    return copysign(far if far < near else near, distance)


def stoppable_speed(overshoot: float, braking: float, dt: float) -> float:
    """The speed from which a sudden stop ends no more than `overshoot` further on."""
    return max(sqrt(2 * braking * overshoot) + braking * dt / 2, braking * dt)


def longest_first_move(acceleration: float, cycle: float, steps: int) -> float:
    """A first move from rest may open a path or be all of a step. It ends at twice its mean speed."""
    harmless = stoppable_speed(_STEP_OVERSHOOT, acceleration, cycle / steps) * cycle / 2
    return min(acceleration * cycle * cycle / 2, harmless)


class Interpolator:
    """A cubic from each setpoint to the next, so that velocity has no jump and the forces are true.

    It looks no further ahead than the setpoint at the end of the cycle. The slope there is that of the parabola through
    the last three, or of the one that starts from rest, which is exact at constant speed or acceleration. Slopes are
    capped so that the path never overshoots.
    """

    def __init__(self, position: float, steps: int, cycle: float, acceleration: float) -> None:
        self._shares = [(step + 1) / steps for step in range(steps)]
        self._cycle = cycle
        self.allow(acceleration)
        self.restart(position)

    def allow(self, acceleration: float) -> None:
        """`acceleration` is the most that the drive can give."""
        self._max_change = acceleration * self._cycle * self._cycle
        self._max_first_move = longest_first_move(acceleration, self._cycle, len(self._shares))

    def restart(self, position: float, move: float = 0.0) -> None:
        self.position = position
        self._move = self._slope = move  # per cycle

    @property
    def move(self) -> float:
        """In the latest cycle."""
        return self._move

    @property
    def moving(self) -> bool:
        return self._move != 0

    def is_step(self, setpoint: float) -> bool:
        """Whether the setpoint is too abrupt to be followed as a path."""
        return abs(setpoint - self.position - self._move) > (self._max_change if self._move else self._max_first_move)

    def path_to(self, setpoint: float) -> list[float]:
        start, move = self.position, setpoint - self.position
        low, high = (0.0, 3 * move) if move > 0 else (3 * move, 0.0)
        first, last = self._slope, 1.5 * move - 0.5 * self._move if self._move else 2 * move
        first = low if first < low else high if first > high else first  # `min` and `max` take five times as long
        last = low if last < low else high if last > high else last
        square, cube = 3 * move - 2 * first - last, first + last - 2 * move
        self.position, self._move, self._slope = setpoint, move, last
        path = []
        for share in self._shares:  # a comprehension would make a closure of the four
            path.append(start + share * (first + share * (square + share * cube)))
        path[-1] = setpoint
        return path

    def step_to(self, setpoint: float) -> list[float]:
        """A straight run that stands at the setpoint in the cycle's last step."""
        start, move, steps = self.position, setpoint - self.position, len(self._shares)
        self.restart(setpoint, move)
        return [start + move * step / (steps - 1) if step < steps - 1 else setpoint for step in range(1, steps + 1)]


class Profile:
    """Moves to a target by itself, within a speed and an acceleration. The target may change on the way."""

    def __init__(self, position: float, velocity: float, limits: tuple[float, float], steps: int, dt: float) -> None:
        self.position, self.velocity = position, velocity
        self.struck = False  # whether it has run into an end stop
        self._limits, self._steps, self._dt = limits, steps, dt

    def path_to(self, target: float, speed: float, acceleration: float) -> list[float]:
        dt, change, path = self._dt, acceleration * self._dt, []
        low, high = self._limits
        for _ in range(self._steps):
            left = target - self.position
            if abs(left) <= min(change, speed) * dt and abs(self.velocity) <= 2 * change:
                self.position, self.velocity = target, 0.0
            else:
                wanted = min(max(closing_speed(left, acceleration, dt, 1.0), -speed), speed)
                self.velocity = min(max(wanted, self.velocity - change), self.velocity + change)
                self.position += self.velocity * dt
                if not low <= self.position <= high:  # it came too fast to brake, and runs into the end stop
                    self.position, self.velocity = min(max(self.position, low), high), 0.0
                    self.struck = True
            path.append(self.position)
        return path
