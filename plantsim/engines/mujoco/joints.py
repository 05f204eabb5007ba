"""The solver's rows for gears, drives, joints' friction and dampers, and end stops. They come before the contacts'.

Each row asks for a velocity at the end of the step, and gives `D` times the acceleration by which that is missed.
MuJoCo's rows for dry friction stop at a set force, which makes one that asks for a velocity a drive.
"""

from collections.abc import Collection
from math import expm1

import numpy as np

from plantsim.engines.bodies import JointState
from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.model import Model
from plantsim.geometry.transform import Array

_FIRM = 1e7  # a drive's `D`, in multiples of the mass that it moves
_FIRMER = 100.0  # that of a stop or a gear, in multiples of a drive's
_YIELDING = 1e-4  # that of friction beside a drive that stands
_LIGHTEST = {"prismatic": 1.0, "revolute": 0.01}  # kg and kg m² that count for it, at least
_EXACT = 1e-6  # m/s or rad/s; a drive that misses its speed by less is given it exactly
_UNLIMITED = 1e30  # N or N m


class JointRows:
    def __init__(self, model: Model) -> None:
        self._model, m = model, model.m
        self.speeds, self.forces = np.zeros(m.nv), np.zeros(m.nv)  # the commands, for each degree of freedom
        self._firmness = np.zeros(m.nv)
        self._low, self._high = np.zeros(m.nv), np.zeros(m.nv)
        for joint, dof in model.dofs.items():
            self._firmness[dof] = _FIRM * max(1 / m.dof_invweight0[dof], _LIGHTEST[joint.spec.type])
            self._low[dof], self._high[dof] = joint.spec.limits or (0.0, 0.0)
        self.ways = np.zeros(m.nv)  # that each has covered in this step
        self.count = 0

    def enable(self, awake: Collection[JointState]) -> None:
        """Only these get rows."""
        model, m = self._model, self._model.m
        for joint, dof in model.dofs.items():
            m.dof_frictionloss[dof] = joint in awake
            m.jnt_limited[m.dof_jntid[dof]] = joint in awake and bool(joint.spec.limits)
        m.tendon_frictionloss[:] = [joint in awake for joint in (*model.rubbing, *model.damped)]
        model.d.eq_active[: len(model.followers)] = [joint in awake for joint in model.followers]

    def lay_out(self) -> None:
        """Once MuJoCo has made the rows of those that are enabled."""
        model, m, d = self._model, self._model.m, self._model.d
        count = self.count = d.ne + d.nf + d.nl
        kinds, ids, dofs = d.efc_type[:count], d.efc_id[:count], model.dofs
        self._geared = [model.followers[index] for index in ids[: d.ne] if index < len(model.followers)]
        self._gears = slice(0, len(self._geared))
        self.driven = ids[kinds == mj.mjtConstraint.mjCNSTR_FRICTION_DOF].astype(np.intp)  # degrees of freedom
        self.drives = slice(d.ne, d.ne + len(self.driven))  # and their rows
        self._stops = slice(d.ne + d.nf, count)
        stopped = ids[self._stops]  # each joint twice, with its lower stop first
        self._stop_places, stop_dofs = m.jnt_qposadr[stopped].astype(np.intp), m.jnt_dofadr[stopped]
        self._sides = np.resize([1.0, -1.0], len(stopped))
        self._ends = np.where(self._sides > 0, self._low[stop_dofs], self._high[stop_dofs])
        self._weights, self._limits, self._wanted = np.zeros(count), np.zeros(count), np.zeros(count)
        self._weights[self._gears] = _FIRMER * self._firmness[[dofs[joint] for joint in self._geared]]
        self._weights[self.drives] = self._firmness[self.driven]
        self._weights[self._stops] = _FIRMER * self._firmness[stop_dofs]
        self._rubbing: list[tuple[int, int, int]] = []  # each row, with its degree of freedom and its leader's
        self._dampers: list[tuple[int, float, float]] = []  # each row, with its damping and its mass
        for row in range(self.drives.stop, self._stops.start):
            if (tendon := ids[row]) < len(model.rubbing):
                joint = model.rubbing[tendon]
                self._limits[row] = joint.spec.friction
                self._rubbing.append((row, dofs[joint], dofs[joint.leader]))
            else:
                joint, self._limits[row] = model.damped[tendon - len(model.rubbing)], _UNLIMITED
                self._dampers.append((row, joint.spec.damping, 1 / m.dof_invweight0[dofs[joint]]))

    def write(self, weights: Array, references: Array, velocities: Array, seconds: float) -> None:
        """Into the first rows of MuJoCo's `efc_D` and `efc_aref`."""
        d, wanted, count = self._model.d, self._wanted, self.count
        wanted[self.drives], self._limits[self.drives] = self.speeds[self.driven], self.forces[self.driven]
        if len(self._ends):
            wanted[self._stops] = (self._ends - d.qpos[self._stop_places]) * self._sides / seconds
        for row, joint in enumerate(self._geared):
            assert joint.spec.follows
            wanted[row] = (joint.spec.follows.position(self.position(joint.leader)) - self.position(joint)) / seconds
        for row, dof, leader in self._rubbing:  # a drive that stands bears its load itself, as far as it can
            stands = self.forces[leader] and not self.speeds[leader]
            self._weights[row] = self._firmness[dof] * (_YIELDING if stands else 1.0)
        for row, damping, mass in self._dampers:
            share = _late_share(damping * seconds / mass)
            self._weights[row], wanted[row] = damping * seconds * share, velocities[row] * (1 - 1 / share)
        weights[:count], d.efc_frictionloss[:count] = self._weights, self._limits
        references[:count] = (wanted - velocities[:count]) / seconds

    def make_exact(self, qvel: Array) -> None:
        """So that a drive that stands does not creep."""
        wanted, reached = self._wanted[self.drives], qvel[self.driven]
        holds = np.abs(self._model.d.efc_force[self.drives]) < self._limits[self.drives]
        qvel[self.driven] = np.where(holds & (np.abs(reached - wanted) < _EXACT), wanted, reached)
        for row, dof, _ in self._rubbing:
            if abs(qvel[dof]) < _EXACT / _YIELDING and abs(self._model.d.efc_force[row]) < self._limits[row]:
                qvel[dof] = 0.0

    def position(self, joint: JointState) -> float:
        """A belt is a slide that is put back after each piece."""
        if joint.spec.endless:
            return joint.position + float(self.ways[self._model.dofs[joint]])
        return float(self._model.d.qpos[self._model.places[joint]])


def _late_share(decay: float) -> float:
    """At which share of a piece a damper takes its speed, so that a mass loses just e to the power of -`decay`."""
    return 0.5 if decay < 1e-4 else -1 / expm1(-decay) - 1 / decay
