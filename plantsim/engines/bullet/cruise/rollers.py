"""Rollers. Turning changes no shape, so they are brought up to date once a cycle, and Bullet's when it is needed."""

from math import dist, hypot

from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.mechanisms import moment_about
from plantsim.engines.bullet.cruise.terms import STANDING, UnsteadyError, times
from plantsim.engines.bullet.cruise.touches import Touch
from plantsim.engines.world import World
from plantsim.geometry.distance import extent
from plantsim.geometry.transform import Vector, vector
from plantsim.geometry.vectors import cross, dot, minus

_RESERVE = 0.9  # of its torque, up to which a roller is trusted to obey
_ON_THE_RIM = 2e-4  # m
_ASKEW = 2e-3  # rad by which Bullet's normal on a roller can be off


class Roller:
    """It either obeys its drive, or rolls with a part, or gains and loses speed by the torques on it."""

    def __init__(self, assembly: Assembly, step: float) -> None:
        assert assembly.root.joint
        self.assembly, self._step = assembly, step
        joint = self.joint = assembly.root.joint
        self.radius, self.moment = joint.roller_radius, moment_about(joint)
        self.axis, self.origin = vector(joint.axis_in_world()), vector(joint.child.pose[:3, 3])
        self.box = extent([shape for frame in joint.child.frames for shape in frame.placed()])
        self.command = (0.0, 0.0)
        self.obeys = False
        self.torque = 0.0  # in all, if it does not obey
        self.tangent: Vector | None = None  # where a part touches it, if it does not obey
        self.rolls = False
        self._first = (0.0, 0.0)  # the angle and the speed that Bullet has

    def start(self) -> None:
        joint = self.joint
        wanted, most = self.command = self.assembly.commands[joint]
        self.obeys = abs(joint.velocity - wanted) * self.radius < STANDING and abs(joint.force) < _RESERVE * most
        if not (self.obeys or self.assembly.balanced):
            raise UnsteadyError("a roller swings")
        self.torque, self.tangent, self.rolls = joint.force, None, False
        self._first = joint.position, joint.velocity

    def tangent_at(self, point: Vector, normal: Vector) -> Vector:
        """The way that its surface runs there. The normal points out of it."""
        off_rim = abs(dot(minus(point, self.origin), normal) - self.radius)
        if off_rim > _ON_THE_RIM or abs(dot(normal, self.axis)) > 0.01:
            raise UnsteadyError("a roller is touched off its rim")
        return cross(self.axis, normal)

    def clears(self, point: Vector, way: Vector, depth: float) -> bool:
        """Whether a point that goes straight on along a unit vector stays within that depth of its rim."""
        return abs(dot(minus(point, self.origin), cross(self.axis, way))) > self.radius - depth

    def slips_on(self, part: Vector, gaining: Vector, seconds: float) -> bool:
        """Whether it still slips the same way after so long, under a part with that velocity and acceleration."""
        assert self.tangent
        slip = dot(part, self.tangent) - self.joint.velocity * self.radius
        later = slip + (dot(gaining, self.tangent) - self.torque / self.moment * self.radius) * seconds
        return slip * later > 0 and slip * self.torque > 0

    def strains_on(self, part: Vector, gaining: Vector, seconds: float) -> bool:
        """Likewise, whether a drive that is too weak for the part that it rolls with still pulls the same way."""
        assert self.tangent
        lag = self.command[0] * self.radius - dot(part, self.tangent)
        return not self.command[0] or (lag * self.torque > 0 < (lag - dot(gaining, self.tangent) * seconds) * lag)

    def coast(self, steps: int, part: Vector) -> float:
        """Its speed after so many steps, if it neither obeys nor rolls. The velocity is that of a part on it."""
        first, tangent = self.joint.velocity, self.tangent
        speed = first + self.torque / self.moment * steps * self._step
        # At either of these, a friction that has driven it changes sides.
        for end in (self.command[0], dot(part, tangent) / self.radius) if tangent else self.command[:1]:
            if (speed - end) * (first - end) < 0:
                speed, self.torque = end, 0.0
        return speed

    def finish(self) -> None:
        self.assembly.spun(self.joint.position - self._first[0], self.joint.velocity != self._first[1])


