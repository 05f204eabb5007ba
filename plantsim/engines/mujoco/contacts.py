"""The solver's rows for contacts: three for each point, of which the first is along its normal.

MuJoCo's own law scales a contact's softness with the bodies' masses, lets friction creep, and lifts what slides. So
its rows are written anew in each step, as a spring and a damper in N/m, with nearly rigid friction.
"""

from math import ceil

import numpy as np
from numpy.typing import NDArray

from plantsim.engines.bodies import Frame
from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.model import Indices, Model
from plantsim.engines.mujoco.spinning import carried_round
from plantsim.geometry.transform import Array

Mask = NDArray[np.bool_]

_STIFFNESS = 2e9  # N/m of a rigid shape at each point, and per kg of a body that is lighter than 1 kg
_ROLLER_STIFFNESS = 1e8  # about that of a steel tube in its bearings
_RECOVERY = 9.0  # steps in which an overlap shrinks to a third
_FASTEST_RECOVERY = 0.1  # m/s
_GRIP = 300.0  # how much firmer a point is along its surface than across it
# A point on a roller slips by its force over this, times the way that it rolls. It is about Kalker's figure for a steel
# flange and roller that touch on 0.1 x 150 mm. Without it, rollers would keep any sideways force that is left on them.
_CREEPAGE = 1e6  # N
_TOUCHING = 1e-7  # m
_REMEMBERED = 20  # steps for which two shapes that have touched count as being in contact
_OUT_OF_REACH = -1e6  # m/s; a row that asks for this gives no force
_STRUCK, _LANDED = 5e-5, 2e-6  # m of overlap for which a step is taken again, and that is then aimed at
_BOUNCES = 0.2  # m/s; a slower impact has no rebound
_STEADY = 20.0  # m/s²; up to this, a slip is guessed to change as it did in the latest piece
_LIFT = 2e-5  # m/s by which a wrong guess of the slip may lift a contact, or let it sink
_SLIDING, _BREAKAWAY = 1e-3, 5e-5  # m/s, and the m after which static friction has gone
_SWING = 0.2  # rad by which a soft contact's swing advances in a piece of a step


