"""Sensors, tools and lamps, in the state that their signals give."""

from itertools import combinations, product

import numpy as np

from plantsim.geometry.transform import Array, Transform, along, apply, translation
from plantsim.snapshots.layout import Marker, MarkerState
from plantsim.snapshots.snapshot import Snapshot
from plantsim.viewer.appearance import Appearance
from plantsim.viewer.marks.marks import COLLIDING, Marks, stroke
from plantsim.viewer.stage import Stage
from plantsim.viewer.surfaces.surface import channels

# Blue and orange stay apart in every kind of colour blindness. A tripped ray is also twice as thick.
CLEAR, TRIPPED = "#0a84e8", "#ff8c00"
SENSOR_LEGEND = {"sensor clear": CLEAR, "sensor tripped": TRIPPED}
_TOOL_AT_REST, _TOOL_TURNING = "#aab0b8", "#e3c878"
_LAMP = "#ffd23f"
_EDGES = [(a, b) for a, b in combinations(product((0, 1), repeat=3), 2) if np.abs(np.subtract(a, b)).sum() == 1]


class DeviceMarks:
    """A marker's marks are made anew only when it has moved or changed."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._hosts = {device.name: device.nodes for device in stage.layout.devices}
        self._made: dict[Marker, tuple[Transform, tuple[MarkerState, bool], Marks]] = {}

    def add_to(self, marks: Marks, snapshot: Snapshot, appearance: Appearance) -> None:
        layout, bodies = self._stage.layout, self._stage.bodies
        overlays = {"ray": "sensors", "feeler": "sensors", "zone": "zones"}
        values = snapshot.actual(layout.outputs)
        for marker in layout.markers:
            overlay, hosts = overlays.get(marker.kind), self._hosts.get(marker.device, ())
            if (overlay and overlay not in appearance.overlays) or (hosts and appearance.hidden.issuperset(hosts)):
                continue
            body_to_world, state = bodies.get(marker.body), marker.state(values, layout.units)
            if body_to_world is None or not state.shown:
                continue
            looks = state, not snapshot.colliding.isdisjoint(hosts)
            made = self._made.get(marker)
            if made is None or made[0] is not body_to_world or made[1] != looks:
                made = self._made[marker] = body_to_world, looks, _marks(marker, body_to_world @ marker.to_body, *looks)
            marks.lines += made[2].lines
            marks.props += made[2].props
            if overlay:
                marks.legend.update(SENSOR_LEGEND)


def _marks(marker: Marker, to_world: Transform, state: MarkerState, colliding: bool) -> Marks:
    marks = Marks()
    start, end = apply(to_world, np.array([marker.start, state.end]))
    steel = COLLIDING if colliding else marker.color or (_TOOL_TURNING if state.active else _TOOL_AT_REST)
    signal = TRIPPED if state.active else CLEAR
    if marker.kind == "lamp":
        _lamp(marks, start, state.radius or 0.03, marker.color or _LAMP, state.active)
    elif marker.kind == "tool":
        _rod(marks, start, end, state.radius, steel)
    elif marker.kind in ("zone", "blade"):
        low, high = np.sort([marker.start, state.end], axis=0)
        box = to_world @ translation(low), np.maximum(high - low, 1e-6)
        if marker.kind == "blade":
            marks.prop("box", *box, steel)
        else:
            marks.prop("box", *box, signal + "24", 1.0)
            edges = apply(to_world, low + (high - low) * _EDGES).tolist()
            marks.lines += (stroke(a, b, signal, 3 if state.active else 1.5) for a, b in edges)
    elif marker.kind == "feeler" and state.radius > 0:
        _rod(marks, start, end, state.radius, signal, 0.5)
        for point in (start, end) if marker.start != state.end else (start,):
            marks.prop("ball", translation(point), (state.radius,) * 3, signal, 0.5)
    else:
        marks.lines.append(stroke(start.tolist(), end.tolist(), signal, 3.2 if state.active else 1.6))
    return marks


def _lamp(marks: Marks, centre: Array, radius: float, color: str, lit: bool) -> None:
    if lit:
        marks.prop("ball", translation(centre), (radius,) * 3, color, 0.9)
        marks.prop("ball", translation(centre), (1.5 * radius,) * 3, color[:7] + "48", 1.0)
    else:
        dark = bytes(24 + each // 4 for each in channels(color)[:3])
        marks.prop("ball", translation(centre), (radius,) * 3, "#" + dark.hex())


def _rod(marks: Marks, start: Array, end: Array, radius: float, color: str, glow: float = 0.0) -> None:
    if radius > 0 and (length := float(np.linalg.norm(end - start))) > 0:
        marks.prop("rod", along(end - start, start), (radius, radius, length), color, glow)
