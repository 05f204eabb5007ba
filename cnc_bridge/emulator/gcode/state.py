"""What the control remembers from block to block, and the block that it works on.

Each step takes the words that it uses out of `words`. What is left at the end is an error, so none is lost.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from cnc_bridge.emulator.gcode.commands import AXES, ORIGIN, XY, Command, Coolant, Move, OrientSpindle, Point, Spindle
from cnc_bridge.emulator.gcode.compensation import Compensation
from cnc_bridge.emulator.gcode.dialects import Habits
from cnc_bridge.emulator.gcode.frames import Frames, minus
from cnc_bridge.emulator.gcode.reading import Block
from cnc_bridge.emulator.gcode.setup import Setup
from cnc_bridge.errors import InputError

INCH = 25.4
MAX_WARNINGS = 100
INDEX = {letter: index for index, letter in enumerate(AXES)}
SavedModes = tuple[dict[str, Any], str, Point]  # by name; the work offset; the tool offset
_NAMES = {"linuxcnc": "LinuxCNC", "fanuc": "Fanuc", "haas": "Haas", "mach3": "Mach3", "grbl": "GRBL"}


class Mistake(InputError):
    """Wrong whatever a probe or an input may give."""


@dataclass
class ToolRow:
    offset: Point = ORIGIN
    radius: float = 0.0
    length_wear: float = 0.0
    radius_wear: float = 0.0


@dataclass
class ToolNotes:
    """What the commands do not tell of a tool's use. The dictionaries are ordered sets."""

    cycles: dict[str, None] = field(default_factory=dict)
    length_offsets: dict[int, None] = field(default_factory=dict)
    radius_offsets: dict[int, None] = field(default_factory=dict)
    hole_corners: list[Point] = field(default_factory=list)  # of the box round the tip's way in cycles


