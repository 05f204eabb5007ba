"""One of Bullet's multibodies: a free part or a mechanism, with everything jointed to it."""

from math import dist

import numpy as np

from plantsim.engines.bodies import AT_REST, Body, Frame, JointState, Motion, Part, weighty
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.urdf import Description
from plantsim.engines.engine import UnstableError
from plantsim.engines.world import World
from plantsim.geometry.transform import Array, Transform, Vector, from_quaternion, inverse, roll_pitch_yaw

FASTEST = 1e4  # m/s and rad/s, in place of Bullet's cap of 100
_STOP_FORCE = 1e9  # N or N m that an end stop can bear
_FINITE = 1e9  # m or rad in one step; a comparison with this fails for NaN too

BasePose = tuple[tuple[float, ...], tuple[float, ...]]  # position and quaternion


class Assembly(Member):
    def __init__(self, client: int, world: World, root: Body) -> None:
        self._world = world
        self.root = root
        self.bodies = list(root.tree())
        self.floating = isinstance(root, Part)
        self.treading = False  # whether it is a roller that is put back after each step, as a belt is
        self.gliding = False  # whether Bullet's is left behind for now, and need not hear of commands
        self._exerted = False  # whether a force drives it, whatever its commands say
        self._rubbing: dict[JointState, float] = {}  # s for which Bullet's motor is a joint's friction
        self._lead = 0.0  # rad by which it has been
        self.geared = any(body.joint and body.joint.leader.followers for body in self.bodies)
        self.linked = root in world.linked  # whether a `Linkage` takes its steps
        # It turns, but never takes up other space.
        self.is_roller = bool(root.joint and root.joint.roller_radius) and not (self.geared or self.linked)
        self.partners: dict[Assembly, None] = {}  # those that it is geared or pinned to
        # For a geared joint: the body and link that its drive acts on, and their ratio. A follower has none.
        self.motors: dict[JointState, tuple[int, int, float] | None] = {}
        description = Description()
        if not self.floating:
            description.add_static([], world.ground)
        description.add_tree(root, None if self.floating else 0)
        base = root.pose if self.floating else world.ground.pose
        super().__init__(
            client,
            description,
            root.name,
            (frame for body in self.bodies for frame in body.frames),
            basePosition=base[:3, 3].tolist(),
            baseOrientation=bullet.getQuaternionFromEuler(roll_pitch_yaw(base)),
            useFixedBase=not self.floating,
        )
        self.change(-1, linearDamping=0, angularDamping=0, maxJointVelocity=FASTEST)
        links = self.links.items()
        self.joints = {link.joint: index for index, link in links if link.joint}
        self.commands: dict[JointState, tuple[float, float]] = {}  # each joint's velocity and force
        self.jammed: dict[JointState, float] = {}  # with the force of the drive that strains against each
        self.mounts: list[Member] = []  # the fixtures that it stands on, and does not collide with
        self._indices = list(self.joints.values())
        for index, link in links:
            if not link.material:  # Bullet gives it a box all the same, which would keep its neighbours awake
                self.make_ghost(index)
        for index, link in links:
            # A body's further material, which Bullet sees as nobody's parent.
            if index >= 0 and link.material and not link.joint:
                carried = set(link.body.tree())
                for other in (other for other, each in links if each.body in carried and other != index):
                    self.let_collide(index, self, other, False)
        for joint in self.joints:
            if joint.spec.limits and not joint.leader.followers:
                self.limit(joint, *joint.spec.limits)
            self.put(joint, 0.0)
            self.drive(joint, 0.0, 0.0)

        self.principal = weighty(root).principal()[0]  # Bullet's frame of a free body, in the body's own
        self._from_principal = inverse(self.principal)
        self.measure()
        self.balanced = bool(root.joint and np.linalg.norm(np.cross(root.inertial.centre, root.joint.spec.axis)) < 1e-9)
        self.base = bullet.getBasePositionAndOrientation(self.id, client)
        self._turned = self.base[1], from_quaternion(*self.base)
        if isinstance(root, Part):
            root.locate = self._locate
            if (motion := root.start_motion) is not AT_REST:
                linear = motion.at(np.array(self.base[0]))
                bullet.resetBaseVelocity(self.id, linear.tolist(), motion.angular.tolist(), client)
        self.travel = 0.0  # a bound for all its bodies together
        self._top_stride = 0.0
        self._rest = self.base, [joint.position for joint in self.joints]

    def limit(self, joint: JointState, low: float, high: float) -> None:
        self.change(self.joints[joint], jointLowerLimit=low, jointUpperLimit=high)
        self.change(self.joints[joint], jointLimitForce=_STOP_FORCE)

    def stand_on(self, fixture: Member) -> None:
        self.mounts.append(fixture)
        for link in self.materials:
            self.let_collide(link, fixture, -1, False)

    def go_on_from(self, old: "Assembly") -> None:
        """From the one that stood for the same bodies until now."""
        self.jammed = old.jammed
        for joint, command in old.commands.items():
            self.put(joint, joint.velocity)
            self.drive(joint, *command)

    def measure(self) -> None:
        self._radius = self.root.reach(self.principal[:3, 3])

    def put(self, joint: JointState, velocity: float) -> None:
        """An endless joint is a slide that is put back after each step, and keeps its speed."""
        position = 0.0 if joint.spec.endless else joint.position - self._lead
        bullet.resetJointState(self.id, self.joints[joint], position, velocity, self._client)

    def link_of(self, frame: Frame) -> int | None:
        """The one that has its shapes."""
        solid, kind = frame.shapes and frame.contact, (frame.material, frame.exempt)
        fitting = (
            i for i, link in self.links.items() if link.body is frame.body and (link.material, link.exempt) == kind
        )
        return next(fitting) if solid else None

    def link_carrying(self, body: Body) -> int:
        return self.joints[body.joint] if body.joint else -1

    def push(self, link: int, force: Vector, point: Vector) -> None:
        """For the next step. Both are in the world's axes."""
        bullet.applyExternalForce(self.id, link, force, point, bullet.WORLD_FRAME, self._client)

    def twist(self, link: int, torque: Vector) -> None:
        bullet.applyExternalTorque(self.id, link, torque, bullet.WORLD_FRAME, self._client)

    def exert(self, joint: JointState, force: float, friction: float, seconds: float) -> None:
        """For the next step or piece. Friction is a drive that is told to stand, and has no more force than that."""
        self._exerted = True
        if joint not in self.jammed and joint not in self.motors:
            self._rubbing[joint] = seconds
        if joint not in self.jammed and self.commands[joint] != (0.0, friction):
            self.drive(joint, 0.0, friction)
        bullet.setJointMotorControl2(
            self.id, self.joints[joint], bullet.TORQUE_CONTROL, 0.0, 0.0, force, 0.0, 1.0, -1.0, self._client
        )

    def _locate(self) -> Transform:
        place, turn = self.base
        if turn is not self._turned[0]:  # in a stretch it only shifts
            self._turned = turn, from_quaternion(place, turn)
        pose = self._turned[1]
        pose[0, 3], pose[1, 3], pose[2, 3] = place
        located: Transform = pose.dot(self._from_principal)
        return located

    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        self.commands[joint] = (velocity, max_force)
        if self.gliding or self.linked or self.parked:
            return
        body, link = self.id, self.joints[joint]
        if self.motors and joint in self.motors:
            if (motor := self.motors[joint]) is None:
                return
            body, link, ratio = motor
            velocity, max_force = velocity * ratio, max_force / abs(ratio)
        # By position, because this is called in every step and keywords double its cost.
        bullet.setJointMotorControl2(
            body, link, bullet.VELOCITY_CONTROL, 0.0, velocity, max_force, 0.0, 1.0, -1.0, self._client
        )

    @property
    def coasts(self) -> bool:
        """Whether it is a balanced roller that no drive turns."""
        joint = self.root.joint
        return bool(joint and self.is_roller and self.balanced and self.commands[joint][0] == 0 and not self._exerted)

    def tread(self, on: bool) -> None:
        self.treading = on
        if on and self.root.joint:  # turned well away, the points that it has gathered are dropped
            self._lead += 1.0
            self.put(self.root.joint, self.root.joint.velocity)

    def read(self, share: float = 1.0) -> None:
        """Bring the world up to date with Bullet, after that share of a step."""
        world, moved = self._world, 0.0
        if self.floating:
            base = bullet.getBasePositionAndOrientation(self.id, self._client)
            moved = self._between(self.base, base)
            if not moved < _FINITE:
                raise UnstableError(self.name, "its pose is no longer a number")
            self.base = base
            for body in self.bodies:
                world.moved(body, moved)
        if self._indices:
            states = bullet.getJointStates(self.id, self._indices, self._client)
            for joint, (position, velocity, _, force) in zip(self.joints, states, strict=True):
                position += self._lead
                if position != joint.position or joint.spec.endless:
                    change = abs(position if joint.spec.endless else position - joint.position)
                    if not change < _FINITE:
                        raise UnstableError(joint.child.name, "its position is no longer a number")
                    if not joint.spec.endless:
                        moved += change * joint.lever
                        before = joint.position
                        world.move_joint(joint, position)
                        if self.treading:
                            self._lead += position - before
                            self.put(joint, velocity)
                    elif change:
                        joint.position += position
                        self.put(joint, velocity)
                if self._rubbing and joint in self._rubbing:
                    joint.rubbed = (joint.rubbed or 0.0) - force * self._rubbing.pop(joint)
                if self.jammed:
                    force = self.jammed.get(joint, force)
                joint.velocity, joint.force = velocity, force
                joint.force_sum += force * share
                joint.force_steps += share
        self.note_travel(moved, share)

    def note_travel(self, moved: float, share: float) -> None:
        self.travel += moved
        self.stride = stride = moved / share
        if stride > self._top_stride:
            self._top_stride = stride

    @property
    def centre(self) -> Array:
        """A free part's centre of mass, in the world."""
        return np.array(self.base[0])

    def put_back(self, base: BasePose) -> None:
        """Undo a drift that is the stepper's and not the physics'. The velocity stays."""
        linear, angular = bullet.getBaseVelocity(self.id, self._client)
        moved, self.base = self._between(self.base, base), base
        bullet.resetBasePositionAndOrientation(self.id, *base, self._client)
        bullet.resetBaseVelocity(self.id, linear, angular, self._client)
        for body in self.bodies:
            self._world.moved(body, moved)

    def spun(self, angle: float, other_speed: bool) -> None:
        """A roller has turned without Bullet, which keeps it at the old angle with its contact points."""
        self._lead += angle
        if other_speed and (joint := self.root.joint):
            self.put(joint, joint.velocity)

    def turns_links(self, slowest: float) -> bool:
        return any(j.spec.type == "revolute" and not j.surface and abs(j.velocity) > slowest for j in self.joints)

    def take_top_speed(self, step: float) -> float:
        """A bound on the speed of any of its points, since this was last asked."""
        speed, self._top_stride = self._top_stride / step, 0.0
        return speed + max((abs(joint.velocity) * joint.surface for joint in self.joints), default=0.0)

    @property
    def spins_fast(self) -> bool:
        """Whether it may turn by so much in a step that its poses do not show its speed."""
        return self.stride > self._radius / 2

    def _between(self, first: BasePose, second: BasePose) -> float:
        """A bound on how far any point is moved between two poses of the base."""
        apart = dist(first[1], second[1])
        if apart > 1:  # a quaternion and its negative are one rotation
            apart = dist(first[1], [-value for value in second[1]])
        return dist(first[0], second[0]) + 2 * apart * self._radius

    def has_moved(self, still: float) -> bool:
        """Whether it is further than `still` from the pose that it had when this last said so."""
        base, positions = self._rest
        distance = self._between(base, self.base) if self.floating else 0.0
        for joint, position in zip(self.joints, positions, strict=True):
            distance += abs(joint.position - position) * (joint.surface or joint.lever or 1.0)
        if distance < still:
            return False
        self._rest = self.base, [joint.position for joint in self.joints]
        return True

    def command_again(self) -> None:
        for joint, command in self.commands.items():
            self.drive(joint, *command)

    def wake(self) -> None:
        self.unused = 0
        if self.parked:
            self.unpark()
        if self._exerted or self.reloaded:  # Bullet takes one more step before it sleeps, in which a joint may sink
            self.reloaded = False
            for joint in self.joints:
                self.put(joint, joint.velocity)
        self.change(-1, activationState=bullet.ACTIVATION_STATE_DISABLE_SLEEPING | bullet.ACTIVATION_STATE_WAKE_UP)
        for joint in self.joints:
            joint.wake()

    def sleep(self) -> None:
        if self.floating:
            bullet.resetBaseVelocity(self.id, (0, 0, 0), (0, 0, 0), self._client)
        for joint in self.joints:
            self.put(joint, 0.0)
            joint.velocity, joint.awake = 0.0, False
        self.stride = 0.0
        self.change(-1, activationState=bullet.ACTIVATION_STATE_ENABLE_SLEEPING | bullet.ACTIVATION_STATE_SLEEP)

    def moments(self) -> Array:
        """The root's, within the frame that Bullet has for it."""
        return np.diag(weighty(self.root).moved(self._from_principal).inertia)

    def motion(self) -> Motion:
        linear, angular = bullet.getBaseVelocity(self.id, self._client)
        return Motion(self.centre, np.array(linear), np.array(angular))
