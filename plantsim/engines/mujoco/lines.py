"""Round shapes that lie side by side touch along a line, of which MuJoCo gives one point.

That is now at one end and now at the other, so a tube on turning rolls would rock, and run faster than they do.
"""

from math import sqrt

import numpy as np

from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.model import MARGIN, Model

_PARALLEL = 0.999  # the cosine of 2.6°
_SIDE_ON = 0.01  # a normal has less than this along the axes
_SHORTEST = 1e-4  # m of a line
_DEEPER = 1e-7  # m by which a point must be deeper than the line's ends, to show that the axes cross


class Lines:
    def __init__(self, model: Model) -> None:
        self._m, self._d, kinds = model.m, model.d, mj.mjtGeom
        self._round = np.isin(model.m.geom_type, (int(kinds.mjGEOM_CYLINDER), int(kinds.mjGEOM_CAPSULE)))
        # Only a free part can rock.
        self._needed = any(
            self._round[geom] and frame.body.movable and model.tree_of[frame.body].floating
            for geom, frame in enumerate(model.frames)
        )
        self._axes = model.d.geom_xmat[:, 2::3]

    def complete(self) -> None:
        """Give each line both its ends. This comes right after MuJoCo has found its points."""
        d = self._d
        if not (self._needed and d.ncon) or not (both := self._round[geoms := d.contact.geom].all(axis=1)).any():
            return
        points: dict[tuple[int, int], list[int]] = {}
        for index in np.flatnonzero(both).tolist():
            points.setdefault(tuple(geoms[index].tolist()), []).append(index)
        for (first, second), (index, *more) in points.items():
            if not more and abs(self._axes[first].dot(self._axes[second])) > _PARALLEL:
                self._complete(index, first, second)

    def _complete(self, index: int, first: int, second: int) -> None:
        m, d = self._m, self._d
        axis, other_axis, found = self._axes[first], self._axes[second], d.contact[index]
        centre, other_centre = d.geom_xpos[first], d.geom_xpos[second]
        (radius, half), (other_radius, other_half) = m.geom_size[[first, second], :2].tolist()
        middle, reach = axis.dot(other_centre - centre), other_half * abs(axis.dot(other_axis))
        low, high = max(-half, middle - reach), min(half, middle + reach)
        if high - low < _SHORTEST or abs(axis.dot(found.frame[:3])) > _SIDE_ON:
            return
        ends = []
        for along in (low, high):
            apart = other_centre - (start := centre + along * axis)
            apart -= apart.dot(other_axis) * other_axis
            distance = sqrt(apart.dot(apart))
            gap = distance - radius - other_radius
            if distance and gap < 2 * MARGIN:
                ends.append((gap, start + apart * ((radius + gap / 2) / distance), apart / distance))
        replace = any(gap < found.dist + _DEEPER for gap, _, _ in ends)
        for gap, point, normal in ends:
            if not replace and mj.mj_addContact(m, d, found):
                return  # it is out of room, and has counted that
            end = found if replace else d.contact[d.ncon - 1]
            end.dist, end.pos, replace = gap, point, False
            end.frame = np.concatenate([normal, other_axis, np.cross(normal, other_axis)])
