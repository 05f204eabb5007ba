"""The keys of a node."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from plantsim.geometry.transform import Array
from plantsim.scene.fields import Angles, Count, Lower, Name, Number, Point, Settings, list_of
from plantsim.scene.schema.joint import JointEntry
from plantsim.scene.schema.material import Weight
from plantsim.scene.schema.shapes import Collision, Color, Shapes


def inertia_tensor(numbers: tuple[float, ...]) -> Array:
    """From [xx, yy, zz] or [xx, yy, zz, xy, xz, yz]."""
    xx, yy, zz, xy, xz, yz = (*numbers, 0.0, 0.0, 0.0)[:6]
    return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])


def _three_or_six(value: Any) -> Any:
    return list_of(6 if isinstance(value, list) and len(value) > 4 else 3)(value)


def _possible_moments(numbers: tuple[float, ...]) -> tuple[float, ...]:
    moments = np.linalg.eigvalsh(inertia_tensor(numbers))
    if min(moments) <= 0 or 2 * max(moments) > sum(moments) * 1.001:
        which = "each" if len(numbers) == 3 else f"each principal one ({', '.join(f'{m:.4g}' for m in moments)})"
        raise ValueError(f"no body has these moments: {which} must be above 0, and at most the sum of the other two")
    return numbers


Inertia = Annotated[tuple[Number, ...], BeforeValidator(_three_or_six), AfterValidator(_possible_moments)]


class NodeKeys(Settings):
    """Each by itself, since a change may give some of them in other units than the rest."""

    name: Name
    position: Point = (0.0, 0.0, 0.0)
    rotation: Angles = (0.0, 0.0, 0.0)
    frame: Annotated[Literal["parent", "world"], Lower] = "parent"
    joint: Annotated[JointEntry, BeforeValidator(lambda v: {"type": v} if isinstance(v, str) else v)] | None = None
    free: bool = False
    material: Name | None = None
    shapes: Shapes | None = None
    collision: Collision = None
    contact: bool = True
    color: Color = None
    mass: Weight | None = None
    centre: Point | None = None
    inertia: Inertia | None = None
    include: str | None = None
    # The loader reads these itself; they stand here so that a misspelling finds them.
    with_: Any = Field(None, alias="with")
    repeat: Any = None
    visual: Any = None
    children: Any = None


class NodeEntry(NodeKeys):
    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.check()
        return self

    def check(self) -> None:
        if self.free and self.joint:
            raise ValueError("a node is either free or has a joint")
        if self.with_ is not None and self.include is None:
            raise ValueError("'with' needs an 'include'")
        if (self.centre or self.inertia) and not (self.mass or self.shapes or self.collision):
            raise ValueError("'centre' and 'inertia' need a 'mass' or shapes on the same node")


class RemovalEntry(Settings):
    remove: bool | None = None


class RepeatEntry(Settings):
    count: Count
    index: Name = "i"
    step: Point | None = None