class Bank:
    """Rollers that are alike, and obey one command. The first one's joint stands for all."""

    def __init__(self, first: Roller, step: float) -> None:
        self.joint, self.radius, self.command, self._step = first.joint, first.radius, first.command, step
        self.rollers: list[Roller] = []
        self._torque = self._moment = 0.0  # the most of any
        self._angle, self._since = 0.0, 0  # by which they are behind, after so many steps
        self._speed: float | None = None  # that their joints have been given

    def add(self, roller: Roller) -> None:
        self.rollers.append(roller)
        self._torque, self._moment = max(self._torque, abs(roller.joint.force)), max(self._moment, roller.moment)

    def can_pull(self, force: float, count: int) -> bool:
        """Whether so many of them have the torque for that."""
        return force * self.radius < _RESERVE * count * self.command[1]

    def next_speed(self) -> float:
        """For a new command."""
        commands = {roller.assembly.commands[roller.joint] for roller in self.rollers}
        wanted, most = commands.pop()
        torque = self._torque + self._moment * abs(wanted - self.command[0]) / self._step
        if commands or most != self.command[1] or torque > _RESERVE * most:
            raise UnsteadyError("a roller may not follow its command")
        return wanted

    def obey(self, speed: float, steps: int) -> None:
        """That speed holds after so many steps."""
        self._angle += self.command[0] * (steps - self._since) * self._step
        self.command, self._since = (speed, self.command[1]), steps

    def catch_up(self, world: World, steps: int) -> None:
        speed = self.command[0]
        self.obey(speed, steps)
        angle, self._angle = self._angle, 0.0
        if angle or speed != self._speed:
            self._speed = speed
            for roller in self.rollers:
                joint = roller.joint
                joint.velocity = speed
                if joint.lever:
                    world.move_joint(joint, joint.position + angle)
                elif angle:  # as that, without its call
                    joint.position += angle
                    joint.child.known_pose = None


def turn_free(world: World, rollers: list[Roller], steps: int, step: float, before: Vector, now: Vector) -> None:
    """Bring rollers that do not obey up to date, with the velocities of the part on them before and after the steps."""
    (x, y, z), seconds = minus(now, before), steps * step
    for roller in rollers:
        joint = roller.joint
        first = joint.velocity
        if roller.rolls and (tangent := roller.tangent):
            speed = first + (x * tangent[0] + y * tangent[1] + z * tangent[2]) / roller.radius
        else:
            speed = roller.coast(steps, now) if roller.torque else first
        joint.velocity = speed
        if angle := (first + speed) / 2 * seconds + (speed - first) / 2 * step:
            if joint.lever:
                world.move_joint(joint, joint.position + angle)
            else:  # as that, without its call
                joint.position += angle
                joint.child.known_pose = None


def straighten(touches: list[tuple[Touch, Roller]]) -> None:
    """Give a part's touches on a bank their `tangent`.

    The line through the points is far truer than Bullet's normals, whose error would add up on a long way.
    """
    (_, first), tangents = touches[0], [roller.tangent_at(touch.at, touch.normal) for touch, roller in touches]
    places = sorted((touch.at for touch, _ in touches), key=lambda at: dot(at, tangents[0]))
    line = minus(places[-1], places[0])
    line = minus(line, times(first.axis, dot(line, first.axis)))
    length = hypot(*line)
    line = times(line, 1 / length) if length > first.radius else (0.0, 0.0, 0.0)
    for (touch, _), tangent in zip(touches, tangents, strict=True):
        touch.straight = dist(line, tangent) < _ASKEW
        touch.tangent = line if touch.straight else tangent
