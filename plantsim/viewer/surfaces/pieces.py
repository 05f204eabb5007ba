"""Surfaces that belong to bodies, and where they are."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry.transform import IDENTITY, Array, Transform
from plantsim.viewer.surfaces.surface import Surface

Mask = NDArray[np.bool_]  # one for each piece
_CORNERS = np.array(list(product((0, 1), repeat=3)), bool)


@dataclass(frozen=True, eq=False)
class Piece:
    name: str  # of its node or part
    body: str
    surface: Surface  # in the body's frame


class Pieces:
    """First those of the layout, body by body, and then those of the parts that have a form of their own."""

    def __init__(self, fixed: Iterable[Piece]) -> None:
        self.fixed = sorted(fixed, key=lambda piece: (piece.body, piece.surface.see_through))
        self._formed: Mapping[str, list[Surface]] = {}
        self._list()

    def _list(self) -> None:
        formed = [Piece(name, name, surface) for name, surfaces in self._formed.items() for surface in surfaces]
        self.all = self.fixed + formed  # a new list whenever it changes
        self._bodies = {body: k for k, body in enumerate(dict.fromkeys(piece.body for piece in self.all))}
        self._by_name: dict[str, list[int]] = {}
        for index, piece in enumerate(self.all):
            self._by_name.setdefault(piece.name, []).append(index)
        self.body_numbers = np.array([self._bodies[piece.body] for piece in self.all], int)
        self.see_through: Mask = np.array([piece.surface.see_through for piece in self.all], bool)
        self._replaced = np.array([p.body in self._formed for p in self.fixed] + [False] * len(formed), bool)
        bounds = np.array([piece.surface.bounds for piece in self.all]).reshape(-1, 2, 3)
        self._boxes = np.ones((len(self.all), 8, 4))
        self._boxes[:, :, :3] = np.where(_CORNERS, bounds[:, 1:], bounds[:, :1])

    def place(self, poses: Mapping[str, Transform], formed: Mapping[str, list[Surface]]) -> None:
        if formed != self._formed:
            self._formed = formed
            self._list()
        there = np.array([body in poses for body in self._bodies], bool)
        to_world = np.array([poses.get(body, IDENTITY) for body in self._bodies]).reshape(-1, 4, 4)
        lost = ~np.isfinite(to_world).all(axis=(1, 2))  # by physics that has become unstable
        to_world[lost] = IDENTITY
        self.present: Mask = (there & ~lost)[self.body_numbers] & ~self._replaced
        self.to_world: Array = to_world[self.body_numbers]
        self.corners: Array = self._boxes @ self.to_world.transpose(0, 2, 1)  # in the world, each with a final 1

    def named(self, names: Collection[str]) -> Mask:
        mask = np.zeros(len(self.all), bool)
        mask[[index for name in names for index in self._by_name.get(name, ())]] = True
        return mask

    def within(self, world_to_clip: Transform) -> Mask:
        """Those that may reach into a picture."""
        x, y, _, w = world_to_clip
        beyond = np.array([x - w, -x - w, y - w, -y - w]) @ self.corners.transpose(1, 2, 0) > 0
        inside: Mask = ~beyond.all(axis=0).any(axis=0)
        return inside

    def first_met(self, origin: Array, direction: Array, among: Mask) -> tuple[Piece, Array] | None:
        """The piece that a ray meets first, and the point of the world."""
        rotations = self.to_world[:, :3, :3]
        origins = np.einsum("nij,ni->nj", rotations, origin - self.to_world[:, :3, 3])
        directions = direction @ rotations
        steps = np.where(np.abs(directions) < 1e-30, 1e-30, directions)
        crossings = (self._boxes[:, [0, 7], :3] + [[-1e-6], [1e-6]] - origins[:, None]) / steps[:, None]
        enters, leaves = crossings.min(axis=1).max(axis=1), crossings.max(axis=1).min(axis=1)
        nearest, found = np.inf, None
        for index in sorted(np.flatnonzero(among & (enters <= leaves) & (leaves > 0)), key=enters.__getitem__):
            if enters[index] > nearest:
                break
            if (length := self.all[index].surface.reached(origins[index], directions[index])) < nearest:
                nearest, found = length, self.all[index]
        return None if found is None else (found, origin + nearest * direction)
