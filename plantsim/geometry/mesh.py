"""Triangle meshes as shapes."""

from dataclasses import dataclass
from functools import cached_property

from plantsim.geometry import solid
from plantsim.geometry.convex import Convex, Hull, Shape
from plantsim.geometry.solid import Solid, Triangles
from plantsim.geometry.transform import Array


@dataclass(frozen=True, eq=False)
class MeshData:
    """What every use of one mesh file at one scale shares."""

    vertices: Array
    triangles: Triangles
    hull: Hull | None  # None for a flat mesh

    @cached_property
    def enclosed(self) -> Solid | None:
        """None if the mesh is open."""
        outward = solid.from_mesh(self.vertices, self.triangles)
        return outward if outward is not None else solid.from_mesh(self.vertices, self.triangles[:, ::-1])


@dataclass(frozen=True, eq=False)
class Mesh(Shape):
    """It collides as its convex hull, and so does an open one weigh."""

    data: MeshData

    def convexes(self) -> tuple[Convex, ...]:
        return (self.data.hull.moved(self.pose),) if self.data.hull else ()

    def _solid(self) -> Solid:
        if self.data.enclosed is not None:
            return self.data.enclosed
        return self.data.hull.solid() if self.data.hull else Solid()
