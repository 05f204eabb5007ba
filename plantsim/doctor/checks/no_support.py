"""Bodies that fall for ever."""

from collections.abc import Iterator

from plantsim.devices.handling.sink import SinkSettings
from plantsim.doctor.finding import Finding
from plantsim.doctor.loads import centre_of
from plantsim.doctor.survey import Survey
from plantsim.engines.bodies import Part
from plantsim.engines.kinematic.space import solid_frames
from plantsim.geometry.convex import Box, segment
from plantsim.geometry.distance import Placed, gap
from plantsim.geometry.transform import IDENTITY, Array, translation

_HELD = 0.002  # m; a part that is this near to a jaw or a magnet may be held from the start


def find(survey: Survey) -> Iterator[Finding]:
    if (down := survey.down) is None:
        return
    sinks = [
        Placed(Box(settings.size), survey.devices[name].mount(settings.node).to_world @ translation(settings.at))
        for name, settings in survey.settings.items()
        if isinstance(settings, SinkSettings)
    ]
    for part in survey.parts:
        if part not in survey.loads.rests and not _is_held(survey, part) and not _falls_into(part, down, sinks):
            place = survey.place_of(part)
            if solid_frames(part):
                message = f"{part.name!r} has nothing below it, and falls for ever"
                where = ", ".join(survey.length(round(each, 6), place).split()[0] for each in centre_of(part))
                mend = f"put a node with shapes under its centre, [{where}] {survey.unit_at(place)[0]}, or move it"
                if down[2] > 0:
                    mend = "z is up, so give 'gravity' a z below 0, as in 'gravity: [0, 0, -9.81]'"
            else:
                message = f"{part.name!r} collides with nothing, and falls for ever"
                mend = "give it 'shapes', and neither 'collision: []' nor 'contact: false'"
            yield Finding("no_support", (part.name,), place, message, mend)
    for name, joint in survey.world.joints.items():
        slope = float(joint.axis_in_world() @ down)
        loose = joint.spec.type == "prismatic" and not (joint.owner or joint.spec.limits or joint.spec.endless)
        loose = loose and not (joint.leader.followers or joint.closures or joint.spec.stiffness)  # they may bear it
        if loose and abs(slope) > 1e-6 and not any(survey.in_stroke(joint, 1 if slope > 0 else -1)):
            message = f"no device drives the slide {name!r} and nothing stops it, so it falls for ever"
            mend = f"give its joint 'limits', or add the device {{name: lift, type: axis, joint: {name}}}"
            yield Finding("no_support", (name,), survey.place_of(joint.child), message, mend)


def _is_held(survey: Survey, part: Part) -> bool:
    return any(hold.part is part and hold.meeting.distance(hold.direction) < _HELD for hold in survey.holds)


def _falls_into(part: Part, down: Array, sinks: list[Placed]) -> bool:
    centre = centre_of(part)
    return gap([Placed(segment(centre, centre + 1e3 * down), IDENTITY)], sinks) == 0
