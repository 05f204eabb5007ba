"""Steps without Bullet while nothing is awake but slides that are far from everything, as a machine tool's are.

Slides that stand square to each other do not feel each other, so each is one mass under Newton's law. Nor do an upright
turntable and the upright slides on it. The sums are those that Bullet would do. A glide lasts until they may have come
near something, or meet an end stop.
"""

from collections.abc import Mapping
from math import hypot, inf

from plantsim.engines.bodies import Body, JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.mechanisms import Mechanism
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.loaded import Bounds
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.near import links_near
from plantsim.engines.bullet.outside import Outside
from plantsim.engines.bullet.sleep import Sleep
from plantsim.engines.world import World
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import dot
from plantsim.scene.model import Scene

_REACH = 0.05  # m within which it looks for other bodies
_CLEAR = 0.004  # m that are kept free, on top of the way of
_AHEAD = 20  # so many steps, in which the stepper looks around again


class _Slide:
    __slots__ = ("assembly", "drive", "high", "joint", "lever", "low", "mass", "pushed", "weight")

    def __init__(
        self, assembly: Assembly, joint: JointState, mechanism: Mechanism, gravity: Vector, by: Outside
    ) -> None:
        self.assembly, self.joint, self.drive = assembly, joint, by.drives.get(joint)
        self.mass = mechanism.inertia[joint][joint]
        self.weight = self.mass * dot(mechanism.terms[joint.child].get(joint, (0.0, 0.0, 0.0)), gravity)
        self.lever = joint.lever
        self.low, self.high = _travel(joint)
        self.pushed = 0.0  # in the present step


