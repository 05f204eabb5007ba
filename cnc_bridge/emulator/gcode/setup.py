"""What the interpreter must know of the machine, in mm and degrees."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from cnc_bridge.emulator.gcode.commands import AXES, ORIGIN, Point

Dialect = Literal["auto", "linuxcnc", "fanuc", "haas", "mach3", "grbl"]
DIALECTS: tuple[Dialect, ...] = get_args(Dialect)
# In the order of G10 L2 P1 to P9. The further ones are named "G54.1 P1" and so on.
WORK_OFFSETS = ("G54", "G55", "G56", "G57", "G58", "G59", "G59.1", "G59.2", "G59.3")


def point(**axes: float) -> Point:
    """`point(x=10, z=-5)`: the other axes are zero."""
    values = list(ORIGIN)
    for letter, value in axes.items():
        values[AXES.index(letter.upper())] = float(value)
    return tuple(values)


@dataclass(frozen=True)
class ToolOffset:
    """A row of the control's tool table. It need not be true of the real tool."""

    length: float = 0.0  # G43 adds it to Z
    diameter: float = 0.0  # G41 and G42 keep half of it from the path; zero where CAM has done that already


@dataclass(frozen=True)
class Setup:
    """The default is a machine with every axis, at the origin, with all offsets and tool sizes zero."""

    axes: str = AXES  # the letters that exist
    start: Point = ORIGIN
    work_offsets: Mapping[str, Point] = field(default_factory=dict)  # by the names of WORK_OFFSETS
    common_offset: Point = ORIGIN  # added to every work offset
    reference: Point = ORIGIN  # of G28
    second_reference: Point = ORIGIN  # of G30
    tools: Mapping[int, ToolOffset] | None = None  # None: any number is a tool of size zero. Else others are errors
    spare_offsets: bool = False  # an H or D that the table lacks is the tool in the spindle, with a warning
    change_position: Mapping[str, float] = field(default_factory=dict)  # by letter: where M6 takes these axes, Z first
    tool: int = 0  # in the spindle at the start
    automatic_length: bool = False  # a tool's length applies from its change on, and G49 leaves it
    t_changes_tool: bool = False  # for a program without M6, as for GRBL: the T word itself is the change
    m_codes: frozenset[int] = frozenset()  # these become `MCode`, in place of any standard meaning
    # The numbers that M62 to M68 may name. None: any.
    digital_outputs: frozenset[int] | None = None
    analog_outputs: frozenset[int] | None = None
    digital_inputs: frozenset[int] | None = None
    analog_inputs: frozenset[int] | None = None
    has_probe: bool = True
    dialect: Dialect = "auto"
    block_delete: bool = False  # skip the lines that start with a slash
