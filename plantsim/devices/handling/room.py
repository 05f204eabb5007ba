"""The space that must be free before a source or a feeder lays a part."""

from plantsim.geometry.convex import Box
from plantsim.geometry.distance import Placed
from plantsim.geometry.transform import Transform, Vector

RESTING = 0.0002  # m; the space is this much smaller all round than the part's box, as the part rests on something


def room_for(size: Vector, middle_to_world: Transform) -> list[Placed]:
    x, y, z = (max(each - 2 * RESTING, 0.0) for each in size)
    return [Placed(Box((x, y, z)), middle_to_world)]
