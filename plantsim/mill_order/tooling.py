"""Settles each tool: from what the user gave, else from the program's comments, else from how it is used."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import ceil, degrees, inf, pi, radians
from typing import Any, Literal

from cnc_bridge.emulator.gcode import describe_tool
from cnc_bridge.emulator.gcode.setup import ToolOffset
from cnc_bridge.emulator.gcode.summary import ToolHint, ToolUse
from cnc_bridge.errors import InputError
from plantsim.cutting.tool import Tool, make_tool
from plantsim.mill_order.given import Given
from plantsim.mill_order.guesses import MM, Guess, short
from plantsim.mill_order.notation import MM_PER_UNIT
from plantsim.mill_order.schema import ToolSpec
from plantsim.mill_order.tool_table import Row

Source = Literal["given", "comment", "guessed"]

_KINDS = {"face": "flat", "spot": "chamfer", "thread": "flat"}
_NAMES = {
    "flat": "flat mill",
    "ball": "ball mill",
    "bull": "bull-nose mill",
    "chamfer": "chamfer mill",
    "bore": "boring bar",
}
_USUAL = (1.0, 2.0, 3.0, 4.0, 6.0)  # mm
_LARGE = (8.0, 10.0, 12.0, 16.0, 20.0)
_FACE_MILL = 32.0  # mm, above which a flat mill is one
_TAP_BORE = 0.8  # of its nominal diameter: a little under the drill that comes before it
_SHORT_HOLDER = 20.0  # mm
_MOST_SPREAD = 200.0  # mm between the lengths of a program's tools; beyond it they cannot count from one datum
_SIZES = ("corner_radius", "flute_length", "stick_out", "shank_diameter", "holder_diameter", "holder_length")
_AS_GIVEN = ("flutes", "hand", "stiffness", "modulus", "name")


@dataclass(frozen=True)
class Choice:
    """A tool whose lengths may still be open, since they hang on the stock. In mm."""

    number: int
    spec: ToolSpec  # with a kind and a diameter
    source: Source  # of the diameter
    why: str
    compensated: bool
    gauge_length: float | None = None  # from a tool table or the program; it may count from a reference tool

    @property
    def diameter(self) -> float:
        return self.spec.diameter or 0.0

    @property
    def is_face_mill(self) -> bool:
        return self.spec.kind in ("flat", "bull") and self.diameter > _FACE_MILL


@dataclass(frozen=True)
class Tooled:
    tool: Tool
    source: Source
    offset: ToolOffset  # the control's
    offset_is_firm: bool  # its diameter is the user's word
    guess: Guess | None

    @property
    def description(self) -> str:
        return describe(self.tool)


def given_numbers(given: Given) -> list[int]:
    listed = {tool.number for tool in given.spec.tools if tool.number is not None}
    return sorted(listed | (given.table.rows.keys() if given.table else set()))


def choose(number: int, given: Given, use: ToolUse | None, probes: bool, span: float, depth: float) -> Choice:
    """`span` and `depth` are those of all cuts and of this tool's. They size a tool of which nothing is said."""
    listed = {tool.number: tool for tool in given.spec.tools}
    row = given.table.rows.get(number) if given.table else None
    values: dict[str, Any] = {}
    hints = [use.hint if use else None, _row_hint(given, row) if row else None]
    specs = [listed.get(number) or (None if row and row.diameter else listed.get(None))]
    if row and row.diameter:
        worn = abs(row.diameter) < 0.2 or row.diameter < 0  # the table holds only what differs from the CAM's tool
        specs.insert(0, ToolSpec().model_copy(update={"offset_diameter" if worn else "diameter": row.diameter}))
    for spec in filter(None, specs):
        values |= spec.model_dump(exclude_none=True)
    source: Source = "given" if "diameter" in values else "guessed"
    why = ""
    for hint in filter(None, reversed(hints)):
        if hint.diameter and "diameter" not in values:
            source, why = "comment", f"from the comment in line {hint.line}"
        values = _from_comment(hint, values) | values
    if "kind" not in values:
        values["kind"] = "bull" if values.get("corner_radius") else "drill" if "point_angle" in values else None
        values["kind"] = values["kind"] or _kind_by_use(use, probes)
    if source == "guessed":
        values["diameter"], why = _diameter(values["kind"], span, depth), "as nothing tells its size"
        values.setdefault("stiffness", inf)  # its bending, or its breaking, would be pure invention
    compensated = bool(use and use.compensated)
    return Choice(number, ToolSpec.model_construct(**values), source, why, compensated, row.length if row else None)


