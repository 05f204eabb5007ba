"""The engine's contact points, put so that a person can read them."""

from math import dist, hypot

from plantsim.capture.layout import name_of
from plantsim.engines.bodies import Body, Part
from plantsim.engines.engine import Contact
from plantsim.geometry.transform import Array, Vector, vector
from plantsim.snapshots.snapshot import ContactPoint

_SAME_PLACE = 0.002  # m
_LEAST = 1e-6  # N


def contact_points(contacts: list[tuple[Body, Contact]], gravity: Vector) -> tuple[ContactPoint, ...]:
    """Forces that two bodies exchange at one place are added up."""
    pairs: dict[tuple[Body, Body], list[tuple[Vector, Array]]] = {}
    for body, contact in contacts:
        pair, point, force = (body, contact.other), vector(contact.point), contact.force
        if pair[::-1] in pairs:
            pair, force = (contact.other, body), -force
        places = pairs.setdefault(pair, [])
        for index, (known, so_far) in enumerate(places):
            if dist(known, point) < _SAME_PLACE:
                places[index] = (known, so_far + force)
                break
        else:
            places.append((point, force))
    points = []
    for (body, other), places in pairs.items():
        sign = 1.0
        borne = sum(float(force @ gravity) for _, force in places) <= 0
        if (_freedom(body), borne) < (_freedom(other), not borne):
            body, other, sign = other, body, -1.0
        points += [
            ContactPoint(body.name, name_of(other), point, vector(sign * force))
            for point, force in places
            if hypot(*force) > _LEAST
        ]
    return tuple(points)


def _freedom(body: Body) -> int:
    """A force is given on the freer of two bodies, and between equals on the one that the other bears."""
    return 2 if isinstance(body, Part) else int(body.movable)
