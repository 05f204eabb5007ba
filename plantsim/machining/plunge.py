"""A tool that cuts by plunging straight in: a drill or a saw blade."""

from math import hypot, inf
from typing import Self

import numpy as np

from plantsim.engines.bodies import ORIGIN, Part
from plantsim.geometry import solid
from plantsim.geometry.convex import Box
from plantsim.geometry.distance import extent, place
from plantsim.geometry.transform import Array, Transform, inverse
from plantsim.machining.parting import Parting
from plantsim.machining.tool import RELIEF, Tool, gap_to, stretched, thinned
from plantsim.machining.visit import Holder, Visit

PLAY = 0.0003  # m that a part may shift sideways against a tool that is in it
_SETTLING = 0.002  # m that a piece may settle against the blade that has just cut it off
_BRIDGE = 1e-10  # m³ left in a kerf that still joins its sides; less is the rounding of two volumes 20 m out
_SPECK = 1e-15  # m³
_THROUGH = 1e-5  # m; a blade that leaves no more than this has cut through
_SLICES = 16  # a blade prepares a slice of the parting each time that it has cut one of so many of what is left


class Plunge(Visit):
    """Depths count from where the tip was at the start."""

    look_every = 0.0001

    def __init__(self, holder: Holder, part: Part, tool: Tool, tool_to_part: Transform) -> None:
        super().__init__(holder, part)
        self._tool, self._start_to_part = tool, tool_to_part
        self.depth = self._deepest = self._recorded = 0.0
        self._from_outside = False
        self._swept: tuple[float, Tool] | None = None  # down to a depth
        self._parting: Parting | None = None
        self._next_slice = -inf  # a depth
        low, high = extent(place((shape for frame in part.frames for shape in frame.shapes), inverse(tool_to_part)))
        boxes = self._material_ahead(thinned(tool), low[2])
        self._layers = sorted((-float(top[2]), -float(bottom[2])) for bottom, top in boxes)  # depths with material
        self._may_slide = False  # along its edge, as a blade may whose ends both stand clear of the material
        across = [0.0]
        if isinstance(tool, Box):
            boxes = self._material_ahead(tool, low[2]) if self._layers else []
            ends = [float(corner[1]) for box in boxes for corner in box] or [-tool.half[1], tool.half[1]]
            across, self._may_slide = [min(ends), max(ends)], max(map(abs, ends)) < tool.half[1] - 1e-9
        lowest = min((float(bottom[2]) for bottom, _ in boxes), default=0.0)
        self._bottom = -lowest  # the depth at which all of the tool is through
        # Points of the tool's axis or middle plane, in the start's frame, that show a sideways shift.
        self._marks = [(y, z) for y in across for z in (min(high[2], 2 * tool.half[2]), lowest)]

    @property
    def cutting(self) -> bool:
        depth = self.depth
        if depth > self._deepest - self.look_every:
            for top, end in self._layers:
                if top <= depth < end:
                    return True
        return False

    def enter(self, last_tip: Array | None) -> None:
        """Only the tip cuts. Material further up the tool than the tip has just advanced came in from the side."""
        part, start, core = self._part, self._start_to_part, thinned(self._tool)
        advance = 0.0 if last_tip is None else float((last_tip - start[:3, 3]) @ start[:3, 2])
        fresh = max(advance, 0.0) + self.look_every
        self._from_outside = gap_to(part, stretched(core, -min(fresh, core.half[2])), part.pose @ start) > 0
        if self._from_outside:
            self._deepest = self._recorded = -fresh
            self._cut()
        elif self._layers and self._layers[0][0] < -fresh:
            if last_tip is None:
                self._fail_inside()
            else:
                name = self._holder.name
                self.fail("tool_crash", f"{part.name} and the tool of {name} moved sideways with the tool in the part")

    def has_slipped(self, tool_to_part: Transform) -> bool:
        (_, b, c, u), (_, e, f, v), *_ = (inverse(tool_to_part) @ self._start_to_part).tolist()
        beside_blade = isinstance(self._tool, Box) and not self._layers and self._depth_of(tool_to_part) < _SETTLING
        for y, z in self._marks:
            now = e * y + f * z + v
            along = max(abs(now) - self._tool.half[1], 0.0) if self._may_slide else now - y
            if hypot(b * y + c * z + u, along) > (_SETTLING if beside_blade else PLAY):
                return True
        return False

    def follow(self, tool_to_part: Transform) -> float | None:
        ahead = self.sink_to(self._depth_of(tool_to_part))
        return ahead if self.in_cut else None

    def sink_to(self, depth: float) -> float:
        """Cut down to a depth. Returns the travel until the next look."""
        self.depth = depth
        if depth > self._deepest:
            self._cut()
        ahead = self._bottom - _THROUGH - depth
        return ahead if 0 < ahead < self.look_every and self.in_cut else self.look_every

    @property
    def in_cut(self) -> bool:
        return self.depth >= 0 and bool(self._layers)

    @property
    def loose_for(self) -> float:
        """How much deeper it can go before `has_slipped` is stricter."""
        loose = isinstance(self._tool, Box) and not self._layers and self.depth < _SETTLING
        return _SETTLING - self.depth if loose else inf

    def askew(self, tool_to_part: Transform) -> float:
        """The angle between the tool and the line on which it began."""
        return float(np.linalg.norm(tool_to_part[:3, 2] - self._start_to_part[:3, 2]))

    def record(self) -> None:
        for swept in self.unrecorded():
            self._recorded = self._deepest
            self._workshop.remove(self._part, swept, sawn=isinstance(swept, Box))

    def unrecorded(self) -> tuple[Tool, ...]:
        if self._deepest <= self._recorded or not (self._from_outside or self._layers) or self.finished:
            return ()
        if self._swept is None or self._swept[0] != self._deepest:
            self._swept = self._deepest, stretched(self._tool, self._deepest).moved(self._start_to_part)
        return (self._swept[1],)

    def carried_over(self, part: Part) -> Self:
        other = super().carried_over(part)
        other._parting = None
        return other

    def _depth_of(self, tool_to_part: Transform) -> float:
        return float((self._start_to_part[:3, 3] - tool_to_part[:3, 3]) @ self._start_to_part[:3, 2])

    def _material_ahead(self, tool: Tool, z: float) -> list[tuple[Array, Array]]:
        """In the start's frame, the box round each lump that the tool would sweep on its way down to `z`."""
        workpiece, swept = self._workshop.workpiece(self._part), stretched(tool, 0.01 - z)
        layers = workpiece.layers_in(ahead := swept.moved(self._start_to_part))
        if layers is not None and not (layers and isinstance(tool, Box)):  # a blade needs their very lowest point
            (x, y, _), middle = tool.half, swept.pose[2, 3]
            real = (layer for layer in layers if layer.volume > _SPECK)
            return [(np.array((-x, -y, middle + each.low)), np.array((x, y, middle + each.high))) for each in real]
        lumps = solid.moved(workpiece.material_in(ahead), inverse(self._start_to_part)).decompose()
        return [solid.bounds(lump) for lump in lumps if lump.volume() > _SPECK]

    def _cut(self) -> None:
        depth, before = self.depth, self._deepest
        if depth <= before:
            return
        if not self._holder.turning:
            if any(depth - self.look_every > max(top, before) < end for top, end in self._layers):
                self._fail_stopped()
            return
        self._deepest = depth
        if not (self._layers and isinstance(self._tool, Box) and before < self._bottom - _THROUGH):
            return
        if depth >= self._bottom - _THROUGH:
            self._part_off(self._tool)
        elif depth > self._next_slice:
            self._next_slice = depth + (self._bottom - depth) / _SLICES
            self._parting_by(self._tool).prepare()

    def _parting_by(self, blade: Box) -> Parting:
        if self._parting is None:
            part, start = self._part, self._start_to_part
            reach = 2 * (part.reach(ORIGIN) + float(np.linalg.norm(start[:3, 3])))
            self._parting = Parting(self._workshop.workpiece(part), Box((blade.size[0], reach, reach), pose=start))
        return self._parting

    def _part_off(self, blade: Box) -> None:
        """Split the part, unless something beyond the blade's reach still joins its two sides."""
        parting, depth = self._parting_by(blade), self._deepest + RELIEF
        offcut, (_, half_length, _) = parting.offcut(), blade.half
        (_, y0, z0), (_, y1, z1) = offcut.low, offcut.high
        if not (-half_length <= y0 and y1 <= half_length and -depth <= z0 and z1 <= blade.size[2]):
            swept = stretched(blade, depth).moved(self._start_to_part)
            if offcut.volume - parting.whole.material_in(swept).volume() >= _BRIDGE:
                return
        self.finished = True
        self._holder.cuts += 1
        self._workshop.split(parting)
