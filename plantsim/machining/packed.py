"""The shapes of parts in little room, since a shift makes hundreds and the result needs them all."""

import pickle
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import manifold3d
import numpy as np

from plantsim.engines.bodies import Frame
from plantsim.geometry import solid
from plantsim.geometry.convex import Box, Convex, Cylinder
from plantsim.geometry.solid import Solid
from plantsim.machining.stretches import Stretches, carve


@dataclass(frozen=True)
class Packed:
    """A blank, less what tools have swept. Its solid takes a hundred times the room, and is built when it is needed."""

    _data: bytes = field(repr=False)

    @staticmethod
    def of(blank: Solid, swept: Sequence[Box | Cylinder] = ()) -> "Packed":
        vertices, triangles = solid.to_mesh(blank)
        return Packed(_pack((vertices, triangles.astype(np.uint32), _bare(swept))))

    def blank(self) -> Solid:
        vertices, triangles, _ = _unpack(self._data)
        return Solid(manifold3d.Mesh64(np.array(vertices, order="C"), triangles.astype(np.uint64)))

    def swept(self) -> list[Box | Cylinder]:
        shapes: list[Box | Cylinder] = _unpack(self._data)[2]
        return shapes

    def solid(self) -> Solid:
        """It costs time for every hole, unless this was also the last to be asked."""
        return _built(self)[0]

    def stretches(self) -> Stretches | None:
        """The same solid, if it has many holes."""
        return _built(self)[1]


class PackedFrame(Frame):
    """Of a sawn part that has left the plant. A scenario may still ask where its shapes lay."""

    @staticmethod
    def of(frame: Frame) -> "PackedFrame":
        return PackedFrame(frame.name, frame.body, frame.to_body, frame.shapes, frame.material)

    @property
    def shapes(self) -> tuple[Convex, ...]:
        return tuple(_unpack(self._data))

    @shapes.setter
    def shapes(self, shapes: tuple[Convex, ...]) -> None:
        self._data = _pack(_bare(shapes))


def _bare(shapes: Sequence[Convex]) -> list[Convex]:
    """Without their caches."""
    return [replace(shape) for shape in shapes]


def _pack(content: object) -> bytes:
    return zlib.compress(pickle.dumps(content))


def _unpack(data: bytes) -> Any:
    return pickle.loads(zlib.decompress(data))


@lru_cache(1)
def _built(packed: Packed) -> tuple[Solid, Stretches | None]:
    return carve(packed.blank(), packed.swept())
