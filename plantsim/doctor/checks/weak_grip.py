"""Grippers and magnets that lose their part when the axes under them move."""

from collections.abc import Iterator

import numpy as np

from plantsim.devices.handling.magnet import MagnetSettings
from plantsim.devices.handling.pole import Pole, ferrous_shapes
from plantsim.doctor.checks.weak_drive import RESERVE, raise_force, static_friction
from plantsim.doctor.finding import Finding, at_least, number
from plantsim.doctor.holds import Hold
from plantsim.doctor.loads import mass_of
from plantsim.doctor.space import carriers
from plantsim.doctor.survey import Survey
from plantsim.engines.bodies import JointState
from plantsim.engines.kinematic.space import solid_frames
from plantsim.geometry.convex import Box
from plantsim.geometry.transform import Array, inverse, translation


def find(survey: Survey) -> Iterator[Finding]:
    for hold in survey.holds:
        settings = survey.settings[hold.spec.name]
        if isinstance(settings, MagnetSettings):
            yield from _of_magnet(survey, hold, settings)
        elif hold.jaw:
            yield from _of_jaw(survey, hold, hold.jaw)


def _pulls(survey: Survey, hold: Hold) -> Iterator[tuple[Array, str]]:
    """For each slide that carries the hold: the m/s² that it gives the part, gravity's included, and its device."""
    for body in carriers(hold.carrier):
        if body.joint and body.joint.spec.type == "prismatic" and (drive := survey.drives.get(body.joint)):
            axis, acceleration = body.joint.axis_in_world(), drive.acceleration.value if drive.acceleration else 0.0
            yield axis * (abs(float(axis @ survey.gravity)) + acceleration), drive.spec.name


def _of_jaw(survey: Survey, hold: Hold, joint: JointState) -> Iterator[Finding]:
    shapes = [shape for frame in solid_frames(joint.child) for shape in frame.shapes]
    if len(shapes) != 1 or not isinstance(shapes[0], Box):  # any other jaw than a flat one may hold by its form
        return
    across = ((float(np.linalg.norm(np.cross(pull, hold.direction))), name) for pull, name in _pulls(survey, hold))
    pull, mover = max(across, default=(0.0, ""))
    if not pull:
        return
    jaw, meeting = survey.drives[joint], hold.meeting
    others = (frame.material for frame in solid_frames(hold.carrier) if frame is not meeting.frame)
    opposite = max((static_friction(each, meeting.other.material) for each in others), default=0.0)
    friction = static_friction(meeting.frame.material, meeting.other.material) + opposite
    friction /= sum(abs(each.ratio) for each in joint.train)  # jaws that follow share the drive's force
    if (needed := mass_of(hold.part) * pull) > friction * jaw.force.value:
        mend = raise_force(jaw, needed / friction) if friction else "give the jaws and the part a 'friction' above 0"
        yield _finding(hold, f"{number(friction * jaw.force.value)} N of friction", needed, mover, mend)


def _of_magnet(survey: Survey, hold: Hold, settings: MagnetSettings) -> Iterator[Finding]:
    pull, mover = max(
        ((abs(float(pull @ hold.direction)), name) for pull, name in _pulls(survey, hold)), default=(0, "")
    )
    face = hold.meeting.frame
    touching = translation(hold.direction * hold.meeting.distance(hold.direction)) @ face.to_world
    grip = Pole(face, settings.quarter_gap).grip(ferrous_shapes(hold.part), inverse(touching) @ hold.part.pose)
    if grip and (needed := mass_of(hold.part) * pull) > grip.share * settings.force > 0:
        has = f"{number(grip.share * settings.force)} N"
        has += f", as that covers {grip.share:.0%} of its face" if grip.share < 0.99 else ""
        mend = f"raise the 'force' of {hold.spec.name!r} to {at_least(RESERVE * needed / grip.share)}"
        yield _finding(hold, has, needed, mover, mend)


def _finding(hold: Hold, has: str, needed: float, mover: str, mend: str) -> Finding:
    message = (
        f"{hold.spec.name!r} holds {hold.part.name!r} with {has}, but it takes {number(needed)} N to carry its "
        f"{number(mass_of(hold.part))} kg with {mover!r}, so it is left behind"
    )
    nodes = (hold.meeting.frame.name, hold.part.name)
    return Finding("weak_grip", nodes, hold.spec.settings.place_of("force"), message, mend)
