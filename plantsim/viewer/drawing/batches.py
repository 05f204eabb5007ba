"""Pieces on the graphics card, drawn in as few calls as their bodies and tints allow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyglet import gl

from plantsim.geometry.transform import Array, Transform
from plantsim.viewer.drawing.objects import Program, Vertices
from plantsim.viewer.surfaces.pieces import Mask, Piece, Pieces
from plantsim.viewer.surfaces.surface import Surface, joined


@dataclass(frozen=True, eq=False)
class Calls:
    """Draw calls, one for each row."""

    ranges: Sequence[tuple[Vertices, int, int]]  # with the first triangle and their number
    to_world: Array
    styles: Array  # a tint's red, green, blue and share, then glow, opacity, and a salt for the faces' numbers

    def draw(self, program: Program, world_to_clip: Transform) -> None:
        if not self.ranges:
            return
        rows = np.zeros((len(self.ranges), 40), np.float32)  # `body` in solid.glsl
        rows[:, :16] = (world_to_clip @ self.to_world).reshape(-1, 16)  # in double precision, for what is far out
        rows[:, 16:32] = self.to_world.reshape(-1, 16)
        rows[:, 32:39] = self.styles
        place, bound = program.place("body"), None
        for row, (vertices, first, count) in zip((gl.GLfloat * 40 * len(rows)).from_buffer(rows.data), self.ranges):  # noqa: B905
            if vertices is not bound:
                gl.glBindVertexArray((bound := vertices).array)
            gl.glUniform4fv(place, 10, row)
            gl.glDrawElements(gl.GL_TRIANGLES, 3 * count, gl.GL_UNSIGNED_INT, 12 * first)


class Batch:
    """The pieces of the layout share one buffer. Each surface of a part has its own, for as long as it is in use."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        surfaces = [piece.surface for piece in pieces.fixed]
        self._shared = Vertices.of(joined(surfaces))
        self._starts: list[int] = np.cumsum([0, *(len(surface.triangles) for surface in surfaces)]).tolist()
        self._own: dict[Surface, Vertices] = {}
        self._listed: list[Piece] = []

    def calls(self, mask: Mask, styles: Array) -> Calls:
        """`styles` has a row for each piece, without the salt."""
        pieces, fixed = self.pieces, len(self.pieces.fixed)
        if self._listed is not pieces.all:
            self._upload()
        chosen = np.flatnonzero(mask)
        begins = np.ones(len(chosen) + 1, bool)
        begins[1:-1] = (np.diff(chosen) > 1) | (np.diff(pieces.body_numbers[chosen]) != 0) | (chosen[1:] >= fixed)
        begins[1:-1] |= np.diff(styles[chosen], axis=0).any(axis=1)
        firsts, lasts = chosen[begins[:-1]], chosen[begins[1:]]
        ranges = []
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
            if first < fixed:
                ranges.append((self._shared, self._starts[first], self._starts[last + 1] - self._starts[first]))
            else:
                surface = pieces.all[first].surface
                ranges.append((self._own[surface], 0, len(surface.triangles)))
        salts = pieces.body_numbers[firsts] * 37 % 255
        return Calls(ranges, pieces.to_world[firsts], np.column_stack([styles[firsts], salts]))

    def _upload(self) -> None:
        self._listed, old = self.pieces.all, self._own
        surfaces = {piece.surface for piece in self._listed[len(self.pieces.fixed) :]}
        self._own = {each: old.pop(each) if each in old else Vertices.of(each) for each in surfaces}
        for vertices in old.values():
            vertices.close()

    def close(self) -> None:
        for vertices in (self._shared, *self._own.values()):
            vertices.close()
