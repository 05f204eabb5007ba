"""The shape of a tool.

In its own frame its tip is at the origin, its body rises along +z, and it is fed along -z. A blade is thin along x.
"""

from collections.abc import Callable
from dataclasses import replace

from plantsim.engines.bodies import Part
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.distance import RESOLUTION, Placed, close_gap, gap
from plantsim.geometry.line import depth_in_boxes
from plantsim.geometry.transform import Transform, translation

RELIEF = 0.0002  # m; material that reaches less far into a tool's side is only touching it

Tool = Box | Cylinder


def stretched(tool: Tool, depth: float) -> Tool:
    """The space from the tool's top down to a depth below its tip, in the tool's frame."""
    length = 2 * tool.half[2] + depth
    pose = translation((0, 0, length / 2 - depth))
    if isinstance(tool, Cylinder):
        return Cylinder(tool.radius, length, pose=pose)
    return Box((tool.size[0], tool.size[1], length), pose=pose)


def thinned(tool: Tool) -> Tool:
    if isinstance(tool, Cylinder):
        return replace(tool, radius=max(tool.radius - RELIEF, tool.radius / 2))
    return replace(tool, size=(max(tool.size[0] - 2 * RELIEF, tool.size[0] / 2), *tool.size[1:]))


def gap_to(part: Part, shape: Tool, tool_to_world: Transform) -> float:
    """A lower bound, to the part's collision shapes, which have no holes. It is 0 only if they touch."""
    tool = Placed(shape, tool_to_world)
    close = close_gap_for(shape)
    return min([gap([tool], frame.placed(), close) for frame in part.frames])


def stands_in(part: Part, shape: Tool, tool_to_part: Transform) -> bool:
    """A quick sign that there is no gap: a round tool's axis runs through a box among the part's shapes."""
    if type(shape) is not Cylinder:
        return False
    (_, _, a, x), (_, _, b, y), (_, _, c, z), _ = tool_to_part.tolist()
    top = (x + a * shape.length, y + b * shape.length, z + c * shape.length)
    return any(depth_in_boxes((x, y, z), top, frame.shapes) > 0 for frame in part.frames)


def close_gap_for(shape: Tool) -> Callable[[Placed, Placed, float], float]:
    return _beside_blade if type(shape) is Box else close_gap


def _beside_blade(blade: Placed, other: Placed, rough: float) -> float:
    """A face that the blade has cut is parallel to it and very near, where the general method is slowest."""
    (a, _, _, x), (b, _, _, y), (c, _, _, z), _ = blade.rows
    for sign in (1, -1):
        u, v, w = other.support(-sign * a, -sign * b, -sign * c)
        if (aside := sign * ((u - x) * a + (v - y) * b + (w - z) * c) - blade.shape.half[0]) >= RESOLUTION:
            return max(rough, aside)
    return close_gap(blade, other, rough)
