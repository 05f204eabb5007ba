"""Gives one of Bullet's bodies a new mass. Bullet cannot shift or turn the frame that it has for that mass.

Each function says whether it could be done. If not, the assembly must be made again.
"""

import numpy as np

from plantsim.engines.bodies import Body, can_turn, weighty
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.library import bullet
from plantsim.geometry.transform import from_quaternion, inverse

_CENTRE_DRIFT = 0.001  # m that machining may move a free part's centre of mass
_SHIFT, _SKEW = 2e-5, 1e-3  # m that a link's centre may be off, and the share of its inertia that may lie askew


def reweigh_part(assembly: Assembly) -> bool:
    inertial = assembly.root.inertial
    if np.linalg.norm(inertial.centre - assembly.principal[:3, 3]) >= _CENTRE_DRIFT:
        return False
    assembly.change(-1, mass=inertial.mass)
    assembly.change(-1, localInertiaDiagonal=assembly.moments().tolist())
    return True


def reweigh_link(client: int, assembly: Assembly, body: Body) -> bool:
    link, inertial = assembly.link_carrying(body), weighty(body)
    if not can_turn(body):
        assembly.change(link, mass=inertial.mass)
        return True
    position, turn = bullet.getDynamicsInfo(assembly.id, link, client)[3:5]
    seen = inertial.moved(inverse(from_quaternion(position, turn)))
    moments = np.diag(seen.inertia)
    if np.linalg.norm(seen.centre) > _SHIFT or np.abs(seen.inertia - np.diag(moments)).max() > _SKEW * min(moments):
        return False
    assembly.change(link, mass=inertial.mass)
    assembly.change(link, localInertiaDiagonal=moments.tolist())
    return True