class Glide:
    def __init__(
        self,
        client: int,
        scene: Scene,
        world: World,
        members: Mapping[int, Member],
        mechanisms: Mapping[Member, Mechanism],
        sleep: Sleep,
        outside: Outside,
    ) -> None:
        self._client, self._world, self._members, self._mechanisms = client, world, members, mechanisms
        self._sleep, self._outside, self._step, self._gravity = sleep, outside, scene.step, scene.gravity
        self._assemblies: list[Assembly] = []
        self.slides: list[_Slide] = []  # empty between two glides
        self._ways: dict[Body, list[tuple[_Slide, float, float, float]]] = {}  # the slides that move each, and whither
        self._pieces = range(1)  # of a step; the same for all, as in Bullet
        self._share = 1.0  # of a step, in each piece
        self._ahead = 0.0  # s for which it looks out for an end stop
        self._room = 0.0  # m that they may still go, all together
        self._turns = False  # whether one is a turntable, on which a push would have a lever
        self.skipped = 0  # steps since the start

    def attempt(self) -> None:
        """After a solved step."""
        awake, pieces = list(self._sleep.awake), self._outside.pieces()
        # Bullet heeds an end stop once it is passed. With pieces that is within a step, which it must then solve.
        self._pieces, self._share, self._ahead = range(pieces), 1 / pieces, 2 * self._step if pieces > 1 else 0.0
        if not (awake and all(map(self._is_plain, awake))):
            return
        if pieces > 1 and sum(joint.awake for joint in self._outside.coupled) > 1:  # a slide takes all pieces at once
            return
        self._room = min(map(self._room_around, awake)) - _CLEAR
        if self._room < 2 * _AHEAD * sum(each.stride for each in awake):
            return
        self._assemblies, self._ways = awake, {}
        self._turns = any(self._mechanisms[each].turns for each in awake)
        for assembly in awake:
            mechanism, assembly.gliding = self._mechanisms[assembly], True
            slides = {each: _Slide(assembly, each, mechanism, self._gravity, self._outside) for each in assembly.joints}
            self.slides += slides.values()
            for body, terms in mechanism.terms.items():
                self._ways[body] = [(slides[joint], *way) for joint, way in terms.items()]

    def _is_plain(self, assembly: Assembly) -> bool:
        mechanism = self._mechanisms.get(assembly)
        if mechanism is None or not mechanism.linear or mechanism.branches or assembly.jammed:
            return False
        if assembly.linked or (mechanism.turns and (self._outside.pushes or self._outside.drives)):
            return False
        for joint in assembly.joints:
            low, high = _travel(joint)
            soon = joint.position + joint.velocity * self._ahead
            if joint.spec.endless or len(mechanism.inertia[joint]) > 1:
                return False
            if not (low <= joint.position <= high and low <= soon <= high):
                return False
        return True

    def _room_around(self, assembly: Assembly) -> float:
        room = _REACH
        for box in assembly.boxes():
            for other, link in links_near(self._client, self._members, box, _REACH):
                if other is not assembly and other not in assembly.mounts:
                    room = min(room, _gap(box, bullet.getAABB(other.id, link, self._client)))
        return room

    def step(self) -> bool:
        """Take the next step, unless the solver must."""
        if self._room < 0 or len(self._sleep.awake) != len(self._assemblies) or (self._turns and self._outside.pushes):
            return False
        if self._outside.pushes:
            self._add_pushes()
        dt, way, due = self._step, 0.0, self._world.due
        pieces, share, ahead = self._pieces, self._share, self._ahead
        piece = dt * share
        for slide in self.slides:
            joint, load, drive = slide.joint, slide.weight + slide.pushed, slide.drive
            position, velocity, mass, slide.pushed = joint.position, joint.velocity, slide.mass, 0.0
            if drive is None:
                wanted, most = slide.assembly.commands[joint]
                if not (wanted or velocity) and share == 1.0 and -most <= load <= most:  # most of them stand
                    joint.force = force = 0.0 - load
                    joint.force_sum += force
                    joint.force_steps += 1
                    continue
                for _ in pieces:
                    force = mass * (wanted - velocity) / piece - load
                    if -most <= force <= most:
                        velocity = wanted
                    else:
                        force = most if force > 0 else -most
                        velocity += (force + load) * piece / mass
                    position += velocity * piece
                    joint.force_sum += force * share
            else:
                before = joint.force_sum
                for _ in pieces:
                    force, friction = drive.act(position, velocity, piece)
                    velocity, held = velocity + (force + load) * piece / mass, friction * piece / mass
                    velocity = velocity - held if velocity > held else velocity + held if velocity < -held else 0.0
                    position += velocity * piece
                    joint.force_sum += force * share
                joint.rubbed = (joint.force_sum - before + load) * dt - mass * (velocity - joint.velocity)
            joint.velocity, joint.force = velocity, force
            joint.force_steps += 1
            if position != joint.position:  # as `World.move_joint`, whose calls would take a third of the time
                moved, joint.position = abs(position - joint.position) * slide.lever, position
                way += moved
                slide.assembly.travel += moved
                for body in joint.bodies:
                    body.known_pose = None
                    body.travel += moved
                    if body.travel > body.due:
                        body.due = inf
                        due.append(body)
                if not slide.low <= position + velocity * ahead <= slide.high:
                    self._room = -1.0
        self._room = self._room - way if self._room > _AHEAD * way else -1.0
        self.skipped += 1
        return True

    def _add_pushes(self) -> None:
        for (_, body), ((x, y, z), _, _) in self._outside.pushes.items():
            for slide, a, b, c in self._ways.get(body, ()):
                slide.pushed += a * x + b * y + c * z

    def end(self) -> None:
        """Bring Bullet up to date."""
        for slide in self.slides:
            assembly, joint = slide.assembly, slide.joint
            assembly.gliding = False
            assembly.put(joint, joint.velocity)
            assembly.drive(joint, *assembly.commands[joint])
        self.slides = []


def _travel(joint: JointState) -> tuple[float, float]:
    """Short of its end stops, since one that it rests on may bear a load."""
    low, high = joint.spec.limits or (-inf, inf)
    return low + 1e-9, high - 1e-9


def _gap(first: Bounds, second: Bounds) -> float:
    return hypot(*(max(a - d, c - b, 0.0) for a, b, c, d in zip(*first, *second, strict=True)))
