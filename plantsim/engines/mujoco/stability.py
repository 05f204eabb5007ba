"""Notices when the solver's answer has stopped being physics."""

import numpy as np

from plantsim.engines.bodies import Body, Frame
from plantsim.engines.engine import UnstableError
from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.solver import Solver

FASTEST = 1e4  # m/s and rad/s
_DEEP = 0.002  # m of overlap between rigid bodies
_PATIENCE = 100  # steps for which such an overlap is watched, to see whether it is on its way out
_FULL = [int(mj.mjtWarning.mjWARN_CONTACTFULL), int(mj.mjtWarning.mjWARN_CNSTRFULL)]


class Stability:
    def __init__(self) -> None:
        self._overlaps: dict[tuple[Frame, Frame], tuple[float, int]] = {}  # the first depth, and the steps since

    def review(self, solver: Solver, steps: int) -> list[Body]:
        """Names those that it is watching, which must stay awake."""
        contacts, frames = solver.contacts, solver.model.frames
        if solver.model.d.warning.number[_FULL].any():
            raise UnstableError(solver.trees[0].root.name, "there are more contacts than MuJoCo has room for")
        depths: dict[tuple[Frame, Frame], float] = {}
        for index in np.flatnonzero(contacts.gaps < -_DEEP).tolist() if contacts.count else ():
            pair = frames[contacts.first[index]], frames[contacts.second[index]]
            if not (pair[0].material.stiffness or pair[1].material.stiffness):
                depths[pair] = max(depths.get(pair, 0.0), -contacts.gaps[index])
        before, self._overlaps = self._overlaps, {}
        for pair, depth in depths.items():
            first, since = before.get(pair, (depth, 0))
            if depth > first + _DEEP or (since >= _PATIENCE and depth > first - _DEEP / 2):
                own, other = sorted(pair, key=lambda frame: (not frame.body.movable, frame.body.joint is not None))
                cause = f"it is pressed {depth * 1000:.3g} mm into {other.name}, and the contact cannot hold it"
                raise UnstableError(own.body.name, cause)
            self._overlaps[pair] = (first, since + steps) if since < _PATIENCE else (depth, 0)
        return [frame.body for pair in depths for frame in pair if frame.body.movable]
