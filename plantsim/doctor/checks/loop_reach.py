"""Drives whose limits lie beyond what their loops can close at."""

from collections.abc import Iterator
from math import ceil, floor, log10, radians

from plantsim.doctor.finding import Finding, number
from plantsim.doctor.survey import Survey

_NOTABLE = 0.01  # of the stroke; an undriven joint's limit that is meant to be met at the same time may miss by less


def find(survey: Survey) -> Iterator[Finding]:
    """Only for a linkage with one drive: how far each of several can go depends on where the others stand."""
    scene = survey.scene
    if not scene.loops:
        return
    from plantsim.linkage import Tracker, linkages

    for linkage in linkages(scene.loops, scene.nodes):
        driven = [node for node in linkage.joints if survey.world.joints[node.name].owner]
        if len(driven) != 1 or not (joint := driven[0].joint) or not joint.limits:
            continue
        node, column, reached, causes = driven[0], linkage.column[driven[0]], [], []
        stroke = joint.limits[1] - joint.limits[0]
        for limit in joint.limits:
            tracker, goal = Tracker(linkage, driven), linkage.start
            goal[column] = limit
            if not tracker.move(goal) and abs(tracker.q[column] - limit) > _NOTABLE * stroke:
                causes.append(tracker.hindrance()[1])
            reached.append(tracker.q[column])
        if causes:
            unit = survey.unit_at(node.place)[1] if joint.type == "prismatic" else radians(1)
            grain = 10.0 ** floor(log10(stroke / unit / 100))
            low, high = (round(each / unit / grain, 6) for each in reached)
            limits = f"[{number(ceil(low) * grain)}, {number(floor(high) * grain)}]"
            message = f"{node.name!r} cannot go through all its stroke, since {causes[0]}"
            yield Finding(
                "loop_reach", (node.name,), node.place, message, f"write 'limits: {limits}', or change the links"
            )
