"""Notices when the solver's answer has stopped being physics."""

from math import hypot

import numpy as np

from plantsim.engines.bodies import Body, Frame, Part
from plantsim.engines.closures import root_of
from plantsim.engines.engine import UnstableError
from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.orders import Orders
from plantsim.engines.mujoco.solver import Solver

CROWDED = "there are more contacts than MuJoCo has room for"
_FASTEST = 1e4  # m/s and rad/s
_DEEP = 0.002  # m of overlap between rigid bodies, or a quarter of a thin part's thickness,
_SHALLOW = 2e-4  # but at least this
_PATIENCE = 100  # steps for which such an overlap is watched, to see whether it is on its way out
_KICK = 10.0  # m/s that a part may gain between two reviews, on top of what follows from
_LEVER = 4.0  # this multiple of the fastest thing that could have struck it
_FULL = [int(mj.mjtWarning.mjWARN_CONTACTFULL), int(mj.mjtWarning.mjWARN_CNSTRFULL)]


class Stability:
    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._fastest = 0.0  # m/s, of anything up to the review before
        self._overlaps: dict[tuple[Frame, Frame], tuple[float, int]] = {}  # the first depth, and the steps since

    def take_over(self, old: Solver) -> None:
        self._fastest = max([self._fastest, *_take_top_speeds(old).values()])

    def after_step(self, solver: Solver) -> None:
        peaks, model = solver.peaks, solver.model
        np.maximum(peaks, np.abs(solver.qvel), out=peaks)
        if not peaks.max() < _FASTEST:
            owner = model.m.dof_bodyid[np.argmax(~(peaks < _FASTEST))]
            body = next(body for body, index in model.ids.items() if index == owner)
            raise UnstableError(body.name, "its speed runs away")

    def _check_speeds(self, solver: Solver) -> None:
        speeds, orders = _take_top_speeds(solver), self._orders
        before, self._fastest = self._fastest, max(speeds.values(), default=0.0)
        if self._fastest < _KICK:
            return
        forced = {root_of(body) for _, body in orders.pushes}
        forced.update(pull.part for pulls in orders.pulls.values() for pull in pulls)
        striker = max([before, *(speed for root, speed in speeds.items() if root.joint or root in forced)])
        for tree in solver.trees:
            if tree.floating and (speed := hypot(*solver.qvel[tree.dof : tree.dof + 3])) > _KICK + _LEVER * striker:
                cause = f"it was thrown off at {speed:.3g} m/s, faster than anything struck it"
                raise UnstableError(tree.root.name, cause)

    def review(self, solver: Solver, steps: int) -> list[Body]:
        """Names those that it is watching, which must stay awake."""
        contacts, model, frames = solver.contacts, solver.model, solver.model.frames
        if model.d.warning.number[_FULL].any():
            raise UnstableError(solver.trees[0].root.name, CROWDED)
        self._check_speeds(solver)
        depths: dict[tuple[Frame, Frame], float] = {}
        for index in np.flatnonzero(contacts.gaps < -_SHALLOW).tolist() if contacts.count else ():
            pair = frames[contacts.first[index]], frames[contacts.second[index]]
            if not (pair[0].material.stiffness or pair[1].material.stiffness) and -contacts.gaps[index] > _deep(pair):
                depths[pair] = max(depths.get(pair, 0.0), -contacts.gaps[index])
        before, self._overlaps = self._overlaps, {}
        for pair, depth in depths.items():
            first, since = before.get(pair, (depth, 0))
            if depth > first + _DEEP or (since >= _PATIENCE and depth > first - _deep(pair) / 2):
                own, other = sorted(pair, key=lambda frame: (not frame.body.movable, frame.body.joint is not None))
                cause = f"it is pressed {depth * 1000:.3g} mm into {other.name}, and the contact cannot hold it"
                raise UnstableError(own.body.name, cause)
            self._overlaps[pair] = (first, since + steps) if since < _PATIENCE else (depth, 0)
        return [frame.body for pair in depths for frame in pair if frame.body.movable]


def _deep(pair: tuple[Frame, Frame]) -> float:
    """A part counts by its thickest shape, since a cut can leave a sliver on a heavy one."""
    halves = [max(min(shape.half) for shape in frame.shapes) for frame in pair if isinstance(frame.body, Part)]
    return max(min([_DEEP, *(half / 2 for half in halves)]), _SHALLOW)


def _take_top_speeds(solver: Solver) -> dict[Body, float]:
    """By its root, a bound on the speed of any point of each tree that is awake, since this was last asked."""
    peaks, dofs, speeds = solver.peaks.tolist(), solver.model.dofs, {}
    solver.peaks.fill(0.0)
    for tree in solver.trees:
        speed = 0.0
        if tree.floating:
            speed = hypot(*peaks[tree.dof : tree.dof + 3]) + hypot(*peaks[tree.dof + 3 : tree.dof + 6]) * tree.radius
        for joint in tree.joints:
            speed += peaks[dofs[joint]] * (joint.surface or joint.lever)
        speeds[tree.root] = speed
    return speeds
