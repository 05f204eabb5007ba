"""One model in motion: MuJoCo finds the contacts and solves the rows, and this moves the bodies by its answer."""

from collections.abc import Callable
from math import ceil, hypot, inf, sqrt

import numpy as np

from plantsim.engines.bodies import Body, JointState
from plantsim.engines.mujoco.contacts import ContactRows
from plantsim.engines.mujoco.joints import JointRows
from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.lines import Lines
from plantsim.engines.mujoco.loops import LoopRows
from plantsim.engines.mujoco.model import Model, Tree
from plantsim.engines.mujoco.orders import Orders
from plantsim.engines.mujoco.sleep import Sleep
from plantsim.engines.mujoco.spinning import steadying_torque
from plantsim.engines.mujoco.touches import Piece
from plantsim.geometry.transform import Array, apply

MOST_PIECES = 100
_GUESSES = 12  # of the slip and of the loops' curves, at most
_RETRIES = 6  # of a piece that has run past an impact
_SAFE = 0.4  # the share of two thicknesses that a part may cover in a piece; past half, it would come out behind
_SWING, _TUMBLE = 0.25, 0.1  # rad by which a joint's spring and a free part's spin advance in a piece
_SPINNING = 1e-3  # rad/s
_NO_TORQUE = np.zeros(3)


