"""Shapes that can pass through each other between two steps, and hulls that are thinner than the engine's can be.

The engine finds a contact once two shapes overlap, and parts them by the shortest way. That is the far side as soon as
one step has taken the middle of one past the middle of the other. It foresees the impacts of loose parts, but not
those of a machine on a machine, of a part in jaws, or of a drive that is up to speed before it has looked again.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from plantsim.doctor.drive import Drive
from plantsim.doctor.finding import Finding, at_least, shorter_step
from plantsim.doctor.loads import mass_of
from plantsim.doctor.reach import span
from plantsim.doctor.space import Meeting, carriers
from plantsim.doctor.survey import Survey
from plantsim.engines.bodies import Body, Frame, Part
from plantsim.engines.kinematic.space import solid_frames
from plantsim.geometry.convex import Hull
from plantsim.geometry.distance import Placed
from plantsim.geometry.transform import Array

_RESERVE = 1.5
_FORESIGHT = 0.01  # s between the engine's looks for coming impacts
_THINNEST_HULL = 0.002  # m, as the engine rounds a hull by 1 mm
_NOTICEABLE = 0.8  # of that


def find(survey: Survey) -> Iterator[Finding]:
    gripped: dict[Body, list[Part]] = {}
    for hold in survey.holds:
        for body in carriers(hold.carrier) if hold.jaw else ():
            gripped.setdefault(body, []).append(hold.part)
    for joint, drive in survey.drives.items():
        if drive.speed is None or joint.spec.type != "prismatic" or joint.spec.endless:
            continue
        possible = drive.force.value / (mass_of(joint.child) or 1e-3)
        acceleration = min(possible, drive.acceleration.value) if drive.acceleration else possible
        sudden = min(drive.speed.value, acceleration * _FORESIGHT)  # the speed that it can gain unseen
        for sign in (1, -1):
            way, met = sign * joint.axis_in_world(), list(survey.in_stroke(joint, sign))
            loose = (each for each in met if isinstance(each.other.body, Part))
            machine = (each for each in met if not isinstance(each.other.body, Part))
            yield from _judge(survey, drive, machine, way, drive.speed.value)
            yield from _judge(survey, drive, loose, way, sudden)
            for part in gripped.get(joint.child, ()):
                ahead = survey.space.meetings(solid_frames(part), way * survey.stroke(joint, sign))
                others = (each for each in ahead if joint.child not in carriers(each.other.body))
                yield from _judge(survey, drive, others, way, drive.speed.value)
    yield from _of_hulls(survey)


def _thickness(shape: Placed, direction: Array) -> float:
    low, high = span(shape, direction)
    return high - low


def _judge(survey: Survey, drive: Drive, met: Iterable[Meeting], direction: Array, speed: float) -> Iterator[Finding]:
    # Of each node that it meets, the thickest pair of shapes counts: that one stops it.
    together: dict[Frame, tuple[float, Frame]] = {}
    for each in met:
        both = _thickness(each.shape, direction) + _thickness(each.other_shape, direction)
        if both > together.get(each.other, (0.0,))[0]:
            together[each.other] = (both, each.frame)
    travel = speed * survey.scene.step
    for other, (both, frame) in together.items():
        if travel > both / 2:
            place = survey.place_of(frame.body)
            message = (
                f"{drive.spec.name!r} moves {frame.name!r} by {survey.length(travel, place)} in a step, but that and "
                f"{other.name!r} are only {survey.length(both, place)} thick together, so it can pass through"
            )
            unit, metres = survey.unit_at(place)
            mend = (
                f"{shorter_step(survey.scene.cycle, both / 2 / speed / _RESERVE)}, or give {other.name!r} "
                f"'collision' shapes that are {at_least((2 * _RESERVE * travel - both) / metres)} {unit} thicker"
            )
            yield Finding("too_thin", (frame.name, other.name), place, message, mend)
            return


def _of_hulls(survey: Survey) -> Iterator[Finding]:
    """Of the machine. The engine gives no rounding to a plain free part's hull, nor to one fitted to a fixed node."""
    for frame in solid_frames(survey.world.ground):
        if frame.node and frame.node.fit and frame.body is survey.world.ground:
            continue
        hulls = [shape for shape in frame.shapes if isinstance(shape, Hull) and max(shape.half) > _THINNEST_HULL]
        if frame.node and hulls and (least := min(map(_width, hulls))) < _NOTICEABLE * _THINNEST_HULL:
            place = frame.node.place
            message = (
                f"a hull or mesh of {frame.name!r} is {survey.length(least, place)} thick, "
                f"but collides as if it were {survey.length(_THINNEST_HULL, place)}"
            )
            mend = "give the node 'collision' shapes that are boxes or cylinders, which keep their size"
            yield Finding("too_thin", (frame.name,), place, message, mend)


def _width(hull: Hull) -> float:
    """Across its largest face, which for a sheet is the thinnest way."""
    first, second, third = hull.vertices[hull.triangles].transpose(1, 0, 2)
    normals = np.cross(second - first, third - first)
    normal = normals[np.linalg.norm(normals, axis=1).argmax()]
    return float(np.ptp(hull.vertices @ normal) / np.linalg.norm(normal))
