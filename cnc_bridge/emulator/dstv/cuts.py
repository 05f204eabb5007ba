"""A saw cut through a bar, and how far the features of a part lie from it."""

import math
from dataclasses import dataclass

from cnc_bridge.emulator.dstv.outline import TOLERANCE, Edge, Place
from cnc_bridge.emulator.dstv.part import Part, PlaneCut, Profile

SAME_BEVEL = 0.11  # degrees; some exporters give a bevel one decimal


@dataclass(frozen=True)
class EndCut:
    """An upright cut: the line x(q) = x - q * tan(angle) on the web, through the whole section."""

    x: float
    angle: float

    def x_at(self, q: float) -> float:
        return self.x - q * math.tan(math.radians(self.angle))


@dataclass(frozen=True)
class End:
    """One end of a bar. What is measured from a cut is positive away from the part, at either end."""

    name: str
    outward: int  # along X
    x: float
    profile: Profile
    web_angle: float
    flange_angle: float
    web_line: int
    flange_line: int

    @property
    def square(self) -> EndCut:
        return EndCut(self.x, 0.0)

    def mitre(self, angle: float) -> EndCut:
        """The cut at this angle whose tip lies at the end of the part's length."""
        return self.moved(EndCut(self.x, angle), -self.tip(EndCut(self.x, angle)))

    def moved(self, cut: EndCut, distance: float) -> EndCut:
        return EndCut(cut.x + self.outward * distance, cut.angle)

    def tip(self, cut: EndCut) -> float:
        """How far the cut reaches beyond the part's length."""
        return max(self.outward * (cut.x_at(q) - self.x) for q in (0.0, self.profile.height))

    def beyond(self, cut: EndCut, place: Place) -> float:
        return self.outward * (place[0] - cut.x_at(place[1]))

    def faces(self, edge: Edge) -> bool:
        """Whether an edge of an anticlockwise contour looks towards this end."""
        return edge.rise * self.outward > 0

    def web_overhang(self, cut: EndCut, edge: Edge) -> float:
        slope = math.tan(math.radians(cut.angle))
        return edge.reach(self.outward, self.outward * slope) - self.outward * cut.x

    def flange_band(self, cut: EndCut, face: str, x: float) -> tuple[float, float]:
        """The least and the most by which x lies beyond the cut, over the thickness of a flange."""
        near, far = (self.beyond(cut, (x, q)) for q in self._surfaces(face))
        return min(near, far), max(near, far)

    def flange_overhang(self, cut: EndCut, face: str, edge: Edge) -> float:
        """How much of a flange's edge the cut would take. The edge marks the flange's outermost material."""
        x = self.outward * edge.reach(self.outward, 0)
        if not self.faces(edge) or not edge.bevels or self.explains_bevel(cut, face, edge):
            return self.flange_band(cut, face, x)[0]
        thickness = self.profile.flange
        near, far = self._surfaces(face)
        overhangs = []
        for level in (0.0, thickness, *(min(max(bevel.distance, 0.0), thickness) for bevel in edge.bevels)):
            set_back = max(0.0, *((level - b.distance) * math.tan(math.radians(b.angle)) for b in edge.bevels))
            overhangs.append(self.beyond(cut, (x, far + (near - far) * level / thickness)) - set_back)
        return max(overhangs)

    def explains_bevel(self, cut: EndCut, face: str, edge: Edge) -> bool:
        """Whether the bevel on a flange's edge is just the slope that the cut gives it."""
        if len(edge.bevels) != 1:
            return False
        bevel = edge.bevels[0]
        near, far = (self.beyond(cut, (0.0, q)) for q in self._surfaces(face))
        along_x = math.copysign(cut.angle, near - far)
        # On an edge that is itself skew, exporters measure the bevel either along X or square to the edge.
        across_edge = math.degrees(math.atan(math.tan(math.radians(along_x)) * math.cos(math.radians(edge.angle))))
        whole = bevel.distance <= TOLERANCE or bevel.distance >= self.profile.flange - TOLERANCE
        return whole and any(abs(bevel.angle - angle) <= SAME_BEVEL for angle in (along_x, across_edge))

    def is_cut_by(self, plane: PlaneCut) -> bool:
        return plane.normal[0] * self.outward > 1e-6

    def plane_overhangs(self, cut: EndCut, plane: PlaneCut) -> list[float]:
        """How far a plane lies beyond the cut at each corner of the section."""
        (px, py, pz), (nx, ny, nz) = plane.point, plane.normal
        return [self.beyond(cut, (px - (ny * (y - py) + nz * (z - pz)) / nx, y)) for y, z in corners_of(self.profile)]

    def _surfaces(self, face: str) -> tuple[float, float]:
        """The web's q at a flange's near (outer) and far (inner) surface."""
        height, flange = self.profile.height, self.profile.flange
        return (height, height - flange) if face == "o" else (0.0, flange)


def ends_of(part: Part) -> tuple[End, End]:
    web, flange, lines = part.web_angles, part.flange_angles, part.angle_lines
    return (
        End("start", -1, 0.0, part.profile, web[0], flange[0], lines[0], lines[2]),
        End("end", 1, part.length, part.profile, web[1], flange[1], lines[1], lines[3]),
    )


def corners_of(profile: Profile) -> list[Place]:
    """Y and Z of the section's outermost corners."""
    height, width = profile.height, profile.width
    if profile.code == "L":
        return [(0.0, 0.0), (height, 0.0), (height, profile.web), (profile.flange, width), (0.0, width)]
    return [(0.0, 0.0), (height, 0.0), (height, width), (0.0, width)]


def same_angle(a: float, b: float, span: float) -> bool:
    """Whether two cuts across this span differ by no more than rounding."""
    return abs(a - b) <= 0.051 or gap_between(a, b, span) <= TOLERANCE


def gap_between(a: float, b: float, span: float) -> float:
    """How far two cuts at these angles part across this span."""
    return span * abs(math.tan(math.radians(a)) - math.tan(math.radians(b)))
