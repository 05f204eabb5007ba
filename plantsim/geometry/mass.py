"""Mass, centre of mass and inertia."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plantsim.geometry.transform import Array, Transform, apply, translation


@dataclass(frozen=True, eq=False)
class Inertial:
    mass: float  # kg; the volume in m³ while the density is 1; negative for material taken away
    centre: Array
    inertia: Array  # 3 x 3, about the centre, along the owner's axes

    def moved(self, owner_to_other: Transform) -> "Inertial":
        rotation = owner_to_other[:3, :3]
        return Inertial(self.mass, apply(owner_to_other, self.centre), rotation @ self.inertia @ rotation.T)

    def scaled(self, factor: float) -> "Inertial":
        return Inertial(self.mass * factor, self.centre, self.inertia * factor)

    def about(self, point: Array) -> Array:
        arm = self.centre - point
        shift: Array = self.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        return self.inertia + shift

    def principal(self) -> tuple[Transform, Array]:
        """The principal frame in the owner's frame, and the three moments in it."""
        frame = translation(self.centre)
        moments = np.diag(self.inertia).copy()
        if np.abs(self.inertia - np.diag(moments)).max() > 1e-9 * moments.min():
            moments, axes = np.linalg.eigh(self.inertia)
            frame[:3, :3] = axes * np.sign(np.linalg.det(axes))
        return frame, moments


NOTHING = Inertial(0.0, np.zeros(3), np.zeros((3, 3)))


def centred(mass: float, xx: float, yy: float, zz: float) -> Inertial:
    """A body centred on its frame, from its three principal moments per unit of mass."""
    return Inertial(mass, np.zeros(3), mass * np.diag([xx, yy, zz]))


def combine(parts: Iterable[Inertial]) -> Inertial:
    parts = list(parts)
    mass = sum(part.mass for part in parts)
    if mass == 0:
        return NOTHING
    centre = np.sum([part.mass * part.centre for part in parts], axis=0) / mass
    return Inertial(mass, centre, np.sum([part.about(centre) for part in parts], axis=0))


def less(whole: Inertial, holes: Sequence[Inertial]) -> Inertial:
    """As `combine` with the holes negative, but quick for thousands."""
    if not holes:
        return whole
    masses = np.array([whole.mass, *(-hole.mass for hole in holes)])
    centres = np.array([whole.centre, *(hole.centre for hole in holes)])
    left = float(masses.sum())
    if left == 0:
        return NOTHING
    centre = masses @ centres / left
    second = (masses * (centres - centre).T) @ (centres - centre)
    own = whole.inertia - np.sum([hole.inertia for hole in holes], axis=0)
    return Inertial(left, centre, own + np.trace(second) * np.eye(3) - second)


def of_prism(outlines: Sequence[Array], low: float, high: float) -> Inertial:
    """At density 1, between two levels of z. Outlines run anticlockwise in (x, y), and those of openings clockwise."""
    if not outlines:
        return NOTHING
    apex = outlines[0][0]  # of the triangles that the sides span
    starts = np.vstack(outlines) - apex
    ends = np.vstack([part for outline in outlines for part in (outline[1:], outline[:1])]) - apex
    volumes = (starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]) * ((high - low) / 2)
    volume = float(volumes.sum())
    if volume <= 0:
        return NOTHING
    sums = starts + ends
    centre = volumes @ sums / (3 * volume)
    second = np.sum([(volumes * each.T) @ each for each in (starts, ends, sums)], axis=0)
    (xx, xy), (_, yy) = second / 12 - volume * np.outer(centre, centre)
    zz = volume * (high - low) ** 2 / 12
    inertia = np.array([(yy + zz, -xy, 0.0), (-xy, xx + zz, 0.0), (0.0, 0.0, xx + yy)])
    return Inertial(volume, np.array([*(centre + apex), (low + high) / 2]), inertia)


def of_mesh(vertices: Array, triangles: NDArray[np.integer]) -> Inertial:
    """At density 1, for a closed mesh that faces outward: the sum of the tetrahedra that its triangles span."""
    if not len(triangles):
        return NOTHING
    apex = vertices.mean(axis=0)  # near the mesh, so that a distant origin costs no digits
    corners = vertices[triangles] - apex
    volumes = np.linalg.det(corners) / 6
    volume = float(volumes.sum())
    if volume == 0:
        return NOTHING
    sums = corners.sum(axis=1)
    centre = volumes @ sums / (4 * volume)
    second = np.einsum("t,tci,tcj->ij", volumes, corners, corners) + np.einsum("t,ti,tj->ij", volumes, sums, sums)
    second = second / 20 - volume * np.outer(centre, centre)
    return Inertial(volume, centre + apex, np.trace(second) * np.eye(3) - second)
