"""The surface of a part, kept up with its holes at little cost.

A boolean costs as much as the whole solid has triangles. So a part with many cuts is divided into slices, and a new
cut touches only those that it reaches. Normals and colours pass through the booleans as properties of the vertices.
"""

from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter

import manifold3d
import numpy as np

from plantsim.geometry import solid
from plantsim.geometry.convex import Box
from plantsim.geometry.mesh import Mesh
from plantsim.geometry.section import Bar
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import Array, translation, vector
from plantsim.scene.model import Visual
from plantsim.snapshots.snapshot import Cut
from plantsim.viewer.surfaces.facets import Facets, facets, facets_of
from plantsim.viewer.surfaces.surface import BORED, HOT_ROLLED, MACHINED, VERTEX, Surface, by_opacity, paint_of, painted

_CUTS_IN_A_SLICE = 24
_CUTS_AT_ONCE = 32
_MOST_SLICES = 128
_FACE = 10  # the column of the face's number, after the point, the normal and the colour

Cuts = dict[Hashable, Cut]  # by value, since a recording makes new objects when it is wound back


@dataclass(eq=False)
class _Slice:
    box: Box | None  # None for the whole part
    cuts: Cuts = field(default_factory=dict)  # that it should have
    cutting: Cuts = field(default_factory=dict)
    solids: list[Solid] | None = None
    taken: set[Hashable] = field(default_factory=set)  # the cuts that the solids have
    surfaces: list[Surface] | None = None
    stale: bool = True
    turn: float = 0.0  # when it was last worked on: a tool in one slice must not starve the others


class Blank:
    """A part before its cuts, in its frame."""

    def __init__(self, visuals: Sequence[Visual]) -> None:
        self._visuals = visuals
        self.surfaces = by_opacity([_painted(facets_of(visual.shape), visual) for visual in visuals])

    @cached_property
    def solids(self) -> list[Solid]:
        shapes = [(facets(*solid.to_mesh(visual.shape.solid())), visual) for visual in self._visuals]
        return [_solid(shape, _painted(shape, visual)) for shape, visual in shapes if len(shape.triangles)]


