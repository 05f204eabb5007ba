"""What the devices have told the engine. It outlasts the models."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from plantsim.engines.bodies import Body, Frame, JointState
from plantsim.engines.engine import ForceDrive, Pull
from plantsim.geometry.transform import Vector


@dataclass
class Orders:
    commands: dict[JointState, tuple[float, float]] = field(default_factory=dict)  # velocity and force, as they act
    jammed: dict[JointState, float] = field(default_factory=dict)  # with the force of the drive that strains
    drives: dict[JointState, ForceDrive] = field(default_factory=dict)
    pushes: dict[tuple[str, Body], tuple[Vector, Vector, Vector]] = field(default_factory=dict)  # force, point, torque
    pulls: dict[str, Sequence[Pull]] = field(default_factory=dict)
    frictions: dict[Frame, float] = field(default_factory=dict)  # the factors
