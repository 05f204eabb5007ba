"""What turning adds to a step, which rates taken at its start leave out."""

import numpy as np

from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.model import Indices, Model, Tree
from plantsim.geometry.transform import Array


def carried_round(model: Model, first: Indices, second: Indices, seconds: float) -> Array:
    """What the curves of two bodies' paths add to the mean velocity between them, along each point's axes.

    Without it, a part on a turntable goes straight on in each step, and so creeps outwards. Bodies that roll on each
    other get nothing, since their points part anyway.
    """
    m, d, contact = model.m, model.d, model.d.contact
    ahead = model.scratch
    ahead.qpos[:] = d.qpos
    mj.mj_integratePos(m, ahead.qpos, d.qvel, seconds)
    mj.mj_kinematics(m, ahead)
    geoms = np.stack([first, second])
    local = np.einsum("spji,spj->spi", d.geom_xmat[geoms].reshape(2, -1, 3, 3), contact.pos - d.geom_xpos[geoms])
    ends = np.einsum("spij,spj->spi", ahead.geom_xmat[geoms].reshape(2, -1, 3, 3), local) + ahead.geom_xpos[geoms]
    mean = np.einsum("pij,pj->pi", contact.frame.reshape(-1, 3, 3), ends[1] - ends[0]) / seconds
    spins = d.cvel[m.geom_bodyid[geoms], :3]
    together = ((spins[0] - spins[1]) ** 2).sum(axis=1) < 0.25 * (spins[0] ** 2).sum(axis=1)
    added: Array = (mean - d.efc_vel[d.nefc - 3 * d.ncon :].reshape(-1, 3)) * together[:, None]
    return added


def steadying_torque(model: Model, tree: Tree, seconds: float) -> tuple[float, float, float]:
    """Moves the gyroscopic torque on a free part to the middle of the step. From its start, it adds energy."""
    x, y, z = u, v, w = model.d.qvel[tree.dof + 3 : tree.dof + 6].tolist()
    a, b, c = model.m.body_inertia[model.ids[tree.root]].tolist()
    half = seconds / 2
    for _ in range(4):
        u, v, w = x + half * (b - c) / a * v * w, y + half * (c - a) / b * w * u, z + half * (a - b) / c * u * v
    return (b - c) * (v * w - y * z), (c - a) * (w * u - z * x), (a - b) * (u * v - x * y)
