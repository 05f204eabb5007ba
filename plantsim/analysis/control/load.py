"""What a joint's drive feels of the mechanism, for small moves about the start, with the other drives held."""

from dataclasses import dataclass

import numpy as np

from plantsim.dynamics.mechanism import Mechanism
from plantsim.geometry.transform import Array
from plantsim.scene.model import Scene

MOST_SWINGING = 12  # undriven joints in one model
_NUDGE = 1e-4  # m or rad
_SLIGHT = 1e-6  # of a coupling over the masses that it couples: a number, 1/s or 1/s²


@dataclass(frozen=True, eq=False)
class Load:
    """In SI. The first row and column are the joint's, and the others those of undriven joints that it sets going."""

    mass: Array
    damping: Array
    stiffness: Array  # of springs, and of weight that changes with the pose
    friction: float  # dry
    swinging: tuple[str, ...]  # those joints
    left_out: tuple[str, ...]


def load_on(scene: Scene, joint: str) -> Load:
    left_out = ["other poses than the start; free parts, contact and cutting; any give in the other drives"]
    mechanism = Mechanism(scene)
    if joint not in mechanism.coordinates:
        mechanism = Mechanism(scene, [joint])
        left_out.append("the other drives that move with this one")
    names, start = mechanism.coordinates, mechanism.start
    undriven = [index for index, name in enumerate(names) if name not in mechanism.driven and name != joint]
    own = [names.index(joint), *undriven]
    units, joints = np.eye(len(names))[own], [scene.nodes[name].moving_joint for name in mechanism.joints]
    ratios = np.array(list(mechanism.speeds(np.tile(start, (len(own), 1)), units).values()))
    mass = mechanism.D(start)[np.ix_(own, own)]
    damping = ratios.T * [each.damping for each in joints] @ ratios
    stiffness = (mechanism.G(start + _NUDGE * units) - mechanism.G(start - _NUDGE * units))[:, own] / (2 * _NUDGE)
    slight = _SLIGHT * np.sqrt(np.outer(mass.diagonal(), mass.diagonal()))
    stiffness = np.where(np.abs(stiffness) > slight, (stiffness + stiffness.T) / 2, 0.0)
    coupled = np.abs([mass, damping, stiffness]).max(axis=0) > slight

    moved = [0]
    held: list[int] = []
    for row in moved:  # it grows meanwhile
        for other in (each for each in np.flatnonzero(coupled[row]).tolist() if each not in moved + held):
            spec = scene.nodes[names[own[other]]].moving_joint
            stuck = spec.friction or spec.start in (spec.limits or ()) or len(moved) > MOST_SWINGING
            (held if stuck else moved).append(other)
    if held:
        listed = ", ".join(names[own[each]] for each in held)
        left_out.append(f"the motion of {listed}: undriven, but taken as held by friction or a stop, or one too many")
    # A joint without spring or damper only lightens the load. Its own state would be a drift that no loop sees.
    loose = [each for each in moved[1:] if not (stiffness[each, moved].any() or damping[each, each])]
    kept = [each for each in moved if each not in loose]
    across, block = mass[np.ix_(loose, kept)], np.ix_(kept, kept)
    felt = mass[block] - across.T @ np.linalg.solve(mass[np.ix_(loose, loose)], across)
    friction = float(np.abs(ratios[:, 0]) @ [each.friction for each in joints])
    swinging = tuple(names[own[each]] for each in kept[1:])
    return Load(felt, damping[block], stiffness[block], friction, swinging, tuple(left_out))
