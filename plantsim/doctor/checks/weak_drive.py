"""Drives that cannot hold, accelerate, lift or push their loads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import pi, radians, sqrt

import numpy as np

from plantsim.devices.drives.servo import moved_mass, worst_weight
from plantsim.devices.handling.pneumatic_cylinder import CylinderSettings
from plantsim.doctor.drive import Drive
from plantsim.doctor.finding import Finding, at_least, at_most, number
from plantsim.doctor.loads import Share, centre_of, mass_of
from plantsim.doctor.space import Meeting, carriers
from plantsim.doctor.survey import Survey
from plantsim.engines.bodies import Body, Part
from plantsim.engines.kinematic.space import solid_frames
from plantsim.engines.trains import reflected_inertia, reflected_weight
from plantsim.geometry import mass
from plantsim.geometry.convex import Capsule, Cylinder
from plantsim.geometry.transform import Array, turn, vector
from plantsim.scene.model import Material

RESERVE = 1.5  # that a mend gives over what is needed, for braking and for what the doctor does not see
_LONGEST_ROW = 30  # parts that are followed in front of a pusher
_SLUGGISH = 0.1  # m/s² that an axis with no acceleration of its own must manage; a force in kN gives less
_LEVEL = 0.1  # the sine of the steepest stroke that counts as pushing rather than lifting or pressing


@dataclass(frozen=True)
class _Need:
    """In the joint's units: N and kg, or N m and kg m²."""

    steady: float
    inertia: float  # per unit of the drive's `acceleration`
    task: str
    parts: tuple[Part, ...]
    share: float = 1.0  # of its force, which the drive has in this direction


def find(survey: Survey) -> Iterator[Finding]:
    held: dict[Body, dict[Part, None]] = {}
    for hold in survey.holds:
        for body in carriers(hold.carrier):
            held.setdefault(body, {})[hold.part] = None
    for drive in survey.drives.values():
        acceleration = drive.acceleration.value if drive.acceleration else 0.0
        needs = _needs(survey, drive, held.get(drive.joint.child, ()))
        forces = [((need.steady + need.inertia * acceleration) / need.share, need) for need in needs]
        force, need = max(forces, key=lambda each: each[0])
        if force > drive.force.value * (1 + 1e-9):
            yield _finding(survey, drive, need, force)
        elif not acceleration and drive.joint.role == "plain" and drive.joint.spec.type == "prismatic":
            yield from _sluggish(survey, drive)


def _sluggish(survey: Survey, drive: Drive) -> Iterator[Finding]:
    body, force = drive.joint.child, drive.force.value
    if force < _SLUGGISH * (load := mass_of(body)):
        place = survey.place_of(body)
        message = (
            f"{drive.spec.name!r} has {number(force)} N on {body.name!r}, which gives its {number(load)} kg only "
            f"{survey.length(force / load, place)}/s², so it lags"
        )
        mend = f"if that is kN, write 'max_force: {number(force * 1000)}'; if not, give the axis a 'max_acceleration'"
        yield Finding("weak_drive", (body.name,), place, message, mend, load)


