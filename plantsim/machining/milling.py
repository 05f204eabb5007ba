"""An end mill, which cuts along whatever path it takes through a part."""

from collections.abc import Iterator
from itertools import pairwise
from math import atan2, ceil, dist, hypot
from typing import Self

import numpy as np

from plantsim.engines.bodies import Part
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.path import corners
from plantsim.geometry.transform import Array, Transform, apply, inverse, pose, translation
from plantsim.machining.tool import RELIEF, stretched, thinned
from plantsim.machining.visit import Holder, Visit

_STRAIGHT = 1e-4  # m by which a recorded stretch may miss the real path; a clamped part may tremble by half of it
_STAIR = 1e-4  # m; a ramp is recorded as stairs of this height
_REVIEW = 5e-4  # m of travel between searches for a corner in the path, and for material ahead
_MOST_POINTS = 256  # that are kept of one straight stretch
_SHOWN_STAIRS = 8  # at most, of a ramp that is not yet recorded
_NOTHING = 1e-13  # m³


class Milling(Visit):
    """The tip's path is kept in a frame that is fixed to the part, with z along the tool."""

    look_every = 5e-5
    _path: list[Array]  # what is not recorded yet, from the end of what is

    def __init__(self, holder: Holder, part: Part, tool: Cylinder, tool_to_part: Transform) -> None:
        super().__init__(holder, part)
        self._tool = tool
        self._workshop.workpiece(part)  # from here on, a part without one has been milled away
        self._start_at(tool_to_part)
        self._heading: Array | None = None
        self._ahead: bool | None = False  # whether there is material; None until somebody asks
        self._shown: tuple[Array, Array, tuple[Box | Cylinder, ...]] | None = None  # for a path with these ends

    @property
    def cutting(self) -> bool:
        if self._ahead is None:
            assert self._heading is not None
            tip, core = self._reviewed, stretched(thinned(self._tool), 0)
            ahead = core.moved(translation(tip + 2 * RELIEF * self._heading))
            # A sliver that finds material spares the dearer booleans between cylinders.
            self._ahead = self._sliver_meets_material(tip, self._heading) or (
                self._volume_in(ahead, self._standing(tip, tip[2])) > _NOTHING
            )
        return self._ahead

    def _sliver_meets_material(self, tip: Array, heading: Array) -> bool:
        """It stands just clear of the tool, and well within the space ahead that `cutting` looks at."""
        tool, level = self._tool, hypot(heading[0], heading[1])
        if level < 0.9 or not 10 * RELIEF < tool.radius < 200 * RELIEF or tool.length < 10 * RELIEF:
            return False
        x, y = tip[:2] + heading[:2] * (tool.radius + RELIEF / 4) / level
        placed = pose((x, y, tip[2] + tool.length / 2), (0, 0, atan2(heading[1], heading[0])))
        sliver = Box((RELIEF / 4, 2 * RELIEF, tool.length - 4 * RELIEF), pose=placed)
        return self._volume_in(sliver) > 2 * _NOTHING

    def enter(self, last_tip: Array | None) -> None:
        here = self._path_to_part
        if last_tip is None and self._is_buried(here):
            self._fail_inside()
            return
        if last_tip is not None:
            self._path = [apply(self._part_to_path, last_tip)]
            self._reviewed = self._path[0]
        self.follow(here)

    def follow(self, tool_to_part: Transform) -> None:
        if not self._holder.turning:
            self.record()
            self._start_at(tool_to_part)
            self._ahead = False
            if self._is_buried(tool_to_part):
                self._fail_stopped()
            return
        tool_to_path = self._part_to_path @ tool_to_part
        tip = tool_to_path[:3, 3]
        self._path.append(tip)
        if hypot(tool_to_path[0, 2], tool_to_path[1, 2]) * self._tool.length > _STRAIGHT:  # it has tilted
            self.record()
            self._start_at(tool_to_part)
        elif (travel := dist(tip, self._reviewed)) > _REVIEW:
            self._heading, self._reviewed, self._ahead = (tip - self._reviewed) / travel, tip, None
            self._record_stretches(but_last=True)

    def record(self) -> None:
        self._record_stretches(but_last=False)

    def unrecorded(self) -> tuple[Box | Cylinder, ...]:
        """A ramp has coarser stairs than in the record, since asking where the material is would change state."""
        path = self._path
        if len(path) < 2:
            return ()
        if not (self._shown and self._shown[0] is path[0] and self._shown[1] is path[-1]):
            swept: list[Box | Cylinder] = []
            for ends in pairwise(_squared([path[index] for index in corners(np.array(path), _STRAIGHT)])):
                high, low = sorted(ends, key=lambda tip: -tip[2])
                stairs = min(max(ceil((high[2] - low[2]) / _STAIR), 1), _SHOWN_STAIRS)
                upright = dist(high[:2], low[:2]) == 0
                swept += (
                    [self._standing(low, high[2])]
                    if upright
                    else self._stairs(list(np.linspace(high, low, stairs + 1)))
                )
            self._shown = path[0], path[-1], tuple(shape.moved(self._path_to_part) for shape in swept)
        return self._shown[2]

    def carried_over(self, part: Part) -> Self:
        other = super().carried_over(part)
        other._path = list(self._path)
        return other

    def _start_at(self, tool_to_part: Transform) -> None:
        self._path_to_part, self._part_to_path = tool_to_part, inverse(tool_to_part)
        self._path = [np.zeros(3)]
        self._reviewed = self._path[0]

    def _is_buried(self, tool_to_part: Transform) -> bool:
        core = stretched(thinned(self._tool), -min(_STAIR, self._tool.half[2]))
        return self._workshop.workpiece(self._part).volume_in(core.moved(tool_to_part)) > _NOTHING

    def _volume_in(self, shape: Box | Cylinder, *but: Box | Cylinder) -> float:
        """The shapes are in the path's frame."""
        shape, *others = (each.moved(self._path_to_part) for each in (shape, *but))
        return self._workshop.workpiece(self._part).volume_in(shape, others)

    def _material_in(self, shape: Box | Cylinder) -> solid.Solid:
        """Both are in the path's frame."""
        found = self._workshop.workpiece(self._part).material_in(shape.moved(self._path_to_part))
        return solid.moved(found, self._part_to_path)

    def _record_stretches(self, but_last: bool) -> None:
        path = self._path
        if len(path) < 2:
            return
        ends = corners(np.array(path), _STRAIGHT)
        chain = _squared([path[index] for index in ends])
        if but_last:
            ends, chain = ends[:-1], chain[:-1]
        rest = path[ends[-1] + 1 :]
        self._path = [chain[-1], *(rest[::-2][::-1] if len(rest) > _MOST_POINTS else rest)]
        for start, end in pairwise(chain):
            for swept in self._sweep(*sorted((start, end), key=lambda tip: -tip[2])):
                if self._part not in self._workshop.workpieces:  # nothing is left of it
                    return
                self._workshop.remove(self._part, swept.moved(self._path_to_part), sawn=False)

    def _sweep(self, high: Array, low: Array) -> Iterator[Box | Cylinder]:
        """The space that the tool takes up between two places of its tip."""
        across, drop = dist(high[:2], low[:2]), float(high[2] - low[2])
        if across == 0:
            yield self._standing(low, high[2])
            return
        tips = [high, low]
        if drop > _STAIR and self._part in self._workshop.workpieces:
            # Stairs are needed only where the tip itself runs through material.
            around = self._material_in(self._passing(high, low, low[2], 2 * self._tool.radius))
            if around.is_empty():
                return
            bottom, top = (float(corner[2]) for corner in solid.bounds(around))
            first, last = np.clip((high[2] - np.array([top, bottom - _STRAIGHT])) / drop, 0, 1)
            stairs = ceil((last - first) * min(drop / _STAIR, across / _STRAIGHT))
            shares = sorted({0.0, *np.linspace(first, last, stairs + 1).tolist(), 1.0})
            tips = [high + share * (low - high) for share in shares]
        yield from self._stairs(tips)

    def _stairs(self, tips: list[Array]) -> Iterator[Box | Cylinder]:
        """The tool goes level to above each next tip, and then straight down."""
        yield self._standing(tips[0], tips[0][2])
        for upper, lower in pairwise(tips):
            yield self._passing(upper, lower, upper[2], 0.0)
            yield self._standing(lower, upper[2])

    def _standing(self, tip: Array, from_level: float) -> Cylinder:
        """The tool on its way straight down to `tip`."""
        length = self._tool.length + from_level - tip[2]
        return Cylinder(self._tool.radius, length, pose=translation((tip[0], tip[1], tip[2] + length / 2)))

    def _passing(self, start: Array, end: Array, level: float, longer: float) -> Box:
        """What the tool's middle sweeps on its way across, down to a level."""
        (x, y, _), (dx, dy, _) = (start + end) / 2, end - start
        height = self._tool.length + start[2] - level
        placed = pose((x, y, level + height / 2), (0, 0, atan2(dy, dx)))
        return Box((hypot(dx, dy) + longer, 2 * self._tool.radius, height), pose=placed)


def _squared(tips: list[Array]) -> list[Array]:
    """Set each stretch that is all but upright quite upright, so that a hole stays round though the part trembles."""

    def is_upright(start: Array, end: Array) -> bool:
        return dist(start[:2], end[:2]) <= _STRAIGHT

    chain = tips[:1]
    for tip, following in zip(tips[1:], [*tips[2:], tips[-1]], strict=True):
        # The last look on the way across may be short of the corner, but those on the way out are right above it.
        over = chain[-1] if is_upright(chain[-1], tip) else following if is_upright(tip, following) else tip
        chain.append(np.array([over[0], over[1], tip[2]]))
    return chain
