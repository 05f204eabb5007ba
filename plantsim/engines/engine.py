"""What the devices ask of an engine."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

from plantsim.engines.bodies import JointState, Motion, Part
from plantsim.engines.world import World
from plantsim.scene.model import Scene

Mode = Literal["physics", "kinematics"]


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
    def step(self) -> None: ...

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

    @abstractmethod
    def close(self) -> None: ...


def make_engine(mode: Mode, scene: Scene, world: World) -> Engine:
    if mode == "kinematics":
        from plantsim.engines.kinematic import KinematicEngine

        return KinematicEngine(scene, world)
    from plantsim.engines.bullet.engine import BulletEngine

    return BulletEngine(scene, world)