def _needs(survey: Survey, drive: Drive, held: Iterable[Part]) -> Iterator[_Need]:
    joint, shares = drive.joint, survey.loads.on(drive.joint.child)
    lying = {share.part for share in shares}
    shares += [Share(part, mass_of(part)) for part in held if part not in lying]
    axis, origin = joint.axis_in_world(), joint.child.pose[:3, 3]
    own = survey.carried(joint)
    borne, parts = sum(share.mass for share in shares), tuple(dict.fromkeys(share.part for share in shares))
    moved = f"{number(own.mass + borne)} kg" + (f", of which {number(borne)} kg are parts" if borne else "")
    if joint.closures:
        weight = abs(reflected_weight(joint, vector(survey.gravity)))
        yield _Need(weight, reflected_inertia(joint), f"move the loop {joint.closures[0].name!r} from its start", ())
    elif joint.followers:
        pull, pace = vector(survey.gravity), joint.surface if drive.conveys else 1.0
        task = f"move it with {', '.join(repr(each.child.name) for each in joint.followers[:5])}"
        yield _Need(
            0.0 if joint.surface and drive.conveys else worst_weight(joint, pull),
            moved_mass(joint) / (pace or 1.0),
            task,
            (),
        )
    elif joint.spec.endless:  # a belt's two runs balance each other
        yield _Need(borne * abs(axis @ survey.gravity), own.mass + borne, f"convey {moved}", parts)
    elif joint.roller_radius:
        inertia = float(axis @ own.about(origin) @ axis) + borne * joint.roller_radius**2
        yield _Need(0.0, inertia / (joint.roller_radius if drive.conveys else 1.0), f"convey {moved}", parts)
    elif joint.spec.type == "revolute":
        whole = mass.combine([own, *(mass.Inertial(s.mass, centre_of(s.part), np.zeros((3, 3))) for s in shares)])
        low, high = (limit - joint.position for limit in joint.spec.limits or (-pi, pi))
        angles = np.linspace(low, min(high, low + 2 * pi), 73)
        arms = [turn(vector(axis), angle)[:3, :3] @ (whole.centre - origin) for angle in angles]
        torque = whole.mass * float(np.abs(np.cross(arms, survey.gravity) @ axis).max())
        yield _Need(torque, float(axis @ whole.about(origin) @ axis), f"turn {moved}", parts)
    else:
        for sign, share in ((1, 1.0), (-1, drive.return_share)):
            weight = -(own.mass + borne) * sign * float(axis @ survey.gravity)
            verb = "lift" if weight > 0 else "move"
            yield _Need(weight, own.mass + borne, f"{verb} {moved}", parts, share)
            for force, load, task, met in _in_the_way(survey, drive, sign, set(parts)):
                yield _Need(weight + force, own.mass + borne + load, task, met, share)


def _in_the_way(
    survey: Survey, drive: Drive, sign: int, riding: set[Part]
) -> Iterator[tuple[float, float, str, tuple[Part, ...]]]:
    """The force, mass, task and parts of each thing that the stroke has to shift."""
    joint = drive.joint
    # An axis that carries or rides on others can go round a part, and a jaw or a stop is meant to be held up by one.
    lone_axis = joint.role == "plain" and joint.spec.limits and not (joint.parent.movable or joint.child.children)
    if survey.down is None or not (lone_axis or (sign > 0 and joint.role in ("pusher", "lift"))):
        return
    direction = sign * joint.axis_in_world()
    rise, rests = -float(direction @ survey.down), survey.loads.rests
    met = list(survey.in_stroke(joint, sign))
    bodies = dict.fromkeys(meeting.other.body for meeting in met)
    parts = [body for body in bodies if isinstance(body, Part) and body in rests and body not in riding]
    if rise > _LEVEL:
        lowest = tuple(
            part
            for part in parts
            if not any(each.other.body in bodies and each.other.body.movable for each in rests[part].on)
        )
        if load := sum(survey.loads.burden(part) * _lifted_share(drive, part, direction) for part in lowest):
            task = f"lift itself and {number(load)} kg of {lowest[0].name!r}{' and others' if lowest[1:] else ''}"
            yield load * survey.g * rise, load, task, lowest
    elif rise > -_LEVEL:
        for part in parts:
            gap = min(each.distance(direction) for each in met if each.other.body is part)
            row = _row(survey, part, direction, survey.stroke(joint, sign) - gap)
            loads = [survey.loads.burden(each) for each in row]
            load = sum(loads)
            friction = (
                sum(own * min(map(_friction, rests[each].on)) for own, each in zip(loads, row, strict=True)) / load
            )
            what = (
                f"{part.name!r} and {len(row) - 1} more before it, which have"
                if row[1:]
                else f"{part.name!r}, which has"
            )
            task = f"push {what} {number(load)} kg and a friction of {number(friction)}"
            yield load * survey.g * (friction * sqrt(1 - rise**2) + rise), load, task, tuple(row)


def _row(survey: Survey, first: Part, direction: Array, way: float) -> list[Part]:
    """A part that is pushed this far, and those that it pushes in turn. What lies on another counts with that."""
    row, ways, rests = [first], [way], survey.loads.rests
    for part, left in zip(row, ways, strict=True):  # both grow on the way
        for meeting in survey.space.meetings(solid_frames(part), left * direction) if left > 0 else ():
            other = meeting.other.body
            if not isinstance(other, Part) or other not in rests or other in row or len(row) == _LONGEST_ROW:
                continue
            if not any(each.other.body in row for each in rests[other].on):
                row.append(other)
                ways.append(left - meeting.distance(direction))
    return row


