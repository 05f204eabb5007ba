"""What the devices ask of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

from plantsim.engines.bodies import Body, Frame, JointState, Motion, Part
from plantsim.engines.world import World
from plantsim.geometry.mass import Inertial
from plantsim.geometry.transform import Array, Vector
from plantsim.scene.model import Scene

Mode = Literal["physics", "kinematics"]
NO_FORCE: Vector = (0.0, 0.0, 0.0)
Track = tuple[list[float], list[float]]  # what `servo` would be given in each step: the points, and the velocities


class UnstableError(Exception):
    """A step has gone wrong, and nothing that follows it can be trusted."""

    def __init__(self, body: str, cause: str) -> None:
        super().__init__(f"the physics of {body} went unstable: {cause}")
        self.body = body


@dataclass(frozen=True, eq=False)
class Contact:
    """A point at which another body presses on a frame, in the world's axes."""

    other: Body
    point: Array
    force: Array  # on the frame: pressure and friction together


@dataclass(frozen=True, eq=False)
class Pull:
    """A force at a distance, as a magnet's. It acts on the part, and the other way on the source."""

    part: Part
    source: Body
    point: Array  # in the source's frame
    force: Array  # in the source's axes


class ForceDrive(Protocol):
    """What drives a joint by a force. It may have a state of its own, such as a motor behind a spring."""

    pieces: int  # into which a step must be cut for it, at least

    def act(self, position: float, velocity: float, seconds: float) -> tuple[float, float]:
        """Go on by a step or a piece of one. Returns the force on the joint meanwhile, and the joint's friction.

        Friction opposes the motion with that force, and holds a joint that stands against anything less.
        """


class Engine(ABC):
    """Moves the world's joints and parts, and follows the parts that enter and leave it.

    A command holds until the joint gets another. A joint that never gets one is passive.
    """

    has_forces: ClassVar[bool]  # if not, a joint is always exactly where `servo` puts it
    may_stride = False  # whether `follow` or `stride` is worth trying now
    alarm: Callable[[str, str, tuple[str, ...]], None]  # takes a kind, a message and nodes; the plant sets it

    @property
    @abstractmethod
    def idle(self) -> bool:
        """Whether a step would change nothing."""

    @abstractmethod
    def step(self) -> None:
        """Raises UnstableError, and then leaves the world with finite values."""

    @abstractmethod
    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        """Run a joint at a velocity, as far as the force allows. A part in the way stops it; a roller conveys."""

    def drive_all(self, orders: Mapping[JointState, tuple[float, float]]) -> None:
        """`drive` for the rollers or belts of a conveyor, each with a new velocity and its force."""
        for joint, order in orders.items():
            self.drive(joint, *order)

    @abstractmethod
    def servo(self, joint: JointState, position: float, velocity: float) -> None:
        """Follow a path with the joint's full force.

        `position` is the path's next point, and `velocity` what a drive would be told to get there.
        """

    def follow(self, paths: dict[JointState, list[float]], steps: int) -> int:
        """Do what `servo` to each point and `step` would, up to a step in which a watch falls due.

        Says how many of the `steps` it has taken. That is 0 unless those joints are all that moves.
        """
        return 0

    def stride(self, tracks: Mapping[JointState, Track], steps: int) -> int:
        """`follow` for an engine with forces. It ends with a step in which a watch falls due.

        Each of the joints is exactly on its path. All others keep their velocity, and obey or are stalled.
        """
        return 0

    @abstractmethod
    def reweigh(self, body: Body) -> None:
        """Take note of a body's new `inertial`."""

    def carry(self, owner: str, body: Body, load: Inertial) -> None:
        """Replace what an owner has fixed to a body, in the body's frame. It is too dear for every step."""
        if body.movable:
            body.carry(owner, load)
            self.reweigh(body)

    def push(self, owner: str, body: Body, force: Vector, point: Vector, torque: Vector = NO_FORCE) -> None:
        """Replace an owner's force and torque on a body. They act in every step from now on, until both are zero.

        All three are tuples in the world's frame, so the owner gives them anew while the body moves. A change wakes the
        body. What cannot move takes no notice, and neither does an engine without forces.
        """
        return

    def power(self, joint: JointState, drive: ForceDrive | None) -> None:
        """Have a joint driven by a force, in place of commands. Only an engine with forces can."""
        raise NotImplementedError

    def couple(self, joints: Sequence[JointState]) -> None:
        """Their `ForceDrive`s share a state, so all must act in one piece of a step before any acts in the next."""
        return

    def stir(self, joint: JointState) -> None:
        """Keep a joint awake: its `ForceDrive` is not at rest, however little the joint moves."""
        return

    @abstractmethod
    def motion_of(self, part: Part) -> Motion:
        """What its pieces would keep if it were cut now."""

    def contacts(self, frame: Frame) -> list[Contact]:
        """As in the latest step in which they were awake. An engine without forces has none."""
        return []

    def all_contacts(self) -> list[tuple[Body, Contact]]:
        """Each place at which two bodies press, once, with the one that the force acts on.

        This is for a picture: unlike `contacts`, asking changes nothing that a device reads. A list that has been
        returned is never changed, and may be returned again.
        """
        return []

    def pull(self, owner: str, pulls: Sequence[Pull]) -> None:
        """Replace an owner's pulls, which act in every step from now on. An engine without forces ignores them."""
        return

    def scale_friction(self, frame: Frame, factor: float) -> None:
        """Multiply the coefficient of each of a frame's contacts, from now on; 1 restores it.

        It holds for all the frames of its body that have its material. An engine without forces ignores it.
        """
        return

    def weaken(self, joint: JointState, share: float) -> None:
        """Leave a joint that share of the force of each command, from now on. An engine without forces ignores it."""
        return

    def jam(self, joint: JointState, jammed: bool) -> None:
        """Hold a joint where it is, against its drive and any load. An engine without forces ignores it.

        Its `force` is then all that the drive has, for as long as that is told to move.
        """
        return

    @abstractmethod
    def close(self) -> None: ...


def make_engine(mode: Mode, scene: Scene, world: World) -> Engine:
    if mode == "kinematics":
        from plantsim.engines.kinematic import KinematicEngine

        return KinematicEngine(scene, world)
    if scene.physics_engine == "mujoco":
        from plantsim.engines.mujoco.engine import MuJoCoEngine

        return MuJoCoEngine(scene, world)
    from plantsim.engines.bullet.cells import engine_for

    return engine_for(scene, world)