class ContactRows:
    def __init__(self, model: Model, step: float) -> None:
        self._model, self._step = model, step
        materials = [frame.material for frame in model.frames]
        self._give = np.array([_give_of(frame) for frame in model.frames])  # m/N of each geom
        self._bounce = np.sqrt([each.restitution for each in materials])
        self._drop = np.sqrt(
            [each.friction / each.friction_at_rest if each.friction_at_rest else 1 for each in materials]
        )
        self._softness = np.array([1 / each.stiffness if each.stiffness else 0.0 for each in materials])
        self._damping = np.array([each.damping for each in materials])
        self._bounces, self._sticks = bool(self._bounce.any()), bool((self._drop < 1).any())
        joints = [frame.body.joint for frame in model.frames]
        self._radii = np.array([joint.roller_radius if joint else 0.0 for joint in joints])
        self._roller_dofs = np.array([model.dofs[joint] if joint else 0 for joint in joints], np.intp)
        self._rolls = 0.5 * (self._radii > 0)
        self._any_rollers = bool(self._rolls.any())
        self._any_soft = bool(self._softness.any())
        owners: dict[object, int] = {}  # a node that is fixed counts as a body
        self._owner = np.array(
            [owners.setdefault(f.body if f.body.movable else f, len(owners)) for f in model.frames], np.intp
        )
        self._owners, self._geoms = owners, len(model.frames)
        self._forget_at = np.zeros(self._geoms**2, np.int32)  # the step, for each pair of geoms
        self._steps = 0
        self._slid: dict[int, float] = {}  # how far each pair of bodies has slid without a halt
        self.count = 0
        self.first: Indices = np.zeros(0, np.intp)  # each point's geoms
        self.second: Indices = self.first
        self.soft: Mask | None = None  # which points are, if any
        self.turning = False  # whether a hinge swings anything round

    def take_over(self, old: "ContactRows", geoms: Indices) -> None:
        """`geoms` has the old number of each, or -1."""
        if not old.count:
            return
        known = old._forget_at[old.first * old._geoms + old.second] > old._steps
        first, second = old.first[known], old.second[known]
        new = np.full(old._geoms, -1)
        new[geoms[geoms >= 0]] = np.flatnonzero(geoms >= 0)
        first, second = new[first], new[second]
        self._forget_at[(first * self._geoms + second)[(first >= 0) & (second >= 0)]] = _REMEMBERED
        names = list(old._owners)
        for pair, way in old._slid.items():  # or what slides would be caught by its static friction again
            low, high = sorted(self._owners.get(names[index], -1) for index in divmod(pair, old._geoms))
            if low >= 0:
                self._slid[low * self._geoms + high] = way

    def find(self) -> None:
        """Take in the points that MuJoCo has found, before it makes their rows."""
        d = self._model.d
        self.count, self.soft = d.ncon, None
        if not self.count:
            return
        contact = self.contact = d.contact
        contact.exclude[:] = 0  # also those at the very edge of the margin, so that each has its rows
        geoms = self.geoms = contact.geom.astype(np.intp)
        self.first, self.second, self.gaps = geoms[:, 0], geoms[:, 1], contact.dist.copy()
        if self._any_rollers:  # a point lies midway in the overlap, where a roller's surface would be slower
            shift = (self._rolls[self.second] - self._rolls[self.first]) * self.gaps
            contact.pos[:] += contact.frame[:, :3] * shift[:, None]
        if self._any_soft and (soft := self._softness[self.first] + self._softness[self.second] > 0).any():
            self.soft = soft

    def lay_out(self, start: int) -> None:
        """Once MuJoCo has made the rows, which begin at `start`."""
        self._start = start
        if self.count:
            self.velocities = self._model.d.efc_vel[start:].reshape(-1, 3)

    def overrun(self, seconds: float) -> float:
        """By how long the piece that has led here went on past an impact."""
        if not self.count or self.gaps.min() > -_STRUCK:
            return 0.0
        depths, closing = -self.gaps, -self.velocities[:, 0]
        struck = (depths > _STRUCK) & (closing * seconds > 0.9 * depths)
        return float(((depths[struck] - _LANDED) / closing[struck]).max(initial=0.0))

    def pieces(self) -> int:
        """Into how many a step must be cut for the soft contacts."""
        if (soft := self.soft) is None:
            return 1
        stiffness, damping = self._springs(soft)
        bodies = self._model.m.geom_bodyid
        mobility = self._model.m.body_invweight0[:, 0]
        mobility = mobility[bodies[self.first[soft]]] + mobility[bodies[self.second[soft]]]
        rate = np.maximum(np.sqrt(stiffness * mobility) / _SWING, damping * mobility)
        return ceil(self._step * float(rate.max()))

    def _springs(self, soft: Mask) -> tuple[Array, Array]:
        """Of each whole contact. Two soft materials act in series."""
        first, second = self.first[soft], self.second[soft]
        one, other = self._softness[first], self._softness[second]
        stiffness = 1 / (one + other)
        return stiffness, stiffness**2 * (self._damping[first] * one**2 + self._damping[second] * other**2)

    def write(self, weights: Array, references: Array, seconds: float) -> None:
        """Into the last rows of MuJoCo's `efc_D` and `efc_aref`."""
        first, second, gaps, velocities = self.first, self.second, self.gaps, self.velocities
        lasting = seconds + _RECOVERY * self._step
        across = seconds * lasting / (self._give[first] + self._give[second])
        along = _GRIP * across
        if self._any_rollers:
            rolling = np.abs(self._model.d.qvel[self._roller_dofs]) * self._radii
            along = 1 / (1 / along + (rolling[first] + rolling[second]) / (_CREEPAGE * seconds))
        wanted = np.minimum(gaps / np.where(gaps > 0, -seconds, -lasting), _FASTEST_RECOVERY)
        # A point that is near but has never touched may be the edge of the next belt, which is not in the way.
        pairs = first * self._geoms + second
        self._forget_at[pairs[gaps < _TOUCHING]] = self._steps + _REMEMBERED
        wanted[self._forget_at[pairs] <= self._steps] = _OUT_OF_REACH
        if self._bounces:
            self._rebound(wanted, across)
        if self.soft is not None:
            self._yield(self.soft, wanted, across, seconds)
        friction = self.contact.friction
        if self._sticks:
            self._lose_hold(friction)
        self._friction = friction[:, 0]
        self.contact.mu[:] = self._friction * np.sqrt(across / along)
        rows = weights[self._start :].reshape(-1, 3)
        rows[:, 0], rows[:, 1], rows[:, 2] = across, along, along
        if self.turning:
            velocities = velocities + carried_round(self._model, first, second, seconds)
        self._moving, self._wanted, self._seconds = velocities, wanted, seconds
        rows = self._references = references[self._start :].reshape(-1, 3)
        np.divide(velocities, -seconds, out=rows)
        ahead = velocities + seconds * self._rates(self._model.d.qacc_warmstart).clip(-_STEADY, _STEADY)
        self._guess(self._friction * np.hypot(ahead[:, 1], ahead[:, 2]))

    def _rates(self, accelerations: Array) -> Array:
        """Those of the degrees of freedom, as each point has them along its axes."""
        rates = np.empty(self._start + 3 * self.count)
        mj.mj_mulJacVec(self._model.m, self._model.d, rates, accelerations)
        return rates[self._start :].reshape(-1, 3)

    def _guess(self, lift: Array) -> None:
        """MuJoCo's convex law parts a contact at μ times its slip. Asking for that much less leaves Coulomb's."""
        self._lift = lift
        self._references[:, 0] = (self._wanted - lift - self._moving[:, 0]) / self._seconds

    def guess_again(self) -> bool:
        """After solving. Says whether the slip has come out so differently that it must be solved again."""
        after = self._after = self._moving + self._seconds * self._rates(self._model.d.qacc)
        lift = self._friction * np.hypot(after[:, 1], after[:, 2])
        wrong = np.abs(lift - self._lift) > _LIFT
        if not wrong.any() or not (wrong & ((self.forces()[:, 0] > 0) | (after[:, 0] < self._wanted))).any():
            return False
        self._guess(lift)
        return True

    def forces(self) -> Array:
        """On the second geom, along each point's own axes."""
        forces: Array = self._model.d.efc_force[self._start :].reshape(-1, 3)
        return forces

    def _rebound(self, wanted: Array, across: Array) -> None:
        closing = -self.velocities[:, 0]
        bounce = self._bounce[self.first] * self._bounce[self.second]
        struck = (closing > _BOUNCES) & (bounce > 0) & (wanted > _OUT_OF_REACH)
        if struck.any():
            wanted[struck] = (bounce * closing)[struck]
            across[struck] = np.maximum(across[struck], 1e4 / self._model.d.efc_diagA[self._start :: 3][struck])

    def _yield(self, soft: Mask, wanted: Array, across: Array, seconds: float) -> None:
        """The spring as it is now, and the damper at the mean of the speeds before and after, which loses no energy."""
        depths, speeds = -self.gaps[soft], self.velocities[soft, 0]
        touching = depths > -_TOUCHING
        _, contacts = np.unique(self._body_pairs()[soft], return_inverse=True)
        points = np.maximum(np.bincount(contacts, touching), 1)[contacts]
        stiffness, damping = (each / points for each in self._springs(soft))
        # A piece's force stands for half a piece before and after its start. A point that has just landed has less.
        damping *= np.minimum(0.5 + np.maximum(depths, 0.0) / (np.abs(speeds) * seconds + 1e-15), 1.0)
        damping = np.maximum(damping, 1e-4 * stiffness * seconds)
        across[soft] = damping * seconds / 2
        wanted[soft] = np.where(touching, 2 * stiffness * depths / damping - speeds, -np.inf)
        np.maximum(wanted, _OUT_OF_REACH, out=wanted)

    def _body_pairs(self) -> Indices:
        one, other = self._owner[self.first], self._owner[self.second]
        pairs: Indices = np.minimum(one, other) * self._geoms + np.maximum(one, other)
        return pairs

    def _lose_hold(self, friction: Array) -> None:
        if sliding := [pair for pair, way in self._slid.items() if way > _BREAKAWAY]:
            points = (self._body_pairs()[:, None] == sliding).any(axis=1)
            at_rest = self._model.m.geom_friction[:, 0]
            first, second = self.first[points], self.second[points]
            moving = np.sqrt(at_rest[first] * at_rest[second]) * self._drop[first] * self._drop[second]
            friction[points, :2] = np.maximum(moving, mj.mjMINMU)[:, None]

    def note_slip(self, seconds: float) -> None:
        """After a piece has been solved, for static friction."""
        if not self._sticks:
            return
        before, self._slid = self._slid, {}
        if self.count:
            pairs, contacts = np.unique(self._body_pairs(), return_inverse=True)
            loads, slips = self.forces()[:, 0] + 1e-9, np.hypot(self._after[:, 1], self._after[:, 2])
            speeds = np.bincount(contacts, loads * slips) / np.bincount(contacts, loads)
            for pair, speed in zip(pairs.tolist(), speeds.tolist(), strict=True):
                if speed > _SLIDING:
                    self._slid[pair] = before.get(pair, 0.0) + speed * seconds

    def end_step(self) -> None:
        self._steps += 1
        if self._steps == 1 << 30:  # after 12 days in motion
            np.maximum(self._forget_at - self._steps, 0, out=self._forget_at)
            self._steps = 0


def _give_of(frame: Frame) -> float:
    body = frame.body
    if body.joint and body.joint.roller_radius:
        return 1 / _ROLLER_STIFFNESS
    return 1 / _STIFFNESS / (1.0 if body.joint or not body.movable else min(max(body.inertial.mass, 1e-3), 1.0))
