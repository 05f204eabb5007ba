"""What users hand to a `Mechanism`, and get from it. SI units."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from numpy.typing import ArrayLike

from cnc_bridge.errors import InputError
from cnc_bridge.wording import first_few
from plantsim.geometry.transform import Array


@dataclass(frozen=True, eq=False)
class Payload:
    """A mass fixed to a node. Its centre `at` and its 3 x 3 `inertia` about that centre are in the node's frame."""

    node: str
    mass: float
    at: ArrayLike = (0.0, 0.0, 0.0)
    inertia: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Load:
    """A `force` and a `moment` along the world's axes, on the point `at` of a node's frame.

    Each is three numbers, or a row of three for each sample.
    """

    node: str
    force: ArrayLike = (0.0, 0.0, 0.0)
    moment: ArrayLike = (0.0, 0.0, 0.0)
    at: ArrayLike = (0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Reaction:
    """What a joint exerts on its node, or a loop on its first node. The moment is about the joint's point.

    `open` names those of fx, fy, fz, mx, my and mz that redundant constraints leave undetermined.
    """

    force: Array
    moment: Array
    open: tuple[str, ...]


class Energy(NamedTuple):
    """In J. The potential is that of the springs, and of the weight above the world's origin."""

    kinetic: Array
    potential: Array


class SingularPose(InputError):
    """A pose at which the equations have no single solution. `parts` names the joints and loops at fault."""

    parts: tuple[str, ...] = ()


def singular(cause: str, parts: Iterable[str], path: str) -> SingularPose:
    error = SingularPose(cause, path or None)
    error.parts = tuple(parts)
    return error


def listed(names: Iterable[str]) -> str:
    return first_few(map(repr, names), 12)