class State:
    def __init__(self, setup: Setup, habits: Habits, path: str) -> None:
        self.setup = setup
        self.dialect, self.certain = habits
        self.shop = self.dialect in ("fanuc", "haas")
        self.watches_points = self.shop
        self.block = Block({}, (), (), 0, path, (), "")
        self.words: dict[str, float] = {}
        self.line = 0
        self.out: list[Command] = []
        self.effort = 0  # commands so far, less one for each block
        self.warnings: dict[str, str] = {}

        self.position = setup.start  # as programmed, in machine coordinates: without cutter compensation
        self.frames = Frames(setup)
        self.shift_codes: set[float] = set()  # which of G52 and G92 were used
        self.references = [setup.reference, setup.second_reference]
        self.unit = 1.0  # mm
        self.unit_given = False
        self.first_unit: float | None = None  # at the first move
        self.incremental = False
        self.absolute_centres = False
        self.centres_in_doubt = self.dialect == "mach3" or not self.certain  # until a code or an arc settles it
        self.plane = XY
        self.pole: Point | None = None  # in program coordinates, under G16
        self.before_rotation: Point | None = None  # in program coordinates, from G68 to the first move in its plane
        self.motion: float | None = None
        self.last_straight = 0.0
        self.feed_mode = 94.0
        self.feed = 0.0  # mm/min or mm/rev
        self.feed_word = 0.0  # as written: deg/min where only rotary axes move, 1/min under G93
        self.retract: float | None = None  # G98 or G99
        self.cycle_words: dict[str, float] = {}
        self.cycle_relative: dict[str, bool] = {}  # whether each of those came under G91
        self.cycle_start: float | None = None  # the height before the first of a row of cycles
        self.spline_end: tuple[Point, complex] | None = None  # and the way from it to its control point
        self.rigid = False
        self.saved_modes: SavedModes | None = None  # by M70
        self.modes_of_callers: list[SavedModes] = []  # by M73
        self.saved_modes_used = False

        self.speed = 0.0
        self.direction = 0
        self._spindle_told: tuple[int, float] | None = (0, 0.0)
        self.mist = self.flood = False
        self.tool = setup.tool
        self.selected: int | None = None
        self.table = {
            number: ToolRow((0.0, 0.0, tool.length, *ORIGIN[3:]), tool.diameter / 2)
            for number, tool in (setup.tools or {}).items()
        }
        self.length_mode = 49.0
        self.length_lost = False  # to a Haas's G28, with no cut since
        self.h: int | None = None
        self.d: int | None = None
        self.side = 40.0
        self.cutter = Compensation(self.out, habits, self.warn)

        self.probed = ORIGIN  # program coordinates, mm
        self.tripped = False
        self.input = 0.0
        self.assumed = False  # a question went unanswered
        self.used_assumption = False  # and the program has read what may hang on it
        self.ended = False

        self.notes: defaultdict[int, ToolNotes] = defaultdict(ToolNotes)
        self.cut_under: dict[str, None] = {}
        self.first_origin: Point | None = None
        self.selected_tools: dict[int, None] = {}
        self.uses_tool_length = self.uses_tool_change = False

    def warn(self, text: str, kind: str | None = None, place: str | None = None) -> None:
        """Only the first of each kind is kept."""
        kind = kind or text
        if len(self.warnings) >= MAX_WARNINGS and kind not in self.warnings:
            kind, text = "more", "further warnings are left out"
        if kind not in self.warnings:
            self.warnings[kind] = f"{place or f'{self.block.path}:{self.line}'}: {text}"

    def differs(self, reading: str, kind: str | None = None) -> None:
        """Says how a code was read on which controls disagree, unless the dialect is known."""
        if not self.certain:
            self.warn(f"{reading}, as on {_NAMES[self.dialect]}; controls differ here, so set the dialect", kind)

    def emit(self, command: Command) -> None:
        if self.cutter.busy:
            self.cutter.add(command)
        else:
            self.out.append(command)

    def move(self, move: Move) -> None:
        if self.first_unit is None:
            self.first_unit = self.unit
            if not self.unit_given:
                self.warn("the program moves before any G20 or G21; its lengths are read as mm")
        self.position = move.end
        if self.cutter.busy:
            self.cutter.add(move, self.feed_mode == 93)
        else:
            self.out.append(move)

    def note_cut(self) -> None:
        if self.length_lost:
            self.length_lost = False
            self.warn("this cut has no G43 in force: on a Haas, G28 cancels the tool length")
        self.cut_under[self.frames.active] = None
        self.first_origin = self.first_origin or minus(self.frames.shift, self.frames.tool)

    def set_spindle(self, direction: int, speed: float | None = None) -> None:
        speed = self.speed if speed is None else speed
        if (direction, speed) != self._spindle_told:
            self.emit(Spindle(self.line, direction, speed))
        self.direction, self.speed = self._spindle_told = direction, speed

    def set_coolant(self, mist: bool, flood: bool) -> None:
        if (mist, flood) != (self.mist, self.flood):
            self.mist, self.flood = mist, flood
            self.emit(Coolant(self.line, mist, flood))

    def orient(self, angle: float) -> None:
        self.set_spindle(0)
        self.emit(OrientSpindle(self.line, angle))
        self._spindle_told = None

    def whole(self, letter: str, least: int = 0, most: int = 99_999_999) -> int | None:
        """Takes a word that counts or names something."""
        value = self.words.pop(letter, None)
        if value is None:
            return None
        if not least <= value <= most or abs(value - round(value)) > 1e-4:
            raise InputError(f"{letter}{value:g} must be a whole number from {least} to {most}")
        return round(value)

    def needs(self, letter: str, code: str, meaning: str) -> None:
        if letter not in self.words:
            raise Mistake(f"{code} needs {letter}, {meaning}")

    def lacks_point(self, letter: str) -> bool:
        value = self.words[letter]
        return value != 0 and value % 1 == 0 and self.block.lacks_point(letter)

    def length(self, letter: str, angle: bool = False) -> float:
        """Takes a word that is there, in mm or degrees."""
        scale = 1.0 if angle else self.unit
        if self.watches_points and self.lacks_point(letter):
            word = f"{letter}{self.words[letter]:.0f} has no decimal point"
            if self.certain:
                scale *= 1e-3 if scale == 1 else 1e-4
                self.warn(f"{word}, so it counts in steps of 0.001 mm or degree, or 0.0001 inch", "point")
            else:
                self.watches_points = False
                self.warn(
                    f"{word} and is read in whole units; a Fanuc or Haas may count it in its least increment, "
                    "as the dialects fanuc and haas do"
                )
        return self.words.pop(letter) * scale

    def axes(self, angle: int | None = None) -> dict[int, float]:
        """Takes the axis words, by index. That of `angle` is in degrees though its axis is linear."""
        values = {}
        for letter in [letter for letter in self.words if letter in INDEX]:
            axis = INDEX[letter]
            value = self.length(letter, 3 <= axis < 6 or axis == angle)
            if letter in self.setup.axes:
                values[axis] = value
            elif value:
                raise Mistake(f"the machine has no {letter} axis; it has {', '.join(self.setup.axes) or 'none'}")
            else:
                self.warn(f"{letter}0 is passed over: the machine has no {letter} axis")
        return values

    def has_axes(self) -> bool:
        return not self.words.keys().isdisjoint("XYZABCUVW@^")