class Solver:
    def __init__(self, model: Model, orders: Orders, sleep: Sleep, step: float) -> None:
        self.model, self._orders, self._sleep, self._step = model, orders, sleep, step
        self.joints, self.contacts = JointRows(model), ContactRows(model, step)
        self._loops, self._lines = LoopRows(model, step), Lines(model)
        self.qpos: Array = model.d.qpos
        self.qvel: Array = model.d.qvel
        self._applied: Array = model.d.qfrc_applied
        self.roots = [model.tree_of[frame.body].root if frame.body.movable else None for frame in model.frames]
        self.impulses = np.zeros(model.m.nv)  # of each drive, in this step
        self.peaks = np.zeros(model.m.nv)  # the top speed of each degree of freedom; whoever reads them clears them
        self.touched: list[Piece] = []
        self.trees: list[Tree] = []  # those that are awake

    def follow_sleep(self) -> None:
        """What sleeps has no rows, collides only with what is awake, and is not moved."""
        model, m, sleep = self.model, self.model.m, self._sleep
        while True:
            sleep.changed = False
            self.trees = [tree for tree in model.trees if tree.root in sleep.awake]
            joints = [joint for tree in self.trees for joint in tree.joints]
            self.joints.enable(set(joints))
            self._loops.enable(sleep.awake)
            awake = np.array([root in sleep.awake for root in self.roots], bool)
            self._asleep = np.array([root is not None for root in self.roots], bool) & ~awake
            self._any_asleep = bool(self._asleep.any())
            m.geom_contype[:], m.body_contype[:] = awake, 0
            m.body_contype[m.geom_bodyid[awake]] = 1
            self._parts = [tree for tree in self.trees if tree.floating]
            self._moves = np.zeros(m.nv)
            self._moves[[model.dofs[joint] for joint in joints]] = 1
            for tree in self._parts:
                self._moves[tree.dof : tree.dof + 6] = 1
            self._belts = np.array([model.places[joint] for joint in joints if joint.spec.endless], np.intp)
            self._sprung = [joint for joint in joints if joint.spec.stiffness]
            self._swinging = [model.dofs[j] for j in joints if j.spec.type == "revolute" and not j.roller_radius]
            self._reckon_strides()
            self._survey(anew=True)
            if not sleep.changed:
                return

    def _reckon_strides(self) -> None:
        """For each mechanism that can meet anything: the pieces that a speed of 1 in each of its joints asks for."""
        model = self.model
        solid = [tree for tree in self.trees if tree.thinnest < inf and any(joint.lever for joint in tree.joints)]
        self._strides = np.zeros((len(solid), model.m.nv))
        for row, tree in zip(self._strides, solid, strict=True):
            for joint in tree.joints:
                row[model.dofs[joint]] = joint.lever * self._step / (_SAFE * (tree.thinnest + model.thinnest))

    def _survey(self, anew: bool = False) -> None:
        """Find the contacts at the present pose, and wake what they meet."""
        m, d, contacts = self.model.m, self.model.d, self.contacts
        mj.mj_fwdKinematics(m, d)
        mj.mj_makeM(m, d)
        mj.mj_factorM(m, d)
        mj.mj_collision(m, d)
        self._lines.complete()
        contacts.find()
        mj.mj_makeConstraint(m, d)
        mj.mj_island(m, d)
        if contacts.count and not d.nisland:  # that is how it leaves them when it is out of room
            raise mj.FatalError("out of memory")
        mj.mj_fwdVelocity(m, d)
        if anew:
            self.joints.lay_out()
        contacts.lay_out(self.joints.count)
        if self._any_asleep and contacts.count and (met := self._asleep[contacts.geoms]).any():
            for geom in contacts.geoms[met].tolist():
                self._sleep.stir(self.roots[geom])

    def _look(self) -> None:
        self._survey()
        if self._sleep.changed:
            self.follow_sleep()

    def step(self, show: Callable[[bool], None]) -> None:
        """`show` tells the world of a pose within the step. It is told whether that is one of an impact."""
        self.impulses.fill(0.0)
        self.joints.ways.fill(0.0)
        self.touched = []
        left = self._step
        while left:
            if left < self._step and self._orders.drives:  # one drive may look at another's joint
                show(False)
            longest = self._step / self._pieces()
            seconds = longest if left > 1.001 * longest else left
            left -= seconds
            self._load(seconds)
            for retries in range(_RETRIES, -1, -1):
                if not (seconds := seconds - self._advance(seconds, may_stop=retries > 0)):
                    break
                show(True)
                if self._sleep.changed:
                    self.follow_sleep()
        self.contacts.end_step()

    def _pieces(self) -> int:
        model, step = self.model, self._step
        pieces = float(self.contacts.pieces())
        if len(self._strides):
            pieces = max(pieces, *self._strides.dot(np.abs(self.qvel)).tolist())
        if self._loops.count:
            pieces = max(pieces, self._loops.pieces())
        for tree in self._parts:
            x, y, z, *spin = self.qvel[tree.dof : tree.dof + 6].tolist()
            turn = hypot(*spin) * step
            stride = hypot(x, y, z) * step + turn * tree.radius
            pieces = max(pieces, stride / (_SAFE * (tree.thinnest + model.thinnest)), turn / _TUMBLE)
        for joint in self._sprung:
            pieces = max(pieces, spring_pieces(model, joint, step))
        for joint, drive in self._orders.drives.items():
            if joint.awake and drive.pieces > pieces:
                pieces = drive.pieces
        return ceil(pieces) if pieces < MOST_PIECES else MOST_PIECES

    def _load(self, seconds: float) -> None:
        """Set the forces that act for the next piece."""
        model, orders, applied = self.model, self._orders, self._applied
        applied.fill(0.0)
        for joint, drive in orders.drives.items():
            if joint.awake:
                dof = model.dofs[joint]
                applied[dof], friction = drive.act(self.joints.position(joint), float(self.qvel[dof]), seconds)
                if joint not in orders.jammed:
                    self.joints.speeds[dof], self.joints.forces[dof] = 0.0, friction
        for joint in self._sprung:
            applied[model.dofs[joint]] += joint.spec.stiffness * (joint.spec.rest - self.joints.position(joint))
        for (_, body), (force, point, torque) in orders.pushes.items():
            self._push(body, np.array(force, float), np.array(point, float), np.array(torque, float))
        for pulls in orders.pulls.values():
            for pull in pulls:
                pose = pull.source.pose
                on_part, at = pose[:3, :3] @ pull.force, apply(pose, pull.point)
                self._push(pull.part, on_part, at, _NO_TORQUE)
                self._push(pull.source, -on_part, at, _NO_TORQUE)
        for tree in () if self._loops.count else self._parts:  # loops do that for all
            if hypot(*self.qvel[tree.dof + 3 : tree.dof + 6].tolist()) > _SPINNING:
                applied[tree.dof + 3 : tree.dof + 6] += steadying_torque(model, tree, seconds)

    def _push(self, body: Body, force: Array, point: Array, torque: Array) -> None:
        if (index := self.model.ids.get(body)) is not None:
            mj.mj_applyFT(self.model.m, self.model.d, force, torque, point, index, self._applied)

    def _advance(self, seconds: float, may_stop: bool) -> float:
        """Go on by that time, or up to an impact within it, and say how far."""
        qpos, qvel, contacts, joints = self.qpos, self.qvel, self.contacts, self.joints
        start = qpos.copy(), qvel.copy()
        self._solve(seconds)
        driven, impulses = joints.driven, self.model.d.efc_force[joints.drives] * seconds
        piece = self._piece(seconds) if contacts.count else None
        contacts.note_slip(seconds)
        self._integrate(seconds)
        self._look()
        shortest = self._step / MOST_PIECES
        if may_stop and seconds > 2 * shortest and (overrun := contacts.overrun(seconds)):
            qpos[:], qvel[:] = start
            self._look()
            return self._advance(max(seconds - overrun, shortest), may_stop=False)
        if self._loops.count:
            self._loops.end_piece(seconds)
        self.impulses[driven] += impulses
        self.joints.ways += qvel * seconds
        if piece:
            self.touched.append(piece)
        return seconds

    def _piece(self, seconds: float) -> Piece:
        contacts = self.contacts
        points, axes = contacts.contact.pos.copy(), contacts.contact.frame.copy()
        forces = contacts.forces() * (seconds / self._step)
        return Piece(self.model.frames, contacts.first, contacts.second, points, axes, forces)

    def _solve(self, seconds: float) -> None:
        m, d, contacts, loops = self.model.m, self.model.d, self.contacts, self._loops
        mj.mj_fwdAcceleration(m, d)
        if d.nefc:
            weights, references = d.efc_D, d.efc_aref
            if self.joints.count:
                self.joints.write(weights, references, d.efc_vel, seconds)
            if loops.count:
                loops.write(weights, references, d.efc_vel, seconds)
            if contacts.count:
                contacts.turning = any(abs(self.qvel[dof]) > _SPINNING for dof in self._swinging)
                contacts.write(weights, references, seconds)
            np.divide(1.0, weights, out=d.efc_R)
            order = d.map_iefc2efc  # each island has copied its rows already
            d.iefc_D[:], d.iefc_R[:], d.iefc_frictionloss[:] = weights[order], d.efc_R[order], d.efc_frictionloss[order]
        for _ in range(_GUESSES):
            mj.mj_fwdConstraint(m, d)
            d.qacc_warmstart[:] = d.qacc
            slips = contacts.count and contacts.guess_again()
            if not ((loops.count and loops.close_further()) or slips):
                break

    def _integrate(self, seconds: float) -> None:
        qpos, qvel = self.qpos, self.qvel
        qvel += self.model.d.qacc * (seconds * self._moves)
        if self.joints.count:
            self.joints.make_exact(qvel)
        mj.mj_integratePos(self.model.m, qpos, qvel, seconds)
        if len(self._belts):
            qpos[self._belts] = 0.0


def spring_pieces(model: Model, joint: JointState, step: float) -> float:
    return step * sqrt(joint.spec.stiffness * model.m.dof_invweight0[model.dofs[joint]]) / _SWING
