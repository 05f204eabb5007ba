"""Densities in g/cm³, masses in grams or tonnes, and moments in kg mm²."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from plantsim.doctor.finding import Finding, number
from plantsim.doctor.survey import Survey
from plantsim.scene.model import Node

# All in kg/m³.
_AIR = 1.2
_LIGHTEST = 12.0  # foams begin at about 15; in g/cm³, lead has 11.3
_DENSEST = 23_000.0  # osmium
_DENSEST_PART = 100_000.0  # a simplified shape may be much smaller than the thing; in grams, even cork has more
_DENSEST_MACHINE = 2_000_000.0  # the mass on a joint often stands for a whole slide with its drive
_DENSITY_UNITS = (("g/cm³", 1e3), ("kg/mm³", 1e9), ("t/mm³", 1e12))  # a scene's least density is 1e-9
_GYRATION = 50.0  # times a node's reach; a geared motor's inertia can make that ten times, and kg mm² a thousand


def find(survey: Survey) -> Iterator[Finding]:
    users: dict[int, list[str]] = {}
    for node in (frame.node for part in survey.laid_by for frame in part.frames if frame.node):
        yield from _of_node(survey, node, users)
    for node in survey.scene.nodes.values():
        if survey.world.frames[node.name].body.movable:
            yield from _of_node(survey, node, users)
    for name, material, place in survey.scene.materials:
        density = material.density
        if id(material) in users and not _LIGHTEST <= density <= _DENSEST:
            if density < _LIGHTEST:
                unit, factor = next(each for each in _DENSITY_UNITS if density * each[1] >= _LIGHTEST)
                cause, mend = f"looks like {unit}", f"write 'density: {number(density * factor)}'"
            else:
                cause, mend = "is more than any material has", "give it in kg/m³, as in 'density: 7850' for steel"
            message = f"the density of {name!r}, {number(density)} kg/m³, {cause}"
            yield Finding("wrong_mass", tuple(users[id(material)]), place, message, mend)


def _of_node(survey: Survey, node: Node, users: dict[int, list[str]]) -> Iterator[Finding]:
    """Also notes the node among the users of its material, if that gives its mass."""
    shapes = node.shapes or node.collision
    if shapes and node.given_mass is None:
        users.setdefault(id(node.material), []).append(node.name)
    if node.given_mass is not None and (volume := node.filled.mass) > 0:
        density = node.given_mass / volume
        heavy = density > (_DENSEST_PART if node.free else _DENSEST_MACHINE)
        if heavy or (node.free and density < _AIR):
            unit, meant = ("grams", node.given_mass / 1e3) if heavy else ("tonnes", node.given_mass * 1e3)
            message = f"{node.name!r} has {number(node.given_mass)} kg in its shapes, which is {number(density)} kg/m³"
            mend = f"if the mass is in {unit}, write 'mass: {number(meant)}'; if not, check the shapes' sizes"
            yield Finding("wrong_mass", (node.name,), node.place, message, mend)
    if node.given_inertia is not None and node.collision and node.inertial.mass > 0:
        moments = np.diag(node.given_inertia)
        radius = sqrt(moments.max() / node.inertial.mass)
        if radius > _GYRATION * max(shape.reach(node.inertial.centre) for shape in node.collision):
            message = (
                f"the 'inertia' of {node.name!r} puts its mass {survey.length(radius, node.place)} from its centre, "
                "and looks like kg mm²"
            )
            products = node.given_inertia[(0, 0, 1), (1, 2, 2)]
            written = [*moments, *products] if products.any() else moments
            mend = f"write 'inertia: [{', '.join(number(each / 1e6) for each in written)}]'"
            yield Finding("wrong_mass", (node.name,), node.place, message, mend)
