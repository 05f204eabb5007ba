"""Reads the masses of links, and tells real ones from those that only fill the place."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from cnc_bridge.wording import first_few
from plantsim.geometry.convex import Capsule, Convex, hull_of
from plantsim.geometry.mass import Inertial, combine
from plantsim.geometry.transform import Array
from plantsim.importers.model import Link, Surface
from plantsim.importers.urdf.document import Document, number
from plantsim.importers.writing.sizes import all_pieces, corners
from plantsim.importers.xml import Element
from plantsim.scene.model import STEEL

_LEAST_MASS = 1e-6  # kg; what a link weighs that the file calls massless
_MOST_MASS = 1e9
_LEAST_DENSITY = 2.0  # kg/m³ of a link's convex hull: about that of air
_LEAST_RADIUS = 1e-5  # m, of gyration
_ROUNDING = 0.02  # how far the largest moment of a thin plate may exceed the sum of the others, in few digits
_ENTRIES = (("ixx", "ixy", "ixz"), ("ixy", "iyy", "iyz"), ("ixz", "iyz", "izz"))


class MassReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._hulls: dict[Surface, Convex | None] = {}
        self._alike: dict[tuple[float, ...], list[str]] = defaultdict(list)  # links by their mass and moments

    def inertial(self, link: Link, owner: Element) -> Inertial | None:
        document = self._document
        element = document.single(owner, "inertial", link.name)
        if element is None:
            return None
        document.check_children(element, ("origin", "mass", "inertia"), link.name)
        mass = number(element.find("mass"), "value")
        if not 0 <= mass <= _MOST_MASS:
            raise element.child("mass").error(f"link {link.name!r} cannot have a mass of {mass:g} kg")
        if mass == 0:
            return None
        tensor = np.array([[number(element.find("inertia"), key) for key in row] for row in _ENTRIES])
        tensor = tensor.clip(-1e30, 1e30) * document.metres**2
        self._alike[mass, *np.diag(tensor)].append(link.name)
        given = Inertial(max(mass, _LEAST_MASS), np.zeros(3), tensor).moved(document.origin(element, link.name))
        astray = self._is_astray(link, given.centre)
        moments, axes = np.linalg.eigh(given.inertia)
        if moments[0] > given.mass * _LEAST_RADIUS**2 and moments[2] <= (moments[0] + moments[1]) * (1 + _ROUNDING):
            if astray:
                document.warn(link.name, "its centre of mass lies outside its shapes; it is used as given", element)
            if moments[2] <= (moments[0] + moments[1]) * (1 - 1e-6):
                return given
            moments[:2] *= moments[2] / (moments[0] + moments[1]) * (1 + 1e-6)
            return replace(given, inertia=axes * moments @ axes.T)
        even = self._spread(link, given.mass)
        source = "that of its shapes" if self._convexes(link) else "that of a steel ball"
        text = f"no body can have its inertia; {source} at the same mass stands in"
        document.warn(
            link.name, text + (", with their centre, as its own lies outside them" if astray else ""), element
        )
        return even if astray else replace(even, centre=given.centre)

    def completed(self, links: list[Link]) -> list[Link]:
        """A link without a mass has none in ROS. It is left to be weighed only if its whole rigid body lacks one."""
        body: dict[str, str] = {}
        for link in links:
            body[link.name] = link.name if link.joint or link.free or link.parent is None else body[link.parent]
        weighed = {body[link.name] for link in links if link.inertial}
        return [
            replace(link, inertial=self._spread(link, _LEAST_MASS))
            if link.inertial is None and link.pieces and body[link.name] in weighed
            else link
            for link in links
        ]

    def warn_of_placeholders(self, links: list[Link]) -> None:
        """No better masses are known, so they stay."""
        volumes = {link.name: self._filled(link).mass for link in links if link.inertial and link.pieces}
        light = [
            link.name
            for link in links
            if link.inertial and 1e-3 < link.inertial.mass < _LEAST_DENSITY * volumes.get(link.name, 0.0)
        ]
        copied = []
        for (mass, *_), names in self._alike.items():
            sizes = [volumes[name] for name in names if volumes.get(name)]
            if mass > 1e-3 and len(sizes) >= 3 and max(sizes) > 2 * min(sizes):
                copied += [name for name in names if name not in light]
        for names, sign in (
            (light, "are about as light as air"),
            (copied, "differ in size, but not in mass or inertia"),
        ):
            if names:
                shown = first_few(names)
                self._document.warn(
                    "",
                    f"the masses look like placeholders, since these links {sign}: {shown}. They are used as given, "
                    "so forces will be wrong until you give true ones, or weigh shapes with --reweigh and --density",
                )

    def _is_astray(self, link: Link, centre: Array) -> bool:
        points = [corners(piece) for piece in all_pieces(link)]
        if not points:
            return False
        low, high = np.min([each.min(axis=0) for each in points], 0), np.max([each.max(axis=0) for each in points], 0)
        margin = 0.1 * (high - low).max()
        return bool(((centre < low - margin) | (centre > high + margin)).any())

    def _spread(self, link: Link, mass: float) -> Inertial:
        filled = self._filled(link)
        if filled.mass == 0:
            filled = Capsule((mass / STEEL.density * 3 / (4 * np.pi)) ** (1 / 3)).inertial()
        return filled.scaled(mass / filled.mass)

    def _filled(self, link: Link) -> Inertial:
        return combine(convex.inertial() for convex in self._convexes(link))

    def _convexes(self, link: Link) -> list[Convex]:
        convexes = []
        for piece in link.collision or link.pieces:
            shape = piece.geometry
            if isinstance(shape, Surface) and shape not in self._hulls:
                self._hulls[shape] = hull_of(shape.vertices)
            if convex := self._hulls[shape] if isinstance(shape, Surface) else shape:
                convexes.append(convex.moved(piece.to_link))
        return convexes
