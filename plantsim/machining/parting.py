"""What a saw will leave of a part's blank. It is worked out in slices while the blade is on its way through.

No result depends on how many slices were done ahead.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from plantsim.geometry import mass, solid
from plantsim.geometry.clip import clip
from plantsim.geometry.convex import Box, Convex
from plantsim.geometry.solid import Solid
from plantsim.geometry.transform import Array, inverse, vector
from plantsim.machining.workpiece import DUST, Removal, Workpiece


@dataclass(frozen=True, eq=False)
class Side:
    """All where `normal . point >= offset`, in the part's frame, as if it had no holes."""

    normal: Array
    offset: float
    shapes: tuple[Convex, ...]
    blank: Solid
    inertial: mass.Inertial  # at density 1


@dataclass(frozen=True, eq=False)
class Offcut:
    """The material in the kerf."""

    volume: float
    low: Array  # of the box round it, in the kerf's frame
    high: Array
    holes: list[Removal]  # that reached into the kerf when this was found


class Parting:
    def __init__(self, whole: Workpiece, kerf: Box) -> None:
        """The kerf's x axis is across the cut."""
        self.whole, self._kerf = whole, kerf
        self._sides: list[Side] = []
        self._offcut: Offcut | None = None
        self._slices = self._work()

    def prepare(self) -> None:
        next(self._slices, None)

    def sides(self) -> list[Side]:
        """Those with any material, the one towards the part's smaller x first."""
        for _ in self._slices:
            pass
        return self._sides

    def offcut(self) -> Offcut:
        holes = self.whole.removals_in(self._kerf)
        if self._offcut is None or self._offcut.holes != holes:
            material = self.whole.material_in(self._kerf)
            volume = material.volume()
            self._offcut = Offcut(volume, *solid.bounds(solid.moved(material, inverse(self._kerf.pose))), holes)
        return self._offcut

    def keeps_name(self, side: Side) -> bool:
        """The side towards the part's larger x does, as the rest of a bar."""
        return bool(side.normal @ self._forward > 0)

    @property
    def _forward(self) -> Array:
        return self._kerf.pose[:3, 0] * (1 if self._kerf.pose[0, 0] >= 0 else -1)

    def _work(self) -> Iterator[None]:
        whole, kerf = self.whole, self._kerf
        middle = float(self._forward @ kerf.pose[:3, 3])
        for sign in (-1, 1):
            normal, offset = sign * self._forward, sign * middle + kerf.half[0]
            shapes: list[Convex] = []
            for shape in (shape for frame in whole.part.frames if frame.contact for shape in frame.shapes):
                shapes += clip(shape, normal, offset)
                yield
            blank = whole.blank.trim_by_plane(vector(normal), offset)
            if shapes and blank.volume() >= DUST:
                self._sides.append(Side(normal, offset, tuple(shapes), blank, solid.inertial(blank)))
            yield
        self.offcut()
