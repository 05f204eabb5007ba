"""Cuts a hall into cells: strips of its floor, each with machines of its own and an aisle to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from plantsim.engines.bodies import Body, Frame
from plantsim.engines.world import World

_AISLE = 2.0  # m in which nothing movable stands at the start
_FEWEST = 30  # mechanisms and parts in a cell; smaller ones would gain little, and parts pass between them more often
_MOST_CELLS = 16  # each takes about 30 MB

Span = tuple[float, float]  # m along the axis across the strips


@dataclass(frozen=True)
class Cell:
    span: Span
    roots: Sequence[Body]
    fixtures: Sequence[Frame]  # one that reaches over a border is in both cells


def span_of(frames: Sequence[Frame], axis: int) -> Span:
    shapes = [shape for frame in frames for shape in frame.placed()]
    return min(shape.low[axis] for shape in shapes), max(shape.high[axis] for shape in shapes)


def span_of_tree(root: Body, axis: int) -> Span:
    frames, origin = [frame for body in root.tree() for frame in body.solid_frames], float(root.pose[axis, 3])
    return span_of(frames, axis) if frames else (origin, origin)


def cell_of(world: World, axis: int, span: Span, roots: Sequence[Body]) -> Cell:
    spans = ((frame, span_of([frame], axis)) for frame in world.ground.solid_frames)
    return Cell(span, roots, [frame for frame, (low, high) in spans if low <= span[1] and span[0] <= high])


def find_cells(world: World) -> tuple[int, list[Cell]]:
    """The axis, x or y, that gives more of them. There are none if the plant must stay whole."""
    roots = world.roots
    if len(roots) < 2 * _FEWEST or world.linked:
        return 0, []
    axis, strips = max(((axis, _strips(roots, axis)) for axis in (0, 1)), key=lambda each: len(each[1]))
    places = {body: place for place, (_, own) in enumerate(strips) for root in own for body in root.tree()}
    if len(strips) < 2 or any(places[joint.child] != places[joint.leader.child] for joint in world.joints.values()):
        return 0, []
    ends = [*(start for start, _ in strips), inf]
    return axis, [
        cell_of(world, axis, (ends[place], ends[place + 1]), [root for root in roots if places[root] == place])
        for place in range(len(strips))
    ]


def _strips(roots: list[Body], axis: int) -> list[tuple[float, list[Body]]]:
    """Where each begins, and what stands in it."""
    spans = {root: span_of_tree(root, axis) for root in roots}
    strips, reached, fewest = [(-inf, list[Body]())], -inf, max(_FEWEST, len(roots) / _MOST_CELLS)
    for count, root in enumerate(sorted(roots, key=spans.__getitem__)):
        low, high = spans[root]
        if low - reached >= _AISLE and min(len(strips[-1][1]), len(roots) - count) >= fewest:
            strips.append(((low + reached) / 2, []))
        strips[-1][1].append(root)
        reached = max(reached, high)
    return strips
