"""The keys of a set-up. Lengths become mm as they are checked, and paths start at the file that names them."""

from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo, model_validator

from cnc_bridge.emulator.gcode.setup import Dialect
from cnc_bridge.errors import unknown_name
from plantsim.cutting.material import MATERIALS
from plantsim.cutting.tool import ToolKind
from plantsim.mill_order import notation
from plantsim.scene.document import Place
from plantsim.scene.fields import Count, Lower, Name, Number, Positive, Settings, as_number, list_of, scope_of
from plantsim.scene.overrides import located

MAX_TOOL_NUMBER = 99_999
MAX_TOOLS = 2000
MAX_CLAMPS = 200


def _length(value: Any, info: ValidationInfo) -> float:
    return notation.millimetres(value, scope_of(info).metres * 1000)


def _size(length: float) -> float:
    if length < 0.001:
        raise ValueError(f"must be at least 0.001 mm, not {length:g}")
    return length


def _written(read: Callable[[str], dict[str, Any]]) -> BeforeValidator:
    """Lets the one-line form stand for the map."""

    def expanded(value: Any) -> Any:
        is_line = isinstance(value, str | int | float) and not isinstance(value, bool)
        return located(read(str(value)), Place("")) if is_line else value

    return BeforeValidator(expanded)


def _file(value: Any) -> Path:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be the name of a file")
    return Path(value)


def _material_name(value: Any) -> str:
    name = str(value).strip().lower().replace("aluminum", "aluminium").replace("_", "-").replace(" ", "-")
    if name not in MATERIALS:
        raise ValueError(unknown_name("material", name, MATERIALS))
    return name


Length = Annotated[float, PlainValidator(_length)]
Size = Annotated[Length, AfterValidator(_size)]
_Listed = BeforeValidator(lambda value: list_of(3)(notation.point(value) if isinstance(value, str) else value))
Point = Annotated[tuple[Length, Length, Length], _Listed]
Sizes = Annotated[tuple[Size, Size, Size], _Listed]
File = Annotated[Path, PlainValidator(_file)]
Units = Annotated[Literal["mm", "inch", "m"], Lower]
Stiffness = Annotated[float, PlainValidator(lambda value: inf if str(value).lower() == "rigid" else as_number(value))]


class StockSpec(Settings):
    size: Sizes | None = None
    diameter: Size | None = None
    length: Size | None = None
    axis: Annotated[Literal["x", "y", "z"], Lower] | None = None
    mesh: File | None = None
    units: Units | None = None  # of the mesh
    position: Point | None = None  # a box's lowest corner, the centre of a cylinder's lower end, a mesh's origin

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if sum(map(bool, (self.size, self.diameter, self.mesh))) != 1 or bool(self.diameter) != bool(self.length):
            raise ValueError("give one of: a 'size'; a 'diameter' and a 'length'; a 'mesh'")
        if (self.axis and not self.diameter) or (self.units and not self.mesh):
            raise ValueError("only a cylinder has an 'axis', and only a mesh has 'units'")
        return self


class MaterialSpec(Settings):
    like: Annotated[str, PlainValidator(_material_name)] | None = None
    name: Name | None = None
    kc11: Annotated[Number, Field(ge=0, le=100_000)] | None = None  # N/mm², as every table gives it
    mc: Annotated[Number, Field(ge=0, lt=0.9)] | None = None
    density: Positive | None = None
    radial_share: Annotated[Number, Field(ge=0, le=3)] | None = None
    axial_share: Annotated[Number, Field(ge=-3, le=3)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.like and None in (self.kc11, self.mc, self.density):
            raise ValueError("give 'kc11', 'mc' and 'density', or a material that it is 'like'")
        return self


class ToolSpec(Settings):
    """What is None comes from the program's comments, or is guessed."""

    number: Annotated[Count, Field(le=MAX_TOOL_NUMBER)] | None = None  # None: every tool that has no entry
    name: Name | None = None
    kind: Annotated[ToolKind, PlainValidator(notation.tool_kind)] | None = None
    diameter: Size | None = None
    corner_radius: Length | None = None
    point_angle: Positive | None = None  # degrees
    flutes: Count | None = None
    hand: Annotated[Literal["right", "left"], Lower] | None = None
    flute_length: Size | None = None
    stick_out: Size | None = None
    shank_diameter: Size | None = None
    holder_diameter: Size | None = None
    holder_length: Size | None = None
    stiffness: Stiffness | None = None  # N/m
    modulus: Positive | None = None  # Pa
    offset_length: Length | None = None  # in the control's table, where that is not true of the tool
    offset_diameter: Length | None = None


class TableSpec(Settings):
    file: File
    units: Units | None = None


class FixtureSpec(Settings):
    type: Annotated[Literal["vise", "table", "none"], Lower]
    grip: Size | None = None  # how far the jaws reach up the stock

    @model_validator(mode="after")
    def _grips(self) -> Self:
        if self.grip and self.type != "vise":
            raise ValueError("only a vise has a grip")
        return self


class ClampSpec(Settings):
    name: Name | None = None
    size: Sizes
    position: Point  # its lowest corner


class TargetSpec(Settings):
    file: File
    units: Units | None = None
    offset: Point = (0.0, 0.0, 0.0)
    margin: Size | None = None


Tools = Annotated[tuple[Annotated[ToolSpec, _written(notation.tool)], ...], Field(max_length=MAX_TOOLS)]
Clamps = Annotated[tuple[Annotated[ClampSpec, _written(notation.clamp)], ...], Field(max_length=MAX_CLAMPS)]


class SetupSpec(Settings):
    stock: Annotated[StockSpec, _written(notation.stock)] | None = None
    material: Annotated[MaterialSpec, _written(lambda name: {"like": name})] | None = None
    tools: Tools = ()
    tool_table: Annotated[TableSpec, _written(lambda file: {"file": file})] | None = None
    fixture: Annotated[FixtureSpec, _written(notation.fixture)] | None = None
    clamps: Clamps = ()
    grid: Size | None = None
    offsets: dict[str, Point] = Field(default_factory=dict)
    dialect: Annotated[Dialect, Lower] | None = None
    block_delete: bool | None = None
    spindle: Annotated[Positive, Field(le=1e6)] | None = None  # rev/min, of one that is switched on by hand
    target: Annotated[TargetSpec, _written(lambda file: {"file": file})] | None = None
    tolerance: Size | None = None
