"""A straight line on a sensor: the ray of a light barrier, or the lever of a switch."""

from collections.abc import Iterator
from copy import copy
from math import dist, inf

import numpy as np

from plantsim.devices.device import Rig
from plantsim.engines.bodies import Frame, Part
from plantsim.geometry.convex import Convex, segment
from plantsim.geometry.distance import Placed, gap, place
from plantsim.geometry.line import Stretch, chord, depth_in_boxes
from plantsim.geometry.transform import IDENTITY, Array, Transform, Vector, apply, map_back, vector
from plantsim.machining.workpiece import Removal, Workpiece

_SLIVER = 1e-6  # m


class Feeler:
    def __init__(
        self, rig: Rig, mount: Frame, start: Vector | Array, end: Vector | Array, *, through_holes: bool = True
    ) -> None:
        """The ends are in the mount's frame."""
        self._workpieces = rig.workshop.workpieces if through_holes else {}
        self._mount = mount
        self._lay(apply(mount.to_body, np.array([start, end])))
        rig.world.attach(mount, segment(np.array(start), np.array(end)))

    def _lay(self, ends: Array) -> None:
        mount = self._mount
        self._ends, self.length = ends, float(np.linalg.norm(ends[1] - ends[0]))
        self._line = Frame(mount.name, mount.body, IDENTITY, (segment(*ends),), mount.material)
        self._in_world: tuple[Transform | None, Vector, Vector] = None, vector(ends[0]), vector(ends[1])
        # What last lay across it: the shapes, the latest removal, the ends in their frame, and the clearance.
        self._known: tuple[tuple[Convex, ...], Removal | None, Vector, Vector, float] | None = None

    def shortened(self, length: float) -> "Feeler":
        short, (start, end) = copy(self), self._ends
        short._lay(np.array([start, start + (end - start) * length / self.length]))
        return short

    def across(self, frame: Frame, was_across: bool) -> tuple[bool, float]:
        """Whether the frame lies across the line, and how far it can move with no change in that."""
        workpiece = self._machined(frame)
        state = frame.shapes, workpiece.removals[-1] if workpiece else None
        if was_across and (known := self._known) and known[0] is state[0] and known[1] is state[1]:
            start, end = self._ends_on(frame)
            left = known[4] - max(dist(start, known[2]), dist(end, known[3]))
            if left > known[4] / 2:  # they have mostly moved together, as a gripper and its part do
                return True, left
        across, clearance = self.across_blank(frame, was_across)
        if across and workpiece:
            across, clearance = self._past_holes(frame, workpiece, clearance)
        self._known = (*state, *self._ends_on(frame), clearance) if across and clearance else None
        return across, clearance

    def across_blank(self, frame: Frame, was_across: bool) -> tuple[bool, float]:
        """The same, as if it had no holes."""
        if was_across and (depth := depth_in_boxes(*self._ends_on(frame), frame.shapes)) > 0:
            return True, depth
        clearance = gap(self._line.placed(), frame.placed())
        return clearance == 0, clearance

    def distance(self, frame: Frame) -> float:
        """From the start to the frame's first material on the line; infinite if there is none."""
        start, end = self._ends_on(frame)
        workpiece = self._machined(frame)
        near = workpiece.removals_near(*_box_round(start, end, 0.0)) if workpiece else []
        solids = [stretch for shape in frame.shapes if (stretch := chord(shape, start, end))]
        sliver = _SLIVER / self.length if near else 0.0
        entries = (
            max(enter, low)
            for low, high in self._outside(near, start, end)
            for enter, leave in solids
            if min(leave, high) - max(enter, low) > sliver
        )
        return min(entries, default=inf) * self.length

    def _machined(self, frame: Frame) -> Workpiece | None:
        workpiece = self._workpieces.get(frame.body) if isinstance(frame.body, Part) else None
        return workpiece if workpiece and workpiece.removals else None

    def _ends_on(self, frame: Frame) -> tuple[Vector, Vector]:
        """In the frame of its body."""
        pose, (placed_at, start, end) = self._mount.body.pose, self._in_world
        if pose is not placed_at:
            (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = pose.tolist()
            start, end = [
                (a * u + b * v + c * w + x, d * u + e * v + f * w + y, g * u + h * v + i * w + z)
                for u, v, w in self._ends.tolist()
            ]
            self._in_world = pose, start, end
        return map_back(frame.body.pose, start, end)

    def _past_holes(self, frame: Frame, workpiece: Workpiece, clearance: float) -> tuple[bool, float]:
        ends = self._ends_on(frame)
        near = workpiece.removals_near(*_box_round(*ends, clearance))
        if not near:
            return True, clearance
        start, end = np.array(ends)
        if (distance := gap([Placed(segment(start, end), IDENTITY)], [removal.placed for removal in near])) > 0:
            return True, min(clearance, distance)
        shapes, step, sliver = place(frame.shapes, IDENTITY), end - start, _SLIVER / self.length
        rests = (
            segment(start + (low + sliver) * step, start + (high - sliver) * step)
            for low, high in self._outside(near, *ends)
        )
        return any(gap([Placed(rest, IDENTITY)], shapes) == 0 for rest in rests), 0.0

    def _outside(self, removals: list[Removal], start: Vector, end: Vector) -> Iterator[Stretch]:
        """The stretches of the line that no removal covers."""
        reached = 0.0
        for enter, leave in [*sorted(filter(None, (chord(each.shape, start, end) for each in removals))), (1.0, 1.0)]:
            if (enter - reached) * self.length > 2 * _SLIVER:
                yield reached, enter
            reached = max(reached, leave)


def _box_round(start: Vector, end: Vector, margin: float) -> tuple[Vector, Vector]:
    (a, b, c), (d, e, f) = start, end
    return (
        (min(a, d) - margin, min(b, e) - margin, min(c, f) - margin),
        (max(a, d) + margin, max(b, e) + margin, max(c, f) + margin),
    )