def _row_hint(given: Given, row: Row) -> ToolHint | None:
    assert given.table
    hint = describe_tool(row.comment, MM_PER_UNIT[given.table.units])
    return hint and replace(hint, line=row.line)


def _from_comment(hint: ToolHint, known: dict[str, Any]) -> dict[str, Any]:
    """Only as far as it may speak of the same tool."""
    kind = _KINDS.get(hint.kind or "", hint.kind)
    found: dict[str, Any] = {"kind": kind, "diameter": hint.diameter}
    same_size = hint.diameter is None or abs(known.get("diameter", hint.diameter) - hint.diameter) < 0.05
    if same_size and known.get("kind", kind) == kind:
        found |= {"flutes": hint.flutes, "point_angle": hint.tip_angle if kind in ("drill", "chamfer") else None}
        found["corner_radius"] = (hint.corner_radius or None) if kind in (None, "flat", "bull") else None
    return {key: value for key, value in found.items() if value is not None}


def _kind_by_use(use: ToolUse | None, probes: bool) -> str:
    if probes and not (use and use.speeds and use.speeds[1]):
        return "probe"
    if not use or use.side_bounds or not use.cycles:
        return "flat"
    return "tap" if {"G84", "G74", "G84.2", "G84.3", "G33.1"} & set(use.cycles) else "drill"


def _diameter(kind: str, span: float, depth: float) -> float:
    """6 mm; less where that would wipe out a small part, and more where it would not reach."""
    if depth > 10 * _USUAL[-1]:
        return next((size for size in _LARGE if 10 * size >= depth), _LARGE[-1])
    fitting = [size for size in _USUAL if size <= span / 4 or kind in ("drill", "tap", "probe") or not span]
    return max([*fitting, next(size for size in _USUAL if 10 * size >= depth)])


def length_datum(given: Given, used: Iterable[Choice], depths: Mapping[int, float]) -> float:
    """How far below the nose their lengths count from. That keeps the differences, by which a wrong H cuts too deep."""
    stated = [(choice, choice.gauge_length) for choice in used if choice.gauge_length is not None]
    lengths = [length for _, length in stated]
    others = [row.length for row in given.table.rows.values()] if given.table else []
    if not (stated and any([*lengths, *others])) or max(lengths) - min(lengths) > _MOST_SPREAD:
        return 0.0
    lacks = [finish(choice, given, depths[choice.number]).tool.length * MM - length for choice, length in stated]
    return float(ceil(round(max(0.0, *lacks), 6)))


def finish(choice: Choice, given: Given, depth: float, datum: float = 0.0) -> Tooled:
    """Lengths that are not given reach `depth` below the stock's top, as far as such a tool plausibly can."""
    spec, key = choice.spec, f"tool {choice.number}"
    if choice.gauge_length is not None:
        choice = replace(choice, gauge_length=choice.gauge_length + datum)
    try:
        tool = _built(spec.model_copy(update=_lengths(choice, depth)))
    except InputError as error:
        cause, row = f"{key}: {error.cause}", given.table.rows.get(choice.number) if given.table else None
        if given.table and row and key not in given.places:
            raise InputError(cause, given.table.path, row.line) from None
        raise given.error(key if key in given.places else "tool None", cause) from None
    diameter = 0.0 if choice.source == "guessed" else choice.diameter
    offset = ToolOffset(
        tool.length * MM if spec.offset_length is None else spec.offset_length,
        diameter if spec.offset_diameter is None else spec.offset_diameter,
    )
    firm = choice.source == "given" or spec.offset_diameter is not None
    return Tooled(tool, choice.source, offset, firm, _guess(choice, tool))


