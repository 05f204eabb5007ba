"""The one way to ask Bullet what is about."""

from collections.abc import Mapping

from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.loaded import Bounds
from plantsim.engines.bullet.member import Member


def links_near(client: int, members: Mapping[int, Member], box: Bounds, margin: float) -> list[tuple[Member, int]]:
    """The links with shapes whose boxes come so near to this one. Bullet may then be asked about any of them."""
    (x0, y0, z0), (x1, y1, z1) = box
    low, high = (x0 - margin, y0 - margin, z0 - margin), (x1 + margin, y1 + margin, z1 + margin)
    found, complete = [], True
    for index, link in bullet.getOverlappingObjects(low, high, client) or ():
        member = members[index]
        member.unused = 0
        if member.parked:
            member.unpark()
            complete = False
        elif link in member.materials:
            found.append((member, link))
    return found if complete else links_near(client, members, box, margin)
