"""The forces of contacts, as sensors and the viewer ask for them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from plantsim.engines.bodies import Body, Frame
from plantsim.engines.engine import Contact
from plantsim.engines.mujoco.model import Indices
from plantsim.geometry.transform import Array


class Piece(NamedTuple):
    """The points of a step or a piece of one, as MuJoCo has them."""

    frames: list[Frame]  # of each geom
    first: Indices
    second: Indices
    points: Array
    axes: Array
    forces: Array  # along those axes, times the piece's share of the step


class Touch(NamedTuple):
    first: Frame
    second: Frame
    point: Array
    force: Array  # on the second


class Touches:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []  # of the latest step
        self._kept: list[Touch] = []  # from the last step of those that sleep

    def _all(self) -> list[Touch]:
        """Working them out is left until somebody asks."""
        touches = list(self._kept)
        for frames, first, second, points, axes, forces in self.pieces:
            in_world = np.einsum("pji,pj->pi", axes.reshape(-1, 3, 3), forces)
            for index in np.flatnonzero(forces[:, 0] > 0).tolist():
                touches.append(Touch(frames[first[index]], frames[second[index]], points[index], in_world[index]))
        return touches

    def keep(self) -> None:
        """Those of the latest step stay, until they are dropped."""
        self._kept, self.pieces = self._all(), []

    def drop(self, stale: Callable[[Body], bool]) -> None:
        self._kept = [touch for touch in self._kept if not (stale(touch.first.body) or stale(touch.second.body))]

    def on(self, frame: Frame) -> list[Contact]:
        return [
            Contact(first.body, point, force) if second is frame else Contact(second.body, point, -force)
            for first, second, point, force in self._all()
            if frame is first or frame is second
        ]

    def each(self) -> list[tuple[Body, Contact]]:
        return [(second.body, Contact(first.body, point, force)) for first, second, point, force in self._all()]