def _lengths(choice: Choice, depth: float) -> dict[str, float]:
    spec, usual = choice.spec, _built(choice.spec)
    reach = min(depth, max((20 if spec.kind in ("drill", "reamer", "tap") else 10) * choice.diameter, 25), 200)
    flutes = usual.flute_length * MM
    if not (spec.flute_length or choice.is_face_mill or spec.kind == "probe"):
        flutes = max(flutes, reach + 1)
    stick_out = spec.stick_out or max(usual.stick_out * MM, flutes + 2, reach + 3)
    least = spec.stick_out or max(reach + 3, spec.flute_length or 0, usual.point_height * MM, 5)
    sizes = {"stick_out": stick_out}
    gauge = choice.gauge_length or 0.0
    if (room := gauge - (spec.holder_length or _SHORT_HOLDER)) >= least:
        stick_out = room if spec.holder_length and not spec.stick_out else min(stick_out, room)
        sizes = {"stick_out": stick_out, "holder_length": spec.holder_length or gauge - stick_out}
    return sizes | {"flute_length": spec.flute_length or min(flutes, stick_out)}


def from_datum(tooled: Tooled, datum: float) -> Tooled:
    return replace(tooled, offset=replace(tooled.offset, length=tooled.offset.length - datum))


def without_compensation(tooled: Tooled) -> Tooled:
    return tooled if tooled.offset_is_firm else replace(tooled, offset=replace(tooled.offset, diameter=0.0))


def _built(spec: ToolSpec) -> Tool:
    assert spec.kind and spec.diameter
    values: dict[str, Any] = {key: size / MM for key in _SIZES if (size := getattr(spec, key)) is not None}
    values |= {key: value for key in _AS_GIVEN if (value := getattr(spec, key)) is not None}
    if spec.point_angle:
        values["point_angle"] = radians(spec.point_angle)
    return make_tool(spec.kind, spec.diameter / MM * (_TAP_BORE if spec.kind == "tap" else 1), **values)


def describe(tool: Tool) -> str:
    diameter = tool.diameter * MM / (_TAP_BORE if tool.kind == "tap" else 1)
    name = "face mill" if tool.kind == "flat" and diameter > _FACE_MILL else _NAMES.get(tool.kind, tool.kind)
    corner = f", R{short(tool.corner_radius * MM)}" if tool.kind in ("flat", "bull") and tool.corner_radius else ""
    point = f", {short(degrees(tool.point_angle))} degrees" if tool.point_angle < pi else ""
    return f"{short(diameter)} mm {name}{corner}{point}"


def _guess(choice: Choice, tool: Tool) -> Guess | None:
    spec, stick_out = choice.spec, short(round(tool.stick_out * MM, 1))
    flag = f"--tool T{choice.number}:{tool.kind}:{short(choice.diameter)}"
    open_ = [f"{tool.flutes} flutes"] * (not spec.flutes and tool.kind != "probe")
    open_ += [f"{stick_out} mm out of its holder"] * (not spec.stick_out)
    open_ += ["rigid"] * (choice.source == "guessed" and tool.stiffness == inf)
    if choice.source == "given":
        flag += f":flutes={tool.flutes}:stick_out={stick_out}"
        return Guess(f"tool {choice.number}", ", ".join(open_), flag) if open_ else None
    text = f"{describe(tool)}, {choice.why}" + f"; {', '.join(open_)}" * bool(open_)
    if choice.compensated and choice.source == "guessed" and spec.offset_diameter is None:
        text += "; G41 and G42 keep it on the programmed path"
    return Guess(f"tool {choice.number}", text, flag)
