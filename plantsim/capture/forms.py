"""The geometry of free parts, as they are fed, machined and sawn."""

from dataclasses import replace

from plantsim.devices.device import Rig
from plantsim.engines.bodies import Part
from plantsim.geometry import solid
from plantsim.geometry.convex import Convex
from plantsim.geometry.mesh import Mesh, MeshData
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import vector
from plantsim.machining.workpiece import Workpiece
from plantsim.scene.model import Visual
from plantsim.snapshots.snapshot import Form


class Forms:
    """It keeps nothing of single parts, so there is nothing to forget when they leave."""

    def __init__(self, rig: Rig) -> None:
        self._frames, self._workpieces = rig.world.frames, rig.workshop.workpieces
        self._kinds: dict[tuple[Convex, ...], Form] = {}  # of a feeder's parts, by the shapes that they share

    def of(self, part: Part, old: Form | None) -> Form | None:
        """`old` is what this gave for the part the last time."""
        workpiece = self._workpieces.get(part)
        if workpiece is None:
            return old or self._unmachined(part)
        if old is None or old is self._kinds.get(part.frames[0].shapes):
            old = _form(part, _blank(workpiece))
        if len(old.cuts) == len(workpiece.removals):
            return old
        cuts = old.cuts + tuple(removal.shape for removal in workpiece.removals[len(old.cuts) :])
        return replace(old, cuts=cuts, mass=part.inertial.mass, centre=vector(part.inertial.centre))

    def _unmachined(self, part: Part) -> Form | None:
        first = part.frames[0]
        if self._frames.get(part.name) is first:
            return None
        if first.shapes not in self._kinds:
            self._kinds[first.shapes] = _form(part, first.node.visuals if first.node else ())
        return self._kinds[first.shapes]


def _form(part: Part, blank: tuple[Visual, ...]) -> Form:
    collision = tuple(shape for frame in part.frames for shape in frame.shapes)
    return Form(blank, (), collision, part.inertial.mass, vector(part.inertial.centre))


def _blank(workpiece: Workpiece) -> tuple[Visual, ...]:
    """Closed shapes, from which cuts can be taken."""
    visuals = workpiece.visuals
    if not workpiece.sawn:
        return tuple(map(_closed, visuals))
    by_color: dict[str | None, list[Visual]] = {}
    for visual in visuals:
        by_color.setdefault(visual.color, []).append(visual)
    if len(by_color) <= 1:
        return (Visual(_mesh(workpiece.blank), next(iter(by_color), None)),)
    left = (
        (same[0], solid.union([each.shape.solid() for each in same]) ^ workpiece.blank) for same in by_color.values()
    )
    return tuple(replace(visual, shape=_mesh(rest)) for visual, rest in left if not rest.is_empty())


def _closed(visual: Visual) -> Visual:
    """A tool takes an open mesh for its hull."""
    is_open = isinstance(visual.shape, Mesh) and visual.shape.data.enclosed is None
    return replace(visual, shape=_mesh(visual.shape.solid())) if is_open else visual


def _mesh(body: Solid) -> Mesh:
    return Mesh(MeshData(*solid.to_mesh(body), None))
