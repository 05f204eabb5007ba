"""The solver's rows for loops: three for each pin.

A row is straight, and a link's path is curved. So a piece is solved again until the loops are closed at its end. With
the centrifugal forces taken from its middle, it is the same backwards as forwards, and energy does not drift.
"""

from collections.abc import Collection
from math import ceil

import numpy as np

from plantsim.engines.bodies import Body
from plantsim.engines.closures import root_of
from plantsim.engines.engine import UnstableError
from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.model import Model
from plantsim.geometry.transform import Array

_FIRM = 1e8  # a pin's `D`, in multiples of the heaviest link's mass, or of 1 kg
_CLOSED, _GAPING = 1e-9, 1e-4  # m
_SWING = 0.05  # rad by which a hinge in a loop turns in a piece
_KEPT_FOR = 5.0  # s before the pieces get fewer again, since each change costs a little energy
_BOLDEST = 10.0  # times the step between two tries


class LoopRows:
    def __init__(self, model: Model, step: float) -> None:
        self._model, self._step = model, step
        self._pieces, self._kept = 1, 0.0
        self._gaps = self._missing = self._plain = np.zeros(0)  # of the latest try
        self.count = 0

    def enable(self, awake: Collection[Body]) -> None:
        """`awake` has roots."""
        model = self._model
        active = [any(root_of(end.body) in awake for end in (pin.first, pin.second)) for pin in model.pins]
        model.d.eq_active[len(model.followers) :] = active
        pins = np.flatnonzero(active)
        self._closures = [model.pins[index] for index in pins]
        self._sites = model.m.eq_obj1id[len(model.followers) + pins], model.m.eq_obj2id[len(model.followers) + pins]
        masses = [max([1.0, *(joint.child.inertial.mass for joint in each.ring)]) for each in self._closures]
        self._weights = _FIRM * np.repeat(masses, 3)
        self._hinges = [model.dofs[j] for each in self._closures for j in each.ring if j.spec.type == "revolute"]
        self.count = 3 * len(pins)
        self._bend = np.zeros(self.count)  # m/s² that the curves of the paths have asked for in the latest piece

    def pieces(self) -> int:
        fastest = float(np.abs(self._model.d.qvel[self._hinges]).max(initial=0.0))
        wanted = ceil(fastest * self._step / _SWING)
        if wanted >= self._pieces or self._kept <= 0:
            self._pieces, self._kept = max(wanted, 1), _KEPT_FOR
        return self._pieces

    def write(self, weights: Array, references: Array, velocities: Array, seconds: float) -> None:
        """They are the last of the equalities."""
        d = self._model.d
        rows = slice(d.ne - self.count, d.ne)
        self._references, self._seconds = references[rows], seconds
        self._straight = (d.efc_pos[rows] / -seconds - velocities[rows]) / seconds
        weights[rows], references[rows] = self._weights, self._straight + self._bend
        self._solved = 0

    def close_further(self) -> bool:
        """After solving. Says whether it must be solved again."""
        m, d, ahead, seconds = self._model.m, self._model.d, self._model.scratch, self._seconds
        before, change = d.qvel.copy(), d.qacc * seconds
        ahead.qpos[:] = d.qpos
        mj.mj_integratePos(m, ahead.qpos, before + change, seconds)
        mj.mj_kinematics(m, ahead)
        tried, self._gaps = self._gaps, ahead.site_xpos[self._sites[0]] - ahead.site_xpos[self._sites[1]]
        self._solved += 1
        if self._solved > 1 and np.abs(self._gaps).max() < _CLOSED:
            return False
        if self._solved > 2 and np.abs(self._gaps - tried).max() < _CLOSED / 100:  # what is left lies across its plane
            return False
        self._bend_further(self._gaps.ravel() / -(seconds**2))
        self._references[:] = self._straight + self._bend
        d.qvel[:] = before + change / 2
        mj.mj_comVel(m, d)
        mj.mj_rne(m, d, 0, d.qfrc_bias)
        d.qvel[:] = before
        mj.mj_fwdAcceleration(m, d)
        return True

    def _bend_further(self, missing: Array) -> None:
        """By the secant through the last two tries. Across a dead point a row turns round, and would lead away."""
        bend = plain = self._bend + missing
        if self._solved > 1 and (size := (change := missing - self._missing) @ change):
            bend = plain - (plain - self._plain) * np.clip(missing @ change / size, -_BOLDEST, _BOLDEST)
        self._bend, self._plain, self._missing = bend, plain, missing

    def end_piece(self, seconds: float) -> None:
        self._kept -= seconds
        gaps = np.linalg.norm(self._gaps, axis=1)
        if not gaps.max() < _GAPING:
            closure = self._closures[int(gaps.argmax())]
            body = closure.first.body if closure.first.body.movable else closure.second.body
            raise UnstableError(body.name, f"the loop {closure.name!r} is forced open by {1000 * gaps.max():.2g} mm")
        if gaps.max() > _CLOSED:  # what could not be met must not pile up
            self._bend = np.zeros(self.count)
