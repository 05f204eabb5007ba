"""What a subsystem's joints and loops carry."""

from collections.abc import Iterator

import numpy as np

from plantsim.dynamics.recursion import Stage, along_joints
from plantsim.dynamics.spatial import joined, times, transposed
from plantsim.geometry.transform import Array, cross

COMPONENTS = ("fx", "fy", "fz", "mx", "my", "mz")
_OPEN = 1e-6


def reactions(stage: Stage, wrenches: Array, efforts: Array, in_world: bool) -> Iterator[tuple[Array, Array]]:
    """For each joint, then each loop: rows of force and moment, and which of their components are undetermined.

    `wrenches` is what the bodies need, and `efforts` what springs, dampers and friction exert along the joints. Of all
    the loops' forces that would do, the least are taken.
    """
    part, shape, loops = stage.part, stage.shape, len(stage.part.owners)
    unmet = (along_joints(stage, wrenches) - efforts)[:, part.bound]
    multipliers = -times(transposed(stage.undoing), unmet)[:, :loops]
    # Columns of multipliers that load no bound joint: the loops can be stressed so with nothing to show for it.
    undone = (shape.jacobian[:, :, part.bound] / part.units[part.bound]) @ stage.undoing
    stresses = transposed(np.eye(undone.shape[1]) + undone)[:, :loops]
    beyond, none = part.above[:-1].T @ wrenches, np.zeros((len(wrenches), 6))
    points = np.concatenate([shape.poses[:, :-1, :3, 3], part.pins(shape.poses)[:, :, 0]], axis=1)
    shares = [*-part.sides.T, *(part.owners == np.arange(len(part.closures))[:, None])]
    nodes = np.array([each.node_to_body for each in part.bodies] + [each.node_to_body for each in part.closures])
    frames = (shape.poses[:, [*range(len(part.members)), *part.ends[:, 0]]] @ nodes)[..., :3, :3]
    scale = np.repeat([part.size, 1.0], 3)
    for index, share in enumerate(shares):
        each = shape.wrenches * share[:, None]
        total = (beyond[:, index] if index < len(part.members) else none) + times(transposed(each), multipliers)
        rows = np.concatenate([total[:, None], transposed(stresses) @ each], axis=1)
        moments = rows[..., :3] - cross(points[:, index, None], rows[..., 3:])
        turn = transposed(stage.to_world[:, :3, :3]) if in_world else frames[:, index]
        rows = joined(rows[..., 3:] @ turn, moments @ turn)
        yield rows[:, 0], np.abs(rows[:, 1:] * scale).max(axis=(0, 1), initial=0.0) > _OPEN