def _lifted_share(drive: Drive, part: Part, direction: Array) -> float:
    """A part whose centre lies beside the lift is only tipped, which takes about half its weight."""
    shapes = [shape for frame in solid_frames(drive.joint.child) for shape in frame.placed()]
    low, high = np.min([shape.low for shape in shapes], axis=0), np.max([shape.high for shape in shapes], axis=0)
    centre = centre_of(part)
    beside = centre - np.clip(centre, low, high)
    return 1.0 if np.linalg.norm(beside - (beside @ direction) * direction) < 1e-6 else 0.5


def static_friction(first: Material, second: Material) -> float:
    return sqrt(first.friction_at_rest * second.friction_at_rest)


def _friction(meeting: Meeting) -> float:
    """0 where the part or its support may roll or give way."""
    support = meeting.other.body.joint
    gives = support is not None and not support.spec.endless and (support.roller_radius or not support.owner)
    if gives or isinstance(meeting.other.body, Part) or isinstance(meeting.shape.shape, Capsule | Cylinder):
        return 0.0
    return static_friction(meeting.frame.material, meeting.other.material)


def _finding(survey: Survey, drive: Drive, need: _Need, force: float) -> Finding:
    joint, spec, limit = drive.joint, drive.spec, drive.force
    linear = joint.spec.type == "prismatic"
    place = survey.place_of(joint.child) if limit.key == "max_force" else spec.settings.place_of(limit.key)
    unit, spare = "N" if linear else "N m", limit.value * need.share - max(need.steady, 0.0)
    settings, pace = survey.settings[spec.name], ""
    if isinstance(settings, CylinderSettings):
        mend = _bigger_cylinder(survey, drive, settings, force * need.share, need.share != 1)
    else:
        mend = raise_force(drive, force)
    if drive.acceleration:
        rate, scale = survey.unit_at(spec.place) if linear or drive.conveys else ("deg", radians(1))
        pace = f", at {number(drive.acceleration.value / scale)} {rate}/s²"
        if spare > 0:
            mend += f", or lower the {drive.acceleration.key!r} to {at_most(spare / need.inertia / RESERVE / scale)}"
    message = (
        f"{spec.name!r} has {number(limit.value * need.share)} {unit} on {joint.child.name!r}, but needs "
        f"{number(force * need.share)} {unit} to {need.task}{pace}, so it {'lags' if spare > 0 else 'stalls or sinks'}"
    )
    return Finding("weak_drive", (joint.child.name, *(part.name for part in need.parts)), place, message, mend, force)


def _bigger_cylinder(survey: Survey, drive: Drive, settings: CylinderSettings, needed: float, back: bool) -> str:
    name, spring = drive.spec.name, settings.spring or 0.0
    if back and spring:
        return f"raise the 'spring' of {name!r} to {at_least(RESERVE * needed)}, and the 'bore' if that needs it"
    growth = (RESERVE * needed + spring) / (drive.force.value * (drive.return_share if back else 1.0) + spring)
    metres = survey.unit_at(drive.spec.place)[1]
    bore = at_least(settings.bore * sqrt(growth) / metres)
    force = settings.pressure * pi / 4 * (float(bore) * metres) ** 2
    more = f", and the joint's 'max_force' to {at_least(force)}" if force > drive.joint.spec.max_force else ""
    return f"raise the 'bore' of {name!r} to {bore}{more}"


def raise_force(drive: Drive, needed: float) -> str:
    """The mend for a drive that has less than it needs."""
    enough, name = at_least(RESERVE * needed), drive.joint.child.name
    if drive.force.key == "max_force":
        return f"raise the 'max_force' of {name!r} to {enough}"
    both = f" and the 'max_force' of {name!r}" if float(enough) > drive.joint.spec.max_force else ""
    return f"raise the {drive.force.key!r} of {drive.spec.name!r}{both} to {enough}"
