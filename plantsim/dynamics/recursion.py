"""The subsystem method: motion goes outward, then forces or effective inertias go inward.

Each subsystem works in its carrier's frame. Gravity is an upward acceleration of the world.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plantsim.dynamics.model import WORLD
from plantsim.dynamics.spatial import joined, times, transposed, twist_rate, twists_into, wrench_rate
from plantsim.dynamics.subsystem import NEARLY_SINGULAR, Subsystem
from plantsim.dynamics.values import listed, singular
from plantsim.geometry.transform import IDENTITY, Array, cross, skew

AT_REST = 1e-9  # m/s or rad/s
_MASSLESS = 1e-13  # an inertia this small beside those that it is summed from is rounding


@dataclass(frozen=True, eq=False)
class Push:
    """An outside load on a body: force and moment along the world's axes, and the point in the body's frame."""

    body: int
    force: Array
    moment: Array
    point: Array


class Stage:
    """A subsystem in motion. Its bodies accelerate by the carrier's acceleration + `bias` + `modes` @ coordinates''."""

    def __init__(self, part: Subsystem, q: Array, rates: Array, carrier: "Stage | None") -> None:
        self.part, self.q, self.carrier = part, q, carrier
        self.shape = shape = part.shape(q)
        self.undoing, margin = part.undoing(shape)
        if not margin.min() > NEARLY_SINGULAR:
            raise part.singular_at(q[np.argmin(margin)])
        self.ratios = part.ratios(shape, self.undoing)
        self.speeds = times(self.ratios, rates)
        self.to_world: Array = np.broadcast_to(IDENTITY, (len(q), 4, 4))
        base = np.zeros((len(q), 1, 6))
        if carrier:
            self.seat = carrier.part.local[part.carrier]
            pose = carrier.shape.poses[:, self.seat]
            self.to_world, self.inward = carrier.to_world @ pose, twists_into(pose)
            base = times(self.inward, carrier.twists[:, self.seat])[:, None]
        twists, bias, gaps = part.drift(shape, self.speeds)
        self.curving = np.zeros(q.shape)  # the joints' accelerations while the coordinates have none
        self.curving[:, part.bound] = times(self.undoing, gaps)
        self.twists: Array = base + twists
        self.bias = bias + twist_rate(base, twists) + self._spread(self.curving)
        into = twists_into(shape.poses[:, :-1])
        self.inertias = transposed(into) @ _inertias(part) @ into
        self.momenta = times(self.inertias, self.twists)

    def _spread(self, joints: Array) -> Array:
        """From the joints' rates to the bodies'."""
        return np.asarray(self.part.above[:-1] @ (self.shape.screws * joints[..., None]))

    def joint_accelerations(self, accelerations: Array) -> Array:
        return self.curving + times(self.ratios, accelerations)

    def carried(self, world: Array, bodies: "dict[Stage, Array]") -> Array:
        """The carrier's acceleration, given those of the earlier stages' bodies."""
        return times(self.inward, bodies[self.carrier][:, self.seat]) if self.carrier else world

    def accelerated(self, base: Array, accelerations: Array) -> Array:
        return np.asarray(base[..., None, :] + self.bias + self._spread(times(self.ratios, accelerations)))

    def steady_wrenches(self, pushes: Sequence[Push]) -> Array:
        """What each body needs while it does not accelerate."""
        wrenches, back = wrench_rate(self.twists, self.momenta), transposed(self.to_world[:, :3, :3])
        for push in pushes:
            if push.body != self.part.carrier and (own := self.part.local.get(push.body)) is not None:
                pose, force = self.shape.poses[:, own], times(back, push.force)
                point = times(pose[:, :3, :3], push.point) + pose[:, :3, 3]
                wrenches[:, own] -= joined(times(back, push.moment) + cross(point, force), force)
        return wrenches


def _inertias(part: Subsystem) -> Array:
    """6 x 6, each in its body's frame."""
    result = np.zeros((len(part.bodies), 6, 6))
    for matrix, body in zip(result, part.bodies, strict=True):
        arm, mass = skew(body.inertial.centre), body.inertial.mass
        matrix[:3, :3], matrix[3:, 3:] = body.inertial.inertia - mass * arm @ arm, mass * np.eye(3)
        matrix[:3, 3:], matrix[3:, :3] = mass * arm, -mass * arm
    return result


