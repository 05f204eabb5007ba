"""What the devices ask of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from plantsim.engines.bodies import Body, Frame, JointState, Motion, Part
from plantsim.engines.world import World
from plantsim.geometry.transform import Array
from plantsim.scene.model import Scene

Mode = Literal["physics", "kinematics"]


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


class Engine(ABC):
    """Moves the world's joints and parts, and follows the parts that enter and leave it.

    A command holds until the joint gets another. A joint that never gets one is passive.
    """

    has_forces: ClassVar[bool]  # if not, a joint is always exactly where `servo` puts it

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

    @abstractmethod
    def servo(self, joint: JointState, position: float, velocity: float) -> None:
        """Follow a path with the joint's full force.

        `position` is the path's next point, and `velocity` what a drive would be told to get there.
        """

    @abstractmethod
    def reweigh(self, part: Part) -> None:
        """Take note of a part's new `inertial`."""

    @abstractmethod
    def motion_of(self, part: Part) -> Motion:
        """What its pieces would keep if it were cut now."""

    def contacts(self, frame: Frame) -> list[Contact]:
        """As in the latest step in which they were awake. An engine without forces has none."""
        return []

    def all_contacts(self) -> list[tuple[Body, Contact]]:
        """Each place at which two bodies press, once, with the one that the force acts on.

        This is for a picture: unlike `contacts`, asking changes nothing that a device reads.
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
    from plantsim.engines.bullet.engine import BulletEngine

    return BulletEngine(scene, world)
