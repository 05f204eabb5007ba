"""A tool in its holder. It is a body of revolution, and heights are measured up its axis from the tip."""

from dataclasses import dataclass
from math import inf, isfinite, pi, radians, sqrt, tan
from typing import Literal, get_args

from cnc_bridge.errors import InputError, unknown_name

ToolKind = Literal["flat", "ball", "bull", "drill", "chamfer", "tap", "reamer", "bore", "probe"]
TOOL_KINDS: tuple[ToolKind, ...] = get_args(ToolKind)
CARBIDE = 600e9  # Pa, Young's modulus
DIAMETERS = (0.00005, 1.0)  # m
MAX_FLUTES = 200
_POINT_ANGLES = {"drill": radians(118), "chamfer": radians(90)}
_MAX_LENGTH = 2.0  # m


@dataclass(frozen=True)
class Tool:
    """Build one with `make_tool`, which fills in what is not known."""

    kind: ToolKind
    diameter: float  # of a tap: that of the bore which it leaves, since no thread is modelled
    corner_radius: float  # half the diameter for a ball or a probe
    point_angle: float  # rad, the cone's whole angle; pi for a tool without a point
    flutes: int
    flute_length: float  # it cuts from the tip up to here
    stick_out: float  # from the tip to the holder
    shank_diameter: float
    holder_diameter: float
    holder_length: float  # from the spindle's face
    stiffness: float | None = None  # N/m, sideways at the tip. None: a cantilever of its sizes; inf: rigid
    modulus: float = CARBIDE  # Pa, of that cantilever
    name: str = ""
    hand: str = ""  # "right" cuts under M3 and "left" under M4; with neither, it cuts under both

    def __post_init__(self) -> None:
        if cause := self._mistake():
            raise InputError(cause)

    @property
    def radius(self) -> float:
        return self.diameter / 2

    @property
    def length(self) -> float:
        """From the spindle's face to the tip: what G43 must add."""
        return self.holder_length + self.stick_out

    @property
    def point_height(self) -> float:
        """Where it reaches its full diameter."""
        return _point_height(self.diameter, self.corner_radius, self.point_angle)

    def radius_at(self, height: float) -> float:
        """Of the cutting part."""
        if height >= self.point_height:
            return self.radius
        if not self.corner_radius:
            return self.radius * height / self.point_height
        return self.radius - self.corner_radius + sqrt(max(height * (2 * self.corner_radius - height), 0.0))

    def outline(self, steps: int = 8) -> list[tuple[float, float]]:
        """(radius, height) from the tip to the top of the flutes, for drawing. A round corner takes `steps` lines."""
        count = steps if self.corner_radius else 1
        heights = [self.point_height * (k / count) ** 2 for k in range(count + 1)]
        points = [(0.0, 0.0), *((self.radius_at(height), height) for height in heights)]
        return list(dict.fromkeys([*points, (self.radius, self.flute_length)]))

    def _mistake(self) -> str:
        if self.kind not in TOOL_KINDS:
            return unknown_name("kind of tool", str(self.kind), TOOL_KINDS)
        if not DIAMETERS[0] <= self.diameter <= DIAMETERS[1]:
            return f"a tool's diameter must be from 0.05 to 1,000 mm, not {self.diameter * 1e3:g} mm"
        if not 0 <= self.corner_radius <= self.radius * (1 + 1e-9):
            return f"the corner radius must be from 0 to half the diameter, not {self.corner_radius * 1e3:g} mm"
        if not radians(5) <= self.point_angle <= pi:
            return "the point angle must be from 5 to 180 degrees"
        if self.corner_radius and self.point_angle < pi:
            return "a tool has a corner radius or a point angle, not both"
        if self.hand and self.kind in ("tap", "probe"):
            return f"a {self.kind} takes no 'hand': it turns both ways, or not at all"
        if not 1 <= self.flutes <= MAX_FLUTES:
            return f"a tool has from 1 to {MAX_FLUTES} flutes, not {self.flutes}"
        for key in ("flute_length", "stick_out", "shank_diameter", "holder_diameter", "holder_length"):
            if not 0 < (size := getattr(self, key)) <= _MAX_LENGTH:
                return f"the {key.replace('_', ' ')} must be above 0 and at most 2,000 mm, not {size * 1e3:g} mm"
        if self.flute_length < self.point_height * (1 - 1e-9):
            return f"the flutes must be at least as long as the point or corner, {self.point_height * 1e3:.3g} mm"
        if self.stick_out < self.flute_length:
            return f"the stick-out must be at least the flute length, {self.flute_length * 1e3:g} mm"
        if not (self.stiffness is None or self.stiffness > 0) or not (isfinite(self.modulus) and self.modulus > 0):
            return "a tool's stiffness and modulus must be above 0"
        return ""


def make_tool(
    kind: ToolKind,
    diameter: float,
    *,
    corner_radius: float | None = None,
    point_angle: float | None = None,
    flutes: int | None = None,
    flute_length: float | None = None,
    stick_out: float | None = None,
    shank_diameter: float | None = None,
    holder_diameter: float | None = None,
    holder_length: float = 0.05,
    stiffness: float | None = None,
    modulus: float = CARBIDE,
    name: str = "",
    hand: str | None = None,
) -> Tool:
    """What is left out gets the proportions of a common tool of that kind and size."""
    is_mill = kind in ("flat", "ball", "bull", "chamfer")
    is_face_mill = is_mill and diameter > 0.032
    if corner_radius is None:
        corner_radius = diameter * {"ball": 0.5, "probe": 0.5, "bull": 0.1}.get(kind, 0.0)
    if point_angle is None:
        point_angle = _POINT_ANGLES.get(kind, pi)
    if flutes is None:
        flutes = 5 if is_face_mill else {"flat": 3, "bull": 3, "tap": 3, "reamer": 6, "bore": 1}.get(kind, 2)
    if flute_length is None:
        usual = diameter if kind == "probe" else 0.012 if is_face_mill else diameter * (3 if is_mill else 6)
        point = _point_height(diameter, corner_radius, point_angle) if 0 < point_angle <= pi else 0.0
        flute_length = max(min(usual, 0.2, stick_out or inf), point)
    if stick_out is None:
        stick_out = max(flute_length, 0.05) if kind == "probe" else flute_length + min(max(diameter, 0.005), 0.03)
    if shank_diameter is None:
        shank_diameter = diameter * (0.6 if is_face_mill or kind in ("probe", "bore") else 1.0)
    if holder_diameter is None:
        holder_diameter = max(0.025, min(2.5 * shank_diameter, shank_diameter + 0.02))
    if hand is None:
        hand = "right" if kind in ("drill", "reamer") else ""
    sizes = (flute_length, stick_out, shank_diameter, holder_diameter, holder_length)
    return Tool(kind, diameter, corner_radius, point_angle, flutes, *sizes, stiffness, modulus, name, hand)


def _point_height(diameter: float, corner_radius: float, point_angle: float) -> float:
    return diameter / 2 / tan(point_angle / 2) if point_angle < pi else corner_radius