def outward(parts: Sequence[Subsystem], q: Array, rates: Sequence[Array]) -> list[Stage]:
    """`q` has a column for every joint, and `rates` the speeds of each subsystem's coordinates."""
    stages, homes = [], dict[int, Stage]()
    for part, own in zip(parts, rates, strict=True):
        stages.append(Stage(part, q[:, part.members], own, None if part.carrier == WORLD else homes[part.carrier]))
        homes |= dict.fromkeys(part.members, stages[-1])
    return stages


def needed(stages: list[Stage], accelerations: Sequence[Array], gravity: Array, pushes: Sequence[Push]) -> list[Array]:
    """For each stage, the wrench that each body needs for itself and for the subsystems that it carries."""
    world, bodies, wrenches = joined(np.zeros(3), -gravity), dict[Stage, Array](), dict[Stage, Array]()
    for stage, own in zip(stages, accelerations, strict=True):
        bodies[stage] = stage.accelerated(stage.carried(world, bodies), own)
        wrenches[stage] = times(stage.inertias, bodies[stage]) + stage.steady_wrenches(pushes)
    for stage in reversed(stages):
        if stage.carrier:
            wrenches[stage.carrier][:, stage.seat] += times(transposed(stage.inward), wrenches[stage].sum(axis=1))
    return list(wrenches.values())


def along_joints(stage: Stage, wrenches: Array) -> Array:
    """The joints' forces that would give the bodies these wrenches if the loops were cut."""
    return np.asarray((stage.shape.screws * (stage.part.above[:-1].T @ wrenches)).sum(axis=-1))


def accelerate(stages: list[Stage], efforts: Array, gravity: Array, pushes: Sequence[Push]) -> list[Array]:
    """The accelerations of each stage's coordinates, under `efforts`, which has a column for every joint."""
    inertias = {stage: stage.inertias.copy() for stage in stages}
    wrenches = {stage: stage.steady_wrenches(pushes) for stage in stages}
    solved = {}
    for stage in reversed(stages):
        inertia, screws = inertias[stage], stage.shape.screws
        own = (screws[..., None] * stage.ratios[:, :, None]).reshape(*screws.shape[:2], -1)
        modes = (stage.part.above[:-1] @ own).reshape(*screws.shape, -1)
        momenta, steady = inertia @ modes, wrenches[stage] + times(inertia, stage.bias)
        matrix, coupling = (transposed(modes) @ momenta).sum(axis=1), momenta.sum(axis=1)
        _check_mass(stage, matrix, (transposed(np.abs(modes)) @ np.abs(inertia) @ np.abs(modes)).sum(axis=1))
        force = times(transposed(stage.ratios), efforts[:, stage.part.members] - along_joints(stage, steady))
        both = np.linalg.solve(matrix, joined(transposed(coupling), force[..., None]))
        yielding, unmoved = solved[stage] = both[..., :6], both[..., 6]
        if stage.carrier:
            out = transposed(stage.inward)
            inertias[stage.carrier][:, stage.seat] += out @ (inertia.sum(axis=1) - coupling @ yielding) @ stage.inward
            wrenches[stage.carrier][:, stage.seat] += times(out, steady.sum(axis=1) + times(coupling, unmoved))
    world, bodies, result = joined(np.zeros(3), -gravity), dict[Stage, Array](), []
    for stage in stages:
        base, (yielding, unmoved) = stage.carried(world, bodies), solved[stage]
        result.append(unmoved - times(yielding, base))
        bodies[stage] = stage.accelerated(base, result[-1])
    return result


def _check_mass(stage: Stage, matrix: Array, gross: Array) -> None:
    if not matrix.size:
        return
    scale = np.maximum(np.diagonal(gross, axis1=1, axis2=2), 1e-30) ** -0.5
    values, vectors = np.linalg.eigh(matrix * scale[:, None] * scale[..., None])
    if values[worst := np.argmin(values[:, 0]), 0] < _MASSLESS:
        part = stage.part
        names = part.names(
            [own for own, share in zip(part.free, vectors[worst, :, 0], strict=True) if abs(share) > 0.1]
        )
        cause = (
            f"with {part.where(stage.q[worst, part.free])}, {listed(names)} can move without moving any mass, so no "
            "force decides the acceleration; give the nodes a 'mass' and an 'inertia'"
        )
        raise singular(cause, names, part.path)
