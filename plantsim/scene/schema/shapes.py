"""The keys of shapes: weighed, drawn or colliding."""

import re
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from plantsim.geometry.section import Section
from plantsim.scene.fields import Angles, Count, Length, Lower, Name, Number, Point, Settings, Size, Sizes, list_of

MAX_SHAPES = 2_000  # of one node

Units = Annotated[Literal["mm", "m", "inch"], Lower]
SHAPE_KINDS = ("box", "span", "sphere", "cylinder", "capsule", "hull", "mesh", "section")


class RoundEntry(Settings):
    radius: Size
    length: Size


def _pair_as_map(value: Any) -> Any:
    return dict(zip(("radius", "length"), list_of(2)(value), strict=True)) if isinstance(value, list) else value


Round = Annotated[RoundEntry, BeforeValidator(_pair_as_map)]


class SectionEntry(Settings):
    code: Annotated[Name, AfterValidator(lambda code: code.upper())]
    height: Size
    width: Size
    flange: Size
    web: Size
    radius: Length = 0.0
    length: Size

    @model_validator(mode="after")
    def _possible(self) -> Self:
        self.section()
        return self

    def section(self) -> Section:
        return Section(self.code, self.height, self.width, self.flange, self.web, self.radius)


def _color(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch("#([0-9a-fA-F]{2}){3,4}", value):
        raise ValueError('must be like "#2f5d8a", with the quotes, because # otherwise starts a comment')
    return value.lower()


def _three_ranges(value: Any) -> Any:
    if not isinstance(value, list) or len(value) != 3 or not all(isinstance(each, list) for each in value):
        raise ValueError("must be three ranges, as in [[0, 200], [-50, 50], [0, 10]]")
    return value


def _apart(ends: tuple[float, float]) -> tuple[float, float]:
    if abs(ends[1] - ends[0]) < 1e-6:
        raise ValueError("the ends of a range must be at least 0.001 mm apart")
    return ends


Color = Annotated[str | None, BeforeValidator(_color)]
Ends = Annotated[tuple[Length, Length], BeforeValidator(list_of(2)), AfterValidator(_apart)]
Factor = Annotated[Number, Field(ge=1e-6, le=1e6)]
Factors = Annotated[
    tuple[Factor, Factor, Factor], BeforeValidator(lambda v: list_of(3)(v) if isinstance(v, list) else [v] * 3)
]


class ShapeEntry(Settings):
    kinds: ClassVar[tuple[str, ...]] = SHAPE_KINDS

    box: Sizes | None = None
    span: Annotated[tuple[Ends, Ends, Ends], BeforeValidator(_three_ranges)] | None = None
    sphere: Size | None = None
    cylinder: Round | None = None
    capsule: Round | None = None
    section: SectionEntry | None = None
    hull: list[Point] | None = None
    mesh: str | None = None
    units: Units | None = None
    scale: Factors | None = None
    position: Point = (0.0, 0.0, 0.0)
    rotation: Angles = (0.0, 0.0, 0.0)
    color: Color = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in self.kinds) != 1:
            raise ValueError(f"a shape is exactly one of: {', '.join(self.kinds)}")
        if self.mesh is None and (self.units or self.scale):
            raise ValueError("only a mesh has 'units' and 'scale'")
        return self


class RowEntry(Settings):
    count: Count
    step: Point


class VisualEntry(ShapeEntry):
    kinds: ClassVar[tuple[str, ...]] = (*SHAPE_KINDS, "group")

    group: "list[VisualEntry] | None" = None
    repeat: RowEntry | None = None
    shown: bool = True


def _few_enough(shapes: Any) -> Any:
    if isinstance(shapes, list) and len(shapes) > MAX_SHAPES:
        raise ValueError(f"a node has at most {MAX_SHAPES:,} shapes")
    return shapes


Shapes = Annotated[list[ShapeEntry], BeforeValidator(_few_enough)]


def _coarse_enough(metres: float) -> float:
    if metres < 0.999e-5:
        raise ValueError("must be at least 0.01 mm")
    return metres


class FittingEntry(Settings):
    tolerance: Annotated[Size, AfterValidator(_coarse_enough)] | None = None
    max_shapes: Annotated[Count, Field(ge=1, le=MAX_SHAPES)] | None = None


def _shapes_or_fitting(value: Any, as_shapes: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    if isinstance(value, str):
        if value.strip().lower() != "auto":
            raise ValueError(f"must be auto, a map such as {{tolerance: 2}} or a list of shapes, not {value[:60]!r}")
        return FittingEntry()
    if isinstance(value, dict):
        if any(str(key).lower() in SHAPE_KINDS for key in value):
            raise ValueError("must be a list: put the shape in [ ]")
        return FittingEntry.model_validate(value, context=info.context)
    return as_shapes(value)


if TYPE_CHECKING:
    Collision = list[ShapeEntry] | FittingEntry | None
else:  # to pydantic it is no union, whose errors would be those of each member
    Collision = Annotated[Shapes | None, WrapValidator(_shapes_or_fitting)]


class AppearanceEntry(Settings):
    """The part of a node's entry that is read once for all copies that look alike."""

    visual: Annotated[list[VisualEntry], BeforeValidator(_few_enough)] | None
