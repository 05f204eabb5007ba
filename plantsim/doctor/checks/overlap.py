"""Bodies that start inside each other."""

import json
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from plantsim.doctor.finding import Finding, number
from plantsim.doctor.reach import SKIN, clearing, way_out
from plantsim.doctor.space import Meeting, carriers
from plantsim.doctor.survey import Survey
from plantsim.engines.bodies import Body, Frame, Part
from plantsim.geometry.transform import Array

_MOST_MEETINGS = 8  # of one body, which are enough to find its way out
_MOST_OF_A_LINE = 20  # bodies; a repeat that lacks its step has thousands, and they all say the same
_MOST_NAMED = 300  # meetings of shapes that are looked at for the names in a mend
_PLAIN = re.compile(r"[A-Za-z_][\w-]*")  # a name that needs no quotes
_RATHER_UP = 3.0  # a part is sent upwards unless another way out is this many times shorter


def find(survey: Survey) -> Iterator[Finding]:
    # Of two bodies, the one to move is a part rather than a machine, and else the later in the file.
    bodies = [*(joint.child for joint in survey.world.joints.values()), *survey.parts]
    rank = {body: index for index, body in enumerate(bodies)}
    found: dict[object, int] = {}
    for body in bodies:
        place = survey.place_of(body)
        if found.get(place, 0) >= _MOST_OF_A_LINE:
            continue
        meetings = survey.space.meetings([frame for frame in body.frames if frame.contact])
        if body in survey.laid_by:  # it waits for what can move away
            meetings = (each for each in meetings if not each.other.body.movable)
        met = list(islice((each for each in meetings if rank.get(each.other.body, -1) < rank[body]), _MOST_MEETINGS))
        if met and (finding := _finding(survey, body, met, place not in found)):
            found[place] = found.get(place, 0) + 1
            yield finding


def _finding(survey: Survey, body: Body, met: list[Meeting], first: bool) -> Finding | None:
    """Only the `first` finding of a line searches on for all that the body is in."""
    ways = [way_out(each.shape, each.other_shape) for each in met]
    depths = [clearing(each.shape, each.other_shape, way) for each, way in zip(met, ways, strict=True)]
    if (depth := max(depths)) <= SKIN:
        return None
    deepest, free = met[depths.index(depth)], isinstance(body, Part)
    frame, other = deepest.frame, deepest.other
    shifts = [_shift(body, met, way) for way in ways]
    if free and survey.down is not None:
        shifts.append(_shift(body, met, -survey.down))
    costs = [float(np.linalg.norm(shift)) for shift in shifts]
    costs[len(ways) :] = [cost / _RATHER_UP for cost in costs[len(ways) :]]
    spec = survey.laid_by.get(body) if isinstance(body, Part) else None
    place = spec.place if spec else survey.place_of(body)
    unit, metres = survey.unit_at(place)
    shift = ", ".join(number(round(each / metres, 5)) for each in shifts[costs.index(min(costs))])
    mend = f"move {spec.name if spec else body.name!r} by [{shift}] {unit} along the world's axes"
    effect = "so it is pushed out or stuck" if free else "so its joint can jam or jump"
    if spec:
        effect = f"so {spec.name!r} finds no room to lay it"
    elif _are_copies(body, other.body):
        mend = f"add [{shift}] {unit}, along the world's axes, to the 'step' of its 'repeat'"
    elif not free and _could_mount(body, other):
        mend += f"; or, if {other.name!r} is its guide or bearing, make it a child of that node"
    if first and not (free or _are_copies(body, other.body)):
        mend += f"; or, if they are built so, add 'no_contact: [{_pair(survey, body, deepest)}]' to the scene"
    message = f"{frame.name!r} starts {survey.length(depth, place)} inside {other.name!r}, {effect}"
    return Finding("overlap", (frame.name, other.name), place, message, mend, depth)


def _pair(survey: Survey, body: Body, deepest: Meeting) -> str:
    """All that the body starts in, and its own nodes that do, as an entry of `no_contact`."""
    pairs = {(deepest.frame.name, deepest.other.name): None}
    for each in islice(survey.space.meetings([frame for frame in body.frames if frame.contact]), _MOST_NAMED):
        names = (each.frame.name, each.other.name)
        is_new = names not in pairs and not isinstance(each.other.body, Part)
        if is_new and clearing(each.shape, each.other_shape, way_out(each.shape, each.other_shape)) > SKIN:
            pairs[names] = None
    sides = [
        [name if _PLAIN.fullmatch(name) else json.dumps(name) for name in dict.fromkeys(side)]
        for side in zip(*pairs, strict=True)
    ]
    first, second = (side[0] if len(side) == 1 else f"[{', '.join(side)}]" for side in sides)
    return f"[{first}, {second}]"


def _shift(body: Body, met: list[Meeting], direction: Array) -> Array:
    """That takes the whole body clear of the shapes that it is in."""
    shapes = body.surface()
    return direction * max(clearing(shape, each.other_shape, direction) for shape in shapes for each in met)


def _are_copies(one: Body, other: Body) -> bool:
    first, second = one.frames[0].node, other.frames[0].node
    stems = {node.name.rstrip("0123456789") for node in (first, second) if node}
    return bool(first and second and first.place == second.place and first.parent is second.parent and len(stems) == 1)


def _could_mount(body: Body, other: Frame) -> bool:
    return not other.body.movable and len(list(carriers(body))) == 2