class Carving:
    """A blank less its cuts."""

    def __init__(self, blank: Blank) -> None:
        self.blank = blank
        self.surfaces = blank.surfaces
        self._slices: list[_Slice] = []
        self._cuts: Sequence[Cut] = ()
        self._cutting: Sequence[Cut] = ()
        self._axis, self._start, self._width = 0, 0.0, 1.0  # of the slices
        self.behind = False  # whether `surfaces` lacks a change

    def update(self, cuts: Sequence[Cut], cutting: Sequence[Cut], deadline: float) -> None:
        """Work until `perf_counter` passes the deadline. `surfaces` becomes a new list whenever it changes."""
        if not self.blank.surfaces:
            return
        late = perf_counter() >= deadline  # else one slice at least is done, however long the sharing out takes
        if cuts is not self._cuts or not self._slices:
            count = min(_MOST_SLICES, 1 << (len(cuts) // _CUTS_IN_A_SLICE).bit_length())
            if not count <= len(self._slices) <= 4 * count:
                self._slices, self._cutting = self._sliced(count), ()
            for each, share in zip(self._slices, self._shared_out(cuts), strict=True):
                each.stale |= share.keys() != each.cuts.keys()
                each.cuts = share
        if cutting is not self._cutting:
            for each, share in zip(self._slices, self._shared_out(cutting), strict=True):
                each.stale |= share.keys() != each.cutting.keys()
                each.cutting = share
        self._cuts, self._cutting = cuts, cutting
        waiting = deque(each for each in sorted(self._slices, key=lambda each: each.turn) if each.stale)
        worked = False
        while waiting and not late:
            each = waiting.popleft()
            self._carve(each)
            if each.stale:
                waiting.appendleft(each)
            each.turn = perf_counter()
            worked, late = True, each.turn > deadline
        self.behind = bool(waiting)
        if worked and all(each.surfaces is not None for each in self._slices):
            self.surfaces = [surface for each in self._slices for surface in each.surfaces or ()]

    def _sliced(self, count: int) -> list[_Slice]:
        corners = np.vstack([surface.bounds for surface in self.blank.surfaces])
        low, size = corners.min(axis=0) - 0.01037, np.ptp(corners, axis=0) + 0.02113  # no slice ends on a face
        self._axis = axis = int(size.argmax())
        size[axis] /= count
        self._start, self._width = low[axis], size[axis]
        centres = low + size / 2 + np.outer(np.arange(count), np.eye(3)[axis] * size)
        return [_Slice(Box(vector(size), pose=translation(centre)) if count > 1 else None) for centre in centres]

    def _shared_out(self, cuts: Sequence[Cut]) -> list[Cuts]:
        shares: list[Cuts] = [{} for _ in self._slices]
        if cuts:
            rows = np.array([cut.pose[self._axis] for cut in cuts])
            reach = (np.abs(rows[:, :3]) * [cut.half for cut in cuts]).sum(axis=1)
            spans = (np.column_stack([rows[:, 3] - reach, rows[:, 3] + reach]) - self._start) // self._width
            for cut, (first, last) in zip(cuts, spans.clip(0, len(shares) - 1).astype(int).tolist(), strict=True):
                for share in shares[first : last + 1]:
                    share[type(cut), cut.half, cut.pose.tobytes()] = cut
        return shares

    def _carve(self, each: _Slice) -> None:
        if each.solids is None or not each.taken <= each.cuts.keys():
            each.solids = [whole ^ each.box.solid() if each.box else whole for whole in self.blank.solids]
            each.taken = set()
        new = [key for key in each.cuts if key not in each.taken][:_CUTS_AT_ONCE]
        each.solids = _less(each.solids, [each.cuts[key] for key in new])
        each.taken.update(new)
        if len(each.taken) < len(each.cuts):
            for left in each.solids:
                left.volume()  # booleans are lazy, and would pile up
            return
        each.surfaces = by_opacity([_surface(left) for left in _less(each.solids, list(each.cutting.values()))])
        each.stale = False


def _painted(shape: Facets, visual: Visual) -> Surface:
    surface = painted(shape, paint_of(visual.color, HOT_ROLLED))
    if visual.color is None and isinstance(visual.shape, Bar | Mesh):
        ends = np.abs(shape.normals[:, 0]) > 0.05
        if not shape.curved[ends].any():  # a length of section, whose ends a saw has made
            surface.vertices[ends] = painted(shape, MACHINED).vertices[ends]
    return surface


def _less(solids: list[Solid], cuts: Sequence[Cut]) -> list[Solid]:
    tools = [_tool(cut) for cut in cuts if min(cut.half) > 0]
    return [solid.subtract(each, tools) for each in solids] if tools else solids


def _tool(cut: Cut) -> Solid:
    shape = facets_of(cut)
    paint = MACHINED if isinstance(cut, Box) else BORED
    return _solid(shape, painted(replace(shape, normals=-shape.normals), paint))


def _solid(shape: Facets, surface: Surface) -> Solid:
    vertices = surface.vertices
    properties = np.column_stack([shape.points, vertices["normal"], vertices["color"], vertices["finish"]])
    _, firsts, index = np.unique(shape.corners, return_index=True, return_inverse=True)
    same = np.array([np.arange(len(index)), firsts[index]], np.uint64)
    repeats, originals = np.ascontiguousarray(same[:, same[0] != same[1]])
    return Solid(manifold3d.Mesh64(properties, shape.triangles.astype(np.uint64), repeats, originals))


def _surface(carved: Solid) -> Surface:
    if carved.is_empty():
        return Surface(np.zeros(0, VERTEX), np.zeros((0, 3), np.uint32))
    mesh = carved.to_mesh64()
    properties: Array = np.array(mesh.vert_properties)
    triangles = np.array(mesh.tri_verts)
    outside = triangles[properties[triangles[:, 0], _FACE] > 0.5]  # the faces between slices have no properties
    used, index = np.unique(outside, return_inverse=True)
    vertices = np.zeros(len(used), VERTEX)
    vertices["point"], vertices["normal"] = properties[used, :3], properties[used, 3:6]
    vertices["color"], vertices["finish"] = properties[used, 6:_FACE].round(), properties[used, _FACE:].round()
    return Surface(vertices, index.reshape(-1, 3).astype(np.uint32))
