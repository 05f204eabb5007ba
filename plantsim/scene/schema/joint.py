"""The keys of a joint, and of a loop."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from plantsim.scene.fields import Direction, Lower, Name, NotNegative, Number, Point, Positive, Range, Settings, list_of

Teeth = Annotated[Number, Field(ge=1, le=1e6)]
_NOT_OF_A_BALL = ("limits", "start", "follows", "max_force", "stiffness", "rest", "friction")


class FollowsEntry(Settings):
    joint: Name
    ratio: Annotated[Number, Field(ge=-1e6, le=1e6)] = 1.0
    offset: Number = 0.0
    teeth: Annotated[tuple[Teeth, Teeth], BeforeValidator(list_of(2))] | None = None  # the leader's, then its own
    radius: Annotated[Number, Field(ge=1e-6)] | None = None  # in the units of the file, as `offset` is
    lead: Annotated[Number, Field(ge=1e-6)] | None = None
    reverse: bool = False

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if len(given := [key for key in ("ratio", "teeth", "radius", "lead") if key in self.model_fields_set]) > 1:
            raise ValueError(f"give either {given[0]!r} or {given[1]!r}")
        return self


class JointEntry(Settings):
    type: Annotated[Literal["fixed", "prismatic", "revolute", "ball"], Lower]
    axis: Direction = (0.0, 0.0, 1.0)
    limits: Range | None = None
    max_force: Positive = 1e6
    start: Number | None = None
    endless: bool = False
    at: Point = (0.0, 0.0, 0.0)
    frame: Annotated[Literal["node", "world", "model"], Lower] = "node"
    follows: Annotated[FollowsEntry, BeforeValidator(lambda v: {"joint": v} if isinstance(v, str) else v)] | None = None
    stiffness: NotNegative = 0.0
    rest: Number = 0.0
    damping: NotNegative = 0.0
    friction: NotNegative = 0.0

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type == "ball" and (keys := [key for key in _NOT_OF_A_BALL if key in self.model_fields_set]):
            raise ValueError(f"a ball joint has no {keys[0]!r}; for that, nest three revolute joints")
        if self.type == "fixed" and (self.stiffness or self.damping or self.friction):
            raise ValueError("a fixed joint has no spring, damper or friction")
        if "rest" in self.model_fields_set and "stiffness" not in self.model_fields_set:
            raise ValueError("'rest' is where a spring is slack, and needs a 'stiffness'")
        if self.endless and self.stiffness:
            raise ValueError("an endless joint cannot have a spring")
        if self.type in ("prismatic", "revolute") and "axis" not in self.model_fields_set:
            raise ValueError(f"a {self.type} joint needs an 'axis', such as [1, 0, 0]")
        if self.limits and self.start is not None and not self.limits[0] <= self.start <= self.limits[1]:
            raise ValueError("'start' lies outside the limits")
        if self.endless and (self.type != "prismatic" or self.limits):
            raise ValueError("only a prismatic joint without limits can be 'endless'")
        if self.follows and self.type == "fixed":
            raise ValueError("a fixed joint cannot follow another")
        if self.follows and self.start is not None:
            raise ValueError("a joint that follows starts where its leader puts it, and has no 'start'")
        return self


def _two_names(value: Any) -> Any:
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError("must be two nodes, as in [coupler, rocker]")
    return value


class LoopKeys(Settings):
    """Each by itself, since a change may give some of them in other units than the rest."""

    name: Name
    type: Annotated[Literal["hinge", "ball"], Lower] | None = None
    between: Annotated[tuple[Name, Name], BeforeValidator(_two_names)] | None = None
    at: Point = (0.0, 0.0, 0.0)
    to: Point | None = None
    axis: Direction | None = None
    other_axis: Direction | None = None
    repeat: Any = None  # the loader reads it itself
